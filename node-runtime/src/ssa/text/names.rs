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

#[derive(Default)]
pub struct Names {
    /// Each with its sigil.
    pub by_node: NodeMap<String>,
    /// By instruction: the picks that stand before its `=`.
    picks: FxHashMap<NodeId, Vec<Id<Pick>>>,
}

impl Names {
    pub fn new(
        graph: &Graph,
        function: &Function,
        blocks: &[Id<Block>],
        strays: &[NodeId],
    ) -> Names {
        let mut names = Names {
            by_node: NodeMap::with_capacity(graph.id_bound()),
            picks: FxHashMap::default(),
        };
        let mut values = Vec::new();
        let is_value = |node| graph.results(node).count() == 1 || graph.use_count(node) > 0;
        for node in blocks.iter().flat_map(|&block| graph.children(block)) {
            if let Some(picks) = picks_after(graph, node) {
                names.picks.insert(node, picks);
            } else if is_value(node) {
                values.push(node);
            }
        }
        values.extend(strays.iter().filter(|&&stray| is_value(stray)));
        let labels: Vec<NodeId> = blocks.iter().map(|&block| block.into()).collect();

        for (sigil, nodes) in [('%', values), ('^', labels)] {
            let wishes = nodes.iter().map(|&node| given_name(graph, function, node));
            let wishes: Vec<_> = wishes.collect();
            for (node, name) in nodes.into_iter().zip(distinct(&wishes)) {
                names.by_node.insert(node, with_sigil(sigil, &name));
            }
        }
        names
    }

    /// The instructions right after this one that have no lines of their own.
    pub fn picks_of(&self, instruction: NodeId) -> &[Id<Pick>] {
        self.picks.get(&instruction).map_or(&[], Vec::as_slice)
    }
}

/// The picks of an instruction with several results, if `%a, %b = ..` would read back as them: they
/// follow it in order, and nothing else uses it.
fn picks_after(graph: &Graph, instruction: NodeId) -> Option<Vec<Id<Pick>>> {
    let count = graph.results(instruction).count();
    if count < 2 {
        return None;
    }
    let mut picks = Vec::new();
    let mut free_indexes = 0..count;
    let mut last = instruction;
    while let Some(next) = graph.next_sibling(last)
        && let Some(pick) = graph.downcast::<Pick>(next)
        && graph[pick].of == instruction
        && free_indexes.any(|index| index == graph[pick].index as usize)
    {
        picks.push(pick);
        last = next;
    }
    (picks.len() == graph.use_count(instruction)).then_some(picks)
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
