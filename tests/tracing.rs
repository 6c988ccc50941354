//! Phases as `tracing` spans.

use std::sync::{Arc, Mutex};

use node_runtime::{Context, Graph, Pipeline, ValueNumbering};
use tracing_subscriber::fmt::format::FmtSpan;

#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn nested_phases_are_nested_spans() {
    let captured = Captured::default();
    let writer = captured.clone();
    tracing_subscriber::fmt()
        .with_span_events(FmtSpan::ENTER)
        .with_writer(move || writer.clone())
        .init();
    Context::new()
        .run(
            &mut Pipeline::new("Outer").then(ValueNumbering::new()),
            &mut Graph::new(),
        )
        .unwrap();
    let text = String::from_utf8(captured.0.lock().unwrap().clone()).unwrap();
    assert!(
        text.contains(r#"phase{name="Outer" nodes_in=0}:phase{name="ValueNumbering" nodes_in=0}"#),
        "{text}"
    );
}
