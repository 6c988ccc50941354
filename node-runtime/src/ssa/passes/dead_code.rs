//! Removing what has no effect on the result.

use crate::flow::adjacency::Adjacency;
use crate::graph::Graph;
use crate::maps::{NodeMap, NodeSet};
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Node, NodeId, typed};
use crate::ssa::edit::{erase, erase_unreachable};
use crate::ssa::form::if_supported;
use crate::ssa::regions::results::{can_resize, gather_picks, keep_results};
use crate::ssa::regions::segments::{End, Owner, Start, result_number};
use crate::ssa::{Body, Ir};

crate::counter!(static DEAD_INSTRUCTIONS = "ssa.dead_instructions");
crate::counter!(static DEAD_PARAMETERS = "ssa.dead_parameters");
crate::counter!(static DEAD_RESULTS = "ssa.dead_results");

/// Removes unreachable blocks, and the instructions and parameters that nothing with an effect
/// needs, whole dead cycles included. Floating constants with no use go too. An instruction with
/// regions loses the results and carried values that are not needed, and goes if that leaves it
/// with no purpose.
///
/// What may trap, writes or is observable stays, and so do all branches and the entry's parameters. It takes linear
/// time.
#[derive(Clone, Debug)]
pub struct DeadCodeElimination<I> {
    ir: I,
}

impl<I: Ir> DeadCodeElimination<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        DeadCodeElimination { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        erase_unreachable(&self.ir, graph, cx)?;
        if graph.has_regions() {
            gather_picks(graph)?;
        }
        let body = Body::read(&self.ir, graph, cx)?;
        let Needs { live, is_run } = Needs::find(&self.ir, graph, &body);

        let blocks = body.cfg().blocks();
        let is_dead = |&node: &NodeId| !live.contains(node);
        let targets = blocks
            .clone()
            .skip(1)
            .filter(|&it| body.start(it) == Start::Block);
        let parameters = targets.flat_map(|block| body.parameters(block));
        let parameters: Vec<_> = parameters.copied().filter(is_dead).collect();
        let instructions = blocks.flat_map(|block| body.straight_code(block));
        let mut instructions: Vec<_> = instructions.copied().filter(is_dead).collect();
        for (owner, &is_run) in body.owners().iter().zip(&is_run) {
            let picks = body.parameters(owner.after).iter().copied();
            instructions.extend(picks.filter(|it| *it != owner.node && is_dead(it)));
            if !is_run {
                instructions.push(owner.node);
            } else if is_shrinkable(graph, owner) {
                instructions.extend(drop_results(graph, cx, &body, owner, &live)?);
            }
        }
        cx.count(&DEAD_PARAMETERS, parameters.len() as u64);
        cx.count(&DEAD_INSTRUCTIONS, instructions.len() as u64);
        erase(&self.ir, graph, &parameters, &instructions)?;

        let unused = graph.nodes().filter(is_dead);
        let unused: Vec<_> = unused.filter(|&it| is_stray_value(graph, it)).collect();
        Ok(graph.remove_all(unused)?)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: Ir> Phase for DeadCodeElimination<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

fn is_stray_value(graph: &Graph, node: NodeId) -> bool {
    graph.parent(node).is_none()
        && !graph.is_linked_to(node)
        && graph.class_of(node).is_value_numbered()
        && graph.is_removable(node)
}

fn is_shrinkable(graph: &Graph, owner: &Owner) -> bool {
    owner.is_joined && can_resize(graph, owner.node)
}

/// Drops the results that are neither needed after the owner nor carried into a round that needs
/// them. Returns the parameters and picks that are left over by that.
fn drop_results<B: Node>(
    graph: &mut Graph,
    cx: &mut Context,
    body: &Body<B>,
    owner: &Owner,
    live: &NodeSet,
) -> PhaseResult<Vec<NodeId>> {
    let mut is_kept = vec![false; graph.results(owner.node).count()];
    for &result in body.parameters(owner.after) {
        is_kept[result_number(graph, result)] |= live.contains(result);
    }
    let mut left_over = Vec::new();
    let entries = owner.entries.iter().flatten();
    for (is_kept, &carried) in is_kept
        .iter_mut()
        .zip(entries.flat_map(|&it| body.parameters(it)))
    {
        *is_kept |= live.contains(carried);
        if !*is_kept {
            left_over.push(carried);
        }
    }
    let dropped = is_kept.iter().filter(|&&is_kept| !is_kept).count();
    if dropped > 0 {
        cx.count(&DEAD_RESULTS, dropped as u64);
        let yields: Vec<_> = owner
            .yields
            .iter()
            .map(|&it| typed(body.terminator(it)))
            .collect();
        let needless = keep_results(graph, owner.node, &yields, &is_kept)?;
        left_over.extend(needless.into_iter().filter(|&pick| live.contains(pick)));
    }
    Ok(left_over)
}

struct Needs {
    live: NodeSet,
    /// By owner: whether it has an effect or a result that is needed.
    is_run: Vec<bool>,
}

impl Needs {
    fn find<I: Ir>(ir: &I, graph: &Graph, body: &Body<I::Block>) -> Needs {
        let mut pending = Vec::with_capacity(body.instruction_count());
        // By parameter: its block, and its position there.
        let mut parameters = NodeMap::with_capacity(graph.id_bound());
        // By owner: the values that are needed only if it runs.
        let mut if_run = Vec::new();
        for block in body.cfg().blocks() {
            for (position, &parameter) in (0u32..).zip(body.parameters(block)) {
                parameters.insert(parameter, (block, position));
            }
            for &instruction in body.straight_code(block) {
                if !ir.effects(graph, instruction).is_removable() {
                    pending.push(instruction);
                }
            }
            // An argument is needed only if its parameter is.
            let operands = body.branch_operands(graph, block);
            let owner = match body.end(block) {
                End::Owner(owner) | End::Yield(owner) => Some(owner),
                End::Branch => body.within(block),
            };
            let Some(owner) = owner else {
                pending.extend(operands);
                continue;
            };
            if body.ends_in_branch(block) || is_shrinkable(graph, &body.owners()[owner]) {
                if_run.extend(operands.map(|it| (owner, it)));
            } else {
                // No result of it can be dropped, so all that is passed counts.
                if_run.extend(graph.inputs(body.terminator(block)).map(|it| (owner, it)));
            }
        }
        let if_run = Adjacency::from_pairs(body.owners().len(), if_run.into_iter());

        let mut is_run = vec![false; body.owners().len()];
        let mut run = |owner: usize, pending: &mut Vec<NodeId>| {
            if !std::mem::replace(&mut is_run[owner], true) {
                pending.extend(if_run.of(owner));
            }
        };
        let region_effects = body.region_effects(ir, graph);
        let mut owners = NodeMap::new();
        for (number, owner) in body.owners().iter().enumerate() {
            owners.insert(owner.node, number);
            if !region_effects[owner.node].is_removable() {
                run(number, &mut pending);
            }
        }

        let edges_into = body.edges_by_target();
        let mut live = NodeSet::new();
        while let Some(value) = pending.pop() {
            if !live.insert(value) {
                continue;
            }
            if let Some(&(block, position)) = parameters.get(value) {
                let edges = edges_into.of(block.index()).iter();
                pending.extend(edges.map(|&edge| body.arguments(edge)[position as usize]));
                if let Start::After(owner) = body.start(block) {
                    run(owner, &mut pending);
                }
            } else if let Some(&owner) = owners.get(value) {
                run(owner, &mut pending);
            } else if graph.successors(value).next().is_none() {
                // A terminator may be a value too, and its own operands are already in.
                pending.extend(graph.inputs(value));
            }
        }
        Needs { live, is_run }
    }
}
