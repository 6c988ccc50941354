//! What must hold of anything that a parser accepts.

#[path = "../../common/classes.rs"]
pub mod classes;
mod dump_checks;
#[path = "../../common/nested.rs"]
pub mod nested;

use std::sync::LazyLock;

use node_runtime::persist::{self, Loaded};
use node_runtime::{ClassMap, FaultKind};

pub use crate::dump_checks::check_dump;

pub static CLASSES: LazyLock<ClassMap> = LazyLock::new(ClassMap::from_registry);

pub fn check_graph(
    Loaded {
        graph,
        roots,
        names,
        ..
    }: Loaded,
) {
    assert!(
        graph
            .verify()
            .err()
            .iter()
            .flatten()
            .all(|fault| fault.kind == FaultKind::MissingEdge)
    );
    // Data nested close to RON's limit can be read and yet not written.
    let (Ok(bytes), Ok(text)) = (
        persist::to_bytes(&graph, &roots),
        persist::to_text(&graph, &roots),
    ) else {
        return;
    };
    assert!(
        persist::from_bytes(&bytes, &CLASSES)
            .unwrap()
            .graph
            .structurally_eq(&graph)
    );
    let outline = persist::to_outline(&graph, &roots, &names).unwrap();
    for text in [text, outline] {
        let loaded = persist::from_text(text, &CLASSES).unwrap();
        assert_eq!(loaded.graph.len(), graph.len());
    }
}
