//! Walking nodes without borrowing the graph.

use super::Graph;
use crate::schema::{Field, NodeId};

/// A moment in a graph's life, from [`Graph::mark`]. It means nothing after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(pub(super) usize);

impl Mark {
    pub(super) const START: Mark = Mark(0);

    /// Whether the node was added after this moment.
    pub fn precedes(self, id: impl Into<NodeId>) -> bool {
        id.into().index() >= self.0
    }
}

/// Walks the nodes in id order without borrowing the graph. It skips removed nodes and visits new
/// ones.
#[derive(Clone, Debug)]
pub struct Cursor(pub(super) Mark);

impl Cursor {
    /// The next live node.
    #[inline]
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        let id = graph.nodes_since(self.0).next()?;
        self.0 = Mark(id.index() + 1);
        Some(id)
    }
}

/// Walks a list of children without borrowing the graph, from [`Graph::child_cursor`].
///
/// It gives the children that were in the list when it was made, in that order, and skips those
/// that have left the list since. So any children may be removed, replaced or moved, the current
/// one too, and new ones are not visited. It means nothing after a compaction.
#[derive(Clone, Debug)]
pub struct ChildCursor {
    pub(super) parent: NodeId,
    pub(super) field: &'static Field,
    pub(super) remaining: std::vec::IntoIter<NodeId>,
}

impl ChildCursor {
    /// The next child that is still in the list. O(1).
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        self.remaining.find(|&id| {
            let slot = graph.storage.parent_slot(id);
            slot.is_some_and(|slot| slot.node == self.parent && slot.leaf.field == self.field)
        })
    }
}
