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

/// The nodes that a walk has visited. They are hashed until there are enough to pay for a bit for each id.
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

    #[inline]
    fn insert(&mut self, id: NodeId, id_bound: usize) -> bool {
        if self.many.is_empty() {
            if self.few.len() < id_bound / 1024 {
                return self.few.insert(id);
            }
            self.many.extend(std::mem::take(&mut self.few));
        }
        self.many.insert(id)
    }
}

/// # Walks
///
/// A walk visits each node that the roots reach once, the roots included, and panics on a dead root. It costs those
/// nodes' edges.
impl Graph {
    /// Gives `push` the neighbours of `id`, last first, as a stack wants them.
    #[inline]
    fn push_neighbours(&self, id: NodeId, along: Along, mut push: impl FnMut(NodeId)) {
        let kinds: &[_] = match along {
            Along::Inputs => &[FieldKind::Input],
            Along::Successors => &[FieldKind::Successor],
            Along::Children => &[FieldKind::Child],
            Along::InputsAndChildren => &[FieldKind::Child, FieldKind::Input],
            Along::AllEdges => &[FieldKind::Successor, FieldKind::Child, FieldKind::Input],
            Along::Uses => return self.users(id).for_each(push),
            Along::Predecessors => return self.sources(id, FieldKind::Successor).for_each(push),
        };
        for &kind in kinds {
            self.slots(id, kind)
                .iter()
                .rev()
                .flatten()
                .for_each(|&target| push(target));
        }
    }

    /// Depth first, each node before those that it leads to.
    pub fn pre_order(
        &self,
        roots: impl IntoIterator<Item: Into<NodeId>>,
        along: Along,
    ) -> impl Iterator<Item = NodeId> {
        let (mut roots, mut stack, mut seen) = (roots.into_iter(), Vec::new(), Seen::default());
        std::iter::from_fn(move || {
            loop {
                let id = stack.pop().or_else(|| roots.next().map(Into::into))?;
                if self.first_visit(&mut seen, id) {
                    self.push_neighbours(id, along, |next| stack.push(next));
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
        let (mut roots, mut stack, mut seen) = (roots.into_iter(), Vec::new(), Seen::default());
        std::iter::from_fn(move || {
            loop {
                let (id, is_done) = stack
                    .pop()
                    .or_else(|| roots.next().map(|root| (root.into(), false)))?;
                if is_done {
                    return Some(id);
                }
                if self.first_visit(&mut seen, id) {
                    stack.push((id, true));
                    self.push_neighbours(id, along, |next| {
                        stack.extend((!seen.contains(next)).then_some((next, false)))
                    });
                }
            }
        })
    }

    /// Checks the id first, so that a wild one cannot make the set grow.
    #[inline]
    fn first_visit(&self, seen: &mut Seen, id: NodeId) -> bool {
        self.class_of(id);
        seen.insert(id, self.id_bound())
    }

    /// The nodes that the roots reach. The set takes a bit for each id.
    pub fn reachable(&self, roots: impl IntoIterator<Item: Into<NodeId>>, along: Along) -> NodeSet {
        self.pre_order(roots, along).collect()
    }

    /// Removes every node that the roots do not reach along [all edges](Along::AllEdges), and returns how many.
    /// It costs the whole graph.
    ///
    /// # Errors
    /// [`DeadNode`](crate::ErrorKind::DeadNode) for a dead root.
    pub fn retain_reachable(
        &mut self,
        roots: impl IntoIterator<Item: Into<NodeId>>,
    ) -> Result<usize> {
        let roots: Vec<NodeId> = roots.into_iter().map(Into::into).collect();
        if let Some(&dead) = roots.iter().find(|&&root| !self.contains(root)) {
            return Err(self.dead_node(dead));
        }
        let reached = self.reachable(roots, Along::AllEdges);
        let others: Vec<_> = self
            .nodes()
            .rev()
            .filter(|&id| !reached.contains(id))
            .collect();
        self.erase(&others);
        Ok(others.len())
    }
}
