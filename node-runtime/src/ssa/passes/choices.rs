//! Replacing a `choice` by the region that it surely runs.

use crate::flow::CfgEdge;
use crate::graph::{Graph, Spot};
use crate::phase::{Context, PhaseResult};
use crate::schema::{Effects, Id, NodeId, typed};
use crate::ssa::edit::{erase_unreachable, remove_trees};
use crate::ssa::regions::opening::{
    add_parameters, list_before, move_code, split_off_head, take_regions, yield_of,
};
use crate::ssa::regions::segments::End;
use crate::ssa::regions::{blocks_in, has_room_beside, regions_of, result_types};
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::standard::replace_results;
use crate::ssa::{Block, Body, MakeJump};

/// Each edge leads from a choice to its region, and they are in reverse postorder. Returns how many
/// were replaced.
///
/// A choice stays if it has effects of its own, if it gives its region parameters, or if that has
/// several blocks and there is no room for them.
pub fn replace_by_regions<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    cx: &mut Context,
    body: &Body<I::Block>,
    edges: Vec<CfgEdge>,
) -> PhaseResult<usize> {
    // From the outside in, so that each instruction moves once.
    let mut emptied = Vec::new();
    let mut split_count = 0;
    for edge in edges {
        let owner = body.terminator(edge.from);
        // It may have been in a region that is not run.
        if !graph.contains(owner) {
            continue;
        }
        let blocks: Vec<_> =
            blocks_in(graph, owner, &regions_of(graph, owner)[edge.index]).collect();
        let has_parameters = blocks
            .first()
            .is_some_and(|&it| !graph[it].parameters.is_empty());
        if has_parameters || graph.declared_effects(owner) != Effects::PURE {
            continue;
        }
        let home = typed(graph.parent(owner).expect("it is in a block"));
        let End::Owner(number) = body.end(edge.from) else {
            unreachable!("the edge leaves a choice");
        };
        let after = body.owners()[number].after;
        match blocks[..] {
            [] => emptied.push((after, owner, None)),
            [only] if yield_of(graph, only).is_some() => {
                move_code(graph, only, Spot::before(owner))?;
                emptied.push((after, owner, yield_of(graph, only)));
            }
            _ if has_room_beside(graph, home) => {
                replace_by_blocks(ir, graph, owner, home, edge.index)?;
                split_count += 1;
            }
            _ => {}
        }
    }

    // From the inside out, so that each use moves once.
    emptied.sort_unstable_by_key(|&(after, ..)| after);
    for &(_, owner, end) in &emptied {
        if !graph.contains(owner) {
            continue;
        }
        let values = end.map_or(Vec::new(), |end| graph[end].values.clone());
        replace_results(graph, owner, &values)?;
        graph.remove_subtree(owner)?;
    }
    if split_count > 0 {
        erase_unreachable(ir, graph, cx)?;
    }
    Ok(emptied.len() + split_count)
}

/// ```text
/// tail: a; choice; b    becomes    a; jump  ->  the region's blocks  ->  tail(results): b
/// ```
fn replace_by_blocks<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    owner: NodeId,
    tail: Id<Block>,
    taken: usize,
) -> PhaseResult {
    let head = split_off_head(graph, owner, tail)?;
    let results = add_parameters(graph, tail, &result_types(graph, owner))?;
    replace_results(graph, owner, &results)?;
    let mut regions = take_regions(graph, owner)?;
    graph.remove_subtree(owner)?;
    let blocks = regions.remove(taken);
    remove_trees(
        graph,
        regions.into_iter().flatten().map(NodeId::from).collect(),
    )?;

    let as_own = |block: Id<Block>| typed::<I::Block>(block.into());
    let start = ir.make_jump(graph, as_own(blocks[0]))?;
    graph.move_to(start, Spot::end_of(head, Block::CODE))?;
    let mut rewiring = Rewiring::new();
    for block in blocks {
        list_before(graph, block, tail)?;
        if let Some(end) = yield_of(graph, block) {
            let arguments = graph[end].values.clone();
            let jump = ir.make_jump(graph, as_own(tail))?;
            graph.replace(end, jump)?;
            rewiring.add_jump(
                as_own(block),
                Exit {
                    block: as_own(tail),
                    arguments,
                },
            );
        }
    }
    rewiring.apply(ir, graph)
}
