//! What must hold of anything that a parser accepts.

#[path = "../../common/classes.rs"]
pub mod classes;

use std::sync::LazyLock;

use node_igv::{BlockSource, Format, Reader, Writer};
use node_runtime::persist::{self, Loaded};
use node_runtime::{ClassMap, FaultKind};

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

pub fn check_dump(bytes: &[u8]) {
    let Ok(reader) = Reader::new(bytes) else {
        return;
    };
    for snapshot in reader.flatten() {
        snapshot.graph().verify().unwrap();
        for source in [BlockSource::Computed, BlockSource::FileOrComputed] {
            let schedule = snapshot.schedule(source);
            let placed: usize = schedule.blocks.iter().map(|block| block.nodes.len()).sum();
            assert_eq!(placed + schedule.unplaced.len(), snapshot.graph().len());
            snapshot.to_dot(Some(&schedule));
        }
        assert!(snapshot.diff(&snapshot).is_empty());
        for format in [Format::Xml, Format::Bgv] {
            let mut writer = Writer::new(Vec::new(), format);
            if writer.write(&snapshot).is_ok() {
                let written = writer.finish().unwrap();
                let copy = Reader::new(written.as_slice())
                    .unwrap()
                    .next()
                    .unwrap()
                    .unwrap();
                assert_eq!(
                    (copy.graph().len(), copy.edge_count()),
                    (snapshot.graph().len(), snapshot.edge_count())
                );
            }
        }
    }
}
