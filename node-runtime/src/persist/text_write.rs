//! Writes the text form, which docs/file-formats.md describes.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::VERSION;
use super::names::{codec_of, unambiguous_name};
use super::scanner::is_word;
use crate::algo::canonical::{Detail, canonical_order};
use crate::graph::{Graph, write_fields};
use crate::persist::codec::ValueWriter;
use crate::schema::{NodeId, Result};

/// Saves all nodes of the graph as text, one a line, and which of them are `roots`.
///
/// The numbering follows the structure, from the roots on, so the text does not change when ids do. The exceptions
/// are those of [`Graph::structurally_eq`], and only among nodes that no root reaches.
///
/// # Errors
/// As [`to_bytes`](super::to_bytes).
pub fn to_text(graph: &Graph, roots: &[NodeId]) -> Result<String> {
    if let Some(&dead) = roots.iter().find(|&&root| !graph.contains(root)) {
        return Err(graph.dead_node(dead));
    }
    let mut classes = FxHashMap::default();
    for class in graph.classes() {
        let name = unambiguous_name(class);
        let name = if name.chars().all(is_word) {
            name.to_owned()
        } else {
            format!("{name:?}")
        };
        classes.insert(class, (name, codec_of(class)?));
    }
    let Numbering { order, numbers, .. } = Numbering::of(graph, roots);

    let (mut text, mut value, mut failure) = (format!("graph v{VERSION}\n"), String::new(), Ok(()));
    for (number, &id) in order.iter().enumerate() {
        let (name, codec) = &classes[graph.class_of(id)];
        _ = write!(text, "%{number} = {name}");
        _ = write_fields(
            &mut text,
            graph,
            id,
            |_| true,
            |target| numbers[target.index()],
            |text, field| {
                value.clear();
                failure = graph.save_value(id, field, *codec, ValueWriter::Ron(&mut value));
                // RON leaves a control character raw in a `char`.
                value.chars().for_each(|c| {
                    if c.is_control() {
                        text.extend(c.escape_default())
                    } else {
                        text.push(c)
                    }
                });
                if failure.is_ok() {
                    Ok(())
                } else {
                    Err(fmt::Error)
                }
            },
        );
        failure.clone()?;
        if let Some(location) = graph.location(id) {
            _ = write!(
                text,
                " @ {:?}:{}:{}",
                location.file, location.line, location.column
            );
        }
        text.push('\n');
    }
    if !roots.is_empty() {
        let names: Vec<_> = roots
            .iter()
            .map(|root| format!("%{}", numbers[root.index()]))
            .collect();
        _ = writeln!(text, "roots {}", names.join(", "));
    }
    Ok(text + "end\n")
}

struct Numbering<'a> {
    graph: &'a Graph,
    order: Vec<NodeId>,
    numbers: Vec<usize>,
    is_seen: Vec<bool>,
}

impl<'a> Numbering<'a> {
    fn of(graph: &'a Graph, roots: &[NodeId]) -> Self {
        let (numbers, is_seen) = (vec![0; graph.id_bound()], vec![false; graph.id_bound()]);
        let mut numbering = Numbering {
            graph,
            order: Vec::new(),
            numbers,
            is_seen,
        };
        roots.iter().for_each(|&root| numbering.add(root));
        if numbering.order.len() < graph.len() {
            let others = canonical_order(graph, roots, Detail::Saved);
            let sources = others
                .iter()
                .filter(|&&id| graph.all_incoming(id).next().is_none());
            sources.chain(&others).for_each(|&id| numbering.add(id));
        }
        numbering
    }

    /// Numbers what `start` reaches: a node after its inputs and children, and before its successors.
    fn add(&mut self, start: NodeId) {
        let (graph, mut control, mut stack) = (self.graph, vec![start], Vec::new());
        while let Some((id, is_ready)) = stack.pop().or_else(|| control.pop().map(|id| (id, false)))
        {
            if is_ready {
                self.numbers[id.index()] = self.order.len();
                self.order.push(id);
                control.extend(graph.successors(id).rev());
            } else if !std::mem::replace(&mut self.is_seen[id.index()], true) {
                stack.push((id, true));
                stack.extend(
                    graph
                        .inputs(id)
                        .chain(graph.children(id))
                        .rev()
                        .map(|operand| (operand, false)),
                );
            }
        }
    }
}
