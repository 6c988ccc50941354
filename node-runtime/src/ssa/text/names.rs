//! Naming a function's values and blocks.
//!
//! A name belongs to a place in the source, so it lasts through saving and compaction, and passes
//! to a replacement with the location. Whatever has none is numbered in the order of the text.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::with_sigil;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::{Id, LocationKind, NodeId};
use crate::ssa::{Block, Function, Parameter, Pick};

pub struct Names {
    by_node: NodeMap<String>,
    /// By instruction and number of its result: the first pick, whose name the others share.
    picks: FxHashMap<(NodeId, usize), NodeId>,
}

impl Names {
    pub fn new(
        graph: &Graph,
        function: &Function,
        blocks: &[Id<Block>],
        strays: &[NodeId],
    ) -> Names {
        let placed = blocks.iter().flat_map(|&block| graph.children(block));
        let nodes: Vec<_> = placed.chain(strays.iter().copied()).collect();
        let mut picks = FxHashMap::default();
        for &node in &nodes {
            if let Some(result) = picked(graph, node) {
                picks.entry(result).or_insert(node);
            }
        }
        let mut values = Vec::new();
        for &node in nodes.iter().filter(|&&node| picked(graph, node).is_none()) {
            let count = graph.results(node).count();
            let is_used_whole = || graph.users(node).any(|it| picked(graph, it).is_none());
            if count == 1 || is_used_whole() {
                values.push(node);
            }
            values.extend((0..count).filter_map(|index| picks.get(&(node, index))));
        }

        let mut by_node = NodeMap::with_capacity(graph.id_bound());
        let labels: Vec<NodeId> = blocks.iter().map(|&block| block.into()).collect();
        for (sigil, nodes) in [('%', values), ('^', labels)] {
            let wishes = nodes.iter().map(|&node| given_name(graph, function, node));
            let names = distinct(&wishes.collect::<Vec<_>>());
            by_node.extend(
                nodes
                    .into_iter()
                    .zip(names.iter().map(|it| with_sigil(sigil, it))),
            );
        }
        for node in nodes {
            let first = picked(graph, node).and_then(|result| picks.get(&result));
            if let Some(name) = first.and_then(|&first| by_node.get(first)).cloned() {
                by_node.insert(node, name);
            }
        }
        Names { by_node, picks }
    }

    pub fn get(&self, id: NodeId) -> Option<&str> {
        self.by_node.get(id).map(String::as_str)
    }

    /// That of one of several results, if it is picked.
    pub fn of_result(&self, instruction: NodeId, index: usize) -> Option<&str> {
        self.get(*self.picks.get(&(instruction, index))?)
    }
}

/// The instruction and the number of its result, if the node is a pick that the text hides.
pub fn picked(graph: &Graph, id: NodeId) -> Option<(NodeId, usize)> {
    let &Pick { of, index } = graph.get(id)?;
    let count = graph.results(of).count();
    (count > 1 && (index as usize) < count).then_some((of, index as usize))
}

/// Whether the node is written where it is used, as a constant is.
pub fn is_inline(graph: &Graph, id: NodeId) -> bool {
    let class = graph.class_of(id);
    !class.may_have_edges() && graph.parent(id).is_none() && !class.is::<Parameter>()
}

fn given_name<'a>(graph: &Graph, function: &'a Function, id: NodeId) -> Option<&'a str> {
    let mut location = graph.location(id)?;
    if let LocationKind::Fused([first, ..]) = location.kind() {
        location = first;
    }
    // An inlined node's place is in another function.
    if matches!(location.kind(), LocationKind::CallSite { .. }) {
        return None;
    }
    let name = function.names.get(&(location.line, location.column))?;
    Some(name)
}

/// The first to wish for a name gets it, and later ones get `name.1` and so on. The rest are
/// numbered.
fn distinct(wishes: &[Option<&str>]) -> Vec<String> {
    let wished: FxHashSet<&str> = wishes.iter().flatten().copied().collect();
    // By wish: the last number that was tried.
    let mut counts: FxHashMap<Option<&str>, usize> = FxHashMap::default();
    let mut names = Vec::with_capacity(wishes.len());
    for &wish in wishes {
        let count = counts.entry(wish).or_default();
        names.push(loop {
            let number = std::mem::replace(count, *count + 1);
            let name = match wish {
                Some(name) if number == 0 => break name.to_owned(),
                Some(name) => format!("{name}.{number}"),
                None => number.to_string(),
            };
            if !wished.contains(name.as_str()) {
                break name;
            }
        });
    }
    names
}
