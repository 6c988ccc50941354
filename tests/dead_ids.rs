//! Which queries answer for a removed node, as the tutorial lists them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use node_runtime::{Along, OneOf, prelude::*};

#[derive(Node)]
#[node(pure)]
struct Leaf;

#[derive(OneOf)]
enum Any<'a> {
    Leaf(&'a Leaf),
}

type Query = fn(&Graph, NodeId);

#[test]
fn only_the_tests_of_a_class_answer_for_a_dead_id() {
    let mut graph = Graph::new();
    let id = NodeId::from(graph.add(Leaf).unwrap());
    graph.remove(id).unwrap();
    assert!(graph.get::<Leaf>(id).is_none() && graph.downcast::<Leaf>(id).is_none());
    assert!(graph.one_of::<Any<'_>>(id).is_none() && !graph.contains(id));

    let queries: [(&str, Query); 16] = [
        ("ancestors", |graph, id| _ = graph.ancestors(id).count()),
        ("children", |graph, id| _ = graph.children(id).count()),
        ("class_of", |graph, id| _ = graph.class_of(id)),
        ("descendants", |graph, id| _ = graph.descendants(id).count()),
        ("edges", |graph, id| _ = graph.edges(id).count()),
        ("effects", |graph, id| _ = graph.effects(id)),
        ("inputs", |graph, id| _ = graph.inputs(id).count()),
        ("location", |graph, id| _ = graph.location(id)),
        ("next_sibling", |graph, id| _ = graph.next_sibling(id)),
        ("parent", |graph, id| _ = graph.parent(id)),
        ("pre_order", |graph, id| {
            _ = graph.pre_order([id], Along::Inputs).count()
        }),
        ("predecessors", |graph, id| {
            _ = graph.predecessors(id).count()
        }),
        ("successors", |graph, id| _ = graph.successors(id).count()),
        ("type_of", |graph, id| _ = graph.type_of(id)),
        ("use_count", |graph, id| _ = graph.use_count(id)),
        ("users", |graph, id| _ = graph.users(id).count()),
    ];
    let answers =
        |&(_, query): &(_, Query)| catch_unwind(AssertUnwindSafe(|| query(&graph, id))).is_ok();
    let answering: Vec<_> = queries.into_iter().filter(answers).map(|it| it.0).collect();
    assert!(answering.is_empty(), "{answering:?}");
}
