//! A builder, a checker and the usual passes for any IR of blocks in SSA form.
//!
//! Describe your structs once, as an [`Ir`]. Each tool then asks only for the hooks that it needs:
//!
//! | tool | does | needs |
//! |---|---|---|
//! | [`check`] | finds faults of form | |
//! | [`Builder`] | turns variables into values as a front end emits code | [`MakeParameter`] |
//! | [`GlobalValueNumbering`] | merges equal instructions and loads | |
//! | [`DeadCodeElimination`] | removes what has no effect on the result | |
//! | [`ConditionalConstants`] | folds constants, and the branches on them | [`Fold`] |
//! | [`ControlFlowCleanUp`] | merges and skips blocks, drops needless parameters | [`MakeJump`] |
//! | [`SplitCriticalEdges`] | gives each such edge a block | [`MakeJump`] |
//! | [`LoopInvariantCodeMotion`] | moves instructions out of loops | both makers |
//! | [`Inlining`], [`CallGraph`] | copies small callees in, bottom-up | [`Calls`] |
//! | [`Body`], [`Liveness`], [`Registers`] | serve a back end, and passes of your own | |
//!
//! A tool that makes blocks also needs them to be `Default`. Nothing recurses, and loops may be
//! irreducible.

mod body;
mod borrowed;
mod builder;
mod call_graph;
mod check;
mod edit;
mod form;
mod ir;
mod liveness;
mod passes;
mod redundant;
mod registers;
mod rewiring;

pub use self::body::Body;
pub use self::builder::{Builder, Variable};
pub use self::call_graph::{CallGraph, Outputs};
pub use self::check::check;
pub use self::ir::{Arguments, Calls, Fold, Ir, Joins, MakeJump, MakeParameter, Phis};
pub use self::liveness::Liveness;
pub use self::passes::{
    ConditionalConstants, ControlFlowCleanUp, DeadCodeElimination, GlobalValueNumbering, Inlining,
    LoopInvariantCodeMotion, SplitCriticalEdges, catalog,
};
pub use self::registers::Registers;
#[doc(no_inline)]
pub use crate::schema::Effects;
