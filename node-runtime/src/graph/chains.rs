//! Putting a node into a chain of successors, and taking one out.

use super::Graph;
use crate::schema::{Error, ErrorKind, FieldKind, NodeId, Result, port_slots};
use crate::storage::Slot;

/// # Chains of successors
///
/// In a sea of nodes, fixed nodes form chains: each has exactly one successor slot, its *next*.
/// A node that has none or several gives [`NotInChain`](ErrorKind::NotInChain) where its next is
/// needed. These edits cost the predecessors that they move.
impl Graph {
    /// Makes `node` the next of `anchor`, and gives it the former one.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let mut graph = Graph::new();
    /// let end = graph.add(Step { next: None })?;
    /// let start = graph.add(Step { next: Some(end.into()) })?;
    /// let middle = graph.add(Step { next: None })?;
    /// graph.chain_after(start, middle)?;
    /// assert!(graph.successors(start).eq([middle]) && graph.successors(middle).eq([end]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotInChain`](ErrorKind::NotInChain) if `node` has a predecessor, or a next other than the
    /// one that it is to get.
    pub fn chain_after(
        &mut self,
        anchor: impl Into<NodeId>,
        node: impl Into<NodeId>,
    ) -> Result<()> {
        let node = node.into();
        let (anchor_slot, next) = self.next_of(anchor.into())?;
        let own_slot = self.check_is_unchained(node, anchor_slot.node, next)?;
        self.check_edge(anchor_slot, Some(node))?;
        self.write(|storage| {
            storage.set_slot(anchor_slot, Some(node));
            storage.set_slot(own_slot, next);
        });
        Ok(())
    }

    /// Gives `node` all predecessors of `anchor`, and makes `anchor` its next.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let mut graph = Graph::new();
    /// let end = graph.add(Step { next: None })?;
    /// let start = graph.add(Step { next: Some(end.into()) })?;
    /// let middle = graph.add(Step { next: None })?;
    /// graph.chain_before(end, middle)?;
    /// assert!(graph.successors(start).eq([middle]) && graph.successors(middle).eq([end]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`chain_after`](Self::chain_after).
    pub fn chain_before(
        &mut self,
        anchor: impl Into<NodeId>,
        node: impl Into<NodeId>,
    ) -> Result<()> {
        let anchor = anchor.into();
        let node = node.into();
        self.live(anchor)?;
        let own_slot = self.check_is_unchained(node, anchor, Some(anchor))?;
        let predecessors = self.incoming_slots(anchor, FieldKind::Successor);
        let moved = predecessors.filter(|slot| slot.node != node);
        self.check_slots_accept(moved, node, self.class_of(node))?;
        self.write(|storage| {
            storage.move_incoming(FieldKind::Successor, anchor, node);
            storage.set_slot(own_slot, Some(anchor));
        });
        Ok(())
    }

    /// Leads the predecessors of `node` to its next, and clears its own.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let mut graph = Graph::new();
    /// let end = graph.add(Step { next: None })?;
    /// let middle = graph.add(Step { next: Some(end.into()) })?;
    /// let start = graph.add(Step { next: Some(middle.into()) })?;
    /// graph.unchain(middle)?;
    /// assert!(graph.successors(start).eq([end]) && graph[middle].next.is_none());
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotOptional`](ErrorKind::NotOptional) if a slot that would be left empty is no `Option`,
    /// and [`NotInChain`](ErrorKind::NotInChain) if the node is its own next.
    pub fn unchain(&mut self, node: impl Into<NodeId>) -> Result<()> {
        let (own_slot, next) = self.next_of(node.into())?;
        if !own_slot.leaf.field.is_optional() {
            return Err(self.not_optional(own_slot));
        }
        let predecessors = self.check_bypass(own_slot.node, next)?;
        self.write(|storage| {
            for slot in predecessors {
                storage.set_slot(slot, next);
            }
            storage.set_slot(own_slot, None);
        });
        Ok(())
    }

    /// Leads the predecessors of `node` to its next, and removes it.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let mut graph = Graph::new();
    /// let end = graph.add(Step { next: None })?;
    /// let middle = graph.add(Step { next: Some(end.into()) })?;
    /// let start = graph.add(Step { next: Some(middle.into()) })?;
    /// graph.remove_from_chain(middle)?;
    /// assert!(graph.successors(start).eq([end]) && !graph.contains(middle));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InUse`](ErrorKind::InUse) if another node uses or owns it; also as
    /// [`unchain`](Self::unchain) for the slots of its predecessors.
    pub fn remove_from_chain(&mut self, node: impl Into<NodeId>) -> Result<()> {
        let node = node.into();
        let (_, next) = self.next_of(node)?;
        let is_excused = |slot: Slot, _| slot.node == node || slot.kind() == FieldKind::Successor;
        self.check_unreferenced(&[node], is_excused)?;
        let predecessors = self.check_bypass(node, next)?;
        self.write(|storage| {
            for slot in predecessors {
                storage.set_slot(slot, next);
            }
            storage.remove(node);
        });
        Ok(())
    }

    /// The node's one successor slot, and what it holds.
    fn next_of(&self, id: NodeId) -> Result<(Slot, Option<NodeId>)> {
        let node = self.live(id)?;
        let count = node.slot_count(FieldKind::Successor);
        if count != 1 {
            return Err(self.not_in_chain(id, &format!("has {count} successor slots, not one")));
        }
        let mut ports = node.ports();
        let found = ports.find_map(|(leaf, port)| {
            let is_successor = leaf.field.kind() == FieldKind::Successor;
            let (index, target) = port_slots(port).next().filter(|_| is_successor)?;
            Some((
                Slot {
                    node: id,
                    leaf,
                    index,
                },
                target,
            ))
        });
        Ok(found.expect("the node has a successor slot"))
    }

    /// `node` may join a chain beside `anchor`, with this next. Returns its slot.
    fn check_is_unchained(
        &self,
        node: NodeId,
        anchor: NodeId,
        next: Option<NodeId>,
    ) -> Result<Slot> {
        let (slot, own_next) = self.next_of(node)?;
        if node == anchor {
            return Err(self.not_in_chain(node, "cannot be put beside itself"));
        }
        let has_predecessor = self.predecessors(node).next().is_some();
        if has_predecessor || (own_next.is_some() && own_next != next) {
            return Err(self.not_in_chain(node, "is in a chain already"));
        }
        self.check_edge(slot, next)?;
        Ok(slot)
    }

    /// The predecessors of `node` may be led to `next`. Returns their slots.
    fn check_bypass(&self, node: NodeId, next: Option<NodeId>) -> Result<Vec<Slot>> {
        if next == Some(node) {
            return Err(self.not_in_chain(node, "is its own successor"));
        }
        let predecessors: Vec<_> = self.incoming_slots(node, FieldKind::Successor).collect();
        for &slot in &predecessors {
            if next.is_none() && !slot.leaf.field.is_optional() {
                return Err(self.not_optional(slot));
            }
            self.check_edge(slot, next)?;
        }
        Ok(predecessors)
    }

    #[cold]
    fn not_in_chain(&self, id: NodeId, what: &str) -> Error {
        let message = format!("{} {what}", self.label(id));
        Error::new(ErrorKind::NotInChain, message).about([id])
    }
}
