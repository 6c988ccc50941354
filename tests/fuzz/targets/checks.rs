//! What must hold of anything that a parser accepts.

#[path = "../../common/classes.rs"]
pub mod classes;
mod dump_checks;

use std::sync::LazyLock;

use node_runtime::persist::{self, Loaded};
use node_runtime::{ClassMap, FaultKind};

pub use crate::dump_checks::check_dump;

pub static CLASSES: LazyLock<ClassMap> = LazyLock::new(ClassMap::from_registry);

pub fn check_graph(Loaded { graph, roots, .. }: Loaded) {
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
    assert_eq!(
        persist::from_text(text, &CLASSES).unwrap().graph.len(),
        graph.len()
    );
}
