//! Ancestor queries on a forest of blocks.

use super::adjacency::BlockId;
use super::search::NONE;

/// A forest that tells in O(1) whether a block is an ancestor, and climbs in O(log n).
///
/// ```text
/// block     a --- b --- c --- d       e      (a and e are roots)
/// interval  0..4  1..4  2..4  3..4    4..5
/// jump      a     a     b     a       e
/// ```
///
/// Invariants:
/// - A block's interval holds the pre-order numbers of exactly its subtree.
/// - A root jumps to itself. If a block's parent jumps as far as that jump's target does, the block
///   jumps over both; otherwise it jumps to its parent. So the lengths are 1, 3, 7, 15 and so on,
///   and any ancestor is O(log n) jumps and steps away.
#[derive(Clone, Debug)]
pub struct Ancestry {
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// `NONE` for a root.
    parent: u32,
    jump: u32,
    depth: u32,
    /// The block's own pre-order number.
    start: u32,
    /// The blocks in its subtree.
    size: u32,
}

impl Ancestry {
    /// `order` has each parent before its children. A block that it omits is a root with no
    /// children.
    pub fn new(parents: &[u32], order: &[BlockId]) -> Self {
        let alone = |(&parent, own)| Entry {
            parent,
            jump: own,
            depth: 0,
            start: 0,
            size: 1,
        };
        let mut entries: Vec<_> = parents.iter().zip(0..).map(alone).collect();
        for block in order.iter().rev() {
            let Entry { parent, size, .. } = entries[block.index()];
            if parent != NONE {
                entries[parent as usize].size += size;
            }
        }

        // By block: where the interval of its next child starts.
        let mut next_child = vec![0; parents.len()];
        let mut next_root = 0;
        for (block, entry) in entries.iter_mut().enumerate() {
            if entry.parent == NONE {
                entry.start = next_root;
                next_child[block] = next_root + 1;
                next_root += entry.size;
            }
        }
        for block in order {
            let parent = parents[block.index()];
            if parent == NONE {
                continue;
            }
            let start = next_child[parent as usize];
            debug_assert!(start > 0, "a parent comes before its children");
            let jump = jump_below(&entries, parent);
            let depth = entries[parent as usize].depth + 1;
            let entry = &mut entries[block.index()];
            entry.start = start;
            entry.jump = jump;
            entry.depth = depth;
            next_child[parent as usize] += entry.size;
            next_child[block.index()] = start + 1;
        }
        Ancestry { entries }
    }

    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        let parent = self.entries[block.index()].parent;
        (parent != NONE).then_some(BlockId(parent))
    }

    #[inline]
    pub fn depth(&self, block: BlockId) -> usize {
        self.entries[block.index()].depth as usize
    }

    /// The places of the block's subtree in a pre-order of the whole forest.
    pub fn interval(&self, block: BlockId) -> std::ops::Range<usize> {
        let Entry { start, size, .. } = self.entries[block.index()];
        start as usize..(start + size) as usize
    }

    /// Whether `below` is `above` or its descendant.
    #[inline]
    pub fn contains(&self, above: BlockId, below: BlockId) -> bool {
        let above = self.entries[above.index()];
        let below = self.entries[below.index()];
        // A start before the interval wraps around to a large offset.
        below.start.wrapping_sub(above.start) < above.size
    }

    /// The highest ancestor that passes `test`, which holds from `block` up to some point and never
    /// above that.
    #[inline]
    pub fn climb(&self, mut block: BlockId, test: impl Fn(BlockId) -> bool) -> BlockId {
        while let Some(parent) = self.parent(block).filter(|&parent| test(parent)) {
            let jump = BlockId(self.entries[block.index()].jump);
            block = if test(jump) { jump } else { parent };
        }
        block
    }

    /// The nearest common ancestor, unless they are in different trees.
    #[inline]
    pub fn common(&self, a: BlockId, b: BlockId) -> Option<BlockId> {
        if self.contains(a, b) {
            return Some(a);
        }
        if self.contains(b, a) {
            return Some(b);
        }
        self.parent(self.climb(a, |above| !self.contains(above, b)))
    }
}

/// Where a child of `parent` jumps to.
#[inline]
fn jump_below(entries: &[Entry], parent: u32) -> u32 {
    let first = entries[parent as usize];
    let second = entries[first.jump as usize];
    let third = entries[second.jump as usize];
    if first.depth - second.depth == second.depth - third.depth {
        second.jump
    } else {
        parent
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn forest(parents: &[u32]) -> Ancestry {
        let order: Vec<_> = (0..parents.len()).map(BlockId::from_index).collect();
        Ancestry::new(parents, &order)
    }

    #[test]
    fn two_trees_have_nothing_in_common() {
        let forest = forest(&[NONE, 0, 0, 1, NONE]);
        let [root, left, right, leaf, other] = [0, 1, 2, 3, 4].map(BlockId);
        assert_eq!(forest.interval(left), 1..3);
        assert!(forest.contains(left, leaf) && !forest.contains(leaf, left));
        assert_eq!(forest.common(leaf, right), Some(root));
        assert_eq!(forest.common(leaf, other), None);
    }

    #[test]
    fn climbing_a_long_path_takes_few_tests() {
        let parents: Vec<_> = std::iter::once(NONE).chain(0..1023).collect();
        let path = forest(&parents);
        for top in 0..1024 {
            let tests = Cell::new(0);
            let reached = path.climb(BlockId(1023), |above| {
                tests.set(tests.get() + 1);
                above.0 >= top
            });
            assert_eq!(reached, BlockId(top));
            assert!(tests.get() <= 60);
        }
    }
}
