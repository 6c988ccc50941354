//! A set of nodes.
//!
//! ```text
//! words:   [ ..0110 | ..0001 ]      %1, %2 and %64; len 3
//! ```
//!
//! Invariant: `len` counts the bits that are set. Words at the end may be 0.

use std::fmt;
use std::marker::PhantomData;

use crate::schema::{IdMap, NodeId};

/// A set of nodes: one bit for each id, growing on demand. Access is O(1). It does not hear of
/// removed nodes, and knows an id only by its [`index`](NodeId::index).
#[derive(Clone, Default)]
pub struct NodeSet {
    words: Vec<u64>,
    len: usize,
    /// So that the derives see ids in it.
    members: PhantomData<NodeId>,
}

#[inline]
fn word_and_bit(id: NodeId) -> (usize, u64) {
    (id.index() / 64, 1 << (id.index() % 64))
}

/// The positions of the bits that are set, rising.
fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

impl NodeSet {
    /// An empty set. It allocates nothing.
    pub const fn new() -> Self {
        NodeSet {
            words: Vec::new(),
            len: 0,
            members: PhantomData,
        }
    }

    /// How many nodes are in the set.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the set is empty.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether the node is in the set.
    #[inline]
    pub fn contains(&self, id: impl Into<NodeId>) -> bool {
        let (word, bit) = word_and_bit(id.into());
        self.words.get(word).is_some_and(|word| word & bit != 0)
    }

    /// Adds the node. Returns whether it was new.
    #[inline]
    pub fn insert(&mut self, id: impl Into<NodeId>) -> bool {
        let (word, bit) = word_and_bit(id.into());
        let word = match self.words.get_mut(word) {
            Some(word) => word,
            None => self.grow_to(word),
        };
        let is_new = *word & bit == 0;
        *word |= bit;
        self.len += usize::from(is_new);
        is_new
    }

    /// As `extend`, but neighbours that share a word are written at once.
    pub(crate) fn insert_all(&mut self, ids: &[NodeId]) {
        let mut present = 0;
        let mut bits = 0;
        for &id in ids {
            let (word, bit) = word_and_bit(id);
            if word != present {
                self.insert_bits(present, std::mem::take(&mut bits));
                present = word;
            }
            bits |= bit;
        }
        self.insert_bits(present, bits);
    }

    fn insert_bits(&mut self, word: usize, bits: u64) {
        let word = match self.words.get_mut(word) {
            Some(word) => word,
            None => self.grow_to(word),
        };
        let new_bits = bits & !*word;
        *word |= bits;
        self.len += new_bits.count_ones() as usize;
    }

    #[cold]
    fn grow_to(&mut self, word: usize) -> &mut u64 {
        self.words.resize(word + 1, 0);
        &mut self.words[word]
    }

    /// Takes the node out. Returns whether it was in.
    #[inline]
    pub fn remove(&mut self, id: impl Into<NodeId>) -> bool {
        let (word, bit) = word_and_bit(id.into());
        let Some(word) = self.words.get_mut(word) else {
            return false;
        };
        let was_in = *word & bit != 0;
        *word &= !bit;
        self.len -= usize::from(was_in);
        was_in
    }

    /// Empties the set and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    /// The nodes in id order.
    pub fn iter(&self) -> impl Iterator<Item = NodeId> {
        let words = self.words.iter().enumerate();
        words.flat_map(|(index, &word)| {
            bits(word).map(move |bit| NodeId::from_index(index * 64 + bit))
        })
    }

    /// Adds the nodes of `other`. Returns whether any was new. It costs a step for each 64 ids.
    pub fn union_with(&mut self, other: &NodeSet) -> bool {
        if self.words.len() < other.words.len() {
            self.words.resize(other.words.len(), 0);
        }
        self.combine(other, |ours, theirs| ours | theirs)
    }

    /// Keeps only the nodes that are in `other` too. Returns whether any was dropped.
    pub fn intersect_with(&mut self, other: &NodeSet) -> bool {
        self.combine(other, |ours, theirs| ours & theirs)
    }

    /// Drops the nodes that are in `other`. Returns whether there were any.
    pub fn difference_with(&mut self, other: &NodeSet) -> bool {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    /// Each operation only adds or only drops, so the length tells whether it did either.
    #[inline]
    fn combine(&mut self, other: &NodeSet, operation: impl Fn(u64, u64) -> u64) -> bool {
        let former_len = std::mem::take(&mut self.len);
        for (index, word) in self.words.iter_mut().enumerate() {
            *word = operation(*word, other.words.get(index).copied().unwrap_or(0));
            self.len += word.count_ones() as usize;
        }
        self.len != former_len
    }

    /// Follows a compaction: renumbers the nodes, and drops those that have no new id.
    pub fn remap(&mut self, ids: &IdMap) {
        *self = self.iter().filter_map(|id| ids.get(id)).collect();
    }
}

impl<I: Into<NodeId>> Extend<I> for NodeSet {
    fn extend<T: IntoIterator<Item = I>>(&mut self, ids: T) {
        for id in ids {
            self.insert(id);
        }
    }
}

impl<I: Into<NodeId>> FromIterator<I> for NodeSet {
    fn from_iter<T: IntoIterator<Item = I>>(ids: T) -> Self {
        let mut set = Self::new();
        set.extend(ids);
        set
    }
}

impl PartialEq for NodeSet {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for NodeSet {}

impl fmt::Debug for NodeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(indices: &[usize]) -> NodeSet {
        indices.iter().copied().map(NodeId::from_index).collect()
    }

    #[test]
    fn inserting_at_once_counts_repeats_and_old_members_once() {
        let mut members = set(&[1, 64]);
        members.insert_all(&[65, 64, 2, 500, 2, 3].map(NodeId::from_index));
        assert_eq!((members.len(), members), (6, set(&[1, 2, 3, 64, 65, 500])));
    }

    #[test]
    fn operations_work_across_sets_of_different_lengths() {
        type Operation = fn(&mut NodeSet, &NodeSet) -> bool;
        let short = [1, 63];
        let long = [1, 64, 500];
        let cases: [(Operation, &[usize], &[usize]); 3] = [
            (NodeSet::union_with, &[1, 63, 64, 500], &[1, 63, 64, 500]),
            (NodeSet::intersect_with, &[1], &[1]),
            (NodeSet::difference_with, &[63], &[64, 500]),
        ];
        for (operation, from_short, from_long) in cases {
            for (ours, theirs, expected) in [
                (&short[..], &long[..], from_short),
                (&long, &short, from_long),
            ] {
                let mut result = set(ours);
                assert!(operation(&mut result, &set(theirs)));
                assert!(!operation(&mut result, &set(theirs)));
                assert_eq!((result.len(), result), (expected.len(), set(expected)));
            }
        }
    }
}
