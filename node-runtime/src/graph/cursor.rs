//! Walking nodes without borrowing the graph.

use super::Graph;
use crate::schema::{Field, NodeId};
use crate::storage::PortSlots;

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
/// It stands after the last child that it gave and that is still in its place. So any children may
/// be removed or moved, the current one too, and what is put after that point is visited: a
/// replacement of the current child is. It means nothing after a compaction.
#[derive(Clone, Debug)]
pub struct ChildCursor {
    parent: NodeId,
    field: &'static Field,
    /// The children given so far, but for those that have been seen to have left.
    given: Vec<NodeId>,
    /// What followed the last of them when it was given.
    following: Option<NodeId>,
}

impl ChildCursor {
    pub(super) fn new(parent: NodeId, field: &'static Field) -> Self {
        ChildCursor {
            parent,
            field,
            given: Vec::new(),
            following: None,
        }
    }

    /// The next child. `None` at the end, or if the parent is gone. O(1).
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        let next = match self.last_in_place(graph) {
            Some(last) => graph.next_sibling(last)?,
            None => self.first(graph)?,
        };
        self.given.push(next);
        self.following = graph.next_sibling(next);
        Some(next)
    }

    fn first(&self, graph: &Graph) -> Option<NodeId> {
        let parent = graph.storage.find(self.parent)?;
        if parent.class().type_id != self.field.owner {
            return None;
        }
        let port = parent.port(parent.first_leaf_of(self.field.index()));
        PortSlots::new(port).find_map(|(_, target)| target)
    }

    fn is_in_list(&self, graph: &Graph, id: NodeId) -> bool {
        let slot = graph.storage.parent_slot(id);
        slot.is_some_and(|slot| slot.node == self.parent && slot.leaf.field == self.field)
    }

    fn last_in_place(&mut self, graph: &Graph) -> Option<NodeId> {
        let current = self.given.pop()?;
        while let Some(&earlier) = self.given.last()
            && !self.is_in_list(graph, earlier)
        {
            self.given.pop();
        }
        // It has been moved if it has passed one of its neighbours.
        let previous = self.given.last().copied();
        let following = self.following.filter(|&id| self.is_in_list(graph, id));
        if self.is_in_list(graph, current)
            && previous.is_none_or(|id| graph.comes_before(id, current))
            && following.is_none_or(|id| graph.comes_before(current, id))
        {
            self.given.push(current);
        }
        self.given.last().copied()
    }
}
