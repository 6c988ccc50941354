//! Writes the text form with each child under its parent.

use std::borrow::Borrow;
use std::fmt::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};

use super::node_writer::{NodeWriter, write_roots};
use super::scanner::is_word;
use crate::graph::Graph;
use crate::schema::{Field, FieldKind, NodeClass, NodeId, Part, Result, port_slots, walk_leaves};

const INDENT: &str = "  ";
/// Deeper nodes are indented no further, or a chain's text would be quadratic in its length.
const MAX_INDENTS: usize = 32;

/// Writes the graph for people to read, as in a test of a pass: each node's children in order and
/// indented under it, and nodes without a parent in id order.
/// [`from_text`](crate::persist::from_text) reads it back.
///
/// Each node gets a number, unless it is a child that nothing else points at. The numbers count up
/// from 0 and are not the ids, which [`Graph::display_tree`] shows.
///
/// The text has no first and last line to show its version or a cut, so save files that must last
/// with [`to_text`](crate::persist::to_text).
///
/// # Errors
/// As [`to_bytes`](crate::persist::to_bytes).
pub fn to_outline(graph: &Graph, roots: &[NodeId]) -> Result<String> {
    write(graph, roots, Names::new(graph))
}

/// As [`to_outline`], with your names for nodes.
///
/// `names` pairs names with nodes, as [`Loaded::names`](crate::persist::Loaded::names) does. A
/// node keeps the first name that it is given, and a dead one is passed over. A character that a
/// name cannot have becomes `_`, and a name that is taken gets a suffix such as `.1`.
///
/// ```standalone_crate
/// use node_runtime::{persist, prelude::*};
///
/// #[derive(Node)]
/// #[node(persist)]
/// struct Block { #[child] code: Vec<NodeId> }
/// #[derive(Node)]
/// #[node(persist)]
/// struct Step(u8);
///
/// let mut graph = Graph::new();
/// let code = vec![graph.add(Step(7))?.into()];
/// let entry = NodeId::from(graph.add(Block { code })?);
/// let text = persist::to_named_outline(&graph, &[], [("entry", entry)])?;
/// assert_eq!(text, "%entry = Block {\n  Step(0: 7)\n}\n");
/// # Ok::<(), node_runtime::Error>(())
/// ```
///
/// # Errors
/// As [`to_bytes`](crate::persist::to_bytes).
pub fn to_named_outline(
    graph: &Graph,
    roots: &[NodeId],
    names: impl IntoIterator<Item = (impl AsRef<str>, impl Borrow<NodeId>)>,
) -> Result<String> {
    let mut given = Names::new(graph);
    for (name, id) in names {
        given.give(name.as_ref(), *id.borrow());
    }
    write(graph, roots, given)
}

fn write(graph: &Graph, roots: &[NodeId], mut names: Names<'_>) -> Result<String> {
    let writer = NodeWriter::new(graph, roots)?;
    let lines = lines(graph);
    let root_set: FxHashSet<_> = roots.iter().copied().collect();
    for &(_, line) in &lines {
        let Line::Node { id, is_named, .. } = line else {
            continue;
        };
        // A child's one edge from its parent is shown by where it stands.
        let is_pointed_at = graph.all_incoming(id).nth(1).is_some() || root_set.contains(&id);
        // At the start of a line, these would be read as an empty slot or the end of a range.
        let is_misread = writer.class_name(id).starts_with(['_', '-']);
        if is_named || is_pointed_at || is_misread {
            names.number(id);
        }
    }

    let write_name = |out: &mut dyn Write, id| names.write(out, id);
    let mut text = String::new();
    for (depth, line) in lines {
        text.extend(std::iter::repeat_n(INDENT, depth.min(MAX_INDENTS)));
        match line {
            Line::Node { id, .. } => {
                if let Some(name) = names.of(id) {
                    text.extend(["%", name, " = "]);
                }
                let is_shown = |field: &Field| !is_in_braces(graph, id, field);
                writer.write(id, is_shown, &write_name, &mut text)?;
                if graph.children(id).next().is_some() {
                    text.push_str(" {");
                }
            }
            Line::Label(field) => text.extend([field.name(), ":"]),
            Line::EmptySlot => text.push('_'),
            Line::Close => text.push('}'),
        }
        text.push('\n');
    }
    write_roots(roots, &write_name, &mut text);
    Ok(text)
}

#[derive(Clone, Copy)]
enum Line {
    Node {
        id: NodeId,
        /// Its place calls for a name: at the top, or under an `#[edges]` field, which names it.
        is_named: bool,
    },
    Label(&'static Field),
    EmptySlot,
    Close,
}

/// All lines in order, each with its depth.
fn lines(graph: &Graph) -> Vec<(usize, Line)> {
    let tops = graph.nodes().filter(|&id| graph.parent(id).is_none());
    let mut waiting: Vec<_> = tops
        .map(|id| (0, Line::Node { id, is_named: true }))
        .collect();
    waiting.reverse();
    let mut lines = Vec::new();
    while let Some((depth, line)) = waiting.pop() {
        lines.push((depth, line));
        if let Line::Node { id, .. } = line
            && graph.children(id).next().is_some()
        {
            waiting.push((depth, Line::Close));
            waiting.extend(body(graph, id, depth).into_iter().rev());
        }
    }
    lines
}

/// The lines directly within the braces of a node at `depth`.
fn body(graph: &Graph, id: NodeId, depth: usize) -> Vec<(usize, Line)> {
    let class = graph.class_of(id);
    let mut lines = Vec::new();
    for field in class.fields() {
        let content = content(graph, id, field);
        if !content.iter().any(|line| matches!(line, Line::Node { .. })) {
            continue;
        }
        // Only at the start of the braces can a label be left out.
        let has_label = !lines.is_empty() || unlabelled_field(class) != Some(field);
        if has_label {
            lines.push((depth + 1, Line::Label(field)));
        }
        let inner_depth = depth + 1 + usize::from(has_label);
        lines.extend(content.into_iter().map(|line| (inner_depth, line)));
    }
    lines
}

/// A line for each slot of a `#[child]` field, or for each child within an `#[edges]` field.
fn content(graph: &Graph, id: NodeId, field: &Field) -> Vec<Line> {
    let mut lines = Vec::new();
    match graph.node(id).parts().__part(field.index()) {
        Part::Port(port) if field.kind() == FieldKind::Child => {
            lines.extend(port_slots(port).map(|(_, slot)| match slot {
                Some(id) => Line::Node {
                    id,
                    is_named: false,
                },
                None => Line::EmptySlot,
            }));
        }
        Part::Nested(value) => walk_leaves(value, &mut |leaf, part| {
            if let (FieldKind::Child, Part::Port(port)) = (leaf.kind(), part) {
                let children = port_slots(port).filter_map(|(_, slot)| slot);
                lines.extend(children.map(|id| Line::Node { id, is_named: true }));
            }
        }),
        _ => {}
    }
    lines
}

/// Whether the braces give the field, so that the parentheses do not.
fn is_in_braces(graph: &Graph, id: NodeId, field: &Field) -> bool {
    field.kind() == FieldKind::Child && graph.targets(id, field).any(|slot| slot.is_some())
}

/// The field whose children need no label: the class's only `#[child]` field.
pub fn unlabelled_field(class: &NodeClass) -> Option<&'static Field> {
    let mut fields = class.children();
    fields.next().filter(|_| fields.next().is_none())
}

/// No two nodes have the same name.
struct Names<'a> {
    graph: &'a Graph,
    /// By id.
    names: Vec<Option<String>>,
    /// Each name in use, with the last suffix that was tried on it.
    taken: FxHashMap<String, usize>,
    next_number: usize,
}

impl<'a> Names<'a> {
    fn new(graph: &'a Graph) -> Self {
        Names {
            graph,
            names: vec![None; graph.id_bound()],
            taken: FxHashMap::default(),
            next_number: 0,
        }
    }

    fn of(&self, id: NodeId) -> Option<&str> {
        self.names[id.index()].as_deref()
    }

    fn write(&self, out: &mut dyn Write, id: NodeId) -> fmt::Result {
        let name = self.of(id).expect("a node that is pointed at has a name");
        write!(out, "%{name}")
    }

    fn give(&mut self, wish: &str, id: NodeId) {
        if wish.is_empty() || !self.graph.contains(id) || self.of(id).is_some() {
            return;
        }
        let stem = wish.replace(|c| !is_word(c), "_");
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(stem.clone()).or_default();
            *suffix += 1;
            name = format!("{stem}.{suffix}");
        }
        self.taken.insert(name.clone(), 0);
        self.names[id.index()] = Some(name);
    }

    /// Gives the node the next free number, unless it has a name.
    fn number(&mut self, id: NodeId) {
        while self.of(id).is_none() {
            let name = self.next_number.to_string();
            self.next_number += 1;
            if !self.taken.contains_key(&name) {
                self.names[id.index()] = Some(name);
            }
        }
    }
}
