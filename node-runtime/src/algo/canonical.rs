//! An order of a graph's nodes that does not depend on their ids.
//!
//! Nodes start in cells by what can be seen of each alone. The cells are then split by their edges
//! (colour refinement). Nodes that stay together are taken to be interchangeable, so any one of
//! them is set apart, and splitting goes on until each cell is one node.

mod partition;

use std::fmt::Write;

use self::partition::Partition;
use super::Along;
use crate::graph::Graph;
use crate::schema::{FieldKind, LocationKind, NodeId, port_slots};

/// What tells two nodes apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Only what structural equality compares.
    Compared,
    /// Also `no_compare` data and locations.
    #[cfg_attr(not(feature = "persist"), expect(dead_code))]
    Saved,
}

/// Nodes of one colour start in one cell. Saved text depends on the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Colour {
    /// The node's last place among the roots, or `usize::MAX`.
    root_rank: usize,
    appearance: String,
    /// Refinement alone cannot tell rings of two lengths apart.
    component_size: usize,
}

pub fn canonical_order(graph: &Graph, roots: &[NodeId], detail: Detail) -> Vec<NodeId> {
    let coloured = sorted_by_colour(graph, roots, detail);
    let mut partition = Partition::new(graph);
    for cell in coloured.chunk_by(|(a, _), (b, _)| a == b) {
        partition.push_cell(cell.iter().map(|&(_, id)| id));
    }
    partition.into_order()
}

fn sorted_by_colour(graph: &Graph, roots: &[NodeId], detail: Detail) -> Vec<(Colour, NodeId)> {
    let mut root_ranks = vec![usize::MAX; graph.id_bound()];
    for (rank, root) in roots.iter().enumerate() {
        root_ranks[root.index()] = rank;
    }
    let component_sizes = component_sizes(graph);
    let colour = |id: NodeId| Colour {
        root_rank: root_ranks[id.index()],
        appearance: appearance(graph, id, detail),
        component_size: component_sizes[id.index()],
    };
    let mut coloured: Vec<_> = graph.nodes().map(|id| (colour(id), id)).collect();
    coloured.sort_unstable();
    coloured
}

/// All that can be seen of a node without looking at another. A NUL ends each part.
fn appearance(graph: &Graph, id: NodeId, detail: Detail) -> String {
    let shows_all = detail != Detail::Compared;
    let class = graph.class_of(id);
    // A loaded class may go by a name from `register_class!`.
    let name = if shows_all {
        class.name()
    } else {
        class.type_name()
    };
    let mut text = format!("{name}\0");
    for (field, value) in graph.data(id) {
        if shows_all || field.is_compared() {
            _ = write!(text, "{value:?}\0");
        }
    }
    for (_, port) in graph.node(id).ports() {
        for (_, slot) in port_slots(port) {
            // Empty, an edge to the node itself, or an edge to elsewhere.
            text.push(match slot {
                None => '_',
                Some(target) if target == id => 's',
                Some(_) => 'e',
            });
        }
        text.push('\0');
    }
    if class.is_nested() {
        // Variants and lengths, which the leaves alone do not show.
        _ = graph.write_debug_fields(&mut text, id, |field| field.kind() == FieldKind::Nested);
    }
    text.push_str(class.type_name());
    if shows_all && let Some(location) = graph.location(id) {
        _ = write!(text, "\0{location}");
        if location.kind() != LocationKind::Point {
            // A call site or a fusion does not print its own point.
            _ = write!(text, "\0{location:?}");
        }
    }
    text
}

/// By id, the size of each node's strongly connected component.
///
/// This is Kosaraju's method: in reverse post-order, a node's component is all that reaches it and
/// is in no earlier component.
fn component_sizes(graph: &Graph) -> Vec<usize> {
    let post_order: Vec<_> = graph.post_order(graph.nodes(), Along::AllEdges).collect();
    let mut sizes = vec![0; graph.id_bound()];
    let mut is_claimed = vec![false; graph.id_bound()];
    let mut members = Vec::new();
    for &first in post_order.iter().rev() {
        if is_claimed[first.index()] {
            continue;
        }
        is_claimed[first.index()] = true;
        members.push(first);
        let mut searched = 0;
        while let Some(&member) = members.get(searched) {
            searched += 1;
            for edge in graph.all_incoming(member) {
                if !is_claimed[edge.source.index()] {
                    is_claimed[edge.source.index()] = true;
                    members.push(edge.source);
                }
            }
        }
        for member in &members {
            sizes[member.index()] = members.len();
        }
        members.clear();
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Node;

    #[derive(Node)]
    #[node(crate = crate)]
    struct Link {
        #[input]
        next: Option<NodeId>,
    }

    /// A graph in which node `i` points at node `targets[i]`.
    fn linked(targets: &[Option<usize>]) -> Graph {
        let mut graph = Graph::new();
        let ids: Vec<_> = targets
            .iter()
            .map(|_| graph.add(Link { next: None }).unwrap())
            .collect();
        for (&id, target) in ids.iter().zip(targets) {
            let next = target.map(NodeId::from_index);
            graph.update(id, |link| link.next = next).unwrap();
        }
        graph
    }

    /// The graph's targets, with its nodes renumbered in canonical order.
    fn canonical_targets(targets: &[Option<usize>]) -> Vec<Option<usize>> {
        let order = canonical_order(&linked(targets), &[], Detail::Compared);
        let place = |index| order.iter().position(|id| id.index() == index).unwrap();
        let renumbered = order.iter().map(|id| targets[id.index()].map(place));
        renumbered.collect()
    }

    /// A ring of two, a ring of three with a tail of two, and two lone nodes.
    const TARGETS: [Option<usize>; 9] = [
        Some(1),
        Some(0),
        Some(3),
        Some(4),
        Some(2),
        Some(2),
        Some(5),
        None,
        None,
    ];

    #[test]
    fn a_component_is_a_ring_without_its_tail() {
        let sizes = component_sizes(&linked(&TARGETS));
        assert_eq!(sizes, [2, 2, 3, 3, 3, 1, 1, 1, 1]);
    }

    #[test]
    fn the_order_does_not_depend_on_ids() {
        let len = TARGETS.len();
        for shift in 1..len {
            let mut moved = TARGETS.map(|target| target.map(|index| (index + shift) % len));
            moved.rotate_right(shift);
            assert_eq!(canonical_targets(&moved), canonical_targets(&TARGETS));
        }
    }
}
