//! Numbers the nodes by the graph's structure, so that the text does not change when ids do.

use crate::algo::canonical::{Detail, canonical_order};
use crate::graph::Graph;
use crate::schema::NodeId;

/// `numbers[order[n].index()] == n` for each node that has its number.
pub struct Numbering<'a> {
    graph: &'a Graph,
    order: Vec<NodeId>,
    /// By id.
    numbers: Vec<usize>,
    /// By id: the node has its number, or waits for its operands to get theirs.
    is_seen: Vec<bool>,
}

enum Step {
    Visit(NodeId),
    /// Its operands have been visited.
    Number(NodeId),
}

impl<'a> Numbering<'a> {
    pub fn of(graph: &'a Graph, roots: &[NodeId]) -> Self {
        let mut numbering = Numbering {
            graph,
            order: Vec::new(),
            numbers: vec![0; graph.id_bound()],
            is_seen: vec![false; graph.id_bound()],
        };
        for &root in roots {
            numbering.add_reachable(root);
        }
        if numbering.order.len() < graph.len() {
            numbering.add_unreachable(roots);
        }
        debug_assert_eq!(numbering.order.len(), graph.len());
        numbering
    }

    /// The nodes, by number.
    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    pub fn number(&self, id: NodeId) -> usize {
        self.numbers[id.index()]
    }

    /// Numbers what `start` reaches: a node after its inputs and children, before its successors.
    fn add_reachable(&mut self, start: NodeId) {
        let graph = self.graph;
        let mut steps = Vec::new();
        let mut successors = vec![start];
        while let Some(step) = steps.pop().or_else(|| successors.pop().map(Step::Visit)) {
            match step {
                Step::Visit(id) if self.is_seen[id.index()] => {}
                Step::Visit(id) => {
                    self.is_seen[id.index()] = true;
                    steps.push(Step::Number(id));
                    let operands = graph.inputs(id).chain(graph.children(id));
                    steps.extend(operands.rev().map(Step::Visit));
                }
                Step::Number(id) => {
                    self.numbers[id.index()] = self.order.len();
                    self.order.push(id);
                    successors.extend(graph.successors(id).rev());
                }
            }
        }
    }

    /// Starts from the nodes that nothing points at. Only cycles are left after that.
    fn add_unreachable(&mut self, roots: &[NodeId]) {
        let candidates = canonical_order(self.graph, roots, Detail::Saved);
        for &id in &candidates {
            if self.graph.all_incoming(id).next().is_none() {
                self.add_reachable(id);
            }
        }
        for &id in &candidates {
            self.add_reachable(id);
        }
    }
}
