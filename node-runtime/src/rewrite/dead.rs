//! Finding dead cycles.
//!
//! When a loop loses its entry, its phi gives way to the value from the back edge, and what is left
//! is a cycle such as `x = x + 1`. It never loses its last use, and a sound rule may rewrite it
//! without end. Looking for such cycles after every edit would cost too much, so the search starts
//! only where the rules keep firing.

use super::instructions::Instructions;
use crate::algo::Along;
use crate::graph::{Graph, Mark};
use crate::maps::{NodeMap, NodeSet};
use crate::schema::NodeId;

/// The most uses that a search from one node follows. Longer cycles wait for a full search.
const NEARBY_USES: usize = 16;

pub struct CycleFinder<'run> {
    instructions: &'run Instructions<'run>,
    /// Nodes that were added after this are the work of the rules.
    start: Mark,
    /// The older nodes on which a rule has had a hit.
    rewritten: NodeSet,
    /// The step at which the whole graph is searched next.
    due: u64,
    /// Makes sure of a few full searches before the step limit, however low that is.
    longest_wait: u64,
}

impl<'run> CycleFinder<'run> {
    pub fn new(graph: &Graph, instructions: &'run Instructions, step_limit: u64) -> Self {
        let mut finder = CycleFinder {
            instructions,
            start: graph.mark(),
            rewritten: NodeSet::new(),
            due: 0,
            longest_wait: step_limit / 4 + 1,
        };
        finder.plan_full_search(graph, 0);
        finder
    }

    pub fn forget_ids(&mut self, graph: &Graph) {
        self.start = graph.mark();
        self.rewritten.clear();
    }

    /// After a hit that turned `id` into `heir`: the dead cycle that `heir` is on or feeds, if it
    /// is small and this value has been rewritten before.
    pub fn around_rewritten(
        &mut self,
        graph: &Graph,
        id: NodeId,
        heir: NodeId,
    ) -> Option<Vec<NodeId>> {
        let is_first_hit = !self.start.precedes_unchecked(id) && self.rewritten.insert(id);
        if is_first_hit || !graph.contains(heir) {
            return None;
        }
        only_used_by_each_other(graph, self.instructions, heir)
    }

    /// Every dead cycle with its users, once the hits since the last search have paid for one.
    pub fn in_whole_graph_if_due(&mut self, graph: &Graph, steps: u64) -> Option<Vec<NodeId>> {
        if steps < self.due {
            return None;
        }
        self.plan_full_search(graph, steps);
        Some(dead_cycles(graph, self.instructions)).filter(|nodes| !nodes.is_empty())
    }

    fn plan_full_search(&mut self, graph: &Graph, steps: u64) {
        let wait = 64 + 2 * graph.len() as u64;
        self.due = steps + wait.min(self.longest_wait);
    }
}

/// The node and all that use it, directly or not, if they are few, droppable and all in use.
fn only_used_by_each_other(
    graph: &Graph,
    instructions: &Instructions,
    first: NodeId,
) -> Option<Vec<NodeId>> {
    let mut members = vec![first];
    let mut uses = 0;
    let mut position = 0;
    while let Some(&id) = members.get(position) {
        position += 1;
        uses += graph.use_count(id);
        // A node that never had a use may be somebody's result.
        let is_unused = graph.use_count(id) == 0;
        if is_unused || uses > NEARBY_USES || !instructions.is_droppable(graph, id) {
            return None;
        }
        for user in graph.users(id) {
            if !members.contains(&user) {
                members.push(user);
            }
        }
    }
    Some(members)
}

/// The droppable nodes that no other kind of node needs, and that are on a cycle or use one.
fn dead_cycles(graph: &Graph, instructions: &Instructions) -> Vec<NodeId> {
    // Results are held in an unused node such as a return, or in a tree.
    let holds_result = |id| {
        let is_in_tree = graph.parent(id).is_some() && !instructions.are_named();
        graph.use_count(id) == 0 && (is_in_tree || !graph.class_of(id).is_value_numbered())
    };
    let is_root = |&id: &NodeId| holds_result(id) || !instructions.is_droppable(graph, id);
    let needed = graph.reachable(graph.nodes().filter(is_root), Along::Inputs);
    let is_unneeded = |id: &NodeId| !needed.contains(*id);

    // Sort the others topologically. Those that never get their turn depend on a cycle.
    let mut inputs_left = NodeMap::new();
    let mut ready = Vec::new();
    for id in graph.nodes().filter(is_unneeded) {
        match graph.inputs(id).filter(is_unneeded).count() {
            0 => ready.push(id),
            count => _ = inputs_left.insert(id, count),
        }
    }
    while let Some(id) = ready.pop() {
        for user in graph.users(id) {
            let count = inputs_left.get_mut(user).expect("an unneeded user");
            *count -= 1;
            if *count == 0 {
                inputs_left.remove(user);
                ready.push(user);
            }
        }
    }
    inputs_left.iter().map(|(id, _)| id).collect()
}
