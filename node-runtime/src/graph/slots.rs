//! Changing the edges of one node, slot by slot.

use super::{Edge, Graph};
use crate::schema::{
    EdgeField, EdgeList, EdgeSlot, Error, ErrorKind, Fits, Id, Key, Leaf, Node, NodeClass, NodeId,
    Part, Result, index_at,
};
use crate::storage::{Slot, StoredNode};

/// # Changing edges
///
/// Attaching a child gives [`HasParent`](ErrorKind::HasParent) if it has a parent, and
/// [`Cycle`](ErrorKind::Cycle) if it is the node itself or above it. That check costs the lesser of
/// the node's depth and the child's subtree.
///
/// An `index` is a position. In a [`Sequence`](crate::Sequence), reaching it costs the way from the
/// nearer end, and an [`Edge::index`] is refused; the edits on [siblings](#siblings) need none.
impl Graph {
    /// Points a single edge at `target`; `None` clears an optional one. O(1), however many uses
    /// either target has.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let sum = graph.add(Add { x: one, y: one })?;
    /// graph.set(sum, Add::Y, two)?;
    /// assert!(graph.inputs(sum).eq([one, two]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    #[inline]
    pub fn set<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, S>,
        target: impl Fits<S>,
    ) -> Result<()> {
        self.set_own(id.0, N::__CLASS, key.0, 0, target.__target())
    }

    /// Points one element of a list or array at `target`. O(1), except in a `Sequence`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one, one] })?;
    /// graph.set_at(call, Call::ARGS, 1, two)?;
    /// assert_eq!(graph[call].args, [one, two]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`OutOfRange`](ErrorKind::OutOfRange) if there is no such element.
    #[inline]
    pub fn set_at<N: Node, F: EdgeField>(
        &mut self,
        id: Id<N>,
        key: Key<N, F>,
        index: usize,
        target: impl Fits<F::Slot>,
    ) -> Result<()> {
        self.set_own(id.0, N::__CLASS, key.0, index, target.__target())
    }

    fn set_own(
        &mut self,
        id: NodeId,
        class: &NodeClass,
        field: usize,
        position: usize,
        target: Option<NodeId>,
    ) -> Result<()> {
        let node = self.live_as(id, class)?;
        let slot = self.slot_at(node, node.own_leaf(field), position)?;
        self.set_checked(slot, target)
    }

    #[inline(always)]
    fn set_checked(&mut self, slot: Slot, target: Option<NodeId>) -> Result<()> {
        if let Some(target) = target
            && let Err(why) = self.check_edge_in_field(slot.node, slot.leaf.field, target)
        {
            // A child has a parent, but may be set to where it is.
            let is_there =
                self.contains(target) && self.port_of(slot).target(slot.index) == Some(target);
            if !is_there {
                return Err(self.refuse(slot, target, why));
            }
        }
        self.write(|storage| storage.set_slot(slot, target));
        Ok(())
    }

    #[inline(always)]
    fn slot_at(&self, node: StoredNode<'_>, leaf: Leaf, position: usize) -> Result<Slot> {
        let len = node.len_of(leaf);
        if position >= len {
            return Err(self.out_of_range(node.id, leaf, position, len));
        }
        let index = if leaf.field.is_sequence() {
            index_at(node.port(leaf.number), position).expect("it is in range")
        } else {
            position
        };
        let node = node.id;
        Ok(Slot { node, leaf, index })
    }

    /// Points an edge that was found by iteration at `target`; `None` clears an optional one. O(1).
    /// It also reaches an edge inside an `#[edges]` field.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one] })?;
    /// if let Some(edge) = graph.uses(one).next() {
    ///     graph.set_edge(edge, two)?;
    /// }
    /// assert_eq!(graph[call].args, [two]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`StaleEdge`](ErrorKind::StaleEdge) if the slot no longer holds `edge.target`, and
    /// [`NotOptional`](ErrorKind::NotOptional) if it cannot be cleared.
    pub fn set_edge(&mut self, edge: Edge, target: impl Fits<Option<NodeId>>) -> Result<()> {
        self.set_found(edge, target.__target())
    }

    fn set_found(&mut self, edge: Edge, target: Option<NodeId>) -> Result<()> {
        let slot = self.slot_of(edge)?;
        if target.is_none() && !edge.field.is_optional() {
            return Err(self.not_optional(slot));
        }
        self.set_checked(slot, target)
    }

    /// The slot of an edge that still describes the graph.
    pub(super) fn slot_of(&self, edge: Edge) -> Result<Slot> {
        let source = edge.source;
        let index = edge.slot_index();
        let node = self.live(source)?;
        // The leaf of a node's own field has another number once an earlier field is reshaped.
        let is_own = edge.field.owner == node.class().type_id;
        let number = if is_own {
            node.first_leaf_of(edge.field.index())
        } else {
            edge.leaf
        };
        let found = node.leaf(number);
        let name = match found.filter(|(leaf, _)| leaf.field == edge.field) {
            Some((leaf, Part::Port(port))) => {
                let node = source;
                let slot = Slot { node, leaf, index };
                if port.has_slot(index) && port.target(index) == Some(edge.target) {
                    return Ok(slot);
                }
                self.slot_name(slot)
            }
            _ if edge.field.is_bracketed() && !edge.field.is_sequence() => {
                format!("{}[{index}]", edge.field.name())
            }
            _ => edge.field.name().to_owned(),
        };
        let label = self.label(source);
        let message = format!("`{name}` of {label} no longer points at {}", edge.target);
        Err(Error::new(ErrorKind::StaleEdge, message).about([source, edge.target]))
    }

    /// Appends to a list. O(1).
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one] })?;
    /// graph.push(call, Call::ARGS, two)?;
    /// assert_eq!(graph[call].args, [one, two]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    #[inline]
    pub fn push<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, impl EdgeList<Slot = S>>,
        target: impl Fits<S>,
    ) -> Result<()> {
        self.insert_own(id.0, N::__CLASS, key.0, None, target.__target())
    }

    /// Inserts into a list. In a `Vec` it costs the elements after `index`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![two] })?;
    /// graph.insert(call, Call::ARGS, 0, one)?;
    /// assert_eq!(graph[call].args, [one, two]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`OutOfRange`](ErrorKind::OutOfRange) if `index` is more than the length.
    pub fn insert<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, impl EdgeList<Slot = S>>,
        index: usize,
        target: impl Fits<S>,
    ) -> Result<()> {
        let target = target.__target();
        self.insert_own(id.0, N::__CLASS, key.0, Some(index), target)
    }

    /// Inserts at a position, or else at the end.
    fn insert_own(
        &mut self,
        id: NodeId,
        class: &NodeClass,
        field: usize,
        position: Option<usize>,
        target: Option<NodeId>,
    ) -> Result<()> {
        let node = self.live_as(id, class)?;
        let leaf = node.own_leaf(field);
        let mut before = None;
        if let Some(position) = position
            && position != node.len_of(leaf)
        {
            before = Some(self.slot_at(node, leaf, position)?.index);
        }
        self.insert_slot(id, leaf, before, target)
    }

    /// Inserts before the slot with the given index, or else at the end.
    pub(super) fn insert_slot(
        &mut self,
        node: NodeId,
        leaf: Leaf,
        before: Option<usize>,
        target: Option<NodeId>,
    ) -> Result<()> {
        if let Some(target) = target
            && let Err(why) = self.check_edge_in_field(node, leaf.field, target)
        {
            let index = before.unwrap_or_else(|| self.storage.node(node).len_of(leaf));
            return Err(self.refuse(Slot { node, leaf, index }, target, why));
        }
        self.write(|storage| storage.insert_slot(node, leaf, before, target));
        Ok(())
    }

    /// Takes an element out of a list and returns it. In a `Vec` it costs the elements after
    /// `index`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one, two] })?;
    /// assert_eq!(graph.remove_at(call, Call::ARGS, 0)?, one);
    /// assert_eq!(graph[call].args, [two]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`OutOfRange`](ErrorKind::OutOfRange) if there is no such element.
    pub fn remove_at<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, impl EdgeList<Slot = S>>,
        index: usize,
    ) -> Result<S> {
        let former = self.remove_own(id.0, N::__CLASS, key.0, index)?;
        Ok(S::__new(former))
    }

    fn remove_own(
        &mut self,
        id: NodeId,
        class: &NodeClass,
        field: usize,
        position: usize,
    ) -> Result<Option<NodeId>> {
        let node = self.live_as(id, class)?;
        let slot = self.slot_at(node, node.own_leaf(field), position)?;
        Ok(self.write(|storage| storage.remove_slot(slot)))
    }

    /// Takes a node from its parent, if it has one. An `Option` slot is cleared, and any other list
    /// is shortened. O(1), but in a `Vec` it costs the elements after the node.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let block = graph.add(Block { code: [one, two].into() })?;
    /// graph.detach(one)?;
    /// assert!(graph.children(block).eq([two]) && graph.contains(one));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotOptional`](ErrorKind::NotOptional) if the parent cannot do without it;
    /// [`replace`](Self::replace) it.
    pub fn detach(&mut self, id: impl Into<NodeId>) -> Result<()> {
        if let Some(slot) = self.check_detach(id.into())? {
            self.write(|storage| storage.detach(slot));
        }
        Ok(())
    }

    /// The slot that the node would leave.
    #[inline(always)]
    pub(super) fn check_detach(&self, id: NodeId) -> Result<Option<Slot>> {
        match self.storage.parent_slot(id) {
            Some(slot) if slot.can_be_left() => Ok(Some(slot)),
            Some(slot) => Err(self.not_optional(slot)),
            None if self.contains(id) => Ok(None),
            None => Err(self.dead_node(id)),
        }
    }
}
