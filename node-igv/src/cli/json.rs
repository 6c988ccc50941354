//! What the commands print with `--json`. docs/reference/node-igv.md gives the shapes.

use std::io::{self, Write};

use node_igv::{Diff, DumpNode, DumpSchedule, NodeChange, Properties, ScheduledBlock, Snapshot};
use node_runtime::Id;
use serde_json::{Value, json};

use crate::neighbours::{Neighbour, incoming, outgoing};

/// An array that is printed as it grows, an item a line.
#[derive(Default)]
pub struct Array {
    has_items: bool,
}

impl Array {
    pub fn push(&mut self, out: &mut impl Write, item: &Value) -> io::Result<()> {
        let before = if self.has_items { ',' } else { '[' };
        self.has_items = true;
        write!(out, "{before}\n{item}")
    }

    pub fn is_empty(&self) -> bool {
        !self.has_items
    }

    pub fn close(self, out: &mut impl Write) -> io::Result<()> {
        let before = if self.has_items { '\n' } else { '[' };
        writeln!(out, "{before}]")
    }
}

pub fn summary(index: usize, snapshot: &Snapshot) -> Value {
    json!({
        "index": index,
        "name": snapshot.name(),
        "title": snapshot.title(),
        "nodes": snapshot.graph().len(),
        "edges": snapshot.edge_count(),
        "blocks": snapshot.block_count(),
        "groups": snapshot.groups().collect::<Value>(),
    })
}

pub fn graph(index: usize, snapshot: &Snapshot) -> Value {
    let ids = snapshot.graph().nodes_of::<DumpNode>();
    let nodes: Value = ids.map(|id| node(snapshot, id)).collect();
    json!({
        "index": index,
        "name": snapshot.name(),
        "properties": properties(snapshot.properties()),
        "nodes": nodes,
    })
}

pub fn node_with_incoming(snapshot: &Snapshot, id: Id<DumpNode>) -> Value {
    let mut object = node(snapshot, id);
    object["incoming"] = incoming(snapshot, id).iter().map(edge).collect();
    object
}

fn node(snapshot: &Snapshot, id: Id<DumpNode>) -> Value {
    let node = &snapshot.graph()[id];
    let edges: Value = outgoing(snapshot, id).iter().map(edge).collect();
    json!({
        "id": node.id(),
        "name": node.name(),
        "class": node.class_name(),
        "properties": properties(node.properties()),
        "edges": edges,
    })
}

fn edge(Neighbour { edge, node }: &Neighbour<'_>) -> Value {
    json!({"kind": edge.kind.to_string(), "label": edge.label, "node": node.id()})
}

fn properties(properties: &Properties) -> Value {
    let as_text = properties
        .iter()
        .map(|(key, value)| (key, value.to_string()));
    as_text.collect()
}

pub fn schedule(index: usize, snapshot: &Snapshot, schedule: &DumpSchedule) -> Value {
    let ids = |nodes: &[Id<DumpNode>]| -> Value {
        nodes.iter().map(|&id| snapshot.graph()[id].id()).collect()
    };
    let name = |position: usize| schedule.blocks[position].name.as_str();
    let block = |block: &ScheduledBlock| {
        let successors: Value = block.successors.iter().copied().map(name).collect();
        json!({
            "name": block.name,
            "successors": successors,
            "idom": block.dominator.map(name),
            "nodes": ids(&block.nodes),
        })
    };
    let blocks: Value = schedule.blocks.iter().map(block).collect();
    json!({"index": index, "blocks": blocks, "unplaced": ids(&schedule.unplaced)})
}

pub fn diff(diff: &Diff) -> Value {
    let changes: Value = diff.changes.iter().map(change).collect();
    json!({"added": diff.added, "removed": diff.removed, "changes": changes})
}

fn change(change: &NodeChange) -> Value {
    json!({
        "node": change.node,
        "what": change.what,
        "before": change.before,
        "after": change.after,
    })
}
