//! Finding the blocks that lead to another.

use rustc_hash::FxHashSet;

use super::{BlockId, Cfg};

/// The paths that lead to `goal` and do not pass `barrier`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Paths {
    pub goal: BlockId,
    pub barrier: BlockId,
}

impl Paths {
    /// The blocks at which such a path can start.
    pub fn starts(self, cfg: &Cfg) -> FxHashSet<BlockId> {
        let mut starts = FxHashSet::default();
        let mut pending = vec![self.goal];
        while let Some(block) = pending.pop() {
            if block != self.barrier && cfg.is_reachable(block) && starts.insert(block) {
                pending.extend(cfg.predecessors(block));
            }
        }
        starts
    }
}
