//! DOT. `.ci/run` also has Graphviz draw it.

use node_igv::{BlockSource, Snapshot};
use node_runtime::flow::Scheduler;

use crate::classes::{Flow, NASTY, own_graph};
use crate::common::{C2, first_graph, graph_xml};

fn with_blocks(snapshot: &Snapshot) -> String {
    snapshot.to_dot(Some(&snapshot.schedule(BlockSource::default())))
}

#[test]
fn a_small_graph_is_drawn_with_its_text_kept_as_text() {
    let graph = own_graph(1);
    let schedule = Scheduler::new(Flow).run(&graph).unwrap();
    let dot = with_blocks(&Snapshot::capture(NASTY, &graph, Some(&schedule)));
    insta::assert_snapshot!(dot);
}

#[test]
fn several_blocks_are_ranked_together() {
    assert!(with_blocks(&first_graph(C2)).contains("newrank=true"));
}

#[test]
fn a_dense_graph_names_the_edges_that_it_does_not_draw() {
    let mut lines = String::new();
    for id in 0..100 {
        let inputs: Vec<_> = (0..id).map(|input| format!("x={input}")).collect();
        lines += &format!("{id} Add : {}\n", inputs.join(" "));
    }
    let snapshot = first_graph(graph_xml(&lines));
    let dot = snapshot.to_dot(None);

    assert!(dot.matches(" -> ").count() <= 1000);
    let labelled = dot.matches("headlabel=").count();
    let named = dot.matches("x: ").count();
    assert_eq!(labelled + named, snapshot.edge_count());
    assert!(dot.contains(r#""98" -> "99""#));
    assert!(dot.contains(r#""99 Add\nx: 0, x: 1"#));
}
