//! What the passes do not support, and would get wrong: a second function, children of an
//! instruction that are no regions, and users outside the blocks.

use super::ir::last_of;
use super::regions::segments::ONLY_READY_BLOCKS;
use super::regions::{is_owner, region_around};
use super::{Block, Body, Ir};
use crate::graph::{Fault, FaultKind, Graph};
use crate::maps::NodeSet;
use crate::phase::{Context, PhaseResult};
use crate::schema::{Field, Id, NodeId};

pub fn fault(graph: &Graph, node: impl Into<NodeId>, message: impl Into<String>) -> Fault {
    let mut fault = Fault::new(graph, node, message);
    fault.kind = FaultKind::Ssa;
    fault
}

/// The note in a context that the passes support the graph as it is now.
#[derive(Clone, PartialEq)]
struct Supported(&'static Field);

/// Runs a pass, unless the graph has what no pass supports. No pass adds that, so a pipeline of
/// them looks only once.
pub fn if_supported(
    ir: &impl Ir,
    graph: &mut Graph,
    cx: &mut Context,
    pass: impl FnOnce(&mut Graph, &mut Context) -> PhaseResult,
) -> PhaseResult {
    let note = Supported(ir.code().field());
    cx.kept_or(&note, graph, |cx| {
        let body = Body::read(ir, graph, cx)?;
        let entry = body.node(body.cfg().entry());
        Ok(graph.explained(unsupported(ir, graph, entry))?)
    })?;
    pass(graph, cx)?;
    cx.kept_or(&note, graph, |_| Ok(()))?;
    Ok(())
}

/// It takes linear time.
pub fn unsupported<I: Ir>(ir: &I, graph: &Graph, entry: Id<I::Block>) -> Vec<Fault> {
    let is_block = |node| graph.downcast::<I::Block>(node).is_some();
    let is_placed = |node| graph.parent(node).is_some_and(is_block);
    let is_entry_parameter = |node| {
        let edge = graph.parent_edge(node);
        edge.is_some_and(|it| it.source == entry && it.field == ir.parameters().field())
    };
    let mut faults = Vec::new();
    let mut owners = NodeSet::new();
    // The blocks that something outside all blocks uses, as a function may its entry.
    let mut named = NodeSet::new();
    for node in graph.nodes() {
        let parent = graph.parent(node);
        if parent.is_some_and(is_block) {
            continue;
        }
        if let Some(owner) = parent.filter(|&it| is_placed(it)) {
            let is_ready_block = is_block(node) && graph.get::<Block>(node).is_some();
            if !is_ready_block || region_around(graph, node).is_none() {
                owners.insert(owner);
            }
            continue;
        }
        // Such a user would keep a pass from removing the value.
        let mut inputs = graph.inputs(node);
        if let Some(value) = inputs.find(|&it| is_placed(it) && !is_entry_parameter(it)) {
            let message = format!("uses {value}, but is in no block");
            faults.push(fault(graph, node, message));
        }
        named.extend(graph.inputs(node).filter(|&input| is_block(input)));
    }
    for owner in owners.iter() {
        let message = match is_owner(graph, owner) {
            true => format!("has a child that is no block of a region; {ONLY_READY_BLOCKS}"),
            false => "has children; mark each such field `#[child(region)]`".to_owned(),
        };
        faults.push(fault(graph, owner, message));
    }
    if owners.is_empty()
        && let Some(block) = block_of_another_function(ir, graph, entry, &named)
    {
        let message = format!("is not of the function that starts at {entry}; a graph holds one");
        faults.push(fault(graph, block, message));
    }
    faults
}

/// A block that the entry does not reach is dead code of its function only if it is held where a
/// reachable one is, or nowhere, and is not `named`.
fn block_of_another_function<I: Ir>(
    ir: &I,
    graph: &Graph,
    entry: Id<I::Block>,
    named: &NodeSet,
) -> Option<Id<I::Block>> {
    let holder = graph.parent(entry);
    let is_in_doubt = |&block: &Id<I::Block>| {
        let is_in_region = || {
            let around = region_around(graph, block);
            let home = around.and_then(|(owner, _)| graph.parent(owner));
            home.is_some_and(|home| graph.get::<Block>(home).is_some())
        };
        block != entry
            && (graph.parent(block) != holder || named.contains(block))
            && !is_in_region()
    };
    let doubtful: Vec<_> = graph.nodes_of().filter(is_in_doubt).collect();
    if doubtful.is_empty() {
        return None;
    }
    let reached = reachable_blocks(ir, graph, vec![entry]);
    let holders: NodeSet = reached.iter().filter_map(|it| graph.parent(it)).collect();
    let is_held_elsewhere = |block| graph.parent(block).is_some_and(|it| !holders.contains(it));
    let mut unreached = doubtful.into_iter().filter(|&it| !reached.contains(it));
    unreached.find(|&block| named.contains(block) || is_held_elsewhere(block))
}

/// These blocks, and those that their terminators lead to in any number of steps.
pub fn reachable_blocks<I: Ir>(ir: &I, graph: &Graph, mut pending: Vec<Id<I::Block>>) -> NodeSet {
    let mut reached: NodeSet = pending.iter().copied().collect();
    while let Some(block) = pending.pop() {
        let Some(terminator) = last_of(ir, graph, block) else {
            continue;
        };
        for target in graph.successors(terminator) {
            if reached.insert(target) {
                pending.extend(graph.downcast::<I::Block>(target));
            }
        }
    }
    reached
}
