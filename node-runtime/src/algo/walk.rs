//! Depth-first walks along a chosen kind of edge.

use rustc_hash::FxHashSet;

use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::schema::{FieldKind, NodeId, Result};

/// The edges that a walk follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Along {
    /// From a user to its inputs.
    Inputs,
    /// From a node to its successors.
    Successors,
    /// From a parent to its children.
    Children,
    /// Inputs, then children: all that a node is computed from.
    InputsAndChildren,
    /// Inputs, then children, then successors.
    AllEdges,
    /// From a value to its users.
    Uses,
    /// From a node to its predecessors.
    Predecessors,
}

/// The nodes that a walk has visited. They are hashed until there are enough to pay for a bit for
/// each id. So at most one of the two sets has any.
#[derive(Default)]
struct Seen {
    few: FxHashSet<NodeId>,
    many: NodeSet,
}

impl Seen {
    #[inline]
    fn contains(&self, id: NodeId) -> bool {
        self.many.contains(id) || self.few.contains(&id)
    }

    /// Returns whether the node is new. Its id is checked first, so that a wild one cannot make the
    /// set grow.
    #[inline]
    fn insert(&mut self, graph: &Graph, id: NodeId) -> bool {
        graph.assert_live(id);
        if self.many.is_empty() {
            if self.few.len() < graph.id_bound() / 1024 {
                return self.few.insert(id);
            }
            self.many.extend(std::mem::take(&mut self.few));
        }
        self.many.insert(id)
    }
}

/// What a walk in post-order has yet to do.
#[derive(Clone, Copy)]
enum Task {
    Enter(NodeId),
    /// All that the node leads to has been visited.
    Leave(NodeId),
}

/// # Walks
///
/// A walk visits each node that the roots reach once, the roots included, and panics on a dead
/// root. It costs those nodes' edges.
impl Graph {
    /// Appends the neighbours of `id`, so that they are popped in order.
    #[inline]
    fn stack_neighbours(&self, id: NodeId, along: Along, stack: &mut Vec<NodeId>) {
        let kinds: &[_] = match along {
            Along::Inputs => &[FieldKind::Input],
            Along::Successors => &[FieldKind::Successor],
            Along::Children => &[FieldKind::Child],
            Along::InputsAndChildren => &[FieldKind::Child, FieldKind::Input],
            Along::AllEdges => &[FieldKind::Successor, FieldKind::Child, FieldKind::Input],
            Along::Uses => return stack.extend(self.users(id)),
            Along::Predecessors => return stack.extend(self.sources(id, FieldKind::Successor)),
        };
        for &kind in kinds {
            if kind == FieldKind::Child {
                let first = stack.len();
                self.node(id).push_children(stack);
                stack[first..].reverse();
                continue;
            }
            for &target in self.slots(id, kind).iter().rev().flatten() {
                stack.push(target);
            }
        }
    }

    /// Depth first, each node before those that it leads to.
    pub fn pre_order(
        &self,
        roots: impl IntoIterator<Item: Into<NodeId>>,
        along: Along,
    ) -> impl Iterator<Item = NodeId> {
        let mut roots = roots.into_iter().map(Into::into);
        let mut stack = Vec::new();
        let mut seen = Seen::default();
        std::iter::from_fn(move || {
            loop {
                let id = stack.pop().or_else(|| roots.next())?;
                if seen.insert(self, id) {
                    self.stack_neighbours(id, along, &mut stack);
                    return Some(id);
                }
            }
        })
    }

    /// Depth first, each node after those that it leads to, except around a cycle.
    pub fn post_order(
        &self,
        roots: impl IntoIterator<Item: Into<NodeId>>,
        along: Along,
    ) -> impl Iterator<Item = NodeId> {
        let mut roots = roots.into_iter().map(|root| Task::Enter(root.into()));
        let mut tasks = Vec::new();
        let mut neighbours = Vec::new();
        let mut seen = Seen::default();
        std::iter::from_fn(move || {
            loop {
                let id = match tasks.pop().or_else(|| roots.next())? {
                    Task::Leave(id) => return Some(id),
                    Task::Enter(id) => id,
                };
                if !seen.insert(self, id) {
                    continue;
                }
                tasks.push(Task::Leave(id));
                self.stack_neighbours(id, along, &mut neighbours);
                for &next in &neighbours {
                    if !seen.contains(next) {
                        tasks.push(Task::Enter(next));
                    }
                }
                neighbours.clear();
            }
        })
    }

    /// The nodes that the roots reach. The set takes a bit for each id.
    pub fn reachable(&self, roots: impl IntoIterator<Item: Into<NodeId>>, along: Along) -> NodeSet {
        self.pre_order(roots, along).collect()
    }

    /// Removes every node that the roots do not reach along [all edges](Along::AllEdges), and
    /// returns how many. It costs the whole graph.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one] })?;
    /// assert_eq!(graph.retain_reachable([call])?, 1);
    /// assert!(!graph.contains(two));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`DeadNode`](crate::ErrorKind::DeadNode) for a dead root.
    pub fn retain_reachable(
        &mut self,
        roots: impl IntoIterator<Item: Into<NodeId>>,
    ) -> Result<usize> {
        let roots: Vec<NodeId> = roots.into_iter().map(Into::into).collect();
        for &root in &roots {
            self.live(root)?;
        }
        let reached = self.reachable(roots, Along::AllEdges);
        // From the back, where a store has the least to move.
        let backwards = self.nodes().rev();
        let others: Vec<_> = backwards.filter(|&id| !reached.contains(id)).collect();
        self.erase(&others);
        Ok(others.len())
    }
}
