//! DOT. `.ci/run` also has Graphviz draw it.

use node_igv::{BlockSource, Format, Snapshot};
use node_runtime::flow::Scheduler;

use crate::classes::{Flow, NASTY, own_graph};
use crate::common::{C2, convert, first_graph, graph_xml};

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

#[test]
fn a_converted_c2_dump_keeps_its_colours() {
    let xml = graph_xml(
        "1 Start category=control
         2 Store category=memory
         3 Con category=data
         4 Return : 1 2 3",
    );
    let bgv = convert(&xml, Format::Bgv);
    let xml_again = convert(&bgv, Format::Xml);
    for bytes in [xml.into_bytes(), bgv, xml_again] {
        let dot = first_graph(bytes).to_dot(None);
        for (input, colour) in [(1, "#d55e00"), (2, "#009e73"), (3, "#0072b2")] {
            let ends = format!(r#""{input}" -> "4""#);
            let edge = dot.lines().find(|line| line.contains(&ends)).unwrap();
            assert!(edge.contains(colour), "{edge}");
        }
    }
}
