//! Graphviz's DOT, and the captions that it shares with the report.

use std::fmt::Write;

use node_runtime::{FieldKind, Id};

use crate::node::{DumpEdge, DumpNode};
use crate::schedule::DumpSchedule;
use crate::snapshot::Snapshot;

/// How an edge is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Data,
    Control,
    Child,
}

impl Snapshot {
    /// The graph as DOT, in the order of its nodes and fields, with the blocks of `schedule` as clusters.
    ///
    /// Data edges are thin and blue, and run from a value to its user. Control edges are bold and red, and child
    /// edges dashed. Each is labelled with its field.
    ///
    /// # Panics
    /// If `schedule` is of another snapshot.
    pub fn to_dot(&self, schedule: Option<&DumpSchedule>) -> String {
        let mut dot = format!(
            "digraph {{\n  label={};\n  labelloc=t;\n",
            quoted(&clipped(self.name(), 200))
        );
        dot.push_str(
            "  node [shape=box, fontname=Helvetica];\n  edge [fontname=Helvetica, fontsize=9];\n",
        );
        let statement = |dot: &mut String, indent: &str, id: Id<DumpNode>| {
            let (node, style) = (
                &self.graph()[id],
                if self.is_control(id) {
                    "filled, fillcolor=\"#fbe3d6\""
                } else {
                    "rounded"
                },
            );
            _ = writeln!(
                dot,
                "{indent}\"{}\" [label={}, style={style}];",
                node.id,
                quoted(&format!("{} {}", node.id, self.caption(node, 200)))
            );
        };
        for (position, block) in schedule.iter().flat_map(|it| &it.blocks).enumerate() {
            _ = writeln!(
                dot,
                "  subgraph cluster_{position} {{\n    label={};",
                quoted(&block_title(&clipped(&block.name, 200)))
            );
            block
                .nodes
                .iter()
                .for_each(|&id| statement(&mut dot, "    ", id));
            dot.push_str("  }\n");
        }
        let loose = schedule.map_or_else(
            || self.graph().nodes_of().collect(),
            |it| it.unplaced.clone(),
        );
        loose
            .into_iter()
            .for_each(|id| statement(&mut dot, "  ", id));
        let is_control: Vec<_> = self.nodes().map(|(id, _)| self.is_control(id)).collect();
        for (id, node) in self.nodes() {
            for edge in node.edges() {
                let other = self.graph()[edge.target].id;
                let (from, to) = if edge.kind == FieldKind::Input {
                    (other, node.id)
                } else {
                    (node.id, other)
                };
                let style = match self.stroke(id, &edge, &is_control) {
                    Stroke::Data => "color=\"#0072b2\"",
                    Stroke::Control => "color=\"#d55e00\", style=bold",
                    Stroke::Child => "style=dashed",
                };
                _ = writeln!(
                    dot,
                    "  \"{from}\" -> \"{to}\" [label={}, {style}];",
                    quoted(&clipped(&edge.label, 200))
                );
            }
        }
        dot + "}\n"
    }

    pub(crate) fn is_control(&self, id: Id<DumpNode>) -> bool {
        let leads_here = |edge: node_runtime::Edge| {
            let source = self.at(edge.source);
            source.successor_type(edge.index) != crate::node::CHILD_TYPE
        };
        self.graph()[id].is_control() || self.graph().predecessors(id).any(leads_here)
    }

    /// C2 has no successor edges: there, control is an input from one control node to another.
    pub(crate) fn stroke(
        &self,
        holder: Id<DumpNode>,
        edge: &DumpEdge<'_>,
        is_control: &[bool],
    ) -> Stroke {
        let is_control_input = || {
            let input = &self.graph()[edge.target];
            let ends_block = input.properties.text("category") == Some("end");
            let is_c2 = input.class.node_class().is_none() && input.successors.is_empty();
            is_control[edge.target.index()] && is_control[holder.index()] && (is_c2 || ends_block)
        };
        match edge.kind {
            FieldKind::Child => Stroke::Child,
            FieldKind::Input if !is_control_input() => Stroke::Data,
            _ => Stroke::Control,
        }
    }

    /// The node's name, with what tells it from its like, in at most `limit` characters.
    pub(crate) fn caption(&self, node: &DumpNode, limit: usize) -> String {
        let mut caption = clipped(&node.name(), limit);
        let is_telling = |&(key, _): &(&str, _)| {
            if self.is_captured {
                key != "name" && key != "location"
            } else {
                key == "short_name"
            }
        };
        for (key, value) in node.properties.iter().filter(is_telling).take(limit) {
            match value.as_str().unwrap_or_default() {
                "false" => {}
                text => {
                    _ = write!(
                        caption,
                        " {}",
                        clipped(if text == "true" { key } else { text }, limit)
                    )
                }
            }
        }
        clipped(&caption, limit)
    }
}

pub fn block_title(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_digit()) {
        format!("B{name}")
    } else {
        name.to_owned()
    }
}

fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some(_) => text.chars().take(limit - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Graphviz gives meaning to backslashes and to HTML entities inside a label.
fn quoted(text: &str) -> String {
    let mut label = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => label.extend(['\\', c]),
            '&' => label.push_str("&amp;"),
            '\n' => label.push_str("\\n"),
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                _ = write!(label, "\\\\u{:04x}", c as u32)
            }
            _ => label.push(c),
        }
    }
    label + "\""
}
