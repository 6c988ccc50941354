//! petgraph's `StableGraph`. An input is an edge from the user, weighted with its position.
//! A step's successor is a plain field, which spares petgraph an edge and a test on every walk.

use petgraph::Direction::Incoming;
use petgraph::stable_graph::{NodeIndex, StableGraph};
use petgraph::visit::{EdgeRef, IntoNodeReferences};

use crate::recipes::{Description, Ir};

#[derive(Clone)]
enum Kind {
    Const(i64),
    Add,
    Call,
    Step(Option<NodeIndex>),
}

#[derive(Clone, Default)]
pub struct Stable(StableGraph<Kind, u32>);

impl Stable {
    #[inline(always)]
    fn push(&mut self, kind: Kind, inputs: &[NodeIndex]) -> NodeIndex {
        let node = self.0.add_node(kind);
        for (&input, position) in inputs.iter().zip(0..) {
            self.0.add_edge(node, input, position);
        }
        node
    }

    fn all_inputs(&self) -> impl Iterator<Item = NodeIndex> {
        self.0
            .node_indices()
            .flat_map(|node| self.0.neighbors(node))
    }

    fn use_count(&self, node: NodeIndex) -> usize {
        self.0.neighbors_directed(node, Incoming).count()
    }
}

impl Ir for Stable {
    type Node = NodeIndex;

    fn constant(&mut self, value: i64) -> NodeIndex {
        self.push(Kind::Const(value), &[])
    }

    #[inline]
    fn add(&mut self, x: NodeIndex, y: NodeIndex) -> NodeIndex {
        self.push(Kind::Add, &[x, y])
    }

    fn call(&mut self, args: Vec<NodeIndex>) -> NodeIndex {
        self.push(Kind::Call, &args)
    }

    #[inline]
    fn step(&mut self, value: NodeIndex, previous: Option<NodeIndex>) -> NodeIndex {
        let step = self.push(Kind::Step(None), &[value]);
        if let Some(previous) = previous {
            self.0[previous] = Kind::Step(Some(step));
        }
        step
    }

    #[inline]
    fn set_x(&mut self, add: NodeIndex, x: NodeIndex) {
        let mut edges = self.0.edges(add);
        let edge = edges.find(|edge| *edge.weight() == 0).unwrap().id();
        self.0.remove_edge(edge);
        self.0.add_edge(add, x, 0);
    }

    #[inline]
    fn remove(&mut self, node: NodeIndex) {
        self.0.remove_node(node);
    }

    fn replace_uses(&mut self, old: NodeIndex, new: NodeIndex) {
        while let Some(edge) = self.0.edges_directed(old, Incoming).next() {
            let user = edge.source();
            let position = self.0.remove_edge(edge.id()).unwrap();
            self.0.add_edge(user, new, position);
        }
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn sum_of_inputs(&self) -> u64 {
        self.all_inputs().map(|input| input.index() as u64).sum()
    }

    fn sum_of_input_use_counts(&self) -> u64 {
        self.all_inputs()
            .map(|input| self.use_count(input) as u64)
            .sum()
    }

    fn sum_of_users(&self) -> u64 {
        self.0
            .node_indices()
            .flat_map(|node| self.0.neighbors_directed(node, Incoming))
            .map(|user| user.index() as u64)
            .sum()
    }

    fn sum_of_calls(&self) -> u64 {
        self.0
            .node_references()
            .filter(|(_, kind)| matches!(kind, Kind::Call))
            .map(|(node, _)| node.index() as u64)
            .sum()
    }

    fn describe(&self, mut report: impl FnMut(Description)) {
        for (node, kind) in self.0.node_references() {
            let mut inputs: Vec<_> = self.0.edges(node).collect();
            inputs.sort_by_key(|edge| *edge.weight());
            let mut description = Description {
                id: node.index(),
                uses: self.use_count(node),
                value: None,
                targets: inputs.iter().map(|edge| edge.target().index()).collect(),
            };
            match *kind {
                Kind::Const(value) => description.value = Some(value),
                Kind::Step(Some(next)) => description.targets.push(next.index()),
                _ => {}
            }
            report(description);
        }
    }
}
