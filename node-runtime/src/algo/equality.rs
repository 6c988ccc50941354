//! Equality of graphs up to renumbering.

use super::canonical::{Detail, canonical_order};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::NodeId;

impl Graph {
    /// Whether the graphs are the same up to renumbering: in classes, edges and data. It takes near-linear time.
    ///
    /// Locations and `no_compare` data do not count. Floats are compared by their bits, other data with `Eq`, and
    /// data that has neither as it prints.
    ///
    /// `true` is always right. If the nodes are in different orders, they are paired by their printed data and their
    /// surroundings, so `false` may be wrong in two cases: equal data that prints differently, as a `HashMap` can,
    /// and a cycle whose nodes look alike from every distance and yet are not interchangeable.
    pub fn structurally_eq(&self, other: &Graph) -> bool {
        let in_id_order = |graph: &Graph| graph.nodes().collect::<Vec<_>>();
        let canonical = |graph: &Graph| canonical_order(graph, &[], Detail::Compared);
        self.len() == other.len()
            && (self.matches(&in_id_order(self), other, &in_id_order(other))
                || self.matches(&canonical(self), other, &canonical(other)))
    }

    fn matches(&self, ours: &[NodeId], other: &Graph, theirs: &[NodeId]) -> bool {
        let pairs = || ours.iter().copied().zip(theirs.iter().copied());
        let partner: NodeMap<NodeId> = pairs().collect();
        pairs().all(|(a, b)| {
            self.same_data(a, other, b)
                && self.class_of(a).edge_fields().all(|field| {
                    self.targets(a, field)
                        .map(|slot| slot.map(|target| partner[target]))
                        .eq(other.targets(b, field))
                })
        })
    }
}
