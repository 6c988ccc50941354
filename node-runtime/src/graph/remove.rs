//! Removing nodes.

use super::Graph;
use crate::schema::{Error, ErrorKind, FieldKind, IdMap, NodeId, Result};
use crate::storage::Slot;

/// # Removing
///
/// See also [`remove_subtree`](Self::remove_subtree) and
/// [`retain_reachable`](Self::retain_reachable).
impl Graph {
    /// Removes a node. Its children live on without a parent. It costs the node's own edges.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let call = graph.add(Call { args: vec![one] })?;
    /// assert!(graph.remove(one).is_err());
    /// graph.remove(call)?;
    /// graph.remove(one)?;
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InUse`](ErrorKind::InUse) while another node has any edge to it.
    #[inline]
    pub fn remove(&mut self, id: impl Into<NodeId>) -> Result<()> {
        self.remove_one(id.into())
    }

    fn remove_one(&mut self, id: NodeId) -> Result<()> {
        self.live(id)?;
        if self.is_linked_to(id) || self.storage.parent(id).is_some() {
            self.check_only_holds_itself(id)?;
        }
        self.write(|storage| storage.remove(id));
        Ok(())
    }

    #[cold]
    fn check_only_holds_itself(&self, id: NodeId) -> Result<()> {
        self.check_unreferenced(&[id], |slot, _| slot.node == id)
    }

    /// Removes a set of nodes that only its members point at, such as a dead loop. It costs their
    /// edges.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let mut graph = Graph::new();
    /// let first = graph.add(Step { next: None })?;
    /// let second = graph.add(Step { next: Some(first.into()) })?;
    /// graph.set(first, Step::NEXT, second)?;
    /// graph.remove_all([first, second])?;
    /// assert!(graph.is_empty());
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InUse`](ErrorKind::InUse) if a node outside the set has an edge to one inside.
    pub fn remove_all(&mut self, ids: impl IntoIterator<Item: Into<NodeId>>) -> Result<()> {
        self.remove_set(ids.into_iter().map(Into::into).collect(), None)
    }

    /// With `top`, that member is first detached from its parent.
    pub(crate) fn remove_set(&mut self, mut ids: Vec<NodeId>, top: Option<NodeId>) -> Result<()> {
        for &id in &ids {
            self.live(id)?;
        }
        let mut members = IdMap::for_keys(&ids);
        ids.retain(|&id| members.insert(id, id).is_none());
        self.check_unreferenced(&ids, |slot, target| {
            let holds_top = Some(target) == top && slot.kind() == FieldKind::Child;
            holds_top || members.get(slot.node).is_some()
        })?;
        let parent_slot = match top {
            Some(top) => self.check_detach(top)?,
            None => None,
        };
        self.write(|storage| {
            if let Some(slot) = parent_slot {
                storage.detach(slot);
            }
            storage.remove_all(&ids);
        });
        Ok(())
    }

    /// [Detaches](Self::detach) and removes a node that has no children.
    pub(crate) fn remove_childless(&mut self, id: NodeId) -> Result<()> {
        if self.is_linked_to(id) {
            let is_excused = |slot: Slot, _| slot.node == id || slot.kind() == FieldKind::Child;
            self.check_unreferenced(&[id], is_excused)?;
        }
        let parent_slot = self.check_detach(id)?;
        self.write(|storage| {
            if let Some(slot) = parent_slot {
                storage.detach(slot);
            }
            storage.remove(id);
        });
        Ok(())
    }

    /// `is_excused` is given each slot that points at one of `ids`, with that one.
    #[inline(never)]
    pub(super) fn check_unreferenced(
        &self,
        ids: &[NodeId],
        is_excused: impl Fn(Slot, NodeId) -> bool,
    ) -> Result<()> {
        for &id in ids {
            let mut slots = self.all_incoming_slots(id);
            if let Some(slot) = slots.find(|&slot| !is_excused(slot, id)) {
                return Err(self.in_use(id, slot));
            }
        }
        Ok(())
    }

    #[cold]
    fn in_use(&self, id: NodeId, slot: Slot) -> Error {
        let description = self.describe(slot);
        let message = format!(
            "cannot remove {}: {description} points at it",
            self.label(id)
        );
        let error = Error::new(ErrorKind::InUse, message).about([id, slot.node]);
        if slot.kind() == FieldKind::Child {
            return error.with_hint("`remove_subtree` takes it from there");
        }
        error
    }

    /// Removes distinct live nodes that no other node points at.
    pub(crate) fn erase(&mut self, ids: &[NodeId]) {
        self.write(|storage| storage.remove_all(ids));
    }

    /// Renumbers the live nodes from 0, in their order, and frees the room of removed ones. It
    /// costs the whole graph.
    ///
    /// Ids held elsewhere, in `#[data]` fields too, must go through the returned map: see
    /// [`NodeMap::remap`](crate::NodeMap::remap) and [`NodeSet::remap`](crate::NodeSet::remap).
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// graph.remove(one)?;
    /// let map = graph.compact();
    /// assert_eq!(map.get(two).map(NodeId::index), Some(0));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn compact(&mut self) -> IdMap {
        if self.len() == self.id_bound() {
            return IdMap::identity(&Vec::from_iter(self.nodes()));
        }
        self.write(|storage| storage.compact())
    }

    /// Removes every node and starts the ids from 0 again, but keeps the memory. It costs the
    /// nodes. A compiler that builds one function after another in one graph hardly allocates.
    ///
    /// Later edits give the same ids and orders as in a new graph. Trackers and subscribers hear of
    /// each removal, and then of a [compaction](crate::Change::Compacted).
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, _) = constants([1, 2]);
    /// graph.clear();
    /// assert_eq!(graph.add(Const(3))?.index(), 0);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn clear(&mut self) {
        // First, so that the index keeps its memory: one that covers a class starts anew when it
        // hears of the compaction.
        self.numbering.clear();
        self.write(|storage| storage.clear());
    }
}
