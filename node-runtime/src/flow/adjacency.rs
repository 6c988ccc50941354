//! Block ids, and lists of lists in two flat arrays.

use std::fmt;

/// Names a block of one [`Cfg`](super::Cfg). Blocks are numbered from 0 in reverse postorder, unreachable ones last.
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

#[derive(Clone, Debug)]
pub struct Adjacency<T = BlockId> {
    /// One more than there are lists.
    starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy> Adjacency<T> {
    pub fn new() -> Self {
        Adjacency {
            starts: vec![0],
            items: Vec::new(),
        }
    }

    /// Sorts `(list, item)` pairs into `len` lists, keeping their order within each.
    pub fn from_pairs(len: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; len + 2];
        pairs.clone().for_each(|(list, _)| starts[list + 2] += 1);
        (2..len + 2).for_each(|index| starts[index] += starts[index - 1]);
        let mut items = pairs
            .clone()
            .next()
            .map_or(Vec::new(), |(_, any)| vec![any; starts[len + 1] as usize]);
        pairs.for_each(|(list, item)| {
            items[starts[list + 1] as usize] = item;
            starts[list + 1] += 1;
        });
        starts.pop();
        Adjacency { starts, items }
    }

    /// Makes a list of the items pushed since the last call.
    #[inline]
    pub fn close_list(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, T)> + Clone {
        (0..self.len()).flat_map(|list| self.of(list).iter().map(move |&item| (list, item)))
    }
}

impl Adjacency {
    pub fn reversed(&self) -> Self {
        Self::from_pairs(
            self.len(),
            self.pairs()
                .map(|(from, to)| (to.index(), BlockId(from as u32))),
        )
    }
}
