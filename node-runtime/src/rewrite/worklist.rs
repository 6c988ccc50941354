//! The nodes that wait for a visit.
//!
//! ```text
//! queue      new nodes -> [ %9 | %2 %3 %4 | %1 ] <- changed nodes, and their holders
//! postponed  (20 edges, visit %7)  (5000 edges, queue the holders of %8)    cheapest first
//! ```
//!
//! A *holder* of a node is a user, a predecessor or its parent. Work that costs many edges is
//! postponed until the queue is empty, so that a chain of changes under a wide node or a hub pays
//! for those edges once, and not at each link.
//!
//! Invariants:
//! - `queued` has exactly the nodes in `queue`, and `queue` has none twice. They may be dead.
//! - `postponed_visits` and `postponed_hubs` have exactly the tasks in `postponed`, and `postponed`
//!   has none twice.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::schema::{FieldKind, NodeId};

/// Work on up to this many edges is never postponed.
const FEW_EDGES: usize = 16;

#[derive(Default)]
pub struct Worklist {
    queue: VecDeque<NodeId>,
    queued: NodeSet,
    /// By node: how many levels of holders are due for a visit once the rules leave it alone.
    levels: Vec<u8>,
    postponed: BinaryHeap<Reverse<Postponed>>,
    postponed_visits: NodeSet,
    postponed_hubs: NodeSet,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Postponed {
    /// The cost when the task was postponed. As the first field, it decides the order.
    edges: usize,
    task: Task,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Visit(NodeId),
    QueueHolders(NodeId),
}

impl Worklist {
    /// Queues distinct nodes, when the queue is empty.
    pub fn fill(&mut self, nodes: Vec<NodeId>) {
        debug_assert!(self.queue.is_empty());
        self.queued.insert_all(&nodes);
        self.queue = nodes.into();
    }

    /// Puts the queue in this order, which has each live node of it once.
    pub fn sort(&mut self, mut order: Vec<NodeId>) {
        order.retain(|&id| self.queued.contains(id));
        self.queue.clear();
        self.queued.clear();
        self.fill(order);
    }

    #[inline]
    pub fn push(&mut self, id: NodeId) {
        if self.queued.insert(id) {
            self.queue.push_back(id);
        }
    }

    pub fn push_first(&mut self, id: NodeId) {
        if self.queued.insert(id) {
            self.queue.push_front(id);
        }
    }

    /// Queues the node, and later so many `levels` of holders above it.
    #[inline]
    pub fn push_changed(&mut self, graph: &Graph, id: NodeId, levels: u8) {
        if levels > self.levels_above(id) {
            if self.levels.len() <= id.index() {
                self.levels.resize(graph.id_bound().max(id.index() + 1), 0);
            }
            self.levels[id.index()] = levels;
        }
        self.push_or_postpone(graph, id);
    }

    #[inline]
    fn levels_above(&self, id: NodeId) -> u8 {
        self.levels.get(id.index()).copied().unwrap_or(0)
    }

    /// A visit may well read all of a node's edges, so that of a wide node is postponed.
    #[inline]
    pub fn push_or_postpone(&mut self, graph: &Graph, id: NodeId) {
        if self.is_waiting(id) || !graph.contains(id) {
            return;
        }
        let edges = graph.width(id);
        if edges <= FEW_EDGES {
            self.push(id);
        } else {
            self.postponed_visits.insert(id);
            self.postpone(Task::Visit(id), edges);
        }
    }

    /// The first live node in the queue.
    #[inline]
    pub fn pop(&mut self, graph: &Graph) -> Option<NodeId> {
        loop {
            let id = self.queue.pop_front()?;
            let was_queued = self.queued.remove(id);
            debug_assert!(was_queued);
            if graph.contains(id) {
                return Some(id);
            }
        }
    }

    /// Ends the visit of a live node. If it has changed, and is not about to be visited again, its
    /// holders are due.
    #[inline]
    pub fn settle(&mut self, graph: &Graph, id: NodeId) {
        if self.levels_above(id) > 0 {
            self.pass_change_on(graph, id);
        }
    }

    #[inline]
    fn is_waiting(&self, id: NodeId) -> bool {
        self.queued.contains(id) || self.postponed_visits.contains(id)
    }

    #[inline(never)]
    fn pass_change_on(&mut self, graph: &Graph, id: NodeId) {
        if self.is_waiting(id) || self.postponed_hubs.contains(id) {
            return;
        }
        if holder_count(graph, id, FEW_EDGES) <= FEW_EDGES {
            self.queue_holders(graph, id);
        } else {
            self.postponed_hubs.insert(id);
            self.postpone(Task::QueueHolders(id), holders(graph, id).count());
        }
    }

    fn queue_holders(&mut self, graph: &Graph, id: NodeId) {
        let further = std::mem::take(&mut self.levels[id.index()]) - 1;
        holders(graph, id).for_each(|holder| self.push_changed(graph, holder, further));
    }

    fn postpone(&mut self, task: Task, edges: usize) {
        self.postponed.push(Reverse(Postponed { edges, task }));
    }

    /// Takes up the cheapest postponed task. Returns whether there was one.
    pub fn resume_postponed(&mut self, graph: &Graph) -> bool {
        let task_count = self.postponed_visits.len() + self.postponed_hubs.len();
        debug_assert_eq!(self.postponed.len(), task_count);
        let Some(Reverse(Postponed { task, .. })) = self.postponed.pop() else {
            return false;
        };
        match task {
            Task::Visit(id) => {
                self.postponed_visits.remove(id);
                self.push(id);
            }
            Task::QueueHolders(id) => {
                self.postponed_hubs.remove(id);
                if graph.contains(id) {
                    self.queue_holders(graph, id);
                }
            }
        }
        true
    }
}

/// The nodes that point at this one, once for each edge.
pub fn holders(graph: &Graph, id: NodeId) -> impl Iterator<Item = NodeId> {
    let predecessors = graph.sources(id, FieldKind::Successor);
    graph.users(id).chain(predecessors).chain(graph.parent(id))
}

/// How many edges point at the node, or any number above `limit` if there are more. O(`limit`).
pub fn holder_count(graph: &Graph, id: NodeId, limit: usize) -> usize {
    let predecessors = graph.sources(id, FieldKind::Successor).take(limit + 1);
    graph.use_count(id) + predecessors.count() + usize::from(graph.parent(id).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(crate::Node)]
    #[node(crate = crate)]
    struct List(#[input] Vec<NodeId>);

    fn list(graph: &mut Graph, inputs: Vec<NodeId>) -> NodeId {
        graph.add(List(inputs)).unwrap().into()
    }

    fn drain(worklist: &mut Worklist, graph: &Graph) -> Vec<NodeId> {
        std::iter::from_fn(|| worklist.pop(graph)).collect()
    }

    #[test]
    fn a_node_waits_once_and_new_ones_come_first() {
        let mut graph = Graph::new();
        let [old, dead, new] = [(); 3].map(|()| list(&mut graph, vec![]));
        let mut worklist = Worklist::default();
        for id in [old, dead, old] {
            worklist.push(id);
        }
        worklist.push_first(new);
        graph.remove(dead).unwrap();
        assert_eq!(drain(&mut worklist, &graph), [new, old]);
    }

    #[test]
    fn wide_nodes_wait_for_the_queue_and_the_narrower_goes_first() {
        let mut graph = Graph::new();
        let leaf = list(&mut graph, vec![]);
        let widest = list(&mut graph, vec![leaf; 200]);
        let wide = list(&mut graph, vec![leaf; 50]);
        let mut worklist = Worklist::default();
        for id in [widest, wide, widest, leaf] {
            worklist.push_or_postpone(&graph, id);
        }
        assert_eq!(drain(&mut worklist, &graph), [leaf]);
        for expected in [wide, widest] {
            assert!(worklist.resume_postponed(&graph));
            assert_eq!(drain(&mut worklist, &graph), [expected]);
        }
        assert!(!worklist.resume_postponed(&graph));
    }

    #[test]
    fn many_changes_of_a_hub_queue_its_users_once() {
        let mut graph = Graph::new();
        let hub = list(&mut graph, vec![]);
        for _ in 0..50 {
            list(&mut graph, vec![hub]);
        }
        let mut worklist = Worklist::default();
        for _ in 0..3 {
            worklist.push_changed(&graph, hub, 1);
            assert_eq!(drain(&mut worklist, &graph), [hub]);
            worklist.settle(&graph, hub);
        }
        assert!(worklist.resume_postponed(&graph));
        assert_eq!(drain(&mut worklist, &graph).len(), 50);
        assert!(!worklist.resume_postponed(&graph));
    }
}
