//! Naming a function's values and blocks.
//!
//! A name belongs to a place in the source, so it lasts through saving and compaction, and passes
//! to a replacement with the location. Whatever has none is numbered in the order of the text.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::outline::Item;
use super::spelling::with_sigil;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::{Id, LocationKind, NodeId};
use crate::ssa::{Function, Parameter, Pick};

#[derive(Default)]
pub struct Names {
    /// Each with its sigil.
    pub by_node: NodeMap<String>,
    /// The text of each node that is written where it is used.
    pub constants: FxHashMap<NodeId, String>,
    /// By instruction: the picks that stand before its `=`.
    picks: FxHashMap<NodeId, Vec<Id<Pick>>>,
}

impl Names {
    pub fn new(graph: &Graph, function: &Function, items: &[Item], strays: &[NodeId]) -> Names {
        let mut names = Names {
            by_node: NodeMap::with_capacity(graph.id_bound()),
            ..Names::default()
        };
        let mut values = Vec::new();
        let is_value = |node| graph.results(node).count() == 1 || graph.use_count(node) > 0;
        let mut labels = Vec::new();
        for item in items {
            match *item {
                Item::Label { block, .. } => {
                    labels.push(block.into());
                    values.extend(graph[block].parameters.iter().map(|&it| NodeId::from(it)));
                }
                Item::Instruction { id, ref picks, .. } if !picks.is_empty() => {
                    values.extend(picks.iter().map(|&it| NodeId::from(it)));
                    names.picks.insert(id, picks.clone());
                }
                Item::Instruction { id, .. } if is_value(id) => values.push(id),
                _ => {}
            }
        }
        values.extend(strays.iter().filter(|&&stray| is_value(stray)));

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

/// The last to wish for a name gets it, since a rule builds its result after the operands. Earlier
/// ones get `name.1` and so on. The rest are numbered.
fn distinct<'a>(wishes: &[Option<&'a str>]) -> Vec<Cow<'a, str>> {
    let wished = wishes
        .iter()
        .enumerate()
        .filter_map(|(position, &wish)| Some((wish?, position)));
    let mut holders = FxHashMap::with_capacity_and_hasher(wishes.len(), FxBuildHasher);
    holders.extend(wished);
    // By wish: how many numbers have been tried.
    let mut counts: FxHashMap<Option<&str>, usize> = FxHashMap::default();
    let mut names = Vec::with_capacity(wishes.len());
    for (position, &wish) in wishes.iter().enumerate() {
        if let Some(name) = wish.filter(|name| holders[name] == position) {
            names.push(name.into());
            continue;
        }
        let count = counts.entry(wish).or_default();
        names.push(loop {
            *count += 1;
            let name = match wish {
                Some(name) => format!("{name}.{count}"),
                None => (*count - 1).to_string(),
            };
            if !holders.contains_key(name.as_str()) {
                break name.into();
            }
        });
    }
    names
}
