//! Block ids, edges, and lists of lists in two flat arrays.

use std::fmt;

/// Names a block of one [`Cfg`](super::Cfg). Blocks are numbered from 0 in reverse postorder,
/// unreachable ones last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub(super) u32);

impl BlockId {
    /// The block with this number.
    ///
    /// # Panics
    /// If `index` does not fit in 32 bits.
    #[inline]
    pub const fn from_index(index: usize) -> Self {
        assert!(index <= u32::MAX as usize, "a block's number has 32 bits");
        BlockId(index as u32)
    }

    /// The block's number.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "B{}", self.0)
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// An edge of a [`Cfg`](super::Cfg).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CfgEdge {
    /// The block that it leaves.
    pub from: BlockId,
    /// Its place among the successors of `from`, which tells parallel edges apart.
    pub index: usize,
    /// The block that it enters.
    pub to: BlockId,
}

/// Lists, numbered from 0.
///
/// ```text
/// lists   0: [a, b]   1: []   2: [c]   open: [d]
/// starts  [0, 2, 2, 3]
/// items   [a, b, c, d]
/// ```
///
/// Invariant: `starts` begins with 0 and never falls, and has one more entry than there are lists.
/// The items from its last entry on belong to a list that is still being built.
#[derive(Clone, Debug)]
pub struct Adjacency<T = BlockId> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Adjacency<T> {
    pub fn new() -> Self {
        Adjacency {
            starts: vec![0],
            items: Vec::new(),
        }
    }

    /// With room for so many lists, and so many items in all.
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        let items = Vec::with_capacity(items);
        Adjacency { starts, items }
    }

    /// Sorts `(list, item)` pairs into `len` lists, keeping their order within each.
    pub fn from_pairs(len: usize, pairs: impl Iterator<Item = (usize, T)>) -> Self {
        let pairs: Vec<_> = pairs.map(|(list, item)| (list as u32, item)).collect();
        Self::from_listed_pairs(len, &pairs)
    }

    /// As `from_pairs`.
    pub fn from_listed_pairs(len: usize, pairs: &[(u32, T)]) -> Self {
        // A counting sort. `starts[list + 1]` is first the list's length, then its next free place,
        // and in the end its end.
        let mut starts = vec![0; len + 1];
        for &(list, _) in pairs {
            starts[list as usize + 1] += 1;
        }
        counts_to_starts(&mut starts);
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(list, item) in pairs {
            let next_free = &mut starts[list as usize + 1];
            items[*next_free as usize] = item;
            *next_free += 1;
        }
        debug_assert_eq!(starts[len] as usize, items.len());
        Adjacency { starts, items }
    }

    /// Adds an item to the list that is being built.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Makes a list of the items pushed since the last one.
    #[inline]
    pub fn close_list(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub fn push_list(&mut self, items: impl IntoIterator<Item = T>) {
        debug_assert!(!self.has_open_list());
        self.items.extend(items);
        self.close_list();
    }

    /// Makes a list of what `append` adds to the items.
    #[cfg(feature = "ssa")]
    #[inline]
    pub fn push_list_with(&mut self, append: impl FnOnce(&mut Vec<T>)) {
        debug_assert!(!self.has_open_list());
        append(&mut self.items);
        self.close_list();
    }

    fn has_open_list(&self) -> bool {
        self.starts[self.len()] as usize != self.items.len()
    }

    /// How many lists there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }

    /// The items of a run of lists, in order.
    #[cfg(feature = "ssa")]
    #[inline]
    pub fn of_all(&self, lists: std::ops::Range<usize>) -> &[T] {
        &self.items[self.starts[lists.start] as usize..self.starts[lists.end] as usize]
    }

    /// The items of all lists, in order.
    pub fn items(&self) -> &[T] {
        debug_assert!(!self.has_open_list());
        &self.items
    }

    #[cfg(feature = "ssa")]
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    #[inline]
    pub fn has_items(&self) -> bool {
        !self.items.is_empty()
    }

    /// Each item with the number of its list, in order.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, T)> {
        let mut list = 0;
        self.items()
            .iter()
            .enumerate()
            .map(move |(position, &item)| {
                while self.starts[list + 1] as usize <= position {
                    list += 1;
                }
                (list, item)
            })
    }
}

/// Puts the sum of those before it in the place of each count.
fn counts_to_starts(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += std::mem::replace(count, total);
    }
}

impl Adjacency {
    /// The edges out of a block, if these are lists of successors.
    pub fn edges_from(&self, from: BlockId) -> impl Iterator<Item = CfgEdge> {
        let targets = self.of(from.index()).iter().enumerate();
        targets.map(move |(index, &to)| CfgEdge { from, index, to })
    }

    /// The same edges, each turned around. Each list is sorted.
    pub fn reversed(&self) -> Self {
        // A counting sort, as in `from_listed_pairs`.
        let mut starts = vec![0; self.starts.len()];
        for to in &self.items {
            starts[to.index() + 1] += 1;
        }
        counts_to_starts(&mut starts);
        let mut items = self.items.clone();
        for (from, ends) in (0..).zip(self.starts.windows(2)) {
            for to in &self.items[ends[0] as usize..ends[1] as usize] {
                let next_free = &mut starts[to.index() + 1];
                items[*next_free as usize] = BlockId(from);
                *next_free += 1;
            }
        }
        Adjacency { starts, items }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_keep_their_order_within_a_list() {
        let lists = Adjacency::from_pairs(5, [(3, 'c'), (1, 'b'), (3, 'a')].into_iter());
        assert_eq!(lists.len(), 5);
        assert_eq!(lists.of(3), ['c', 'a']);
        assert!(lists.of(0).is_empty() && lists.of(4).is_empty());
        assert!(lists.pairs().eq([(1, 'b'), (3, 'c'), (3, 'a')]));
    }

    #[test]
    fn reversing_keeps_parallel_edges() {
        let mut edges = Adjacency::new();
        edges.push_list([BlockId(1), BlockId(1)]);
        edges.push(BlockId(1));
        edges.close_list();
        let reversed = edges.reversed();
        assert!(reversed.of(0).is_empty());
        assert_eq!(reversed.of(1), [BlockId(0), BlockId(0), BlockId(1)]);
    }
}
