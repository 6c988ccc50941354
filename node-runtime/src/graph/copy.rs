//! Copying sets of nodes, within a graph or from another.

use rustc_hash::FxHashSet;

use super::refusals::SlotName;
use super::{Change, Graph};
use crate::class::FieldKind;
use crate::error::{Error, ErrorKind, Result};
use crate::id::NodeId;
use crate::id_map::IdMap;

/// # Copying
impl Graph {
    /// Copies `nodes`, in that order, and returns the map from each to its copy. It costs their edges.
    ///
    /// An edge of a copy leads to its target's substitute if it has one, else to its target's copy, else to the
    /// same target. A node that has a substitute is not copied, and the map gives the substitute. Cycles are fine.
    ///
    /// # Errors
    /// [`HasParent`](ErrorKind::HasParent) if a child is neither copied nor substituted by a node without a parent.
    pub fn copy(
        &mut self,
        nodes: impl IntoIterator<Item: Into<NodeId>>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        self.copy_nodes(None, nodes.into_iter().map(Into::into).collect(), substitutes)
    }

    /// As [`copy`](Self::copy), for nodes of `source`. Each substitute pairs a node of `source` with one of this graph.
    ///
    /// # Errors
    /// Also [`Unmapped`](ErrorKind::Unmapped) if an edge leads to a node that is neither copied nor substituted.
    pub fn copy_from(
        &mut self,
        source: &Graph,
        nodes: impl IntoIterator<Item: Into<NodeId>>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        self.copy_nodes(Some(source), nodes.into_iter().map(Into::into).collect(), substitutes)
    }

    pub(crate) fn copy_nodes(
        &mut self,
        other: Option<&Graph>,
        mut nodes: Vec<NodeId>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        let first = self.headers.len();
        let mut map = IdMap::for_keys(&nodes);
        for &(old, new) in substitutes {
            other.unwrap_or(self).live(old)?;
            self.live(new)?;
            map.insert(old, new);
        }
        nodes.iter().try_for_each(|&id| other.unwrap_or(self).live(id).map(drop))?;
        let mut next = first;
        nodes.retain(|&id| {
            let is_new = map.get(id).is_none();
            if is_new {
                map.insert(id, NodeId::from_index(next));
                next += 1;
            }
            is_new
        });
        self.check_copy(other, &nodes, &map)?;

        nodes.iter().for_each(|&id| self.push_copy(other, id));
        let mut image = std::mem::take(&mut self.scratch);
        for id in (first..next).map(NodeId::from_index) {
            let header = self.headers[id.index()];
            let store = self.store_mut(header);
            if store.class.edge_fields().next().is_some() {
                store.column.read_edges(header.row as usize, &mut image);
                image.targets.iter_mut().flatten().for_each(|target| *target = map.get(*target).unwrap_or(*target));
                store.column.write_edges(header.row as usize, &image);
                self.link_image(id, header, &image);
            }
        }
        self.scratch = image;
        if self.is_watched() {
            (first..next).for_each(|index| self.report(Change::Added(NodeId::from_index(index))));
        }
        Ok(map)
    }

    /// Edges between copies are as right as the originals, so only those that leave the set are checked.
    fn check_copy(&self, other: Option<&Graph>, nodes: &[NodeId], map: &IdMap) -> Result<()> {
        let source = other.unwrap_or(self);
        let is_copied = |id: NodeId| map.get(id).is_some_and(|new| new.index() >= self.headers.len());
        let mut adopted = FxHashSet::default();
        for &id in nodes {
            if FieldKind::EDGES
                .iter()
                .all(|&kind| source.tables[kind].slots_of(id).iter().flatten().all(|&it| is_copied(it)))
            {
                continue;
            }
            for edge in source.edges(id).filter(|edge| !is_copied(edge.target)) {
                let original = source.slot_name(edge);
                let Some(target) = map.get(edge.target).or(other.is_none().then_some(edge.target)) else {
                    let (slot, target) = (source.describe(original), source.label(edge.target));
                    let message = format!("{slot} points at {target}, which is neither copied nor substituted");
                    return Err(Error::new(ErrorKind::Unmapped, message).about([id, edge.target]));
                };
                let name = SlotName { node: self.next_id(), ..original };
                self.check_target(name, target)?;
                if edge.field.kind() == FieldKind::Child {
                    self.check_adoption(name, target)?;
                    if !adopted.insert(target) {
                        return Err(self.refuse(
                            ErrorKind::HasParent,
                            name,
                            target,
                            "another copy takes it as a child",
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds a copy of the struct. Its edges are not yet in the tables.
    fn push_copy(&mut self, other: Option<&Graph>, id: NodeId) {
        let (from, new) = (other.unwrap_or(self).headers[id.index()], self.next_id());
        let column = other.map(|other| other.store(from));
        let store = column.map_or(from.store, |store| self.store_for(store.class, store.class.type_id));
        self.stores[store as usize].column.push_copy(column.map(|store| &*store.column), from.row as usize);
        let header = self.claim_row(store, new);
        self.headers.push(header);
        if let Some(location) = other.unwrap_or(self).locations.get(id) {
            self.locations.insert(new, location.clone());
        }
    }
}
