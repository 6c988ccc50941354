//! Equality of graphs up to renumbering.

use super::canonical::{Detail, canonical_order};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::NodeId;

/// # Comparing graphs
impl Graph {
    /// Whether the graphs are the same up to renumbering: in classes, edges and data, and in the
    /// shape of `#[edges]` fields. It takes near-linear time.
    ///
    /// Locations and `no_compare` data do not count, and the order of `commutative` inputs does.
    /// Floats are compared by their bits, other data with `Eq`, and data that has neither as it
    /// prints.
    ///
    /// `true` is always right. If the nodes are in different orders, they are paired by their
    /// printed data and their surroundings, so `false` may be wrong in three cases: equal data that
    /// prints differently, as a `HashMap` can; unequal data that prints alike, as NaNs do; and
    /// nodes that look alike from every distance and yet are not interchangeable.
    pub fn structurally_eq(&self, other: &Graph) -> bool {
        let in_id_order = |graph: &Graph| graph.nodes().collect();
        let canonical = |graph: &Graph| canonical_order(graph, &[], Detail::Compared);
        self.len() == other.len()
            && (self.matches_in_order(other, in_id_order)
                || self.matches_in_order(other, canonical))
    }

    fn matches_in_order(&self, other: &Graph, order: impl Fn(&Graph) -> Vec<NodeId>) -> bool {
        let partners: NodeMap<NodeId> = order(self).into_iter().zip(order(other)).collect();
        let mut pairs = partners.iter();
        pairs.all(|(ours, &theirs)| self.is_like(ours, other, theirs, &|id| partners[id]))
    }
}
