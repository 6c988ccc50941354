//! A graph's nodes in cells, which are split until their edges tell no two members apart.
//!
//! A cell is a run of `order`, and is named by the place where it starts.
//!
//! ```text
//! place     0    1    2    3    4    5
//! order   | %4   %1   %5 | %0 | %3   %2 |     cells 0, 3 and 4
//! end       3              4    6
//! ```
//!
//! Each queued cell serves as a splitter: any other cell is split if its members have different
//! edges to or from it. As in Hopcroft's algorithm, the largest part of a split need not serve, so
//! a chain takes O(n log n), not O(n²).
//!
//! Invariants:
//! - `order[place[id]] == id`, and `cell[id] <= place[id] < end[cell[id]]`.
//! - A cell is in `queue` once if `is_queued` says so, and else not at all.
//! - Between splitters, no node has a `signature`.

use std::collections::VecDeque;

use crate::graph::{Edge, Graph};
use crate::schema::{NodeId, port_slots};

pub struct Partition<'a> {
    graph: &'a Graph,
    order: Vec<NodeId>,
    queue: VecDeque<usize>,
    // By id.
    place: Vec<usize>,
    cell: Vec<usize>,
    signature: Vec<Option<u64>>,
    /// For a child in a `Sequence`, whose `Edge::index` depends on the edits so far.
    position: Vec<usize>,
    // By cell.
    end: Vec<usize>,
    is_queued: Vec<bool>,
}

/// A node that has an edge to or from the splitter. It sorts by cell and then by signature.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Touched {
    cell: usize,
    /// The sum of those edges' weights.
    signature: u64,
    id: NodeId,
}

#[derive(Clone, Copy)]
enum Direction {
    FromSplitter = 0,
    ToSplitter = 1,
}

impl<'a> Partition<'a> {
    /// Has no cells yet. Each node must be pushed in one.
    pub fn new(graph: &'a Graph) -> Self {
        Partition {
            graph,
            order: Vec::new(),
            queue: VecDeque::new(),
            place: vec![0; graph.id_bound()],
            cell: vec![0; graph.id_bound()],
            signature: vec![None; graph.id_bound()],
            position: positions_in_sequences(graph),
            end: vec![0; graph.len()],
            is_queued: vec![false; graph.len()],
        }
    }

    pub fn push_cell(&mut self, members: impl Iterator<Item = NodeId>) {
        let cell = self.order.len();
        for id in members {
            self.place[id.index()] = self.order.len();
            self.cell[id.index()] = cell;
            self.order.push(id);
        }
        self.end[cell] = self.order.len();
        self.enqueue(cell);
    }

    /// Splits until each cell is one node.
    pub fn into_order(mut self) -> Vec<NodeId> {
        debug_assert_eq!(self.order.len(), self.graph.len());
        self.refine();
        // Every earlier cell is a single node by now, so a cell starts at each place in turn.
        for cell in 0..self.order.len() {
            debug_assert_eq!(self.cell[self.order[cell].index()], cell);
            while self.end[cell] > cell + 1 {
                self.set_last_apart(cell);
                self.refine();
            }
        }
        self.order
    }

    fn set_last_apart(&mut self, cell: usize) {
        let last = Touched {
            cell,
            signature: 0,
            id: self.order[self.end[cell] - 1],
        };
        self.split(cell, &[last]);
    }

    fn enqueue(&mut self, cell: usize) {
        if !self.is_queued[cell] {
            self.is_queued[cell] = true;
            self.queue.push_back(cell);
        }
    }

    fn refine(&mut self) {
        let mut touched = Vec::new();
        while let Some(splitter) = self.queue.pop_front() {
            self.is_queued[splitter] = false;
            self.find_touched(splitter, &mut touched);
            touched.sort_unstable();
            for members in touched.chunk_by(|a, b| a.cell == b.cell) {
                self.split(members[0].cell, members);
            }
            touched.clear();
        }
    }

    fn find_touched(&mut self, splitter: usize, touched: &mut Vec<Touched>) {
        let mut touch = |id: NodeId, weight: u64| {
            let signature = &mut self.signature[id.index()];
            if signature.is_none() {
                touched.push(Touched {
                    cell: self.cell[id.index()],
                    signature: 0,
                    id,
                });
            }
            *signature = Some(signature.unwrap_or(0).wrapping_add(weight));
        };
        for &member in &self.order[splitter..self.end[splitter]] {
            for edge in self.graph.edges(member) {
                touch(
                    edge.target,
                    weight(edge, &self.position, Direction::FromSplitter),
                );
            }
            for edge in self.graph.all_incoming(member) {
                touch(
                    edge.source,
                    weight(edge, &self.position, Direction::ToSplitter),
                );
            }
        }
        for node in touched {
            node.signature = self.signature[node.id.index()].take().unwrap_or(0);
        }
    }

    /// Makes a cell of the untouched members, and one of each signature among the `touched`.
    fn split(&mut self, cell: usize, touched: &[Touched]) {
        debug_assert!(touched.is_sorted());
        let first_touched = self.end[cell] - touched.len();
        for (offset, node) in touched.iter().enumerate().rev() {
            debug_assert_eq!(self.cell[node.id.index()], cell);
            self.move_to(node.id, first_touched + offset);
        }

        let mut parts = Vec::new();
        if first_touched > cell {
            parts.push(cell..first_touched);
        }
        let mut start = first_touched;
        for members in touched.chunk_by(|a, b| a.signature == b.signature) {
            for member in members {
                self.cell[member.id.index()] = start;
            }
            parts.push(start..start + members.len());
            start += members.len();
        }

        // Once the whole cell has served, its other parts split all that the largest would.
        let has_served = !self.is_queued[cell];
        let largest = parts.iter().max_by_key(|part| part.len());
        for part in &parts {
            self.end[part.start] = part.end;
            if !(has_served && Some(part) == largest) {
                self.enqueue(part.start);
            }
        }
    }

    /// Swaps the node with the one at `place`.
    fn move_to(&mut self, id: NodeId, place: usize) {
        let old_place = self.place[id.index()];
        debug_assert_eq!(self.order[old_place], id);
        let displaced = self.order[place];
        self.order.swap(old_place, place);
        self.place[displaced.index()] = old_place;
        self.place[id.index()] = place;
    }
}

fn positions_in_sequences(graph: &Graph) -> Vec<usize> {
    let mut positions = vec![0; graph.id_bound()];
    for id in graph.nodes() {
        let ports = graph.node(id).ports();
        for (_, port) in ports.filter(|(leaf, _)| leaf.field.is_sequence()) {
            let children = port_slots(port).filter_map(|(_, child)| child);
            for (position, child) in children.enumerate() {
                positions[child.index()] = position;
            }
        }
    }
    positions
}

/// A fixed mix, not a library's hash: saved text must not change with a dependency.
fn weight(edge: Edge, positions: &[usize], direction: Direction) -> u64 {
    let position = if edge.field.is_sequence() {
        positions[edge.target.index()]
    } else {
        edge.index
    };
    let key = (position as u64) << 24 | u64::from(edge.leaf) << 1 | direction as u64;
    let mut mixed = key.wrapping_add(1);
    for _ in 0..2 {
        mixed = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^= mixed >> 29;
    }
    mixed
}
