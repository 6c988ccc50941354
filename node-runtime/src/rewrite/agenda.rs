//! Which node to visit next. Every edit of a run goes through here, so none is missed.
//!
//! There are four sources, and a later one is asked only when those before it have run dry:
//!
//! 1. the worklist's queue: the current sweep, and the nodes that changes have touched;
//! 2. the surroundings of changes, once the rules have been seen to read further than that;
//! 3. the worklist's postponed work on wide nodes and hubs;
//! 4. another sweep, which the run must ask for.
//!
//! The sweeps alone make the result right. The others keep the number of sweeps small.

use super::dead::is_droppable;
use super::surroundings::Surroundings;
use super::sweeps::Sweeps;
use super::twins::Twins;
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

pub struct Agenda {
    worklist: Worklist,
    sweeps: Sweeps,
    twins: Twins,
    surroundings: Option<Surroundings>,
    /// Changes that have yet to be followed. Empty between edits.
    changes: Vec<Change>,
    /// Nodes that have lost their last use. Empty between edits.
    unused: Vec<NodeId>,
}

impl Agenda {
    pub fn of_whole_graph(graph: &Graph) -> Self {
        let mut worklist = Worklist::default();
        Agenda {
            sweeps: Sweeps::start(graph, &mut worklist),
            worklist,
            twins: Twins::unknown(),
            surroundings: None,
            changes: Vec::new(),
            unused: Vec::new(),
        }
    }

    /// A live node, or `None` if only another sweep could find more to do.
    #[inline]
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        loop {
            if let Some(id) = self.worklist.pop(graph) {
                return Some(id);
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
        self.twins.start_sweep();
        let is_due = |id| {
            let class = graph.class_of(id);
            has_rule(class) || (self.twins.may_exist() && class.is_value_numbered())
        };
        if !self.sweeps.start_next(graph, &mut self.worklist, is_due) {
            return false;
        }
        let surprises = self.sweeps.surprises();
        if surprises > 0 {
            self.surroundings = Some(Surroundings::new(graph, surprises));
        }
        true
    }

    /// An equal node, if neither has a parent.
    #[inline]
    pub fn find_twin(&mut self, graph: &mut Graph, id: NodeId) -> Option<NodeId> {
        self.twins.find(graph, id)
    }

    pub fn revisit(&mut self, id: NodeId) {
        self.worklist.push(id);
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
        let before = graph.version();
        let result = graph.track_into(&mut self.changes, edit);
        let after = graph.version();
        let effect = if after.graph != before.graph {
            // What was tracked, if anything, is not about this graph.
            *self = Agenda::of_whole_graph(graph);
            Effect::NewIds
        } else if after == before && self.changes.is_empty() {
            Effect::Nothing
        } else {
            self.follow_edit(graph, visited)
        };
        (result, effect)
    }

    /// Removes distinct live nodes that no other node points at.
    pub fn erase(&mut self, graph: &mut Graph, ids: &[NodeId]) {
        graph.track_into(&mut self.changes, |graph| graph.erase(ids));
        self.follow_changes(graph);
    }

    fn follow_edit(&mut self, graph: &mut Graph, visited: NodeId) -> Effect {
        let mut heir = visited;
        let mut last_compaction = None;
        for (position, change) in self.changes.iter().enumerate() {
            match change {
                Change::Replaced(replacement) if replacement.old == heir => heir = replacement.new,
                Change::Compacted => last_compaction = Some(position),
                _ => {}
            }
        }
        let mut effect = Effect::Edited { heir };
        if let Some(position) = last_compaction {
            let later_changes = self.changes.split_off(position + 1);
            *self = Agenda::of_whole_graph(graph);
            self.changes = later_changes;
            effect = Effect::NewIds;
        }
        self.follow_changes(graph);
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
            if is_droppable(graph, id) {
                graph.track_into(&mut self.changes, |graph| graph.erase(&[id]));
            } else {
                self.worklist.push_or_postpone(graph, id);
            }
        }
    }

    #[inline]
    fn follow(&mut self, graph: &Graph, change: &Change) {
        match *change {
            Change::Added(id) => {
                self.worklist.push_first(id);
                self.note_edit(graph, id);
            }
            Change::EdgeChanged(id) | Change::DataChanged(id) => {
                self.worklist.push_changed(graph, id);
                self.note_edit(graph, id);
            }
            Change::Removed(id) => self.note_edit(graph, id),
            Change::Replaced(ref morph) if morph.old == morph.new => {
                self.worklist.push_changed(graph, morph.new);
                self.note_edit(graph, morph.new);
            }
            Change::Unused(id) => self.unused.push(id),
            // A replacement also reports the removal and each edge that it moved.
            Change::Replaced(_) | Change::Compacted => {}
        }
    }

    #[inline]
    fn note_edit(&mut self, graph: &Graph, id: NodeId) {
        self.sweeps.note_edit(id);
        self.twins.note_edit(graph, id);
        if let Some(surroundings) = &mut self.surroundings {
            surroundings.note_edit(graph, id);
        }
    }
}
