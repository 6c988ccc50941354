//! Copying sets of nodes, within a graph or from another.

use rustc_hash::FxHashSet;

use super::refusals::SlotName;
use super::store::Header;
use super::{Change, Graph};
use crate::maps::IdMap;
use crate::schema::{Error, ErrorKind, FieldKind, NodeId, Result};
use crate::storage::Appender;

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
        self.copy_nodes(
            None,
            nodes.into_iter().map(Into::into).collect(),
            substitutes,
        )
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
        self.copy_nodes(
            Some(source),
            nodes.into_iter().map(Into::into).collect(),
            substitutes,
        )
    }

    fn copy_nodes(
        &mut self,
        other: Option<&Graph>,
        mut nodes: Vec<NodeId>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        let mut map = IdMap::for_keys(&nodes);
        for &(old, new) in substitutes {
            other.unwrap_or(self).live(old)?;
            self.live(new)?;
            map.insert(old, new);
        }
        nodes
            .iter()
            .try_for_each(|&id| other.unwrap_or(self).live(id).map(drop))?;
        let mut next = self.headers.len();
        nodes.retain(|&id| {
            let is_new = map.get(id).is_none();
            if is_new {
                map.insert(id, NodeId::from_index(next));
                next += 1;
            }
            is_new
        });
        self.check_copy(other, &nodes, &map)?;
        self.push_copies(other, &nodes, &map);
        Ok(map)
    }

    /// Copies distinct live nodes that include all their own children, which cannot be refused.
    pub(crate) fn copy_subtree(&mut self, nodes: &[NodeId]) {
        let mut map = IdMap::for_keys(nodes);
        nodes
            .iter()
            .zip(self.headers.len()..)
            .for_each(|(&id, new)| _ = map.insert(id, NodeId::from_index(new)));
        self.push_copies(None, nodes, &map);
    }

    /// Edges between copies are as right as the originals, so only those that leave the set are checked.
    fn check_copy(&self, other: Option<&Graph>, nodes: &[NodeId], map: &IdMap) -> Result<()> {
        let source = other.unwrap_or(self);
        let is_copied = |id: NodeId| {
            map.get(id)
                .is_some_and(|new| new.index() >= self.headers.len())
        };
        let mut adopted = FxHashSet::default();
        for &id in nodes {
            if FieldKind::EDGES.iter().all(|&kind| {
                source.tables[kind]
                    .slots_of(id)
                    .iter()
                    .flatten()
                    .all(|&it| is_copied(it))
            }) {
                continue;
            }
            for edge in source.edges(id).filter(|edge| !is_copied(edge.target)) {
                let original = source.slot_name(edge);
                let Some(target) = map
                    .get(edge.target)
                    .or(other.is_none().then_some(edge.target))
                else {
                    let (slot, target) = (source.describe(original), source.label(edge.target));
                    let message = format!(
                        "{slot} points at {target}, which is neither copied nor substituted"
                    );
                    return Err(Error::new(ErrorKind::Unmapped, message).about([id, edge.target]));
                };
                let name = SlotName {
                    node: self.next_id(),
                    ..original
                };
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

    fn push_copies(&mut self, other: Option<&Graph>, nodes: &[NodeId], map: &IdMap) {
        let (mark, id_bound) = (self.mark(), self.headers.len() + nodes.len());
        self.headers.reserve(nodes.len());
        for &original in nodes {
            let (from, id) = (
                other.unwrap_or(self).headers[original.index()],
                self.next_id(),
            );
            let foreign = other.map(|other| other.store(from));
            let index = foreign.map_or(from.store, |store| {
                self.store_for(store.class, store.class.type_id)
            });
            let store = &mut self.stores[index as usize];
            let edges = Appender {
                tables: &mut self.tables,
                spans: &mut store.spans,
                id,
                id_bound,
            };
            store.column.push_copy(
                foreign.map(|store| &*store.column),
                from.row as usize,
                map,
                edges,
            );
            self.headers.push(Header {
                store: index,
                row: store.ids.len() as u32,
            });
            store.ids.push(id);
            if let Some(location) = other.unwrap_or(self).locations.get(original) {
                self.locations.insert(id, location.clone());
            }
        }
        if self.is_watched() {
            self.nodes_since(mark)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.report(Change::Added(id)));
        }
    }
}
