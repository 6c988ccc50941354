//! What the commands print, as text and as JSON.

use std::fmt::{self, Display};
use std::io::{self, Write};

use node_igv::{DumpNode, DumpSchedule, Properties, Snapshot};
use node_runtime::{FieldKind, Id, NodeSet};
use serde_json::{Value, json};

/// Prints on one line, with no character that a terminal would obey.
pub struct Plain<T>(pub T);

impl<T: Display> Display for Plain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| {
            if c.is_control() {
                write!(f, "{}", c.escape_default())
            } else {
                write!(f, "{c}")
            }
        })
    }
}

/// An array that is printed as it grows, an item a line.
#[derive(Default)]
pub struct JsonArray {
    has_items: bool,
}

impl JsonArray {
    pub fn push(&mut self, out: &mut impl Write, item: &Value) -> io::Result<()> {
        write!(
            out,
            "{}\n{item}",
            if std::mem::replace(&mut self.has_items, true) {
                ','
            } else {
                '['
            }
        )
    }

    pub fn close(self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}]", if self.has_items { '\n' } else { '[' })
    }
}

pub fn summary(index: usize, snapshot: &Snapshot) -> Value {
    let (nodes, edges, blocks) = (
        snapshot.graph().len(),
        snapshot.edge_count(),
        snapshot.block_count(),
    );
    let groups: Vec<_> = snapshot.groups().collect();
    json!({"index": index, "name": snapshot.name(), "nodes": nodes, "edges": edges, "blocks": blocks, "groups": groups})
}

pub fn write_summaries(out: &mut impl Write, rows: &[Value], as_json: bool) -> io::Result<()> {
    if as_json {
        let mut array = JsonArray::default();
        return rows
            .iter()
            .try_for_each(|row| array.push(out, row))
            .and_then(|()| array.close(out));
    }
    writeln!(
        out,
        "{:>7} {:>8} {:>8} {:>7}  name",
        "index", "nodes", "edges", "blocks"
    )?;
    let mut groups = &json!([]);
    for row in rows {
        if std::mem::replace(&mut groups, &row["groups"]) != groups {
            let names: Vec<_> = groups
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect();
            writeln!(out, "{}", Plain(names.join(" / ")))?;
        }
        let [index, nodes, edges, blocks] =
            ["index", "nodes", "edges", "blocks"].map(|key| row[key].to_string());
        writeln!(
            out,
            "{index:>7} {nodes:>8} {edges:>8} {blocks:>7}  {}",
            Plain(row["name"].as_str().unwrap_or_default())
        )?;
    }
    Ok(())
}

fn title(node: &DumpNode) -> String {
    format!("{} {}", node.id(), Plain(node.name()))
}

/// `12 AddI(1: 10, 2: 11) -> next: 13`
fn line(snapshot: &Snapshot, id: Id<DumpNode>) -> String {
    let (graph, node) = (snapshot.graph(), &snapshot.graph()[id]);
    let list = |are_inputs: bool| {
        let edges = node
            .edges()
            .filter(|edge| (edge.kind == FieldKind::Input) == are_inputs);
        edges
            .map(|edge| format!("{}: {}", Plain(&edge.label), graph[edge.target].id()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let around = |before: &str, list: String, after: &str| {
        if list.is_empty() {
            list
        } else {
            format!("{before}{list}{after}")
        }
    };
    title(node) + &around(" (", list(true), ")") + &around(" -> ", list(false), "")
}

fn properties_json(properties: &Properties) -> Value {
    properties
        .iter()
        .map(|(key, value)| (key, value.to_string()))
        .collect()
}

fn node_json(snapshot: &Snapshot, node: &DumpNode) -> Value {
    let edges = node
        .edges()
        .map(|it| json!({"kind": it.kind.to_string(), "label": it.label, "node": snapshot.graph()[it.target].id()}));
    json!({"id": node.id(), "name": node.name(), "properties": properties_json(node.properties()), "edges": edges.collect::<Value>()})
}

pub fn write_graph(
    out: &mut impl Write,
    index: usize,
    snapshot: &Snapshot,
    as_json: bool,
) -> io::Result<()> {
    let mut ids = snapshot.graph().nodes_of::<DumpNode>();
    if as_json {
        let nodes: Value = ids
            .map(|id| node_json(snapshot, &snapshot.graph()[id]))
            .collect();
        let properties = properties_json(snapshot.properties());
        return writeln!(
            out,
            "{}",
            json!({"index": index, "name": snapshot.name(), "properties": properties, "nodes": nodes})
        );
    }
    writeln!(out, "graph {index}: {}", Plain(snapshot.name()))?;
    snapshot
        .properties()
        .iter()
        .try_for_each(|(key, value)| writeln!(out, "  {} = {}", Plain(key), Plain(value)))?;
    ids.try_for_each(|id| writeln!(out, "{}", line(snapshot, id)))
}

pub fn write_node(
    out: &mut impl Write,
    snapshot: &Snapshot,
    id: Id<DumpNode>,
    as_json: bool,
) -> io::Result<()> {
    let (graph, node) = (snapshot.graph(), &snapshot.graph()[id]);
    let sources: NodeSet = graph
        .users(id)
        .chain(graph.predecessors(id).map(|edge| edge.source))
        .collect();
    let sources = sources
        .iter()
        .filter_map(|source| graph.get::<DumpNode>(source));
    let incoming: Vec<_> = sources
        .flat_map(|source| {
            source
                .edges()
                .filter(|edge| edge.target == id)
                .map(move |edge| (edge, source))
        })
        .collect();
    if as_json {
        let mut object = node_json(snapshot, node);
        let edges = incoming
            .iter()
            .map(|(edge, source)| json!({"kind": edge.kind.to_string(), "label": edge.label, "node": source.id()}));
        object["incoming"] = edges.collect();
        return writeln!(out, "{object}");
    }
    writeln!(out, "{}\nproperties", title(node))?;
    node.properties()
        .iter()
        .try_for_each(|(key, value)| writeln!(out, "  {} = {}", Plain(key), Plain(value)))?;
    let outgoing: Vec<_> = node
        .edges()
        .map(|edge| (edge.clone(), &graph[edge.target]))
        .collect();
    let sections = [
        ("inputs", &outgoing, true),
        ("uses", &incoming, true),
        ("successors", &outgoing, false),
        ("predecessors", &incoming, false),
    ];
    for (heading, edges, are_inputs) in sections {
        let mut edges = edges
            .iter()
            .filter(|(edge, _)| (edge.kind == FieldKind::Input) == are_inputs)
            .peekable();
        if are_inputs || edges.peek().is_some() {
            writeln!(out, "{heading}")?;
        }
        edges.try_for_each(|(edge, other)| {
            writeln!(out, "  {}: {}", Plain(&edge.label), title(other))
        })?;
    }
    Ok(())
}

pub fn schedule_json(index: usize, snapshot: &Snapshot, schedule: &DumpSchedule) -> Value {
    let ids = |nodes: &[Id<DumpNode>]| {
        nodes
            .iter()
            .map(|&id| snapshot.graph()[id].id())
            .collect::<Value>()
    };
    let name = |position: usize| schedule.blocks[position].name.as_str();
    let blocks = schedule.blocks.iter().map(|block| {
        let successors: Value = block.successors.iter().copied().map(name).collect();
        json!({"name": block.name, "successors": successors, "idom": block.dominator.map(name), "nodes": ids(&block.nodes)})
    });
    json!({"index": index, "blocks": blocks.collect::<Value>(), "unplaced": ids(&schedule.unplaced)})
}

pub fn write_schedule(
    out: &mut impl Write,
    index: usize,
    snapshot: &Snapshot,
    schedule: &DumpSchedule,
) -> io::Result<()> {
    writeln!(out, "graph {index}: {}", Plain(snapshot.name()))?;
    let name = |position: usize| Plain(&schedule.blocks[position].name).to_string();
    for (position, block) in schedule.blocks.iter().enumerate() {
        write!(out, "block {}", name(position))?;
        if !block.successors.is_empty() {
            write!(
                out,
                " -> {}",
                block
                    .successors
                    .iter()
                    .copied()
                    .map(name)
                    .collect::<Vec<_>>()
                    .join(", ")
            )?;
        }
        writeln!(
            out,
            "{}",
            block
                .dominator
                .map_or(String::new(), |above| format!(" (idom {})", name(above)))
        )?;
        block
            .nodes
            .iter()
            .try_for_each(|&id| writeln!(out, "  {}", line(snapshot, id)))?;
    }
    if !schedule.unplaced.is_empty() {
        writeln!(out, "(no block)")?;
    }
    schedule
        .unplaced
        .iter()
        .try_for_each(|&id| writeln!(out, "  {}", line(snapshot, id)))
}

pub fn write_diff(
    out: &mut impl Write,
    earlier: &Snapshot,
    later: &Snapshot,
    as_json: bool,
) -> io::Result<()> {
    let diff = earlier.diff(later);
    if as_json {
        let changes = diff.changes.iter().map(
            |it| json!({"node": it.node, "what": it.what, "before": it.before, "after": it.after}),
        );
        return writeln!(
            out,
            "{}",
            json!({"added": diff.added, "removed": diff.removed, "changes": changes.collect::<Value>()})
        );
    }
    writeln!(
        out,
        "--- {}\n+++ {}",
        Plain(earlier.name()),
        Plain(later.name())
    )?;
    for (sign, snapshot, ids) in [('-', earlier, &diff.removed), ('+', later, &diff.added)] {
        ids.iter()
            .filter_map(|&id| snapshot.node(id))
            .try_for_each(|id| writeln!(out, "{sign} {}", line(snapshot, id)))?;
    }
    let changed = diff.changes.chunk_by(|a, b| a.node == b.node);
    for changes in changed.clone() {
        later.node(changes[0].node).map_or(Ok(()), |id| {
            writeln!(out, "~ {}", title(&later.graph()[id]))
        })?;
        for change in changes {
            let [before, after] = [&change.before, &change.after]
                .map(|value| Plain(value.as_deref().unwrap_or("(none)")));
            writeln!(out, "    {}: {before} => {after}", Plain(&change.what))?;
        }
    }
    writeln!(
        out,
        "{} added, {} removed, {} changed",
        diff.added.len(),
        diff.removed.len(),
        changed.count()
    )
}
