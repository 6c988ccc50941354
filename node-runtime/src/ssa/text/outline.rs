//! The blocks and instructions of a function, in the order of its text.

use crate::graph::Graph;
use crate::schema::{Id, NodeId};
use crate::ssa::regions::{blocks_in, picks_after, region_around, regions_of};
use crate::ssa::{Block, Function, Pick};

/// `depth` counts the regions around it.
pub enum Item {
    /// The start of a block, whose label may yet be left out.
    Label {
        block: Id<Block>,
        depth: usize,
        starts_region: bool,
    },
    /// Its `picks` stand before its `=`, and are no items.
    Instruction {
        id: NodeId,
        depth: usize,
        picks: Vec<Id<Pick>>,
    },
    EndOfRegion {
        depth: usize,
        is_last: bool,
    },
}

/// The function's own blocks come first, and then any that broken IR has elsewhere.
pub fn outline(graph: &Graph, function: Id<Function>) -> Vec<Item> {
    let is_in_printed_region = |block| {
        let home = region_around(graph, block).and_then(|(owner, _)| graph.parent(owner));
        home.is_some_and(|home| graph.get::<Block>(home).is_some())
    };
    let is_other = |&block: &Id<Block>| {
        graph.parent(block) != Some(function.into()) && !is_in_printed_region(block)
    };
    let others = graph.nodes_of::<Block>().filter(is_other);
    let blocks = graph[function].blocks.iter().chain(others);
    let label = |block| Item::Label {
        block,
        depth: 0,
        starts_region: false,
    };
    let mut pending: Vec<_> = blocks.map(label).collect();
    pending.reverse();

    let mut items = Vec::with_capacity(graph.len());
    while let Some(item) = pending.pop() {
        let waiting = pending.len();
        match item {
            Item::Label { block, depth, .. } => add_code(graph, block, depth, &mut pending),
            Item::Instruction { id, depth, .. } => add_regions(graph, id, depth + 1, &mut pending),
            Item::EndOfRegion { .. } => {}
        }
        pending[waiting..].reverse();
        items.push(item);
    }
    items
}

fn add_code(graph: &Graph, block: Id<Block>, depth: usize, items: &mut Vec<Item>) {
    let mut code = graph[block].code.iter();
    while let Some(id) = code.next() {
        let picks = hidden_picks(graph, id);
        code.by_ref().take(picks.len()).for_each(drop);
        items.push(Item::Instruction { id, depth, picks });
    }
}

fn add_regions(graph: &Graph, owner: NodeId, depth: usize, items: &mut Vec<Item>) {
    let regions = regions_of(graph, owner);
    for (number, region) in regions.iter().enumerate() {
        for (position, block) in blocks_in(graph, owner, region).enumerate() {
            let starts_region = position == 0;
            items.push(Item::Label {
                block,
                depth,
                starts_region,
            });
        }
        let is_last = number + 1 == regions.len();
        items.push(Item::EndOfRegion { depth, is_last });
    }
}

/// The picks of an instruction with several results, if `%a, %b = ..` would read back as them: they
/// follow it in order, and nothing else uses it.
fn hidden_picks(graph: &Graph, instruction: NodeId) -> Vec<Id<Pick>> {
    let count = graph.results(instruction).count();
    if count < 2 {
        return Vec::new();
    }
    let mut free_indexes = 0..count;
    let is_in_order = |&pick: &Id<Pick>| free_indexes.any(|it| it == graph[pick].index as usize);
    let picks: Vec<_> = picks_after(graph, instruction)
        .take_while(is_in_order)
        .collect();
    if picks.len() < graph.use_count(instruction) {
        return Vec::new();
    }
    picks
}
