//! The order of the children in one field.

use super::{ChildCursor, Graph};
use crate::schema::{EdgeList, Error, ErrorKind, FieldKind, Id, Key, Node, NodeId, Port, Result};
use crate::storage::Slot;

/// # Siblings
///
/// Siblings are the children in one field of one node. In a [`Sequence`](crate::Sequence) all of
/// this is O(1). In a `Vec`, inserting costs the elements after the place, and finding a sibling
/// the empty slots on the way.
impl Graph {
    /// The child after this one in its field, past any empty slots.
    #[track_caller]
    pub fn next_sibling(&self, id: impl Into<NodeId>) -> Option<NodeId> {
        let (port, index) = self.place_in_parent(id.into())?;
        port.target_after(index)
    }

    /// The child before this one in its field, past any empty slots.
    #[track_caller]
    pub fn previous_sibling(&self, id: impl Into<NodeId>) -> Option<NodeId> {
        let (port, index) = self.place_in_parent(id.into())?;
        port.target_before(index)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn place_in_parent(&self, id: NodeId) -> Option<(&dyn Port, usize)> {
        let place = self.storage.parent_port(id);
        // A dead node has no parent.
        if place.is_none() {
            self.assert_live(id);
        }
        place
    }

    #[inline]
    pub(super) fn port_of(&self, slot: Slot) -> &dyn Port {
        self.storage.node(slot.node).port(slot.leaf.number)
    }

    /// Whether `a` and `b` are siblings, and `a` is the earlier.
    #[track_caller]
    pub fn comes_before(&self, a: impl Into<NodeId>, b: impl Into<NodeId>) -> bool {
        self.is_earlier_sibling(a.into(), b.into())
    }

    #[track_caller]
    fn is_earlier_sibling(&self, a: NodeId, b: NodeId) -> bool {
        self.assert_live(a);
        self.assert_live(b);
        match (self.storage.parent_slot(a), self.storage.parent_slot(b)) {
            (Some(a), Some(b)) => a.is_beside(b) && self.port_of(a).precedes(a.index, b.index),
            _ => false,
        }
    }

    /// A cursor before the first child in a list, for a loop that edits the list. Making it costs
    /// the list.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two, three]) = constants([1, 2, 3]);
    /// let block = graph.add(Block { code: [one, two, three].into() })?;
    /// let mut cursor = graph.child_cursor(block, Block::CODE);
    /// while let Some(id) = cursor.next(&graph) {
    ///     if id != three {
    ///         graph.remove_subtree(id)?;
    ///     }
    /// }
    /// assert!(graph.children(block).eq([three]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the node is dead, or the field holds no children.
    #[track_caller]
    pub fn child_cursor<N: Node>(&self, id: Id<N>, key: Key<N, impl EdgeList>) -> ChildCursor {
        let field = key.field();
        assert!(
            field.kind() == FieldKind::Child,
            "`{key:?}` holds no children"
        );
        let children: Vec<_> = self.targets(id, field).flatten().collect();
        ChildCursor {
            made_at: self.mark(),
            parent: id.into(),
            field,
            remaining: children.into_iter(),
        }
    }

    /// Puts `node`, which has no parent, right before `anchor` in its list.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let block = graph.add(Block { code: [two].into() })?;
    /// graph.insert_before(two, one)?;
    /// assert!(graph.children(block).eq([one, two]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotInList`](ErrorKind::NotInList) if `anchor` is in no `Sequence` or `Vec` of children;
    /// also as [`push`](Self::push). For a node that has a parent, use [`move_to`](Self::move_to).
    pub fn insert_before(
        &mut self,
        anchor: impl Into<NodeId>,
        node: impl Into<NodeId>,
    ) -> Result<()> {
        let slot = self.list_slot(anchor.into())?;
        self.insert_slot(slot.node, slot.leaf, Some(slot.index), Some(node.into()))
    }

    /// Puts `node`, which has no parent, right after `anchor` in its list.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let block = graph.add(Block { code: [one].into() })?;
    /// graph.insert_after(one, two)?;
    /// assert!(graph.children(block).eq([one, two]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`insert_before`](Self::insert_before).
    pub fn insert_after(
        &mut self,
        anchor: impl Into<NodeId>,
        node: impl Into<NodeId>,
    ) -> Result<()> {
        let slot = self.list_slot(anchor.into())?;
        let before = self.port_of(slot).index_after(slot.index, 1);
        self.insert_slot(slot.node, slot.leaf, before, Some(node.into()))
    }

    /// The slot that holds `id` in a list of children.
    #[inline(always)]
    pub(super) fn list_slot(&self, id: NodeId) -> Result<Slot> {
        match self.storage.parent_slot(id) {
            Some(slot) if slot.leaf.field.is_list() => Ok(slot),
            _ => Err(self.not_in_list(id)),
        }
    }

    #[cold]
    fn not_in_list(&self, id: NodeId) -> Error {
        if !self.contains(id) {
            return self.dead_node(id);
        }
        let cause = match self.storage.parent_slot(id) {
            Some(slot) => format!("it is {}", self.describe(slot)),
            None => "it has no parent".to_owned(),
        };
        let message = format!("{} is in no list of children: {cause}", self.label(id));
        Error::new(ErrorKind::NotInList, message).about([id])
    }
}
