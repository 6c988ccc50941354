//! A value for some of a graph's nodes.
//!
//! ```text
//! values, by id:   [ None | Some(a) | None | Some(b) ]      len 2
//! ```
//!
//! Invariant: `len` counts the values.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::schema::{IdMap, NodeId, Stamp};

/// A value for some of a graph's nodes: an array by id that grows on demand.
///
/// Access is O(1), and memory follows the largest id inserted. It does not hear of removed nodes.
/// With debug assertions, it has no value for an id of another graph or numbering than its key.
#[derive(Clone)]
pub struct NodeMap<V> {
    values: Vec<Option<Entry<V>>>,
    len: usize,
    /// So that the derives see ids in it.
    keys: PhantomData<NodeId>,
}

#[derive(Clone)]
struct Entry<V> {
    key_stamp: Stamp,
    value: V,
}

impl<V> Entry<V> {
    #[inline]
    fn is_for(&self, id: NodeId) -> bool {
        self.key_stamp.agrees_with(id.stamp())
    }

    #[inline]
    fn key(&self, index: usize) -> NodeId {
        NodeId::from_index(index).with_stamp(self.key_stamp)
    }
}

impl<V> NodeMap<V> {
    /// An empty map. It allocates nothing.
    pub const fn new() -> Self {
        NodeMap {
            values: Vec::new(),
            len: 0,
            keys: PhantomData,
        }
    }

    /// An empty map with room for the ids below `id_bound`, such as a graph's
    /// [`id_bound`](crate::Graph::id_bound). Filling it is quicker.
    pub fn with_capacity(id_bound: usize) -> Self {
        NodeMap {
            values: std::iter::repeat_with(|| None).take(id_bound).collect(),
            len: 0,
            keys: PhantomData,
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
        let id = id.into();
        let entry = self.values.get(id.index())?.as_ref()?;
        entry.is_for(id).then_some(&entry.value)
    }

    /// The node's value, to change.
    #[inline]
    pub fn get_mut(&mut self, id: impl Into<NodeId>) -> Option<&mut V> {
        let id = id.into();
        let entry = self.values.get_mut(id.index())?.as_mut()?;
        entry.is_for(id).then_some(&mut entry.value)
    }

    /// The node's value, made first if it has none.
    #[inline]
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
        let id = id.into();
        let index = id.index();
        if index >= self.values.len() {
            self.grow_to(index);
        }
        let key_stamp = id.stamp();
        let former = self.values[index].replace(Entry { key_stamp, value });
        self.len += usize::from(former.is_none());
        former.filter(|it| it.is_for(id)).map(|it| it.value)
    }

    /// Ids mostly rise, so it goes some way beyond `index`.
    #[inline(never)]
    fn grow_to(&mut self, index: usize) {
        let len = (index + 1).next_multiple_of(32);
        self.values.resize_with(len, || None);
    }

    /// Takes the node's value.
    #[inline]
    pub fn remove(&mut self, id: impl Into<NodeId>) -> Option<V> {
        let id = id.into();
        let entry = self
            .values
            .get_mut(id.index())?
            .take_if(|it| it.is_for(id))?;
        debug_assert!(self.len > 0);
        self.len -= 1;
        Some(entry.value)
    }

    /// Drops all values and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.len = 0;
    }

    /// The entries in id order.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &V)> {
        let entries = self.values.iter().enumerate();
        entries.filter_map(|(index, entry)| entry.as_ref().map(|it| (it.key(index), &it.value)))
    }

    /// Follows a compaction: moves each value to its node's new id, and drops those of nodes that
    /// have none.
    pub fn remap(&mut self, ids: &IdMap) {
        for (index, entry) in std::mem::take(self).values.into_iter().enumerate() {
            if let Some(entry) = entry
                && let Some(new) = ids.get(entry.key(index))
            {
                self.insert(new, entry.value);
            }
        }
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
        for (id, value) in entries {
            self.insert(id, value);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_length_counts_each_node_once() {
        let [near, far] = [1, 200].map(NodeId::from_index);
        let mut map = NodeMap::from_iter([(far, 'a'), (near, 'b'), (far, 'c')]);
        assert!(map.len() == 2 && map.iter().eq([(near, &'b'), (far, &'c')]));
        assert_eq!([map.remove(far), map.remove(far)], [Some('c'), None]);
        assert_eq!(map, NodeMap::from_iter([(near, 'b')]));
        assert_eq!(map.len(), 1);
    }
}
