//! Ancestor queries on a forest of blocks.

use super::adjacency::BlockId;
use super::search::NONE;

/// "Is an ancestor" takes O(1), by pre-order intervals. Climbing takes O(log n), by one jump pointer for each block,
/// whose lengths follow the skew-binary numbers.
#[derive(Clone, Debug)]
pub struct Ancestry(Vec<Entry>);

#[derive(Clone, Copy, Debug)]
struct Entry {
    parent: u32,
    jump: u32,
    depth: u32,
    start: u32,
    size: u32,
}

impl Ancestry {
    /// `order` has each parent before its children. A block that it omits is a root with no children.
    pub fn new(parents: &[u32], order: &[BlockId]) -> Self {
        let entry = |(&parent, jump)| Entry {
            parent,
            jump,
            depth: 0,
            start: 0,
            size: 1,
        };
        let mut entries: Vec<_> = parents.iter().zip(0..).map(entry).collect();
        let children = || {
            order
                .iter()
                .map(|block| (block.index(), parents[block.index()] as usize))
                .filter(|it| it.1 != NONE as usize)
        };
        children()
            .rev()
            .for_each(|(child, parent)| entries[parent].size += entries[child].size);
        let (mut next_root, mut next_child) = (0, vec![0; parents.len()]);
        for (root, entry) in entries
            .iter_mut()
            .enumerate()
            .filter(|(_, entry)| entry.parent == NONE)
        {
            (entry.start, next_child[root]) = (next_root, next_root + 1);
            next_root += entry.size;
        }
        for (child, parent) in children() {
            let above = entries[parent];
            let target = entries[above.jump as usize];
            let is_even =
                above.depth - target.depth == target.depth - entries[target.jump as usize].depth;
            let (start, jump) = (
                next_child[parent],
                if is_even { target.jump } else { parent as u32 },
            );
            entries[child] = Entry {
                jump,
                depth: above.depth + 1,
                start,
                ..entries[child]
            };
            next_child[parent] += entries[child].size;
            next_child[child] = start + 1;
        }
        Ancestry(entries)
    }

    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        Some(BlockId(self.0[block.index()].parent)).filter(|parent| parent.0 != NONE)
    }

    #[inline]
    pub fn depth(&self, block: BlockId) -> usize {
        self.0[block.index()].depth as usize
    }

    /// The places of the block's subtree in a pre-order of the whole forest.
    pub fn interval(&self, block: BlockId) -> std::ops::Range<usize> {
        let Entry { start, size, .. } = self.0[block.index()];
        start as usize..(start + size) as usize
    }

    /// Whether `below` is `above` or its descendant.
    #[inline]
    pub fn contains(&self, above: BlockId, below: BlockId) -> bool {
        let above = self.0[above.index()];
        self.0[below.index()].start.wrapping_sub(above.start) < above.size
    }

    /// The highest ancestor that passes `test`, which holds from `block` up to some point and never above that.
    #[inline]
    pub fn climb(&self, mut block: BlockId, test: impl Fn(BlockId) -> bool) -> BlockId {
        while let Some(parent) = self.parent(block).filter(|&parent| test(parent)) {
            let jump = BlockId(self.0[block.index()].jump);
            block = if test(jump) { jump } else { parent };
        }
        block
    }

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
