//! What the commands print for people.

use std::fmt::{self, Display};
use std::io::{self, Write};

use node_igv::{DumpNode, DumpSchedule, Properties, Snapshot};
use node_runtime::{FieldKind, Id};

use crate::neighbours::{Neighbour, incoming, outgoing};

/// Prints on one line, with no character that a terminal would obey.
pub struct Plain<T>(pub T);

impl<T: Display> Display for Plain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for c in self.0.to_string().chars() {
            if c.is_control() {
                write!(f, "{}", c.escape_default())?;
            } else {
                write!(f, "{c}")?;
            }
        }
        Ok(())
    }
}

/// The table of `list`, which is printed as it grows.
#[derive(Default)]
pub struct Table {
    has_heading: bool,
    /// Those of the last row.
    groups: Vec<String>,
}

impl Table {
    pub fn push(
        &mut self,
        out: &mut impl Write,
        index: usize,
        snapshot: &Snapshot,
    ) -> io::Result<()> {
        self.start(out)?;
        if !snapshot.groups().eq(&self.groups) {
            self.groups = snapshot.groups().map(str::to_owned).collect();
            writeln!(out, "{}", Plain(self.groups.join(" / ")))?;
        }
        let nodes = snapshot.graph().len();
        let edges = snapshot.edge_count();
        let blocks = snapshot.block_count();
        let name = Plain(snapshot.name());
        writeln!(out, "{index:>7} {nodes:>8} {edges:>8} {blocks:>7}  {name}")?;
        // The next graph may take a while.
        out.flush()
    }

    pub fn close(mut self, out: &mut impl Write) -> io::Result<()> {
        self.start(out)
    }

    fn start(&mut self, out: &mut impl Write) -> io::Result<()> {
        if !self.has_heading {
            self.has_heading = true;
            writeln!(out, "  index    nodes    edges  blocks  name")?;
        }
        Ok(())
    }
}

/// `12 AddI`
fn title(node: &DumpNode) -> String {
    format!("{} {}", node.id(), Plain(node.name()))
}

/// `12 AddI (1: 10, 2: 11) -> next: 13`
fn line(snapshot: &Snapshot, id: Id<DumpNode>) -> String {
    let mut inputs = Vec::new();
    let mut successors = Vec::new();
    for Neighbour { edge, node } in outgoing(snapshot, id) {
        let text = format!("{}: {}", Plain(&edge.label), node.id());
        if edge.kind == FieldKind::Input {
            inputs.push(text);
        } else {
            successors.push(text);
        }
    }
    let mut line = title(&snapshot.graph()[id]);
    if !inputs.is_empty() {
        line += &format!(" ({})", inputs.join(", "));
    }
    if !successors.is_empty() {
        line += &format!(" -> {}", successors.join(", "));
    }
    line
}

fn write_lines(
    out: &mut impl Write,
    prefix: &str,
    snapshot: &Snapshot,
    ids: impl IntoIterator<Item = Id<DumpNode>>,
) -> io::Result<()> {
    for id in ids {
        writeln!(out, "{prefix}{}", line(snapshot, id))?;
    }
    Ok(())
}

fn write_properties(out: &mut impl Write, properties: &Properties) -> io::Result<()> {
    for (key, value) in properties.iter() {
        writeln!(out, "  {} = {}", Plain(key), Plain(value))?;
    }
    Ok(())
}

pub fn write_graph(out: &mut impl Write, index: usize, snapshot: &Snapshot) -> io::Result<()> {
    writeln!(out, "graph {index}: {}", Plain(snapshot.name()))?;
    write_properties(out, snapshot.properties())?;
    write_lines(out, "", snapshot, snapshot.graph().nodes_of())
}

pub fn write_node(out: &mut impl Write, snapshot: &Snapshot, id: Id<DumpNode>) -> io::Result<()> {
    let node = &snapshot.graph()[id];
    writeln!(out, "{}", title(node))?;
    writeln!(out, "properties")?;
    write_properties(out, node.properties())?;

    let is_input = |neighbour: &Neighbour<'_>| neighbour.edge.kind == FieldKind::Input;
    let (inputs, successors): (Vec<_>, Vec<_>) =
        outgoing(snapshot, id).into_iter().partition(is_input);
    let (uses, predecessors): (Vec<_>, Vec<_>) =
        incoming(snapshot, id).into_iter().partition(is_input);
    write_neighbours(out, "inputs", &inputs)?;
    write_neighbours(out, "uses", &uses)?;
    if !successors.is_empty() {
        write_neighbours(out, "successors", &successors)?;
    }
    if !predecessors.is_empty() {
        write_neighbours(out, "predecessors", &predecessors)?;
    }
    Ok(())
}

fn write_neighbours(
    out: &mut impl Write,
    heading: &str,
    neighbours: &[Neighbour<'_>],
) -> io::Result<()> {
    writeln!(out, "{heading}")?;
    for Neighbour { edge, node } in neighbours {
        writeln!(out, "  {}: {}", Plain(&edge.label), title(node))?;
    }
    Ok(())
}

pub fn write_schedule(
    out: &mut impl Write,
    index: usize,
    snapshot: &Snapshot,
    schedule: &DumpSchedule,
) -> io::Result<()> {
    writeln!(out, "graph {index}: {}", Plain(snapshot.name()))?;
    let name = |position: usize| Plain(&schedule.blocks[position].name);
    for block in &schedule.blocks {
        write!(out, "block {}", Plain(&block.name))?;
        for (number, &successor) in block.successors.iter().enumerate() {
            let before = if number == 0 { " -> " } else { ", " };
            write!(out, "{before}{}", name(successor))?;
        }
        if let Some(dominator) = block.dominator {
            write!(out, " (idom {})", name(dominator))?;
        }
        writeln!(out)?;
        write_lines(out, "  ", snapshot, block.nodes.iter().copied())?;
    }
    if !schedule.unplaced.is_empty() {
        writeln!(out, "(no block)")?;
    }
    write_lines(out, "  ", snapshot, schedule.unplaced.iter().copied())
}

pub fn write_diff(out: &mut impl Write, old: &Snapshot, new: &Snapshot) -> io::Result<()> {
    let diff = old.diff(new);
    writeln!(out, "--- {}", Plain(old.name()))?;
    writeln!(out, "+++ {}", Plain(new.name()))?;
    write_lines(
        out,
        "- ",
        old,
        diff.removed.iter().filter_map(|&id| old.node(id)),
    )?;
    write_lines(
        out,
        "+ ",
        new,
        diff.added.iter().filter_map(|&id| new.node(id)),
    )?;

    let mut changed = 0;
    for changes in diff.changes.chunk_by(|a, b| a.node == b.node) {
        changed += 1;
        if let Some(id) = new.node(changes[0].node) {
            writeln!(out, "~ {}", title(&new.graph()[id]))?;
        }
        for change in changes {
            let before = Plain(change.before.as_deref().unwrap_or("(none)"));
            let after = Plain(change.after.as_deref().unwrap_or("(none)"));
            writeln!(out, "    {}: {before} => {after}", Plain(&change.what))?;
        }
    }
    let added = diff.added.len();
    let removed = diff.removed.len();
    writeln!(out, "{added} added, {removed} removed, {changed} changed")
}
