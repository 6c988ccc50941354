//! The text of a function of the ready classes, as the page takes it.

use node_runtime::__private::{Printed, PrintedLine};
use node_runtime::{Id, NodeId};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::model::{DumpNode, Snapshot};

/// Each line's depth, and the node that holds its text or else the text itself. Most lines outlast
/// a phase, and are then shared with their nodes.
pub fn pack_lines(printed: &Printed) -> Value {
    let pack = |line: &PrintedLine| match line.subject {
        Some(subject) => json!([line.depth, subject.index()]),
        None => json!([line.depth, line.code]),
    };
    printed.lines.iter().map(pack).collect()
}

/// With their names, in the order of the text.
pub fn blocks(snapshot: &Snapshot) -> Option<Vec<(Id<DumpNode>, String)>> {
    let printed = snapshot.printed.as_deref()?;
    let labels = printed
        .names
        .iter()
        .filter(|(_, name)| name.starts_with('^'));
    let mut labels: Vec<_> = labels.collect();
    labels.sort_by_key(|&(block, _)| printed.homes.get(block));
    let in_snapshot = |block: NodeId| snapshot.node(block.index().try_into().ok()?);
    let named = labels.into_iter();
    named
        .map(|(block, name)| Some((in_snapshot(block)?, name.clone())))
        .collect()
}

/// By id: the `PrintedNode` of each node that the text shows.
pub struct PrintedNodes(FxHashMap<usize, Value>);

impl PrintedNodes {
    pub fn new(printed: &Printed) -> Self {
        let mut nodes: FxHashMap<usize, Value> = FxHashMap::default();
        for (node, &number) in printed.homes.iter() {
            let line = &printed.lines[number];
            let mut packed = json!({ "home": line.subject.map(NodeId::index) });
            if let Some(name) = printed.names.get(node) {
                packed["name"] = json!(name);
            }
            if line.subject == Some(node) {
                packed["line"] = pack_line(line);
            }
            nodes.insert(node.index(), packed);
        }
        // A constant goes by its text.
        for line in &printed.lines {
            for (span, node) in &line.mentions {
                let packed = nodes.entry(node.index()).or_default();
                if packed.get("name").is_none() {
                    packed["name"] = json!(line.code[span.clone()]);
                }
            }
        }
        PrintedNodes(nodes)
    }

    pub fn take(&mut self, file_id: i32) -> Value {
        let index = usize::try_from(file_id).ok();
        let shown = index.and_then(|index| self.0.remove(&index));
        shown.unwrap_or_else(|| json!({}))
    }
}

fn pack_line(line: &PrintedLine) -> Value {
    let mut pieces = Vec::new();
    let mut done = 0;
    for (span, node) in &line.mentions {
        pieces.push(json!(line.code[done..span.start]));
        pieces.push(json!([line.code[span.clone()], node.index()]));
        done = span.end;
    }
    pieces.push(json!(line.code[done..]));
    let ways = line
        .ways
        .iter()
        .map(|(to, label)| json!([to.index(), label]));
    json!({ "pieces": pieces, "ways": ways.collect::<Value>(), "faults": line.faults })
}
