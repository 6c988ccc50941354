//! Tells which graph gave out an id, and under which numbering.

use std::sync::atomic::{AtomicU64, Ordering};

/// The eras that have begun in this process.
static BEGUN: AtomicU64 = AtomicU64::new(0);

/// A stretch of one graph's life in which ids keep their meaning. One begins when a graph is made,
/// cloned, compacted or cleared. A later one is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Era(u64);

impl Era {
    /// No graph has it.
    pub const NONE: Era = Era(0);

    pub fn begin() -> Era {
        Era(BEGUN.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// The one that began last, in any graph.
    pub fn latest() -> Era {
        Era(BEGUN.load(Ordering::Relaxed))
    }

    #[inline]
    pub const fn stamp(self) -> Stamp {
        Stamp {
            #[cfg(debug_assertions)]
            era: self.0 as u32,
        }
    }
}

/// What an id knows of its era. Without debug assertions that is nothing, and takes no room.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    #[cfg(debug_assertions)]
    era: u32,
}

impl Stamp {
    /// That of an id that was made from a number.
    pub const BLANK: Stamp = Era::NONE.stamp();

    /// Whether two ids of one number may name the same node.
    #[cfg(debug_assertions)]
    #[inline]
    pub fn agrees_with(self, other: Stamp) -> bool {
        let blank = Stamp::BLANK.era;
        self.era == other.era || self.era == blank || other.era == blank
    }

    #[cfg(not(debug_assertions))]
    #[inline]
    pub fn agrees_with(self, _: Stamp) -> bool {
        true
    }
}
