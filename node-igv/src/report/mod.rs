//! The one-file HTML report. The page is the HTML, CSS and script files beside this one; this side gives it data.

mod graph_data;
mod layout;

use std::fmt;
use std::io::{self, Write};

use node_runtime::PhaseRun;
use serde_json::{Value, json};

use self::graph_data::{Strings, graph_data};
use crate::model::Snapshot;
use crate::schedule::BlockSource;

/// One HTML file that shows a series of graphs and what changed between them. It works offline.
///
/// For a compilation of your own, [`Dump`](crate::Dump) makes one and adds statistics and faults.
pub struct HtmlReport {
    title: String,
    steps: Vec<Value>,
    /// Each as JSON, which the page parses only when it shows that graph.
    graphs: Vec<String>,
    strings: Strings,
    previous: Option<Snapshot>,
}

impl HtmlReport {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        HtmlReport {
            title: title.into(),
            steps: Vec::new(),
            graphs: Vec::new(),
            strings: Strings::default(),
            previous: None,
        }
    }

    /// Appends a graph. It is compared with the one before, if that is of the same group.
    pub fn add(&mut self, snapshot: Snapshot, blocks: BlockSource) {
        let (name, group) = (
            snapshot.name().to_owned(),
            snapshot.groups().collect::<Vec<_>>().join(" / "),
        );
        let mut step = self.graph_step(Some(snapshot), blocks);
        (step["name"], step["group"]) = (name.into(), group.into());
        self.steps.push(step);
    }

    /// Appends a phase, or with no `run` the start. With no `snapshot` the graph is as before.
    pub(crate) fn add_run(&mut self, run: Option<&PhaseRun<'_>>, snapshot: Option<Snapshot>) {
        let mut step = self.graph_step(snapshot, BlockSource::FileOrComputed);
        step["name"] = run.map_or("Start", |run| run.name).into();
        if let Some(PhaseRun {
            depth,
            changed,
            stats,
            error,
            ..
        }) = run
        {
            step["depth"] = json!(depth);
            step["changed"] = json!(changed);
            step["stats"] = json!({
                "time": stats.time.as_secs_f64(), "selfTime": stats.self_time.as_secs_f64(), "nodesIn": stats.nodes_in,
                "added": stats.nodes_added, "removed": stats.nodes_removed, "bytes": stats.bytes_allocated,
            });
            step["error"] = json!(error.map(|error| error.to_string()));
            let faults = error
                .and_then(|error| error.faults())
                .into_iter()
                .flatten()
                .map(|fault| json!([fault.node.index(), fault.message]));
            let refusal = error.and_then(|error| error.downcast_ref::<node_runtime::Error>());
            let refused = refusal.iter().flat_map(|error| {
                error
                    .nodes()
                    .iter()
                    .map(move |node| json!([node.index(), error.to_string()]))
            });
            step["faults"] = faults.chain(refused).collect();
        }
        self.steps.push(step);
    }

    fn graph_step(&mut self, snapshot: Option<Snapshot>, blocks: BlockSource) -> Value {
        let last = self.graphs.len().checked_sub(1);
        let Some(snapshot) = snapshot else {
            return json!({"graph": last, "nodes": self.previous.as_ref().map_or(0, |it| it.graph().len()), "changed": false});
        };
        let group = |snapshot: &Snapshot| snapshot.groups.last().map(std::sync::Arc::as_ptr);
        let diff = self
            .previous
            .take()
            .filter(|it| group(it) == group(&snapshot))
            .map(|it| it.diff(&snapshot));
        let mut step =
            json!({"graph": self.graphs.len(), "nodes": snapshot.graph().len(), "changed": true});
        if let Some(diff) = &diff {
            let changed = diff.changes.chunk_by(|a, b| a.node == b.node).count();
            (step["previous"], step["changed"]) = (json!(last), json!(!diff.is_empty()));
            step["counts"] = json!([diff.added.len(), diff.removed.len(), changed]);
        }
        self.graphs.push(script_safe(&graph_data(
            &snapshot,
            blocks,
            diff.as_ref(),
            &mut self.strings,
        )));
        self.previous = Some(snapshot);
        step
    }

    /// Writes the page.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        let page = include_str!("page.html").replace("/* page.css */", include_str!("page.css"));
        let script = [
            include_str!("model.js"),
            include_str!("drawing.js"),
            include_str!("panels.js"),
            include_str!("page.js"),
        ]
        .join("\n");
        let page = page.replace("/* page.js */", &script);
        let (before, after) = page
            .split_once("<!-- data -->")
            .expect("the page has a place for the data");
        let index = script_safe(
            &json!({"title": self.title, "steps": self.steps, "strings": self.strings.list()}),
        );
        writeln!(
            out,
            r#"{before}<script type="application/json" id="index">{index}</script>"#
        )?;
        for (number, graph) in self.graphs.iter().enumerate() {
            writeln!(
                out,
                r#"<script type="application/json" id="graph-{number}">{graph}</script>"#
            )?;
        }
        out.write_all(after.as_bytes()).and_then(|()| out.flush())
    }
}

/// In JSON a `<` can only be inside a string, and without one no text can end the script element.
fn script_safe(data: &Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

impl fmt::Debug for HtmlReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HtmlReport")
            .field("title", &self.title)
            .field("steps", &self.steps.len())
            .finish_non_exhaustive()
    }
}
