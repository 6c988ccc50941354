//! The nodes near a change.
//!
//! A rule may ask whether its operand has one use, or look two levels down. If such rewrites enable
//! each other in a chain, sweeps alone could need one sweep for each link. So once a sweep has
//! found something that was missed, each change also brings a visit to the nodes nearest to it,
//! along edges of any kind and in both directions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::period::Period;
use super::scope::Scope;
use super::worklist::{holder_count, holders};
use crate::graph::Graph;
use crate::schema::NodeId;

/// The reach doubles, between these bounds, with each sweep that still finds something.
const FIRST_REACH: usize = 16;
const MAX_DOUBLINGS: usize = 6;

pub struct Surroundings {
    /// How many edges to follow for each change. A list of more edges than this is passed over.
    reach: usize,
    since_last_search: Period,
    /// The nodes that were edited, or may have lost a holder, since the last search. May be dead.
    origins: Vec<NodeId>,
    /// What each node pointed at before its next edit, which a change does not tell.
    former_targets: FxHashMap<NodeId, Vec<NodeId>>,
}

impl Surroundings {
    /// For the sweep that follows `surprises` sweeps which found something, at least one.
    pub fn new(graph: &Graph, scope: &Scope, surprises: usize) -> Self {
        let doublings = (surprises - 1).min(MAX_DOUBLINGS);
        let mut surroundings = Surroundings {
            reach: FIRST_REACH << doublings,
            since_last_search: Period::starting_now(graph),
            origins: Vec::new(),
            former_targets: FxHashMap::default(),
        };
        for id in scope.nodes(graph) {
            surroundings.record_targets(graph, id);
        }
        surroundings
    }

    /// The node was added, edited or removed.
    pub fn note_edit(&mut self, graph: &Graph, id: NodeId) {
        self.since_last_search.note_edit(id);
        self.origins.push(id);
        if let Some(targets) = self.former_targets.remove(&id) {
            self.origins.extend(targets);
        }
        if graph.contains(id) {
            self.record_targets(graph, id);
        }
    }

    pub fn has_changes(&self, graph: &Graph) -> bool {
        self.since_last_search.has_changed(graph)
    }

    /// The live nodes around the changes since the last call, nearest first.
    pub fn take_nodes(&mut self, graph: &Graph) -> Vec<NodeId> {
        self.since_last_search = Period::starting_now(graph);
        let mut seen = FxHashSet::default();
        let mut found = std::mem::take(&mut self.origins);
        found.retain(|&id| graph.contains(id) && seen.insert(id));

        // Breadth first, with `found` as the queue.
        let mut edges_left = self.reach * found.len();
        let mut neighbours = Vec::new();
        let mut position = 0;
        while position < found.len() && edges_left > 0 {
            let id = found[position];
            position += 1;
            neighbours.extend(self.targets(graph, id));
            if holder_count(graph, id, self.reach) <= self.reach {
                neighbours.extend(holders(graph, id));
            }
            edges_left = edges_left.saturating_sub(neighbours.len());
            found.extend(neighbours.drain(..).filter(|&next| seen.insert(next)));
        }
        found
    }

    fn record_targets(&mut self, graph: &Graph, id: NodeId) {
        let targets = self.targets(graph, id);
        self.former_targets.insert(id, targets);
    }

    /// What the node points at, or nothing if it is too wide.
    fn targets(&self, graph: &Graph, id: NodeId) -> Vec<NodeId> {
        if graph.width(id) > self.reach {
            return Vec::new();
        }
        graph.edges(id).map(|edge| edge.target).collect()
    }
}
