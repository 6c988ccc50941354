//! Passes over all nodes in the scope of a run.
//!
//! Nothing tells what a closure has read, so the only proof of a fixpoint is that every node has
//! been visited since the last change. A sweep queues the nodes that have not.

use super::period::Period;
use super::scope::Scope;
use super::worklist::Worklist;
use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::schema::{NodeClass, NodeId};

/// The order of a sweep. Rewrites that enable each other are all made in one sweep if it runs their
/// way, and one in each sweep otherwise. So the sweeps take turns.
#[derive(Clone, Copy)]
enum Order {
    InputsToUsers,
    OldToNew,
    UsersToInputs,
    NewToOld,
}

const TURNS: [Order; 4] = [
    Order::InputsToUsers,
    Order::OldToNew,
    Order::UsersToInputs,
    Order::NewToOld,
];

pub struct Sweeps {
    /// The number of the current sweep, from 0.
    number: usize,
    /// While the first sweep goes by id: how many more edits it may make in that order.
    edits_until_sorted: Option<usize>,
    current: Period,
    /// The nodes that all rules have left alone since the last change.
    quiet: Vec<NodeId>,
}

impl Sweeps {
    /// Queues the first sweep. Instructions are mostly made after their operands, so theirs starts
    /// by id, which spares a walk. A single pass must be sure of the order, so it never does.
    pub fn start(
        graph: &Graph,
        scope: &Scope,
        has_instructions: bool,
        worklist: &mut Worklist,
    ) -> Self {
        let starts_by_id = has_instructions && matches!(scope, Scope::Whole);
        worklist.fill(match starts_by_id {
            true => scope.nodes(graph),
            false => scope.inputs_first(graph),
        });
        Sweeps {
            number: 0,
            edits_until_sorted: starts_by_id.then(|| graph.len()),
            current: Period::starting_now(graph),
            quiet: Vec::new(),
        }
    }

    /// Puts the rest of a first sweep in input order, once its edits have paid for the walk. Against
    /// that order, each link of a chain moves all the uses that the links before it have gathered.
    pub fn sort_if_due(&mut self, graph: &Graph, scope: &Scope, worklist: &mut Worklist) {
        if self.edits_until_sorted == Some(0) {
            self.edits_until_sorted = None;
            worklist.sort(scope.inputs_first(graph));
        }
    }

    /// Queues another sweep of the nodes that are due, unless the last one left the graph as it
    /// found it.
    pub fn start_next(
        &mut self,
        graph: &Graph,
        scope: &Scope,
        worklist: &mut Worklist,
        is_class_due: &dyn Fn(&NodeClass) -> bool,
    ) -> bool {
        if !self.current.has_changed(graph) {
            return false;
        }
        self.number += 1;
        self.edits_until_sorted = None;
        self.current = Period::starting_now(graph);
        let mut quiet = NodeSet::new();
        quiet.insert_all(&self.quiet);
        self.quiet.clear();
        let mut due = scope.nodes_of_classes(graph, is_class_due);
        due.difference_with(&quiet);
        worklist.fill(self.nodes_in_order(graph, scope, &due));
        true
    }

    /// How many sweeps after the first have found something that following changes had missed.
    pub fn surprises(&self) -> usize {
        self.number.saturating_sub(1)
    }

    #[inline]
    pub fn note_quiet(&mut self, id: NodeId) {
        self.quiet.push(id);
    }

    /// The node was added, edited or removed.
    #[inline]
    pub fn note_edit(&mut self, id: NodeId) {
        self.quiet.clear();
        self.current.note_edit(id);
        if let Some(edits) = &mut self.edits_until_sorted {
            *edits = edits.saturating_sub(1);
        }
    }

    fn nodes_in_order(&self, graph: &Graph, scope: &Scope, due: &NodeSet) -> Vec<NodeId> {
        let order = TURNS[self.number % TURNS.len()];
        let mut nodes: Vec<_> = match order {
            Order::OldToNew | Order::NewToOld => due.iter().collect(),
            Order::InputsToUsers | Order::UsersToInputs => {
                let all = scope.inputs_first(graph).into_iter();
                all.filter(|&id| due.contains(id)).collect()
            }
        };
        if matches!(order, Order::UsersToInputs | Order::NewToOld) {
            nodes.reverse();
        }
        nodes
    }
}
