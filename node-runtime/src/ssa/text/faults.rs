//! Faults in the words of the text: with its names in the place of ids, and with its lines.

use std::iter;

use super::line::LineWriter;
use super::names::{Names, is_inline};
use super::spelling::{class_name, with_sigil};
use crate::graph::{Fault, Graph, Printed, Shown};
use crate::maps::NodeSet;
use crate::phase::spelling::quoted_len;
use crate::schema::NodeId;
use crate::ssa::check::faults_of;
use crate::ssa::{Block, Standard};

/// How many characters of its line a fault shows. A line can have a fault for each operand.
const MAX_SHOWN: usize = 200;

/// Those of the verifier, and of the checker if there are none.
pub fn faults_of_function(graph: &Graph) -> Vec<Fault> {
    let faults = graph.faults();
    if faults.is_empty() {
        return faults_of(&Standard, graph);
    }
    faults
}

/// The nodes that are at fault, and those that the messages name.
pub fn nodes_in(graph: &Graph, faults: &[Fault]) -> NodeSet {
    let mut nodes = NodeSet::new();
    for fault in faults.iter().filter(|fault| graph.contains(fault.node)) {
        nodes.insert(fault.node);
        for piece in pieces_of(graph, &fault.message) {
            if let Piece::Node { id, .. } = piece {
                nodes.insert(id);
            }
        }
    }
    nodes
}

/// Puts each fault on the line of its node, or on the first if that has none.
pub fn mark(graph: &Graph, printed: &mut Printed, faults: &[Fault]) {
    for fault in faults {
        let number = printed.homes.get(fault.node).copied().unwrap_or(0);
        let mut message = with_names(graph, printed, &fault.message);
        if graph.contains(fault.node) && printed.lines[number].subject != Some(fault.node) {
            message = format!("{}: {message}", mention(graph, printed, fault.node, false));
        }
        let one_line = message.replace(char::is_control, " ");
        printed.lines[number].faults.push(one_line);
    }
    // The order in which they are found depends on ids.
    for line in &mut printed.lines {
        line.faults.sort();
    }
}

/// Gives each fault the names of the text, and its line.
pub fn reword(graph: &Graph, printed: &Printed, function: &str, faults: &mut [Fault]) {
    let function = with_sigil('@', function);
    for fault in faults.iter_mut().filter(|fault| graph.contains(fault.node)) {
        let node = mention(graph, printed, fault.node, true);
        let subject = format!("in {function}, {node}");
        let home = printed.homes.get(fault.node);
        let line = home.map(|&number| clipped(&printed.lines[number].code));
        fault.message = with_names(graph, printed, &fault.message);
        fault.shown = Some(Box::new(Shown { subject, line }));
    }
}

fn clipped(line: &str) -> String {
    match line.char_indices().nth(MAX_SHOWN) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

fn with_names(graph: &Graph, printed: &Printed, message: &str) -> String {
    let mut renamed = String::new();
    for piece in pieces_of(graph, message) {
        match piece {
            Piece::Words(words) => renamed.push_str(words),
            Piece::Node { id, has_class } => {
                renamed.push_str(&mention(graph, printed, id, has_class));
            }
        }
    }
    renamed
}

fn mention(graph: &Graph, printed: &Printed, id: NodeId, with_class: bool) -> String {
    let class = class_name(graph.class_of(id));
    let is_block = graph.get::<Block>(id).is_some();
    match printed.names.get(id) {
        Some(name) if with_class && !is_block => format!("{name} ({class})"),
        Some(name) => name.clone(),
        None if is_inline(graph, id) => LineWriter::new(graph, &Names::default()).value(id),
        None => format!("`{class}`"),
    }
}

enum Piece<'a> {
    Words(&'a str),
    /// `%3`, or `%3 (add)`.
    Node {
        id: NodeId,
        has_class: bool,
    },
}

/// What is in quotes is the user's, and names no node.
fn pieces_of<'a>(graph: &Graph, message: &'a str) -> impl Iterator<Item = Piece<'a>> {
    let mut rest = message;
    let mut is_within_word = false;
    iter::from_fn(move || {
        let first = rest.chars().next()?;
        if !is_within_word && let Some((node, after)) = node_at_start(graph, rest) {
            rest = after;
            return Some(node);
        }
        let len = match first {
            '"' => quoted_len(rest),
            _ => first.len_utf8(),
        };
        let (words, after) = rest.split_at(len);
        rest = after;
        is_within_word = first.is_alphanumeric();
        Some(Piece::Words(words))
    })
}

/// Gives the rest of the text too.
fn node_at_start<'a>(graph: &Graph, text: &'a str) -> Option<(Piece<'a>, &'a str)> {
    let number = text.strip_prefix('%')?;
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let index: usize = number[..number.len() - rest.len()].parse().ok()?;
    let id = (index < graph.id_bound()).then(|| NodeId::from_index(index))?;
    if !graph.contains(id) {
        return None;
    }
    let after_class = rest.strip_prefix(&format!(" ({})", graph.class_of(id)));
    let has_class = after_class.is_some();
    Some((Piece::Node { id, has_class }, after_class.unwrap_or(rest)))
}
