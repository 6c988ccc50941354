//! Which lines a function has, and in what order.

use super::MARGIN;
use super::line::LineWriter;
use super::names::{Names, is_inline};
use super::outline::{Item, outline};
use crate::graph::{Graph, Printed, PrintedLine};
use crate::maps::{NodeMap, NodeSet};
use crate::schema::{Id, NodeId};
use crate::ssa::regions::is_owner;
use crate::ssa::{Block, Function, Parameter, Pick};

/// A block and its one instruction, unless the region is empty.
type ShortRegion = Option<[NodeId; 2]>;

/// The entry has a label only if something names it: an edge, or a message about `spoken_of`.
pub fn lay_out(graph: &Graph, spoken_of: &NodeSet) -> Option<Printed> {
    let function = graph.nodes_of::<Function>().next()?;
    let items = outline(graph, function);
    let strays = strays_of(graph, function);
    let mut names = Names::new(graph, &graph[function], &items, &strays);
    let constants = graph.nodes_of_classes(&|class| class.is_constant());
    let constants = constants.iter().filter(|&id| is_inline(graph, id));
    names.constants = constants
        .map(|id| (id, LineWriter::new(graph, &names).value(id)))
        .collect();
    let mut layout = Layout {
        graph,
        names: &names,
        spoken_of,
        lines: Vec::with_capacity(items.len() + 2),
        homes: NodeMap::with_capacity(graph.id_bound()),
    };

    let entry = graph[function].blocks.first();
    layout.add_header(function, entry, !items.is_empty());
    let mut rest = items.as_slice();
    while let [item, later @ ..] = rest {
        rest = later;
        match *item {
            Item::Label { block, .. } if Some(block) == entry => {
                if layout.is_named(block) {
                    layout.add_label(block, &[], 0);
                }
            }
            Item::Label {
                block,
                depth,
                starts_region,
            } => {
                if !starts_region || layout.needs_label(block) {
                    layout.add_label(block, &graph[block].parameters, depth);
                } else {
                    layout.homes.insert(block, layout.lines.len() - 1);
                }
            }
            Item::Instruction {
                id,
                depth,
                ref picks,
            } => {
                rest = layout.add_instruction(id, picks, depth + 1, rest);
            }
            Item::EndOfRegion { depth, is_last } => {
                let braces = if is_last { "}" } else { "} {" };
                layout.add(layout.writer().after(braces).finish(None), depth, []);
            }
        }
    }
    for &stray in &strays {
        let writer = layout.writer().after("// in no block: ");
        layout.add(writer.instruction(stray).finish(Some(stray)), 1, []);
    }
    if !items.is_empty() {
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
    spoken_of: &'a NodeSet,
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

    fn is_named(&self, block: Id<Block>) -> bool {
        self.graph.is_linked_to(block.into()) || self.spoken_of.contains(block)
    }

    /// For the first block of a region. An empty one would read as no block at all.
    fn needs_label(&self, block: Id<Block>) -> bool {
        let Block { parameters, code } = &self.graph[block];
        !parameters.is_empty() || code.is_empty() || self.is_named(block)
    }

    fn add_label(&mut self, block: Id<Block>, parameters: &[Id<Parameter>], depth: usize) {
        let defined = parameters.iter().map(|&it| NodeId::from(it));
        self.add(self.writer().label(block, parameters), depth, defined);
    }

    /// Gives the items that are left, which lack its regions if those fit on its line.
    fn add_instruction<'b>(
        &mut self,
        id: NodeId,
        picks: &[Id<Pick>],
        depth: usize,
        rest: &'b [Item],
    ) -> &'b [Item] {
        let picks = picks.iter().map(|&it| NodeId::from(it));
        let writer = self.writer().instruction(id);
        if !is_owner(self.graph, id) {
            self.add(writer.finish(Some(id)), depth, picks);
            return rest;
        }
        let Some((regions, rest)) = self.short_regions(rest) else {
            self.add(writer.after(" {").finish(Some(id)), depth, picks);
            return rest;
        };
        let mut writer = writer;
        for &region in &regions {
            writer = match region {
                Some([_, terminator]) => writer.after(" { ").instruction(terminator).after(" }"),
                None => writer.after(" {}"),
            };
        }
        let inside = regions.into_iter().flatten().flatten();
        self.add(writer.finish(Some(id)), depth, picks.chain(inside));
        rest
    }

    /// The block and the instruction of each region at the start of `items`, and the items after
    /// them, if each is empty or only ends.
    fn short_regions<'b>(&self, mut items: &'b [Item]) -> Option<(Vec<ShortRegion>, &'b [Item])> {
        let mut regions = Vec::new();
        loop {
            let mut region = None;
            if let [
                Item::Label { block, .. },
                Item::Instruction { id, .. },
                later @ ..,
            ] = items
            {
                let only_ends =
                    !is_owner(self.graph, *id) && self.graph.successors(*id).next().is_none();
                if self.needs_label(*block) || !only_ends {
                    return None;
                }
                region = Some([NodeId::from(*block), *id]);
                items = later;
            }
            let [Item::EndOfRegion { is_last, .. }, later @ ..] = items else {
                return None;
            };
            regions.push(region);
            items = later;
            if *is_last {
                return Some((regions, items));
            }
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
        let depth = depth.min(MARGIN.len() / 2);
        self.lines.push(PrintedLine { depth, ..line });
    }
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
