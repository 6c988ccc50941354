//! What must hold of anything that a parser accepts.

#[path = "../../common/classes.rs"]
pub mod classes;
mod dump_checks;
#[path = "../../common/nested.rs"]
pub mod nested;

use std::sync::LazyLock;

use node_runtime::persist::{self, Loaded};
use node_runtime::{ClassMap, FaultKind, Graph};

pub use crate::dump_checks::check_dump;

pub static CLASSES: LazyLock<ClassMap> = LazyLock::new(ClassMap::from_registry);

pub fn check_graph(loaded: Loaded) {
    let Loaded {
        graph,
        roots,
        names,
        ..
    } = loaded;
    for fault in graph.verify().err().iter().flatten() {
        assert_eq!(fault.kind, FaultKind::MissingEdge);
    }
    // Data nested close to RON's limit can be read and yet not written.
    let bytes = persist::to_bytes(&graph, &roots);
    let text = persist::to_text(&graph, &roots);
    let (Ok(bytes), Ok(text)) = (bytes, text) else {
        return;
    };
    let from_bytes = persist::from_bytes(&bytes, &CLASSES).unwrap();
    assert_eq!(format!("{:#}", from_bytes.graph), format!("{graph:#}"));
    assert_eq!(from_bytes.roots, roots);
    assert_eq!(census(&from_bytes.graph), census(&graph));

    let outline = persist::to_named_outline(&graph, &roots, &names).unwrap();
    for text in [text, outline] {
        let from_text = persist::from_text(text, &CLASSES).unwrap();
        assert_eq!(from_text.roots.len(), roots.len());
        assert_eq!(census(&from_text.graph), census(&graph));
    }
}

/// What each node is and has beside it, in an order that does not depend on ids.
fn census(graph: &Graph) -> Vec<String> {
    let mut lines = Vec::new();
    for id in graph.nodes() {
        let class = graph.class_of(id);
        let data: Vec<_> = graph.data(id).map(|(_, value)| value).collect();
        let edges = graph.edges_with_paths(id);
        let edges: Vec<_> = edges
            .map(|(edge, path)| (path, graph.class_of(edge.target).name()))
            .collect();
        let uses = graph.use_count(id);
        let location = graph.location(id);
        lines.push(format!("{class} {data:?} {edges:?} {uses} {location:?}"));
    }
    lines.sort();
    lines
}
