//! Taking the blocks out of an owner, and making room for them.

use super::{blocks_in, has_room_beside, regions_of};
use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{Id, NodeId, Type};
use crate::ssa::{Block, Parameter, Yield};

/// Frees the blocks of each region. The owner is left as a mere mark that keeps its place and its
/// uses, since a field such as `Id<Block>` cannot be emptied.
pub fn take_regions(graph: &mut Graph, owner: NodeId) -> PhaseResult<Vec<Vec<Id<Block>>>> {
    let regions = regions_of(graph, owner).iter();
    let blocks = regions
        .map(|it| blocks_in(graph, owner, it).collect())
        .collect();
    graph.morph(owner, Yield { values: Vec::new() })?;
    Ok(blocks)
}

/// The yield that ends the block, if one does.
pub fn yield_of(graph: &Graph, block: Id<Block>) -> Option<Id<Yield>> {
    graph.downcast(graph[block].code.last()?)
}

/// Moves all instructions but the terminator out of a block.
pub fn move_code(graph: &mut Graph, block: Id<Block>, to: Spot) -> PhaseResult {
    let code = &graph[block].code;
    let last = code.last().and_then(|it| graph.previous_sibling(it));
    if let Some((first, last)) = code.first().zip(last) {
        graph.splice(first, last, to)?;
    }
    Ok(())
}

/// Moves what comes before an instruction to a new block, which has no terminator. That one gets
/// the old block's parameters, its name, and all that leads to it. So splitting a block many times,
/// from its start on, moves each instruction once.
pub fn split_off_head(
    graph: &mut Graph,
    instruction: NodeId,
    tail: Id<Block>,
) -> PhaseResult<Id<Block>> {
    check_room_beside(graph, tail)?;
    let head = graph.add(Block::default())?;
    if graph.parent(tail).is_some() {
        graph.move_to(head, Spot::before(tail))?;
    }
    let parameters = &graph[tail].parameters;
    if let Some((&first, &last)) = parameters.first().zip(parameters.last()) {
        graph.splice(first, last, Spot::end_of(head, Block::PARAMETERS))?;
    }
    let earlier = graph[tail]
        .code
        .first()
        .zip(graph.previous_sibling(instruction));
    if let Some((first, last)) = earlier {
        graph.splice(first, last, Spot::end_of(head, Block::CODE))?;
    }
    for edge in Vec::from_iter(graph.predecessors(tail)) {
        graph.set_edge(edge, head)?;
    }
    graph.replace_uses(tail, head)?;
    if let Some(location) = graph.location(tail).cloned() {
        graph.set_location(head, location)?;
        graph.set_location(tail, None)?;
    }
    Ok(head)
}

/// Puts a block that has no parent before another, if that one is in a list.
pub fn list_before(graph: &mut Graph, block: Id<Block>, later: Id<Block>) -> PhaseResult {
    if graph.parent(later).is_some() {
        graph.move_to(block, Spot::before(later))?;
    }
    Ok(())
}

pub fn check_room_beside(graph: &Graph, block: Id<Block>) -> PhaseResult {
    if has_room_beside(graph, block) {
        return Ok(());
    }
    let advice = "lower the instruction around it too, or make that region a `Sequence`";
    Err(format!("it is in a region that can have only one block; {advice}").into())
}

/// For a block that nothing leads to yet.
pub fn add_parameters(
    graph: &mut Graph,
    block: Id<Block>,
    types: &[Type],
) -> PhaseResult<Vec<NodeId>> {
    let mut parameters = Vec::new();
    for &ty in types {
        let parameter = graph.add(Parameter { ty })?;
        graph.push(block, Block::PARAMETERS, parameter)?;
        parameters.push(parameter.into());
    }
    Ok(parameters)
}
