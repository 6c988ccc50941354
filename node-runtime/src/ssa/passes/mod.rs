//! The passes, each an ordinary phase.

mod captures;
mod choices;
mod clean_up;
mod constants;
mod critical_edges;
mod dead_code;
mod hoisting;
mod inlining;
mod memory;
mod numbering;
mod simplify;
mod skipping;

pub use self::clean_up::ControlFlowCleanUp;
pub use self::constants::ConditionalConstants;
pub use self::critical_edges::SplitCriticalEdges;
pub use self::dead_code::DeadCodeElimination;
pub use self::hoisting::LoopInvariantCodeMotion;
pub use self::inlining::Inlining;
pub use self::numbering::GlobalValueNumbering;
pub use self::simplify::simplify;
use super::{Fold, MakeParameter};
use crate::phase::PhaseCatalog;

/// The passes that work within one function, by the names `cleanup`, `dce`, `gvn`, `licm`, `sccp`,
/// `simplify` and `split-edges`. Add your own with [`with`](PhaseCatalog::with).
pub fn catalog<'a, I>(ir: I) -> PhaseCatalog<'a>
where
    I: Fold<Block: Default> + MakeParameter + Copy + Send + Sync + 'a,
{
    PhaseCatalog::new()
        .with("cleanup", move || ControlFlowCleanUp::new(ir))
        .with("dce", move || DeadCodeElimination::new(ir))
        .with("gvn", move || GlobalValueNumbering::new(ir))
        .with("licm", move || LoopInvariantCodeMotion::new(ir))
        .with("sccp", move || ConditionalConstants::new(ir))
        .with("simplify", move || simplify(ir))
        .with("split-edges", move || SplitCriticalEdges::new(ir))
}
