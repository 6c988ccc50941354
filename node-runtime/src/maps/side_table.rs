//! Maps and sets keyed by node id.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::maps::IdMap;
use crate::schema::NodeId;

/// A value for some of a graph's nodes: an array by id that grows on demand.
///
/// Access is O(1), and memory follows the largest id inserted. It does not hear of removed nodes.
#[derive(Clone)]
pub struct NodeMap<V> {
    values: Vec<Option<V>>,
    len: usize,
}

impl<V> NodeMap<V> {
    /// An empty map. It allocates nothing.
    pub const fn new() -> Self {
        NodeMap {
            values: Vec::new(),
            len: 0,
        }
    }

    /// How many nodes have a value.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no node has a value.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether the node has a value.
    #[inline]
    pub fn contains_key(&self, id: impl Into<NodeId>) -> bool {
        self.get(id).is_some()
    }

    /// The node's value.
    #[inline]
    pub fn get(&self, id: impl Into<NodeId>) -> Option<&V> {
        self.values.get(id.into().index())?.as_ref()
    }

    /// The node's value, to change.
    #[inline]
    pub fn get_mut(&mut self, id: impl Into<NodeId>) -> Option<&mut V> {
        self.values.get_mut(id.into().index())?.as_mut()
    }

    /// The node's value, made first if it has none.
    pub fn get_or_insert_with(
        &mut self,
        id: impl Into<NodeId>,
        make: impl FnOnce() -> V,
    ) -> &mut V {
        let id = id.into();
        if !self.contains_key(id) {
            self.insert(id, make());
        }
        &mut self[id]
    }

    /// Sets the node's value and returns the former one.
    #[inline]
    pub fn insert(&mut self, id: impl Into<NodeId>, value: V) -> Option<V> {
        let index = id.into().index();
        if index >= self.values.len() {
            self.values.resize_with(index + 1, || None);
        }
        let former = self.values[index].replace(value);
        self.len += usize::from(former.is_none());
        former
    }

    /// Takes the node's value.
    #[inline]
    pub fn remove(&mut self, id: impl Into<NodeId>) -> Option<V> {
        self.values
            .get_mut(id.into().index())?
            .take()
            .inspect(|_| self.len -= 1)
    }

    /// Drops all values and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.len = 0;
    }

    /// The entries in id order.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &V)> {
        self.values
            .iter()
            .enumerate()
            .filter_map(|(index, value)| Some((NodeId::from_index(index), value.as_ref()?)))
    }

    /// Follows a compaction: moves each value to its node's new id, and drops those of nodes that have none.
    pub fn remap(&mut self, ids: &IdMap) {
        let entries = std::mem::take(self).values.into_iter().enumerate();
        self.extend(
            entries
                .filter_map(|(index, value)| Some((ids.get(NodeId::from_index(index))?, value?))),
        );
    }
}

impl<V> Default for NodeMap<V> {
    fn default() -> Self {
        Self::new()
    }
}

/// # Panics
/// If the node has no value.
impl<V, I: Into<NodeId>> Index<I> for NodeMap<V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, id: I) -> &V {
        let id = id.into();
        let Some(value) = self.get(id) else {
            no_value(id)
        };
        value
    }
}

impl<V, I: Into<NodeId>> IndexMut<I> for NodeMap<V> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: I) -> &mut V {
        let id = id.into();
        let Some(value) = self.get_mut(id) else {
            no_value(id)
        };
        value
    }
}

#[cold]
#[track_caller]
fn no_value(id: NodeId) -> ! {
    panic!("the map has no value for node {id}")
}

impl<V, I: Into<NodeId>> Extend<(I, V)> for NodeMap<V> {
    fn extend<T: IntoIterator<Item = (I, V)>>(&mut self, entries: T) {
        entries
            .into_iter()
            .for_each(|(id, value)| _ = self.insert(id, value));
    }
}

impl<V, I: Into<NodeId>> FromIterator<(I, V)> for NodeMap<V> {
    fn from_iter<T: IntoIterator<Item = (I, V)>>(entries: T) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<V: PartialEq> PartialEq for NodeMap<V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<V: Eq> Eq for NodeMap<V> {}

impl<V: fmt::Debug> fmt::Debug for NodeMap<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// A set of nodes: one bit for each id, growing on demand. Access is O(1). It does not hear of removed nodes.
#[derive(Clone, Default)]
pub struct NodeSet {
    words: Vec<u64>,
    len: usize,
}

#[inline]
fn word_and_bit(id: NodeId) -> (usize, u64) {
    (id.index() / 64, 1 << (id.index() % 64))
}

impl NodeSet {
    /// An empty set. It allocates nothing.
    pub const fn new() -> Self {
        NodeSet {
            words: Vec::new(),
            len: 0,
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
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        let is_new = self.words[word] & bit == 0;
        self.words[word] |= bit;
        self.len += usize::from(is_new);
        is_new
    }

    /// Takes the node out. Returns whether it was in.
    #[inline]
    pub fn remove(&mut self, id: impl Into<NodeId>) -> bool {
        let id = id.into();
        let ((word, bit), was_in) = (word_and_bit(id), self.contains(id));
        if was_in {
            self.words[word] &= !bit;
            self.len -= 1;
        }
        was_in
    }

    /// Empties the set and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    /// The nodes in id order.
    pub fn iter(&self) -> impl Iterator<Item = NodeId> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| NodeId::from_index(index * 64 + rest.trailing_zeros() as usize))
        })
    }

    /// Follows a compaction: renumbers the nodes, and drops those that have no new id.
    pub fn remap(&mut self, ids: &IdMap) {
        *self = self.iter().filter_map(|id| ids.get(id)).collect();
    }
}

impl<I: Into<NodeId>> Extend<I> for NodeSet {
    fn extend<T: IntoIterator<Item = I>>(&mut self, ids: T) {
        ids.into_iter().for_each(|id| _ = self.insert(id));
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
