//! Copying sets of nodes, within a graph or from another.

use rustc_hash::FxHashSet;

use super::check::Adoption;
use super::refusals::{Holder, Refusal, Refused};
use super::{Edge, Graph};
use crate::schema::{Error, ErrorKind, FieldKind, IdMap, NodeId, Result};
use crate::storage::Slot;

/// # Copying
///
/// See also [`deep_copy`](Self::deep_copy). A copy has the location of its original.
impl Graph {
    /// Copies `nodes`, in that order, and returns the map from each to its copy. It costs their
    /// edges.
    ///
    /// An edge of a copy leads to its target's substitute if it has one, else to its target's copy,
    /// else to the same target. A node that has a substitute is not copied, and the map gives the
    /// substitute. Cycles are fine.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two, three]) = constants([1, 2, 3]);
    /// let sum = graph.add(Add { x: one, y: two })?;
    /// let map = graph.copy([sum], &[(two, three)])?;
    /// assert!(graph.inputs(map.get(sum).unwrap()).eq([one, three]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`HasParent`](ErrorKind::HasParent) if a child is neither copied nor substituted by a node
    /// without a parent.
    pub fn copy(
        &mut self,
        nodes: impl IntoIterator<Item: Into<NodeId>>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        let nodes = nodes.into_iter().map(Into::into).collect();
        self.copy_nodes(None, nodes, substitutes)
    }

    /// As [`copy`](Self::copy), for nodes of `source`. Each substitute pairs a node of `source`
    /// with one of this graph.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut callee, [parameter]) = constants([0]);
    /// let double = callee.add(Add { x: parameter, y: parameter })?;
    /// let (mut caller, [argument]) = constants([21]);
    /// let map = caller.copy_from(&callee, [double], &[(parameter, argument)])?;
    /// assert_eq!(caller[map.get(double).unwrap()].x, argument);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also [`Unmapped`](ErrorKind::Unmapped) if an edge leads to a node that is neither copied nor
    /// substituted.
    pub fn copy_from(
        &mut self,
        source: &Graph,
        nodes: impl IntoIterator<Item: Into<NodeId>>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        let nodes = nodes.into_iter().map(Into::into).collect();
        self.copy_nodes(Some(source), nodes, substitutes)
    }

    fn copy_nodes(
        &mut self,
        other: Option<&Graph>,
        mut nodes: Vec<NodeId>,
        substitutes: &[(NodeId, NodeId)],
    ) -> Result<IdMap> {
        let source = other.unwrap_or(self);
        let mut map = IdMap::for_keys(&nodes);
        for &(old, new) in substitutes {
            source.live(old)?;
            self.live(new)?;
            map.insert(old, new);
        }
        for &id in &nodes {
            source.live(id)?;
        }
        let first_copy = self.storage.next_id();
        let mut copy_count = 0;
        nodes.retain(|&id| {
            let is_new = map.get(id).is_none();
            if is_new {
                map.insert(id, first_copy.later_by(copy_count));
                copy_count += 1;
            }
            is_new
        });
        self.check_copies(other, &nodes, &map)?;
        self.add_copies(other, &nodes, &map);
        Ok(map)
    }

    /// Copies distinct live nodes that include all their own children, which cannot be refused.
    pub(crate) fn copy_subtree(&mut self, nodes: &[NodeId]) -> IdMap {
        let map = IdMap::numbering(nodes, self.storage.next_id());
        self.add_copies(None, nodes, &map);
        map
    }

    /// Edges between copies are as right as the originals, so only those that leave the set are
    /// checked.
    fn check_copies(&self, other: Option<&Graph>, nodes: &[NodeId], map: &IdMap) -> Result<()> {
        let source = other.unwrap_or(self);
        let is_copied = |id: NodeId| map.get(id).is_some_and(|new| !self.contains(new));
        let mut adopted = FxHashSet::default();
        for &id in nodes {
            let targets = source.inputs(id).chain(source.successors(id));
            if targets.chain(source.children(id)).all(is_copied) {
                continue;
            }
            for edge in source.edges(id).filter(|edge| !is_copied(edge.target)) {
                let same_target = other.is_none().then_some(edge.target);
                let Some(target) = map.get(edge.target).or(same_target) else {
                    return Err(source.unmapped(edge));
                };
                let mut verdict = self.check_target(edge.field, target);
                if verdict.is_ok() && edge.field.kind() == FieldKind::Child {
                    verdict = self.check_adoption(Adoption::default(), target);
                    if verdict.is_ok() && !adopted.insert(target) {
                        verdict = Err(Refusal::TakenByCopy);
                    }
                }
                verdict.map_err(|why| self.refuse_copy(source, edge, target, why))?;
            }
        }
        Ok(())
    }

    #[cold]
    fn unmapped(&self, edge: Edge) -> Error {
        let description = self.describe(self.node(edge.source).slot(edge.leaf, edge.slot_index()));
        let target = self.label(edge.target);
        let cause = "which is neither copied nor substituted";
        let message = format!("{description} points at {target}, {cause}");
        Error::new(ErrorKind::Unmapped, message).about([edge.source, edge.target])
    }

    #[cold]
    fn refuse_copy(&self, source: &Graph, edge: Edge, target: NodeId, why: Refusal) -> Error {
        let original = source.node(edge.source);
        let holder = Holder {
            class: original.class(),
            value: original.parts(),
        };
        let slot = Slot {
            node: self.storage.next_id(),
            ..original.slot(edge.leaf, edge.slot_index())
        };
        self.refuse_in(holder, Refused { slot, target, why })
    }

    fn add_copies(&mut self, other: Option<&Graph>, nodes: &[NodeId], map: &IdMap) {
        let source = other.map(|graph| &*graph.storage);
        self.write(|storage| storage.add_copies(source, nodes, map));
    }
}
