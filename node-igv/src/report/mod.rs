//! The one-file HTML report. This side packs the data, as `page/types.d.ts` describes it. The
//! page lays out what it shows, and only that.

mod blocks;
mod changes;
mod node_table;
mod page;
mod phases;
mod printed;

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use self::node_table::NodeTable;
pub use self::phases::PhaseReport;
use crate::error::Error;
use crate::model::{Group, Snapshot};
use crate::schedule::BlockSource;

/// One HTML file that shows a series of graphs and what changed between them. It works offline.
///
/// For a compilation of your own, [`Dump`](crate::Dump) makes one and adds statistics and faults.
pub struct HtmlReport {
    title: String,
    warnings: Vec<String>,
    scopes: Vec<Value>,
    steps: Vec<Value>,
    /// Each as JSON, which the page parses only when it shows that graph.
    graphs: Vec<String>,
    nodes: NodeTable,
    /// The groups around the last graph, the outermost first.
    open_groups: Vec<OpenGroup>,
    last_outside_groups: Option<Packed>,
}

struct OpenGroup {
    group: Arc<Group>,
    scope: usize,
    last: Option<Packed>,
}

/// A graph that is in the report, kept to compare the next one with.
struct Packed {
    snapshot: Snapshot,
    number: usize,
    /// The number of the first graph of its compilation.
    series: usize,
}

impl HtmlReport {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        HtmlReport {
            title: title.into(),
            warnings: Vec::new(),
            scopes: Vec::new(),
            steps: Vec::new(),
            graphs: Vec::new(),
            nodes: NodeTable::default(),
            open_groups: Vec::new(),
            last_outside_groups: None,
        }
    }

    /// Appends a graph. It is compared with the last one of its group.
    ///
    /// If the file's blocks are out of date, the page opens on computed ones and offers both.
    pub fn add(&mut self, snapshot: Snapshot, blocks: BlockSource) {
        self.add_with_warnings(snapshot, blocks, &[]);
    }

    /// As [`add`](Self::add), with what the [`Reader`](crate::Reader) said of this graph.
    pub fn add_with_warnings(
        &mut self,
        snapshot: Snapshot,
        blocks: BlockSource,
        warnings: &[Error],
    ) {
        self.enter(&snapshot.groups);
        let name = snapshot.title();
        let previous = self.last_of_group().take();
        let (mut step, packed) = self.pack(snapshot, blocks, previous.as_ref(), warnings);
        *self.last_of_group() = Some(packed);

        step["name"] = json!(name);
        step["scope"] = json!(self.open_groups.last().map(|open| open.scope));
        self.steps.push(step);
    }

    /// Shows a warning about the whole dump, such as that it is cut short, above every graph.
    pub fn warn(&mut self, warning: &Error) {
        self.warnings.push(warning.to_string());
    }

    /// Writes the page.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        page::write(self, io::BufWriter::new(out))
    }

    /// Closes and opens groups until exactly `groups` are open.
    fn enter(&mut self, groups: &[Arc<Group>]) {
        let pairs = self.open_groups.iter().zip(groups);
        let shared = pairs
            .take_while(|(open, group)| Arc::ptr_eq(&open.group, group))
            .count();
        self.open_groups.truncate(shared);
        for group in &groups[shared..] {
            let parent = self.open_groups.last().map(|open| open.scope);
            let scope = self.add_scope(&group.name, parent);
            self.open_groups.push(OpenGroup {
                group: group.clone(),
                scope,
                last: None,
            });
        }
    }

    fn last_of_group(&mut self) -> &mut Option<Packed> {
        match self.open_groups.last_mut() {
            Some(open) => &mut open.last,
            None => &mut self.last_outside_groups,
        }
    }

    /// A heading in the list of steps.
    fn add_scope(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.scopes.push(json!({"name": name, "parent": parent}));
        self.scopes.len() - 1
    }

    /// Adds a graph, and returns a step for it that lacks only its name and scope.
    fn pack(
        &mut self,
        snapshot: Snapshot,
        source: BlockSource,
        previous: Option<&Packed>,
        reader_warnings: &[Error],
    ) -> (Value, Packed) {
        let number = self.graphs.len();
        let blocks = blocks::pack(&snapshot, source, reader_warnings);
        let graph = json!({
            "nodes": self.nodes.add_all(&snapshot),
            "blocks": blocks.shown,
            "staleBlocks": blocks.stale,
            "lines": snapshot.printed.as_deref().map(printed::pack_lines),
            "isCaptured": snapshot.is_captured,
        });
        self.graphs.push(graph.to_string());

        let series = previous.map_or(number, |previous| previous.series);
        let warnings = reader_warnings.iter().chain(&blocks.warnings);
        let mut step = json!({
            "graph": number,
            "series": series,
            "nodes": snapshot.graph().len(),
            "changed": true,
            "warnings": warnings.map(ToString::to_string).collect::<Value>(),
        });
        if let Some(previous) = previous {
            let diff = previous.snapshot.diff(&snapshot);
            step["changed"] = json!(!diff.is_empty());
            step["diff"] = changes::pack(diff, previous, &snapshot, &mut self.nodes.strings);
        }
        let packed = Packed {
            snapshot,
            number,
            series,
        };
        (step, packed)
    }
}

impl fmt::Debug for HtmlReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HtmlReport")
            .field("title", &self.title)
            .field("steps", &self.steps.len())
            .finish_non_exhaustive()
    }
}
