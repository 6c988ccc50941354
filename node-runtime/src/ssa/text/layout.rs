//! Which lines a function has, and in what order.

use super::line::LineWriter;
use super::names::{Names, is_inline};
use crate::graph::{Graph, Printed, PrintedLine};
use crate::maps::{NodeMap, NodeSet};
use crate::schema::{Id, NodeId};
use crate::ssa::{Block, Function, Parameter};

/// The entry has a label only if something names it: an edge, or a message about `spoken_of`.
pub fn lay_out(graph: &Graph, spoken_of: &NodeSet) -> Option<Printed> {
    let function = graph.nodes_of::<Function>().next()?;
    let blocks = blocks_of(graph, function);
    let strays = strays_of(graph, function);
    let names = Names::new(graph, &graph[function], &blocks, &strays);
    let mut layout = Layout {
        graph,
        names: &names,
        lines: Vec::new(),
        homes: NodeMap::with_capacity(graph.id_bound()),
    };

    let entry = graph[function].blocks.first();
    layout.add_header(function, entry, !blocks.is_empty());
    for &block in &blocks {
        if Some(block) != entry {
            layout.add_label(block, &graph[block].parameters);
        } else if graph.is_linked_to(block.into()) || spoken_of.contains(block) {
            layout.add_label(block, &[]);
        }
        layout.add_code(block, 1);
    }
    for &stray in &strays {
        let writer = layout.writer().after("// in no block: ");
        layout.add(writer.instruction(stray), 1, []);
    }
    if !blocks.is_empty() {
        layout.add(layout.writer().after("}").finish(None), 0, []);
    }

    let Layout { lines, homes, .. } = layout;
    Some(Printed {
        lines,
        names: names.by_node,
        homes,
    })
}

struct Layout<'a> {
    graph: &'a Graph,
    names: &'a Names,
    lines: Vec<PrintedLine>,
    homes: NodeMap<usize>,
}

impl<'a> Layout<'a> {
    fn writer(&self) -> LineWriter<'a> {
        LineWriter::new(self.graph, self.names)
    }

    fn add_header(&mut self, function: Id<Function>, entry: Option<Id<Block>>, has_body: bool) {
        let graph = self.graph;
        let parameters = entry.iter().flat_map(|&entry| &graph[entry].parameters);
        let parameters = parameters.map(|&it| NodeId::from(it));
        let defined = parameters.chain(entry.map(NodeId::from));
        self.add(self.writer().header(function, has_body), 0, defined);
    }

    fn add_label(&mut self, block: Id<Block>, parameters: &[Id<Parameter>]) {
        let defined = parameters.iter().map(|&it| NodeId::from(it));
        self.add(self.writer().label(block, parameters), 0, defined);
    }

    fn add_code(&mut self, block: Id<Block>, depth: usize) {
        let names = self.names;
        let mut code = self.graph[block].code.iter();
        while let Some(instruction) = code.next() {
            let picks = code.by_ref().take(names.picks_of(instruction).len());
            self.add(self.writer().instruction(instruction), depth, picks);
        }
    }

    /// The line is the home of its subject, and of what else it has `defined`.
    fn add(&mut self, line: PrintedLine, depth: usize, defined: impl IntoIterator<Item = NodeId>) {
        let number = self.lines.len();
        for node in defined.into_iter().chain(line.subject) {
            self.homes.insert(node, number);
        }
        for &(_, node) in &line.mentions {
            if self.homes.get(node).is_none() && is_inline(self.graph, node) {
                self.homes.insert(node, number);
            }
        }
        self.lines.push(PrintedLine { depth, ..line });
    }
}

/// The function's own, and then any others.
fn blocks_of(graph: &Graph, function: Id<Function>) -> Vec<Id<Block>> {
    let is_other = |&block: &Id<Block>| graph.parent(block) != Some(function.into());
    let others = graph.nodes_of::<Block>().filter(is_other);
    graph[function].blocks.iter().chain(others).collect()
}

/// The nodes that are neither in a block nor written where they are used.
fn strays_of(graph: &Graph, function: Id<Function>) -> Vec<NodeId> {
    let is_block = |node| graph.get::<Block>(node).is_some();
    let is_stray = |&node: &NodeId| {
        !graph.parent(node).is_some_and(is_block)
            && !is_block(node)
            && node != function
            && !is_inline(graph, node)
    };
    graph.nodes().filter(is_stray).collect()
}
