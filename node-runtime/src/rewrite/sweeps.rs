//! Passes over all nodes in the scope of a run.
//!
//! Nothing tells what a rule has read, so the only proof of a fixpoint is that every node has been
//! visited since the last change. A sweep queues the nodes that have not.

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

/// Instructions are mostly made after their operands, so the first two sweeps, which are usually
/// all, go by id and spare a walk.
const TURNS_BY_ID_FIRST: [Order; 4] = [
    Order::OldToNew,
    Order::NewToOld,
    Order::InputsToUsers,
    Order::UsersToInputs,
];

pub struct Sweeps {
    /// The number of the current sweep, from 0.
    number: usize,
    turns: [Order; 4],
    current: Period,
    /// The nodes that all rules have left alone since the last change.
    quiet: Vec<NodeId>,
}

impl Sweeps {
    /// Queues the first sweep. A single pass must be sure of the order, so it never goes by id.
    pub fn start(
        graph: &Graph,
        scope: &Scope,
        has_instructions: bool,
        worklist: &mut Worklist,
    ) -> Self {
        let starts_by_id =
            has_instructions && matches!(scope, Scope::Whole) && has_operands_first(graph);
        let sweeps = Sweeps {
            number: 0,
            turns: if starts_by_id {
                TURNS_BY_ID_FIRST
            } else {
                TURNS
            },
            current: Period::starting_now(graph),
            quiet: Vec::new(),
        };
        worklist.fill(sweeps.nodes_in_order(graph, scope, None));
        sweeps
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
        self.current = Period::starting_now(graph);
        let mut quiet = NodeSet::new();
        quiet.insert_all(&self.quiet);
        self.quiet.clear();
        let mut due = scope.nodes_of_classes(graph, is_class_due);
        due.difference_with(&quiet);
        worklist.fill(self.nodes_in_order(graph, scope, Some(&due)));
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
    }

    /// All nodes of the scope, or `only` those.
    fn nodes_in_order(&self, graph: &Graph, scope: &Scope, only: Option<&NodeSet>) -> Vec<NodeId> {
        let order = self.turns[self.number % self.turns.len()];
        let mut nodes = match (order, only) {
            (Order::OldToNew | Order::NewToOld, None) => scope.nodes(graph),
            (Order::OldToNew | Order::NewToOld, Some(only)) => only.iter().collect(),
            (Order::InputsToUsers | Order::UsersToInputs, _) => {
                let mut nodes = scope.inputs_first(graph);
                if let Some(only) = only {
                    nodes.retain(|&id| only.contains(id));
                }
                nodes
            }
        };
        if matches!(order, Order::UsersToInputs | Order::NewToOld) {
            nodes.reverse();
        }
        nodes
    }
}

/// Whether id order visits each operand that a rule could replace before its users. Against that
/// order, each link of a chain would move all the uses that the links before it have gathered.
fn has_operands_first(graph: &Graph) -> bool {
    let is_leaf = |id| graph.inputs(id).next().is_none();
    let follows_operands = |id| graph.inputs(id).all(|input| input < id || is_leaf(input));
    graph.nodes().all(follows_operands)
}
