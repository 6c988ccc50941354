//! Which node to visit next. Every edit of a run goes through here, so none is missed.
//!
//! There are four sources, and a later one is asked only when those before it have run dry:
//!
//! 1. the worklist's queue: the current sweep, and the nodes that changes have touched;
//! 2. the surroundings of changes, once the rules have been seen to read further than that;
//! 3. the worklist's postponed work on wide nodes and hubs;
//! 4. another sweep, which the run must ask for.
//!
//! The worklist alone serves arms that read only their patterns. For any other rule the sweeps make
//! the result right, and the rest keeps their number small.

use super::instructions::Instructions;
use super::scope::Scope;
use super::surroundings::Surroundings;
use super::sweeps::Sweeps;
use super::worklist::Worklist;
use crate::graph::{Change, Graph};
use crate::schema::{NodeClass, NodeId};

/// What an edit did.
#[derive(Clone, Copy)]
pub enum Effect {
    Nothing,
    Edited {
        /// The node that replaced the one being visited, or else that one. It may be dead.
        heir: NodeId,
    },
    /// The graph was compacted or swapped for another, so earlier ids mean nothing.
    NewIds,
}

pub struct Agenda<'run> {
    instructions: &'run Instructions<'run>,
    scope: Scope,
    /// That of the deepest arm.
    depth: u8,
    worklist: Worklist,
    sweeps: Sweeps,
    surroundings: Option<Surroundings>,
    /// Changes that have yet to be followed. Empty between edits.
    changes: Vec<Change>,
    /// Nodes that have lost their last use. Empty between edits.
    unused: Vec<NodeId>,
}

impl<'run> Agenda<'run> {
    pub fn new(graph: &Graph, instructions: &'run Instructions, scope: Scope, depth: u8) -> Self {
        let mut worklist = Worklist::default();
        Agenda {
            instructions,
            sweeps: Sweeps::start(graph, &scope, instructions.are_named(), &mut worklist),
            scope,
            depth,
            worklist,
            surroundings: None,
            changes: Vec::new(),
            unused: Vec::new(),
        }
    }

    fn start_over(&mut self, graph: &Graph) {
        *self = Agenda::new(graph, self.instructions, Scope::Whole, self.depth);
    }

    /// A live node, or `None` if only another sweep could find more to do.
    #[inline]
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        loop {
            while let Some(id) = self.worklist.pop(graph) {
                if self.scope.admit(id) {
                    return Some(id);
                }
                self.worklist.settle(graph, id);
            }
            if !self.refill(graph) {
                return None;
            }
        }
    }

    /// Returns whether there was anything to take up.
    fn refill(&mut self, graph: &Graph) -> bool {
        if let Some(surroundings) = &mut self.surroundings
            && surroundings.has_changes(graph)
        {
            for id in surroundings.take_nodes(graph) {
                self.worklist.push_or_postpone(graph, id);
            }
            return true;
        }
        self.worklist.resume_postponed(graph)
    }

    /// Queues the nodes that a change may have affected unseen. Returns `false` at the fixpoint.
    pub fn start_sweep(&mut self, graph: &Graph, has_rule: impl Fn(&NodeClass) -> bool) -> bool {
        // No change reports that a node has lost its parent, and so may have a twin.
        let is_class_due = |class: &NodeClass| {
            self.instructions.are_named() || class.is_value_numbered() || has_rule(class)
        };
        let worklist = &mut self.worklist;
        if !self
            .sweeps
            .start_next(graph, &self.scope, worklist, &is_class_due)
        {
            return false;
        }
        let surprises = self.sweeps.surprises();
        if surprises > 0 {
            self.surroundings = Some(Surroundings::new(graph, &self.scope, surprises));
        }
        true
    }

    pub fn revisit(&mut self, id: NodeId) {
        self.worklist.push(id);
    }

    /// Queues instructions that have a new neighbour, which no change reports.
    pub fn revisit_neighbours(&mut self, graph: &Graph, ids: impl IntoIterator<Item = NodeId>) {
        for id in ids {
            self.worklist.push_or_postpone(graph, id);
        }
    }

    /// All rules have been tried on the node, which is still alive.
    #[inline]
    pub fn end_visit(&mut self, graph: &Graph, id: NodeId, had_hit: bool) {
        self.worklist.settle(graph, id);
        if !had_hit {
            self.sweeps.note_quiet(id);
        }
    }

    /// Runs `edit`, queues what it affects, and drops the pure nodes that it leaves unused.
    #[inline]
    pub fn edit<R>(
        &mut self,
        graph: &mut Graph,
        visited: NodeId,
        edit: impl FnOnce(&mut Graph) -> R,
    ) -> (R, Effect) {
        debug_assert!(self.changes.is_empty() && self.unused.is_empty());
        let (identity, moment) = graph.identity_and_moment();
        let result = graph.track_into(&mut self.changes, edit);
        let after = graph.identity_and_moment();
        let effect = if after.0 != identity {
            // What was tracked, if anything, is not about this graph.
            self.start_over(graph);
            Effect::NewIds
        } else if after == (identity, moment) && self.changes.is_empty() {
            Effect::Nothing
        } else {
            self.follow_edit(graph, visited)
        };
        (result, effect)
    }

    /// Removes distinct droppable nodes that no other node uses.
    pub fn erase(&mut self, graph: &mut Graph, ids: &[NodeId]) {
        self.remove(graph, ids);
        self.follow_changes(graph);
    }

    /// Drops the pure nodes that changes from before the run have left unused.
    pub fn drop_left_unused(&mut self, graph: &mut Graph, changes: &[Change]) {
        // Ids from before a compaction are void.
        let valid = changes.iter().rev();
        for change in valid.take_while(|&change| *change != Change::Compacted) {
            if let Change::Unused(id) = *change {
                self.unused.push(id);
            }
        }
        self.follow_changes(graph);
    }

    /// As `erase`, but leaves the changes to be followed.
    #[inline]
    fn remove(&mut self, graph: &mut Graph, ids: &[NodeId]) {
        for &id in ids {
            if graph.parent(id).is_some() {
                self.take_from_list(graph, id);
            }
        }
        graph.track_into(&mut self.changes, |graph| graph.erase(ids));
    }

    fn take_from_list(&mut self, graph: &mut Graph, id: NodeId) {
        let neighbours = [graph.previous_sibling(id), graph.next_sibling(id)];
        self.revisit_neighbours(graph, neighbours.into_iter().flatten());
        let detached = graph.track_into(&mut self.changes, |graph| graph.detach(id));
        detached.expect("a list can do without any child");
    }

    fn follow_edit(&mut self, graph: &mut Graph, visited: NodeId) -> Effect {
        let heir = heir_of(visited, &self.changes);
        let mut effect = Effect::Edited { heir };
        let is_compaction = |change: &Change| matches!(change, Change::Compacted);
        if let Some(position) = self.changes.iter().rposition(is_compaction) {
            let later_changes = self.changes.split_off(position + 1);
            self.start_over(graph);
            self.changes = later_changes;
            effect = Effect::NewIds;
        }
        self.follow_changes(graph);
        self.sweeps
            .sort_if_due(graph, &self.scope, &mut self.worklist);
        effect
    }

    /// Follows the tracked changes, and those that come of dropping unused nodes.
    fn follow_changes(&mut self, graph: &mut Graph) {
        loop {
            // From the back, so that the first of several new nodes ends up first in the queue.
            while let Some(change) = self.changes.pop() {
                self.follow(graph, &change);
            }
            let Some(id) = self.unused.pop() else {
                return;
            };
            if !graph.contains(id) || graph.use_count(id) > 0 {
                continue;
            }
            if self.instructions.is_droppable(graph, id) {
                self.remove(graph, &[id]);
            } else {
                self.worklist.push_or_postpone(graph, id);
            }
        }
    }

    #[inline]
    fn follow(&mut self, graph: &Graph, change: &Change) {
        match *change {
            Change::Added(id) => {
                self.scope.note_added(id);
                self.worklist.push_first(id);
                self.note_edit(graph, id);
            }
            Change::EdgeChanged(id) => {
                self.note_change(graph, id, self.depth.saturating_sub(1));
            }
            // A pattern with no parts, such as a unit struct, sees these and adds no depth.
            Change::DataChanged(id) => self.note_change(graph, id, self.depth),
            Change::Replaced(ref morph) if morph.old == morph.new => {
                self.note_change(graph, morph.new, self.depth);
            }
            Change::Removed(id) => self.note_edit(graph, id),
            Change::Unused(id) => self.unused.push(id),
            // A replacement also reports the removal and each edge that it moved.
            Change::Replaced(_) | Change::Compacted => {}
        }
    }

    /// An arm may see the change from so many `levels` above. Any rule may from its holders.
    #[inline]
    fn note_change(&mut self, graph: &Graph, id: NodeId, levels: u8) {
        self.worklist.push_changed(graph, id, levels.max(1));
        self.note_edit(graph, id);
    }

    #[inline]
    fn note_edit(&mut self, graph: &Graph, id: NodeId) {
        self.sweeps.note_edit(id);
        if let Some(surroundings) = &mut self.surroundings {
            surroundings.note_edit(graph, id);
        }
    }
}

/// The node that has replaced this one in the end, or else this one.
pub fn heir_of(id: NodeId, changes: &[Change]) -> NodeId {
    let mut heir = id;
    for change in changes {
        if let Change::Replaced(replacement) = change
            && replacement.old == heir
        {
            heir = replacement.new;
        }
    }
    heir
}
