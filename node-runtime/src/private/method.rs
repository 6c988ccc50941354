//! Finds the function that an interface call on an id runs.

use super::Probe;
use crate::graph::Graph;
use crate::schema::{ClassTable, Id, View};

impl Probe<Graph> {
    /// Loads the node's class number, and then its entry in the method's table. Only the first time
    /// for each class does `find` run.
    #[inline(always)]
    #[track_caller]
    pub fn method<I: View + ?Sized, F: Copy>(
        self,
        table: &ClassTable<F>,
        graph: &Graph,
        id: Id<I>,
        find: impl FnOnce(&Graph) -> F,
    ) -> F {
        match table.get_near(graph.class_number(id.into())) {
            Some(method) => method,
            None => find_method(table, graph, id, find),
        }
    }
}

#[cold]
#[track_caller]
fn find_method<I: View + ?Sized, F: Copy>(
    table: &ClassTable<F>,
    graph: &Graph,
    id: Id<I>,
    find: impl FnOnce(&Graph) -> F,
) -> F {
    let class = graph.class_number(id.into());
    if let Some(method) = table.get_far(class) {
        return method;
    }
    // `find` would panic too, but a closure cannot name the caller's line.
    if graph.downcast::<I>(id).is_none() {
        graph.panic_on_not_a(id.into(), I::__NAME);
    }
    table.get_or_find(class, move || find(graph))
}

/// The method takes a type of the user's that is indexed as a graph is.
pub trait __OtherGraph<G: ?Sized>: Sized {
    #[inline(always)]
    fn method<I, F>(self, _: &ClassTable<F>, graph: &G, _: I, find: impl FnOnce(&G) -> F) -> F {
        find(graph)
    }
}

impl<G: ?Sized> __OtherGraph<G> for Probe<G> {}
