//! A point in a schedule, as the checker sees it.

use super::{BlockId, Cfg};

#[derive(Clone, Copy)]
pub struct Place {
    pub block: BlockId,
    pub position: u32,
}

impl Place {
    pub fn end_of(block: BlockId) -> Self {
        Place {
            block,
            position: u32::MAX,
        }
    }

    /// Whether every path to `other` passes this place first.
    #[inline]
    pub fn dominates(self, other: Place, cfg: &Cfg) -> bool {
        if self.block == other.block {
            self.position < other.position
        } else {
            cfg.dominators().dominates(self.block, other.block)
        }
    }
}
