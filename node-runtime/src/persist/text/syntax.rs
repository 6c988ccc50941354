//! A whole text, parsed, but with its values unread and its forward references unresolved.
//!
//! The parts of all nodes share a few lists, so a node takes no allocation of its own.
//!
//! ```text
//! %a = Const(value: 7)   %b = Sum(terms: [%a, %c], guard: _)
//!
//! nodes              | Const, from 0 | Sum, from 1                |
//! contents.entries   | Value "7"     | Targets 0..2 | Targets 2   |
//! contents.targets                   | %a    | _    | _           |
//! forward                                    | 1: %c |
//! ```
//!
//! Invariants: a node's id is its place in `nodes` and in `names`, and each value is a slice of the
//! text.

use super::name_table::{Name, NameTable};
use crate::persist::contents::Contents;
use crate::schema::{Field, Location, NodeClass, NodeId};

#[derive(Default)]
pub struct Syntax<'a> {
    pub nodes: Vec<NodeSyntax>,
    pub names: NameTable<'a>,
    pub contents: Contents<'a>,
    /// Each use of a name that was not yet defined, with its place among the targets.
    pub forward: Vec<(usize, Name<'a>)>,
    /// Each node that stands under the label of an `#[edges]` field, with the node of that field.
    pub claimed_parents: Vec<ClaimedChild>,
    pub locations: Vec<(NodeId, Location)>,
    pub roots: Vec<Name<'a>>,
}

#[derive(Clone, Copy)]
pub struct NodeSyntax {
    pub class: &'static NodeClass,
    /// The entry of its first field.
    pub first: usize,
}

/// That a node is a child somewhere inside an `#[edges]` field of another.
#[derive(Clone, Copy)]
pub struct ClaimedChild {
    pub child: NodeId,
    pub parent: NodeId,
    pub field: &'static Field,
}
