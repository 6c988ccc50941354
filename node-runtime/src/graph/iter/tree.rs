//! Up and down the forest of child edges.

use std::marker::PhantomData;

use crate::graph::Graph;
use crate::schema::{AnyId, NodeId};
use crate::storage::{Below, Pending};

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
    pending: Pending,
    id_type: PhantomData<I>,
}

impl<'a, I> Descendants<'a, I> {
    #[track_caller]
    pub(crate) fn new(graph: &'a Graph, id: NodeId) -> Self {
        let mut pending = <Pending>::default();
        pending.push_children(graph.node(id));
        Descendants {
            graph,
            pending,
            id_type: PhantomData,
        }
    }

    #[track_caller]
    pub(crate) fn including(graph: &'a Graph, root: NodeId) -> Self {
        graph.assert_live(root);
        Descendants {
            graph,
            pending: Pending::only(root, Below::default()),
            id_type: PhantomData,
        }
    }
}

impl<I: AnyId> Iterator for Descendants<'_, I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        loop {
            let id = self.pending.pop()?;
            self.pending.push_children(self.graph.node(id));
            if let Some(id) = accepted(self.graph, id) {
                return Some(id);
            }
        }
    }
}
