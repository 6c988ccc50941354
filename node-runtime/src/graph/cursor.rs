//! Walking nodes without borrowing the graph.

use std::fmt;

use super::Graph;
use crate::schema::{Era, Field, NodeId};

/// A moment in a graph's life, from [`Graph::mark`]. It serves for later clones too. Using it with
/// another graph, or after [`Graph::compact`] or [`Graph::clear`], is a panic in every build.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    id_bound: usize,
    /// That of the last id before it. A graph that shares this id shares all earlier ones.
    era: Era,
}

impl Mark {
    /// It is before all nodes of any graph.
    pub(super) const START: Mark = Mark {
        id_bound: 0,
        era: Era::NONE,
    };

    /// The moment at which the graph had given out so many ids.
    #[inline]
    pub(super) fn at(graph: &Graph, id_bound: usize) -> Mark {
        let Some(last) = id_bound.checked_sub(1) else {
            return Mark::START;
        };
        let era = graph.era_of(last);
        Mark { id_bound, era }
    }

    #[inline]
    pub(super) fn id_bound(self) -> usize {
        self.id_bound
    }

    #[inline]
    pub(crate) fn is_of(self, graph: &Graph) -> bool {
        self == Mark::at(graph, self.id_bound)
    }

    #[inline]
    #[track_caller]
    pub(super) fn assert_is_of(self, graph: &Graph) {
        assert!(
            self.is_of(graph),
            "this mark or cursor is of another graph, or from before `compact` or `clear`"
        );
    }

    /// Whether the node was added after this moment.
    ///
    /// # Panics
    /// If the mark is of another graph, or from before a compaction.
    #[track_caller]
    pub fn precedes(self, graph: &Graph, id: impl Into<NodeId>) -> bool {
        self.assert_is_of(graph);
        self.precedes_unchecked(id.into())
    }

    /// For the rewriter, which takes new marks after a compaction.
    #[inline]
    pub(crate) fn precedes_unchecked(self, id: NodeId) -> bool {
        id.index() >= self.id_bound
    }
}

/// The era differs from run to run.
impl fmt::Debug for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mark").field(&self.id_bound).finish()
    }
}

/// Walks the nodes in id order without borrowing the graph. It skips removed nodes and visits new
/// ones.
#[derive(Clone, Debug)]
pub struct Cursor(pub(super) Mark);

impl Cursor {
    /// The next live node.
    ///
    /// # Panics
    /// If the last one was of another graph, or the graph has been compacted or cleared since.
    #[inline]
    #[track_caller]
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        let id = graph.nodes_since(self.0).next()?;
        self.0 = Mark::at(graph, id.index() + 1);
        Some(id)
    }
}

/// Walks a list of children without borrowing the graph, from [`Graph::child_cursor`].
///
/// It gives the children that were in the list when it was made, in that order, and skips those
/// that have left the list since. So any children may be removed, replaced or moved, the current
/// one too, and new ones are not visited.
#[derive(Clone, Debug)]
pub struct ChildCursor {
    pub(super) made_at: Mark,
    pub(super) parent: NodeId,
    pub(super) field: &'static Field,
    pub(super) remaining: std::vec::IntoIter<NodeId>,
}

impl ChildCursor {
    /// The next child that is still in the list. O(1).
    ///
    /// # Panics
    /// If the cursor is of another graph, or the graph has been compacted or cleared since.
    #[track_caller]
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        self.made_at.assert_is_of(graph);
        self.remaining.find(|&id| {
            let slot = graph.storage.parent_slot(id);
            slot.is_some_and(|slot| slot.node == self.parent && slot.leaf.field == self.field)
        })
    }
}
