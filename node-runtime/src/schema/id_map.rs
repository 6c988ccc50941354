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

use super::{AnyId, NodeId};

/// Old ids to new ones, from [`Graph::copy`](crate::Graph::copy) or
/// [`Graph::compact`](crate::Graph::compact).
#[derive(Clone, Default)]
pub struct IdMap {
    /// The entries for the ids from `base` on. Other ids are hashed, so a few scattered ones cost
    /// little.
    window: Vec<Option<NodeId>>,
    base: usize,
    others: FxHashMap<NodeId, NodeId>,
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
    pub(crate) fn numbering(keys: &[NodeId], first: usize) -> Self {
        let mut map = IdMap::for_keys(keys);
        for (&key, index) in keys.iter().zip(first..) {
            let former = map.insert(key, NodeId::from_index(index));
            debug_assert!(former.is_none());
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
        match self.window.get_mut(old.index().wrapping_sub(self.base)) {
            Some(entry) => entry.replace(new),
            None => self.others.insert(old, new),
        }
    }

    /// What `old` became, as an id of the same type. O(1).
    #[inline]
    pub fn get<I: AnyId>(&self, old: I) -> Option<I> {
        let old: NodeId = old.into();
        let new = match self.window.get(old.index().wrapping_sub(self.base)) {
            Some(entry) => *entry,
            None => self.get_other(old),
        };
        new.map(I::__from_node)
    }

    #[inline(never)]
    fn get_other(&self, old: NodeId) -> Option<NodeId> {
        self.others.get(&old).copied()
    }

    /// Each old id with its new one, in the order of the old.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, NodeId)> + use<> {
        let mut pairs = Vec::new();
        for (offset, new) in self.window.iter().enumerate() {
            if let Some(new) = *new {
                pairs.push((NodeId::from_index(self.base + offset), new));
            }
        }
        pairs.extend(self.others.iter().map(|(&old, &new)| (old, new)));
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
            let mut map = IdMap::numbering(&keys, 90);
            assert_eq!(map.window.is_empty(), keys[0].index() == 9000);
            map.insert(NodeId::from_index(3), NodeId::from_index(7));
            assert_eq!(keys.map(|key| map.get_or_same(key).index()), [90, 91, 92]);
            assert_eq!(map.get(NodeId::from_index(41)), None);
            assert!(map.iter().count() == 4 && map.iter().is_sorted());
        }
    }
}
