//! Up and down the forest of child edges.

use std::marker::PhantomData;

use crate::graph::Graph;
use crate::schema::{AnyId, NodeId};

#[inline]
fn accepted<I: AnyId>(graph: &Graph, id: NodeId) -> Option<I> {
    let is_accepted = I::__TARGET.is_none() || I::__accepts(graph.class_of(id));
    is_accepted.then(|| I::__from_node(id))
}

/// The nodes above one, the nearest first, from [`Graph::ancestors`] and [`Graph::ancestors_of`].
#[derive(Clone)]
pub struct Ancestors<'a, I = NodeId> {
    graph: &'a Graph,
    next: Option<NodeId>,
    id_type: PhantomData<I>,
}

impl<'a, I> Ancestors<'a, I> {
    #[track_caller]
    pub(crate) fn new(graph: &'a Graph, id: NodeId) -> Self {
        Ancestors {
            graph,
            next: graph.parent(id),
            id_type: PhantomData,
        }
    }
}

impl<I: AnyId> Iterator for Ancestors<'_, I> {
    type Item = I;

    fn next(&mut self) -> Option<I> {
        loop {
            let id = self.next?;
            self.next = self.graph.parent(id);
            if let Some(id) = accepted(self.graph, id) {
                return Some(id);
            }
        }
    }
}

/// The nodes below one, in pre-order, from [`Graph::descendants`] and [`Graph::descendants_of`].
#[derive(Clone)]
pub struct Descendants<'a, I = NodeId> {
    graph: &'a Graph,
    /// The next node, which needs no allocation, and then a stack of the later ones.
    next: Option<NodeId>,
    pending: Vec<NodeId>,
    id_type: PhantomData<I>,
}

impl<'a, I> Descendants<'a, I> {
    #[track_caller]
    pub(crate) fn new(graph: &'a Graph, id: NodeId) -> Self {
        let mut pending = Vec::new();
        graph.node(id).stack_children(&mut pending);
        Descendants {
            graph,
            next: pending.pop(),
            pending,
            id_type: PhantomData,
        }
    }

    #[track_caller]
    pub(crate) fn including(graph: &'a Graph, root: NodeId) -> Self {
        graph.assert_live(root);
        Descendants {
            graph,
            next: Some(root),
            pending: Vec::new(),
            id_type: PhantomData,
        }
    }
}

impl<I: AnyId> Iterator for Descendants<'_, I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        loop {
            let id = self.next?;
            self.graph.node(id).stack_children(&mut self.pending);
            self.next = self.pending.pop();
            if let Some(id) = accepted(self.graph, id) {
                return Some(id);
            }
        }
    }
}
