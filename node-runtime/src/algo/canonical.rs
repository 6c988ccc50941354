//! An order of a graph's nodes that does not depend on their ids.
//!
//! Nodes start in cells by class and data. A cell is split while its members have different edges into or out of
//! another cell (colour refinement). As in Hopcroft's algorithm the largest part of a split is not used to split
//! others, so a chain takes O(n log n), not O(n²). Nodes that stay together are taken to be interchangeable.

use std::collections::VecDeque;
use std::fmt::Write;

use super::Along;
use crate::graph::{Edge, Graph};
use crate::schema::NodeId;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Only what structural equality compares.
    Compared,
    /// Also `no_compare` data and locations.
    #[cfg_attr(not(feature = "persist"), expect(dead_code))]
    Saved,
}

pub fn canonical_order(graph: &Graph, roots: &[NodeId], detail: Detail) -> Vec<NodeId> {
    let mut root_rank = vec![usize::MAX; graph.id_bound()];
    roots
        .iter()
        .enumerate()
        .for_each(|(rank, root)| root_rank[root.index()] = rank);
    let cycle_size = component_sizes(graph);
    let colour = |id: NodeId| {
        (
            root_rank[id.index()],
            appearance(graph, id, detail),
            cycle_size[id.index()],
        )
    };
    let mut coloured: Vec<_> = graph.nodes().map(|id| (colour(id), id)).collect();
    coloured.sort_unstable();

    let mut partition = Partition::new(graph);
    for cell in coloured.chunk_by(|a, b| a.0 == b.0) {
        partition.push_cell(cell.iter().map(|&(_, id)| id));
    }
    partition.refine();
    for start in 0..partition.order.len() {
        // Every earlier cell is a single node by now, so a cell starts here.
        while partition.end[start] > start + 1 {
            partition.split(
                start,
                &[(start, 0, partition.order[partition.end[start] - 1])],
            );
            partition.refine();
        }
    }
    partition.order
}

/// All that can be seen of a node without looking at another.
fn appearance(graph: &Graph, id: NodeId, detail: Detail) -> String {
    let class = graph.class_of(id);
    let mut text = format!("{class}\0");
    for (_, value) in graph
        .data(id)
        .filter(|(field, _)| field.is_compared() || detail != Detail::Compared)
    {
        _ = write!(text, "{value:?}\0");
    }
    for field in class.edge_fields() {
        text.extend(
            graph
                .targets(id, field)
                .map(|slot| slot.map_or('_', |target| if target == id { 's' } else { 'e' })),
        );
        text.push('\0');
    }
    text.push_str(class.type_name());
    if let Some(location) = graph.location(id).filter(|_| detail != Detail::Compared) {
        _ = write!(text, "\0{location}");
    }
    text
}

/// The size of each node's strongly connected component. Refinement alone cannot tell rings of two lengths apart.
fn component_sizes(graph: &Graph) -> Vec<usize> {
    let mut sizes = vec![0; graph.id_bound()];
    let order: Vec<_> = graph.post_order(graph.nodes(), Along::AllEdges).collect();
    let mut members = Vec::new();
    for &root in order.iter().rev() {
        let mut claim = |id: NodeId| {
            sizes[id.index()] == 0 && std::mem::replace(&mut sizes[id.index()], 1) == 0
        };
        members.extend(claim(root).then_some(root));
        let mut next = 0;
        while let Some(&id) = members.get(next) {
            members.extend(
                graph
                    .all_incoming(id)
                    .map(|edge| edge.source)
                    .filter(|&source| claim(source)),
            );
            next += 1;
        }
        members.drain(..).for_each(|id| sizes[id.index()] = next);
    }
    sizes
}

/// Cells are runs of `order`, each named by its start.
struct Partition<'a> {
    graph: &'a Graph,
    order: Vec<NodeId>,
    /// By node.
    position: Vec<usize>,
    cell: Vec<usize>,
    signature: Vec<Option<u64>>,
    /// By cell.
    end: Vec<usize>,
    is_queued: Vec<bool>,
    queue: VecDeque<usize>,
}

impl<'a> Partition<'a> {
    fn new(graph: &'a Graph) -> Self {
        let (ids, cells) = (graph.id_bound(), graph.len());
        let (position, cell, signature) = (vec![0; ids], vec![0; ids], vec![None; ids]);
        let (end, is_queued) = (vec![0; cells], vec![false; cells]);
        Partition {
            graph,
            order: Vec::new(),
            position,
            cell,
            signature,
            end,
            is_queued,
            queue: VecDeque::new(),
        }
    }

    fn push_cell(&mut self, members: impl Iterator<Item = NodeId>) {
        let start = self.order.len();
        for id in members {
            (self.position[id.index()], self.cell[id.index()]) = (self.order.len(), start);
            self.order.push(id);
        }
        self.end[start] = self.order.len();
        self.enqueue(start);
    }

    fn enqueue(&mut self, cell: usize) {
        if !std::mem::replace(&mut self.is_queued[cell], true) {
            self.queue.push_back(cell);
        }
    }

    fn refine(&mut self) {
        let mut touched = Vec::new();
        while let Some(splitter) = self.queue.pop_front() {
            self.is_queued[splitter] = false;
            for &id in &self.order[splitter..self.end[splitter]] {
                let outgoing = self
                    .graph
                    .edges(id)
                    .map(|edge| (edge.target, weight(edge, 0)));
                for (other, weight) in outgoing.chain(
                    self.graph
                        .all_incoming(id)
                        .map(|edge| (edge.source, weight(edge, 1))),
                ) {
                    let sum = self.signature[other.index()].get_or_insert_with(|| {
                        touched.push((self.cell[other.index()], 0, other));
                        0
                    });
                    *sum = sum.wrapping_add(weight);
                }
            }
            for (_, signature, id) in &mut touched {
                *signature = self.signature[id.index()].take().unwrap_or_default();
            }
            touched.sort_unstable();
            touched
                .chunk_by(|a, b| a.0 == b.0)
                .for_each(|members| self.split(members[0].0, members));
            touched.clear();
        }
    }

    /// Moves `touched`, sorted by signature, to the end of `cell`, and makes a cell of each signature.
    fn split(&mut self, cell: usize, touched: &[(usize, u64, NodeId)]) {
        let first_touched = self.end[cell] - touched.len();
        for (to, &(.., id)) in (first_touched..self.end[cell]).zip(touched).rev() {
            let from = std::mem::replace(&mut self.position[id.index()], to);
            self.order.swap(from, to);
            self.position[self.order[from].index()] = from;
        }
        let mut parts = Vec::from_iter((first_touched > cell).then_some(cell..first_touched));
        let mut start = first_touched;
        for members in touched.chunk_by(|a, b| a.1 == b.1) {
            members
                .iter()
                .for_each(|(.., id)| self.cell[id.index()] = start);
            parts.push(start..start + members.len());
            start += members.len();
        }
        let largest = parts
            .iter()
            .max_by_key(|part| part.len())
            .map(|part| part.start);
        let spared = largest.filter(|_| !self.is_queued[cell]);
        for part in parts {
            self.end[part.start] = part.end;
            if Some(part.start) != spared {
                self.enqueue(part.start);
            }
        }
    }
}

/// A fixed mix, not a library's hash: the numbering in saved text must not change with a dependency.
fn weight(edge: Edge, direction: u64) -> u64 {
    let mut x =
        ((edge.index as u64) << 24 | (edge.field.index() as u64) << 1 | direction).wrapping_add(1);
    for _ in 0..2 {
        x = x.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        x ^= x >> 29;
    }
    x
}
