//! The map from old ids to new that copying and compaction return.
//!
//! ```text
//! window, from base 40:   [ %90 | - | %91 | %92 ]      for %40, %42 and %43
//! others:                 { %3: %7 }
//! ```
//!
//! Invariant: an id that the window covers is never among the others.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{AnyId, NodeId, Stamp};

/// Old ids to new ones, from [`Graph::copy`](crate::Graph::copy) or
/// [`Graph::compact`](crate::Graph::compact).
#[derive(Clone, Default)]
pub struct IdMap {
    /// The entries for the ids from `base` on. Other ids are hashed, so a few scattered ones cost
    /// little.
    window: Vec<Option<Entry>>,
    base: usize,
    others: FxHashMap<NodeId, Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// That of the old id, so that a new one is not taken for it.
    key_stamp: Stamp,
    new: NodeId,
}

impl IdMap {
    /// An empty map that suits these keys.
    pub(crate) fn for_keys(keys: &[NodeId]) -> Self {
        let low = keys.iter().copied().min().map_or(0, NodeId::index);
        let end = keys
            .iter()
            .copied()
            .max()
            .map_or(0, |high| high.index() + 1);
        let span = end - low;
        let window = if span <= 16 * keys.len() {
            vec![None; span]
        } else {
            Vec::new()
        };
        IdMap {
            window,
            base: low,
            others: FxHashMap::default(),
        }
    }

    /// Maps distinct `keys` to the ids from `first` on.
    pub(crate) fn numbering(keys: &[NodeId], first: NodeId) -> Self {
        let mut map = IdMap::for_keys(keys);
        for (rank, &key) in keys.iter().enumerate() {
            let former = map.insert(key, first.later_by(rank));
            debug_assert!(former.is_none());
        }
        map
    }

    /// Maps each of `keys` to itself.
    pub(crate) fn identity(keys: &[NodeId]) -> Self {
        let mut map = IdMap::for_keys(keys);
        for &key in keys {
            map.insert(key, key);
        }
        map
    }

    /// Leads an id through the map, or else to itself.
    #[inline]
    pub(crate) fn get_or_same(&self, id: NodeId) -> NodeId {
        self.get(id).unwrap_or(id)
    }

    #[inline]
    pub(crate) fn insert(&mut self, old: NodeId, new: NodeId) -> Option<NodeId> {
        let key_stamp = old.stamp();
        let entry = Entry { key_stamp, new };
        let former = match self.window.get_mut(old.index().wrapping_sub(self.base)) {
            Some(place) => place.replace(entry),
            None => self.others.insert(old, entry),
        };
        former.map(|former| former.new)
    }

    /// What `old` became, as an id of the same type. O(1).
    #[inline]
    pub fn get<I: AnyId>(&self, old: I) -> Option<I> {
        let old: NodeId = old.into();
        let entry = match self.window.get(old.index().wrapping_sub(self.base)) {
            Some(entry) => (*entry)?,
            None => self.get_other(old)?,
        };
        let is_its_key = entry.key_stamp.agrees_with(old.stamp());
        is_its_key.then(|| I::__from_node(entry.new))
    }

    #[inline(never)]
    fn get_other(&self, old: NodeId) -> Option<Entry> {
        self.others.get(&old).copied()
    }

    /// Each old id with its new one, in the order of the old.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, NodeId)> + use<> {
        let pair = |old: NodeId, entry: Entry| (old.with_stamp(entry.key_stamp), entry.new);
        let mut pairs = Vec::new();
        for (offset, entry) in self.window.iter().enumerate() {
            if let Some(entry) = *entry {
                pairs.push(pair(NodeId::from_index(self.base + offset), entry));
            }
        }
        pairs.extend(self.others.iter().map(|(&old, &entry)| pair(old, entry)));
        pairs.sort_unstable();
        pairs.into_iter()
    }
}

impl fmt::Debug for IdMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_and_scattered_keys_map_alike() {
        for keys in [[42, 40, 43], [9000, 40, 43]] {
            let keys = keys.map(NodeId::from_index);
            let mut map = IdMap::numbering(&keys, NodeId::from_index(90));
            assert_eq!(map.window.is_empty(), keys[0].index() == 9000);
            map.insert(NodeId::from_index(3), NodeId::from_index(7));
            assert_eq!(keys.map(|key| map.get_or_same(key).index()), [90, 91, 92]);
            assert_eq!(map.get(NodeId::from_index(41)), None);
            assert!(map.iter().count() == 4 && map.iter().is_sorted());
        }
    }
}
