//! The passes, each an ordinary phase.

mod choices;
mod clean_up;
mod constants;
mod critical_edges;
mod dead_code;
mod duplication;
mod hoisting;
mod inlining;
mod memory;
mod numbering;
mod rotation;
mod simplify;
mod skipping;
mod threading;

pub use self::clean_up::ControlFlowCleanUp;
pub use self::constants::ConditionalConstants;
pub use self::critical_edges::SplitCriticalEdges;
pub use self::dead_code::DeadCodeElimination;
pub use self::hoisting::LoopInvariantCodeMotion;
pub use self::inlining::Inlining;
pub use self::memory::{AllocationPromotion, DeadStoreElimination};
pub use self::numbering::GlobalValueNumbering;
pub use self::rotation::LoopRotation;
pub use self::simplify::simplify;
pub use self::threading::JumpThreading;
use super::{Fold, MakeParameter};
use crate::phase::PhaseCatalog;

/// The passes of a [`catalog`] in an order that suits most functions.
pub const DEFAULT_PASSES: &str = "promote,sccp,cleanup,simplify,gvn,thread,rotate,sccp,cleanup,simplify,licm,gvn,dse,dce,cleanup";

/// The passes that work within one function, by the names `cleanup`, `dce`, `dse`, `gvn`, `licm`,
/// `promote`, `rotate`, `sccp`, `simplify`, `split-edges` and `thread`. Add your own with
/// [`with`](PhaseCatalog::with).
pub fn catalog<'a, I>(ir: I) -> PhaseCatalog<'a>
where
    I: Fold<Block: Default> + MakeParameter + Copy + Send + Sync + 'a,
{
    PhaseCatalog::new()
        .with("cleanup", move || ControlFlowCleanUp::new(ir))
        .with("dce", move || DeadCodeElimination::new(ir))
        .with("dse", move || DeadStoreElimination::new(ir))
        .with("gvn", move || GlobalValueNumbering::new(ir))
        .with("licm", move || LoopInvariantCodeMotion::new(ir))
        .with("promote", move || AllocationPromotion::new(ir))
        .with("rotate", move || LoopRotation::new(ir))
        .with("sccp", move || ConditionalConstants::new(ir))
        .with("simplify", move || simplify(ir))
        .with("split-edges", move || SplitCriticalEdges::new(ir))
        .with("thread", move || JumpThreading::new(ir))
}
