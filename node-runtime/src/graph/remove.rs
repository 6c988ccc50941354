//! Removing nodes.

use super::store::Header;
use super::{Change, Edge, Graph};
use crate::maps::IdMap;
use crate::schema::{Error, ErrorKind, FieldKind, NodeId, Result};

/// # Removing
impl Graph {
    /// Removes a node. Its children live on without a parent. It costs the node's own edges.
    ///
    /// # Errors
    /// [`InUse`](ErrorKind::InUse) while another node has any edge to it.
    #[inline]
    pub fn remove(&mut self, id: impl Into<NodeId>) -> Result<()> {
        self.remove_one(id.into())
    }

    fn remove_one(&mut self, id: NodeId) -> Result<()> {
        let header = self.live(id)?;
        if FieldKind::EDGES
            .iter()
            .any(|&kind| self.tables[kind].head(id).count != 0)
            || self.watch.is_active
        {
            return self.remove_watched_or_used(id);
        }
        self.unindex(id);
        self.unlink_all(id, true);
        self.bury(id, header);
        Ok(())
    }

    #[inline(never)]
    fn remove_watched_or_used(&mut self, id: NodeId) -> Result<()> {
        self.check_unreferenced(&[id], |edge| edge.source == id)?;
        self.erase(&[id]);
        Ok(())
    }

    /// Removes a set of nodes that only its members point at, such as a dead loop. It costs their edges.
    ///
    /// # Errors
    /// [`InUse`](ErrorKind::InUse) if a node outside the set has an edge to one inside.
    pub fn remove_all(&mut self, ids: impl IntoIterator<Item: Into<NodeId>>) -> Result<()> {
        self.remove_set(ids.into_iter().map(Into::into).collect(), None)
    }

    /// With `top`, that member is first detached from its parent.
    pub(crate) fn remove_set(&mut self, mut ids: Vec<NodeId>, top: Option<NodeId>) -> Result<()> {
        ids.iter().try_for_each(|&id| self.live(id).map(drop))?;
        let mut members = IdMap::for_keys(&ids);
        ids.retain(|&id| members.insert(id, id).is_none());
        let is_detached =
            |edge: Edge| Some(edge.target) == top && edge.field.kind() == FieldKind::Child;
        self.check_unreferenced(&ids, |edge| {
            members.get(edge.source).is_some() || is_detached(edge)
        })?;
        if let Some(top) = top {
            self.detach(top)?;
        }
        self.erase(&ids);
        Ok(())
    }

    fn check_unreferenced(&self, ids: &[NodeId], is_excused: impl Fn(Edge) -> bool) -> Result<()> {
        let Some(edge) = ids
            .iter()
            .find_map(|&id| self.all_incoming(id).find(|&edge| !is_excused(edge)))
        else {
            return Ok(());
        };
        let (target, slot) = (self.label(edge.target), self.describe(self.slot_name(edge)));
        let message = format!("cannot remove {target}: {slot} points at it");
        let error = Error::new(ErrorKind::InUse, message).about([edge.target, edge.source]);
        Err(if edge.field.kind() == FieldKind::Child {
            error.with_hint("`remove_subtree` takes it from there")
        } else {
            error
        })
    }

    /// Removes distinct live nodes that no other node points at.
    pub(crate) fn erase(&mut self, ids: &[NodeId]) {
        let inputs = self.inputs_if_watched(ids.iter().copied());
        ids.iter().for_each(|&id| self.unlink_all(id, true));
        ids.iter()
            .for_each(|&id| self.bury(id, self.headers[id.index()]));
        if self.is_watched() {
            ids.iter().for_each(|&id| self.report(Change::Removed(id)));
            self.report_unused(inputs);
        }
    }

    /// Forgets a node that has no edges in or out.
    #[inline(always)]
    pub(super) fn bury(&mut self, id: NodeId, header: Header) {
        self.headers[id.index()] = Header::DEAD;
        self.dead += 1;
        if !self.locations.is_empty() {
            self.locations.remove(id);
        }
        self.vacate_row(header);
    }
}
