//! A whole text, parsed, but with its values unread and its forward references unresolved.
//!
//! The parts of all nodes share a few lists, so a node takes no allocation of its own.
//!
//! ```text
//! %a = Const(value: 7)   %b = Sum(terms: [%a, %c], guard: _)
//!
//! nodes     | Const, 1 field | Sum, 2 fields                 |
//! fields    | value          | terms                 | guard |
//!             span of text     span of slots           span of slots
//! slots                      | Known(0) | Forward(0) | Empty |
//! forward                               | %c         |
//! ```
//!
//! Invariants: a node's id is its place in `nodes` and in `names`; the fields of one node follow
//! those of the node before; and a node has each saved field of its class once.

use std::ops::Range;

use super::name_table::{Name, NameTable};
use crate::schema::{Field, Location, NodeClass, NodeId};

#[derive(Default)]
pub struct Syntax<'a> {
    pub nodes: Vec<NodeSyntax>,
    pub names: NameTable<'a>,
    pub fields: Vec<FieldSyntax>,
    pub slots: Vec<Slot>,
    /// Each use of a name that was not yet defined.
    pub forward: Vec<Name<'a>>,
    pub locations: Vec<(NodeId, Location)>,
    pub roots: Vec<Name<'a>>,
}

pub struct NodeSyntax {
    pub class: &'static NodeClass,
    pub field_count: usize,
}

pub struct FieldSyntax {
    pub field: &'static Field,
    /// For an edge field, a part of `slots`. For a data field, a part of the text.
    pub span: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum Slot {
    Empty,
    Known(NodeId),
    /// An index into `forward`.
    Forward(usize),
}
