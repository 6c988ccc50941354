//! Compiler IR from plain structs.
//!
//! [`#[derive(Node)]`](macro@Node) turns a struct into a node class with a static descriptor. From
//! descriptors the runtime keeps use lists, checks types, optimises, prints, schedules and
//! saves. One toolkit serves a sea of nodes, a control-flow graph and a syntax tree.
//!
//! ```
//! use node_runtime::prelude::*;
//!
//! #[derive(Node)]
//! #[node(pure)]
//! struct Const { value: i64 }
//!
//! #[derive(Node)]
//! #[node(pure)]
//! struct Add { #[input] x: NodeId, #[input] y: NodeId }
//!
//! let mut graph = Graph::new();
//! let one = graph.unique(Const { value: 1 })?;
//! let sum = graph.unique(Add { x: one.into(), y: one.into() })?;
//! assert_eq!(graph.use_count(one), 2);
//! assert_eq!(graph.display(sum).to_string(), "%1 = Add(x: %0, y: %0)");
//! # Ok::<(), node_runtime::Error>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | declare classes | [`Node`](macro@Node), [`Edges`], [`Sequence`], [`NodeClass`] |
//! | tell classes apart | [`interface`], [`OneOf`](macro@OneOf) |
//! | build, query and edit | [`Graph`], [`NodeMap`], [`NodeSet`] |
//! | write and run passes | [`Phase`], [`Context`], [`Pipeline`] |
//! | rewrite | [`rules`], [`Rewriter`], [`RuleTester`] |
//! | find blocks, dominators and loops, and schedule | [`flow`] |
//! | build, check and optimise an IR of blocks | the module `ssa`, with the feature of that name |
//! | save and load | the module `persist`, with the feature of that name |
//!
//! The feature `tracing` puts each phase run in a `tracing` span.

#![warn(missing_docs)]

// From the bottom up. docs/architecture.md says which folder may use which.
mod schema;

mod maps;
mod storage;

mod graph;

mod algo;
pub mod flow;

mod phase;
mod rewrite;

pub mod registry;

#[cfg(feature = "persist")]
pub mod persist;
#[cfg(feature = "ssa")]
pub mod ssa;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

#[doc = include_str!("macros/edges.md")]
pub use node_derive::Edges;
#[doc = include_str!("macros/node.md")]
pub use node_derive::Node;
#[doc = include_str!("macros/one_of.md")]
pub use node_derive::OneOf;
/// Makes the values of a struct or an enum [types](struct@Type).
///
/// It needs `Clone`, `Debug`, `PartialEq`, `Eq` and `Hash`. With serde's `Serialize` and
/// `Deserialize` too, its types can be saved and read. It cannot be generic, so hold a `Type` where
/// it would have a parameter. `#[node(crate = path)]` is as on a class.
pub use node_derive::Type;
#[doc = include_str!("macros/interface.md")]
pub use node_derive::interface;
#[doc = include_str!("macros/phase.md")]
pub use node_derive::phase;
#[doc = include_str!("macros/rules.md")]
pub use node_derive::rules;

pub use crate::algo::{Along, Walk};
pub use crate::graph::iter;
pub use crate::graph::{
    Change, ChildCursor, Cursor, Edge, Fault, FaultKind, Faults, Graph, Mark, Replacement, Spot,
    Subscription, Version,
};
pub use crate::maps::{NodeMap, NodeSet};
pub use crate::phase::{
    Analysis, Batch, BatchError, Context, ControlAnalysis, Counter, DeadCode, Observer, Outcome,
    Phase, PhaseCatalog, PhaseError, PhaseResult, PhaseRun, PhaseStats, PhaseType, Pipeline,
    PipelineError, Report, ReportRow, Runner, Unit,
};
pub use crate::registry::class_map::ClassMap;
pub use crate::rewrite::{PartialRewrite, Rewriter, RuleTester, ValueNumbering};
pub use crate::schema::{
    Access, AnyConstant, AnyId, Arity, EdgeField, EdgeList, EdgeSlot, EdgesType, EdgesVariant,
    Effects, Error, ErrorKind, Field, FieldKind, Fits, Id, IdMap, Implements, InputKind, Interface,
    Key, Location, LocationKind, Nesting, Node, NodeClass, NodeId, OneOf, Result, Sequence, Type,
    TypeKind, View,
};

/// What nearly every user of the crate needs: `use node_runtime::prelude::*;`.
pub mod prelude {
    pub use crate::{Context, Graph, Id, Node, NodeId, Phase, PhaseResult, interface};
    pub use node_derive::phase;
}
