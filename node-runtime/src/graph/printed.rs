//! A graph's own text as plain data, so that a viewer can show it without knowing the classes.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::ops::Range;

use super::{Explains, Graph};
use crate::maps::NodeMap;
use crate::schema::NodeId;

#[derive(Clone, Default)]
pub struct Printed {
    pub lines: Vec<PrintedLine>,
    /// Those of values and blocks, each with its `%` or `^`.
    pub names: NodeMap<String>,
    /// By node: the line that defines it, or the first that spells it out.
    pub homes: NodeMap<usize>,
}

#[derive(Clone, Default)]
pub struct PrintedLine {
    /// The function, block or instruction that the line is about.
    pub subject: Option<NodeId>,
    /// How often it is indented.
    pub depth: usize,
    pub code: String,
    /// The parts of `code` that stand for nodes, in order.
    pub mentions: Vec<(Range<usize>, NodeId)>,
    /// Each successor, with what tells it from the others.
    pub ways: Vec<(NodeId, String)>,
    pub faults: Vec<String>,
}

/// The text of a graph that has a node which gives it one.
pub fn printed(graph: &Graph) -> Option<Printed> {
    let root = graph.nodes_of::<dyn Explains>().next()?;
    graph[root].printed(graph)
}
