//! Finds the function that an interface call on an id runs.

use super::Probe;
use crate::graph::Graph;
use crate::schema::{ClassTable, NodeId};

impl Probe<Graph> {
    /// Loads the node's class number, and then its entry in the method's table. Only the first time
    /// for each class does `find` run, which panics if the node is dead or lacks the interface.
    #[inline(always)]
    pub fn method<F: Copy>(
        self,
        table: &ClassTable<F>,
        graph: &Graph,
        id: NodeId,
        find: impl FnOnce(&Graph) -> F,
    ) -> F {
        table.get_or_find(graph.class_number(id), move || find(graph))
    }
}

/// The method takes a type of the user's that is indexed as a graph is.
pub trait __OtherGraph<G: ?Sized>: Sized {
    #[inline(always)]
    fn method<F>(self, _: &ClassTable<F>, graph: &G, _: NodeId, find: impl FnOnce(&G) -> F) -> F {
        find(graph)
    }
}

impl<G: ?Sized> __OtherGraph<G> for Probe<G> {}
