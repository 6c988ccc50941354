//! The edges around one node, as `show` prints them.

use node_igv::{DumpEdge, DumpNode, Snapshot};
use node_runtime::{Id, NodeSet};

/// An edge, and the node at its other end.
pub struct Neighbour<'a> {
    pub edge: DumpEdge<'a>,
    pub node: &'a DumpNode,
}

/// The node's own edges.
pub fn outgoing(snapshot: &Snapshot, id: Id<DumpNode>) -> Vec<Neighbour<'_>> {
    let graph = snapshot.graph();
    let neighbours = graph[id].edges().map(|edge| Neighbour {
        node: &graph[edge.target],
        edge,
    });
    neighbours.collect()
}

/// The edges that point at the node, in the order of the nodes that have them.
pub fn incoming(snapshot: &Snapshot, id: Id<DumpNode>) -> Vec<Neighbour<'_>> {
    let graph = snapshot.graph();
    let mut sources: NodeSet = graph.users(id).collect();
    sources.extend(graph.predecessors(id).map(|edge| edge.source));

    let mut neighbours = Vec::new();
    for node in sources
        .iter()
        .filter_map(|source| graph.get::<DumpNode>(source))
    {
        for edge in node.edges().filter(|edge| edge.target == id) {
            neighbours.push(Neighbour { edge, node });
        }
    }
    neighbours
}
