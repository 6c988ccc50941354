//! Moving instructions out of loops.
//!
//! Loops are named by their headers. Of two loops around one block, the inner has the later header,
//! so `max` picks the nearer limit.

use std::collections::BTreeMap;
use std::iter::once;

use super::memory::{Memory, Step};
use crate::flow::{BlockId, CfgEdge, Loops};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Id, Node, NodeId};
use crate::ssa::body::control_flow;
use crate::ssa::edit::add_forwarder;
use crate::ssa::form::if_supported;
use crate::ssa::ir::terminator_of;
use crate::ssa::regions::segments::Start;
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::{Body, Effects, Ir, MakeJump, MakeParameter};

/// Without a limit, looking into regions would cost the square of their depth.
const MAX_OWNER_SIZE: usize = 500;

crate::counter!(static HOISTED = "ssa.hoisted_instructions");

/// Moves an instruction that gives the same value in every round of a loop to before that loop, as
/// many loops out as it can go. It adds a preheader where one is lacking.
///
/// - Only what runs in every full round is moved, so a rare path costs the others nothing.
/// - One that reads leaves only loops that do not write what it reads, as far as `gvn` would look.
/// - One that may trap leaves only its own loop, and only if it would have been the first effect.
/// - One that writes, allocates or is observable stays.
/// - Nothing leaves an irreducible loop, a `choice` or an opaque region.
/// - A `repeats` region may run no times, so nothing that may trap leaves it.
/// - An instruction with regions of up to 500 nodes moves as a whole, if all that it uses is from
///   outside the loop.
///
/// It takes near-linear time, however deep the loops nest.
#[derive(Clone, Debug)]
pub struct LoopInvariantCodeMotion<I> {
    ir: I,
}

impl<I: MakeJump<Block: Default> + MakeParameter> LoopInvariantCodeMotion<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        LoopInvariantCodeMotion { ir }
    }

    /// The block through which `entries`, all the edges into one loop, lead from now on.
    fn preheader(
        &self,
        graph: &mut Graph,
        body: &Body<I::Block>,
        entries: &[CfgEdge],
        rewiring: &mut Rewiring<I::Block>,
    ) -> PhaseResult<Id<I::Block>> {
        let ir = &self.ir;
        if let &[edge] = entries {
            if body.ends_in_jump(ir, graph, edge.from) {
                return Ok(body.node(edge.from));
            }
            let block = add_forwarder(ir, graph, &[], Exit::of(body, edge), rewiring)?;
            rewiring.redirect(body, edge, block, Vec::new());
            return Ok(block);
        }
        let header = entries[0].to;
        let mut parameters = Vec::new();
        for &like in body.parameters(header) {
            parameters.push(ir.make_parameter(graph, like)?);
        }
        let onward = Exit {
            block: body.node(header),
            arguments: parameters.clone(),
        };
        let block = add_forwarder(ir, graph, &parameters, onward, rewiring)?;
        for &edge in entries {
            let arguments = body.arguments(edge).to_vec();
            rewiring.redirect(body, edge, block, arguments);
        }
        Ok(block)
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let cfg = control_flow(&self.ir, graph, cx)?;
        if !cfg.has_loops() {
            return Ok(());
        }
        let body = Body::read(&self.ir, graph, cx)?;
        let moves = plan(&self.ir, graph, &body);
        if moves.is_empty() {
            return Ok(());
        }
        graph.detach_all(moves.values().flatten().copied())?;

        let edges_into = body.edges_by_target();
        let mut rewiring = Rewiring::new();
        for (header, instructions) in moves {
            let start_of_loop = if let Start::Region(owner) = body.start(header) {
                body.owners()[owner].node
            } else {
                let mut entries = edges_into.of(header.index()).to_vec();
                entries.retain(|edge| !cfg.loops().contains(header, edge.from));
                let preheader = self.preheader(graph, &body, &entries, &mut rewiring)?;
                terminator_of(&self.ir, graph, preheader)?
            };
            cx.count(&HOISTED, instructions.len() as u64);
            for instruction in instructions {
                graph.insert_before(start_of_loop, instruction)?;
            }
        }
        rewiring.apply(&self.ir, graph)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: MakeJump<Block: Default> + MakeParameter> Phase for LoopInvariantCodeMotion<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

/// How far an instruction can go that runs in every round of a reducible loop.
#[derive(Clone, Copy)]
struct Reach {
    /// The last block that every full round passes.
    bottleneck: BlockId,
    /// The outermost loop that it may leave.
    outermost: BlockId,
}

/// By header of a reducible loop.
fn reaches<B: Node>(body: &Body<B>) -> Vec<Option<Reach>> {
    let cfg = body.cfg();
    let loops = cfg.loops();
    let dominators = cfg.dominators();
    let mut reaches: Vec<Option<Reach>> = vec![None; cfg.blocks().len()];
    for header in loops.headers() {
        if loops.is_irreducible(header) {
            continue;
        }
        let common = |a, b| dominators.common(a, b).unwrap_or(header);
        let around = loops.parent(header).and_then(|it| reaches[it.index()]);
        // What leaves a region lands before its owner, which runs though the region may not.
        let landing = match body.start(header) {
            Start::Region(owner) => body.owners()[owner].before,
            _ => header,
        };
        let around = around.filter(|outer| dominators.dominates(landing, outer.bottleneck));
        reaches[header.index()] = Some(Reach {
            bottleneck: loops.latches(header).reduce(common).unwrap_or(header),
            outermost: around.map_or(header, |outer| outer.outermost),
        });
    }
    reaches
}

/// By loop: the instructions to put before it, each after its operands.
fn plan<I: Ir>(ir: &I, graph: &Graph, body: &Body<I::Block>) -> BTreeMap<BlockId, Vec<NodeId>> {
    let cfg = body.cfg();
    let loops = cfg.loops();
    let region_effects = body.region_effects(ir, graph);
    let (mut memory, steps) = Memory::read(ir, graph, body, &region_effects);
    let reaches = reaches(body);
    let mut homes = body.homes();
    let mut moves: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for block in cfg.blocks() {
        let Some(header) = loops.innermost(block) else {
            continue;
        };
        let reach = reaches[header.index()];
        let Some(reach) = reach.filter(|it| cfg.dominators().dominates(block, it.bottleneck))
        else {
            continue;
        };
        let mut hoist = |homes: &mut NodeMap<BlockId>, instruction: NodeId, left: BlockId| {
            moves.entry(left).or_default().push(instruction);
            // Any block will do that is in the same loops as the preheader.
            homes.insert(instruction, loops.parent(left).unwrap_or(cfg.entry()));
        };

        // An owner is planned here, after its regions, so that it follows what has left them.
        if let Start::After(number) = body.start(block) {
            let owner = body.owners()[number].node;
            let effects = region_effects[owner];
            let is_small = || graph.descendants(owner).nth(MAX_OWNER_SIZE).is_none();
            let limit = (effects.is_speculable() && is_small()).then_some(reach.outermost);
            let state = memory.at_end(body.owners()[number].before);
            let read = effects
                .has_any(Effects::READS)
                .then(|| memory.block_of(state));
            let users = once(owner).chain(graph.descendants(owner));
            let used = users.flat_map(|it| homes_of_operands(graph, &homes, it));
            // A value in sight is in this owner, in a later one inside it, or in an earlier one or none.
            let captured = used.filter(|&it| body.within(it) < Some(number));
            if let Some(left) = limit.and_then(|it| free_of(loops, block, captured.chain(read), it))
            {
                hoist(&mut homes, owner, left);
                for &pick in body.parameters(block).iter().filter(|&&it| it != owner) {
                    hoist(&mut homes, pick, left);
                }
            }
        }

        // Whether entering the loop leads here for sure, with no effect on the way.
        let mut is_first = block == header && body.start(block) == Start::Block;
        for &step @ Step { node, effects, .. } in steps.of(block.index()) {
            let mut limit = effects.is_mergeable().then_some(reach.outermost);
            if effects.has_any(Effects::MAY_TRAP) {
                limit = limit.filter(|_| is_first).map(|_| header);
            }
            let used = homes_of_operands(graph, &homes, node);
            limit = limit.and_then(|it| free_of(loops, block, used, it));
            if effects.has_any(Effects::READS)
                && let Some(outermost) = limit
            {
                let source = memory.source(graph, step, |it| homes.get(it).copied());
                limit = free_of(loops, block, once(memory.block_of(source)), outermost);
            }
            if let Some(left) = limit {
                hoist(&mut homes, node, left);
            } else if !effects.is_removable() {
                is_first = false;
            }
        }
    }
    moves
}

fn homes_of_operands(
    graph: &Graph,
    homes: &NodeMap<BlockId>,
    instruction: NodeId,
) -> impl Iterator<Item = BlockId> {
    graph
        .inputs(instruction)
        .filter_map(|operand| homes.get(operand).copied())
}

/// The outermost loop around `block`, up to `limit`, that holds none of `others`.
fn free_of(
    loops: &Loops,
    block: BlockId,
    others: impl Iterator<Item = BlockId>,
    mut limit: BlockId,
) -> Option<BlockId> {
    for other in others {
        limit = limit.max(loops.outermost_without(block, other)?);
    }
    Some(limit)
}
