//! The map from old ids to new that copying and compaction return.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::schema::{AnyId, NodeId};

/// Old ids to new ones, from [`Graph::copy`](crate::Graph::copy) or [`Graph::compact`](crate::Graph::compact).
#[derive(Clone, Default)]
pub struct IdMap {
    /// The entries for the ids from `base` on. Other ids are hashed, so a few scattered ones cost little.
    window: Vec<Option<NodeId>>,
    base: usize,
    others: FxHashMap<NodeId, NodeId>,
}

impl IdMap {
    /// An empty map that suits these keys.
    pub(crate) fn for_keys(keys: &[NodeId]) -> Self {
        let (low, high) = keys.iter().fold((usize::MAX, 0), |(low, high), id| {
            (low.min(id.index()), high.max(id.index()))
        });
        let span = (high + 1).saturating_sub(low);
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
        match self.window.get(old.index().wrapping_sub(self.base)) {
            Some(entry) => *entry,
            None => self.others.get(&old).copied(),
        }
        .map(I::__from_node)
    }

    /// Each old id with its new one, in the order of the old.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, NodeId)> + use<> {
        let window = self.window.iter().enumerate();
        let mut pairs: Vec<_> = window
            .filter_map(|(i, new)| Some((NodeId::from_index(self.base + i), (*new)?)))
            .collect();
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
