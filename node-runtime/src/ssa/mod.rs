//! A builder, a checker and the usual passes for any IR of blocks in SSA form.
//!
//! Declare what your instructions mean in `#[node(..)]`, and put them in the ready classes, such as
//! [`Function`] and [`Block`]. [`Standard`] then describes the IR to each tool. For blocks or phis
//! of your own, implement [`Ir`] instead, and the further traits that a tool needs.
//!
//! | tool | does | needs |
//! |---|---|---|
//! | [`Module`] | holds functions by name, and compiles them on threads | the ready classes |
//! | [`Text`] | prints a function, in the form that a module reads | the ready classes |
//! | `Opt` | runs passes on text, in a test or as a command | the feature `opt` |
//! | [`check()`] | finds faults of form and of types | |
//! | [`Builder`] | emits code, and turns variables into values | [`MakeParameter`] |
//! | [`GlobalValueNumbering`] | merges equal instructions and loads | |
//! | [`DeadCodeElimination`] | removes what has no effect on the result | |
//! | [`ConditionalConstants`] | folds constants, and the branches on them | [`Fold`] |
//! | [`simplify`] | folds, and applies your rules | [`Fold`] |
//! | [`ControlFlowCleanUp`] | merges and skips blocks, drops needless parameters | [`MakeJump`] |
//! | [`SplitCriticalEdges`] | gives each such edge a block | [`MakeJump`] |
//! | [`LoopInvariantCodeMotion`] | moves instructions out of loops | both makers |
//! | [`JumpThreading`] | uses what a branch tells, and leads edges past known ones | [`Fold`], both makers |
//! | [`LoopRotation`] | moves a loop's test to its end | both makers |
//! | [`AllocationPromotion`] | turns memory that does not escape into values | [`MakeParameter`] |
//! | [`DeadStoreElimination`] | removes stores that are overwritten unseen | |
//! | [`Inlining`], [`CallGraph`] | copies small callees in, bottom-up | [`Calls`] |
//! | [`Lowering`] | replaces one dialect by others, and regions by blocks | the ready classes |
//! | [`Body`], [`edit`] | serve passes of your own | |
//! | [`Listing`], [`Registers`], [`Liveness`] | serve a back end | |
//!
//! A tool that makes blocks also needs them to be `Default`. Nothing recurses, and loops may be
//! irreducible.

mod body;
mod borrowed;
mod builder;
mod call_graph;
mod check;
mod classes;
pub mod edit;
mod form;
mod inference;
mod ir;
mod listing;
mod liveness;
mod lowering;
mod module;
#[cfg(feature = "opt")]
mod opt;
mod passes;
mod passing;
mod redundant;
mod regions;
mod registers;
mod rewiring;
mod standard;
mod text;

pub use self::body::Body;
pub use self::builder::{Builder, Variable};
pub use self::call_graph::{CallGraph, Outputs};
pub use self::check::check;
pub use self::classes::{Block, Call, Function, Jump, Parameter, Pick, Return, Target};
pub use self::inference::KnownCallees;
pub use self::ir::{Arguments, Calls, Fold, Ir, Joins, MakeJump, MakeParameter, Phis};
pub use self::listing::{ListedBlock, ListedEnd, ListedStep, Listing};
pub use self::liveness::Liveness;
pub use self::lowering::{Lowering, LoweringSite};
pub use self::module::{FinishedCallees, Module};
#[cfg(feature = "opt")]
pub use self::opt::Opt;
pub use self::passes::{
    AllocationPromotion, ConditionalConstants, ControlFlowCleanUp, DEFAULT_PASSES,
    DeadCodeElimination, DeadStoreElimination, GlobalValueNumbering, Inlining, JumpThreading,
    LoopInvariantCodeMotion, LoopRotation, SplitCriticalEdges, catalog, simplify,
};
pub use self::registers::Registers;
pub use self::standard::Standard;
pub use self::text::Text;
pub use crate::graph::Yield;
#[doc(no_inline)]
pub use crate::schema::{Effects, Type};
#[doc(no_inline)]
pub use node_derive::Type;
