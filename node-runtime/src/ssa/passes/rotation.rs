//! Moving a loop's test to its end.

use super::duplication::{Allowance, Duplicate, duplicate, is_copyable};
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::ssa::body::control_flow;
use crate::ssa::edit::erase_unreachable;
use crate::ssa::form::if_supported;
use crate::ssa::rewiring::Rewiring;
use crate::ssa::{Body, MakeJump, MakeParameter};

const MAX_COPIED: usize = 12;

crate::counter!(static ROTATED = "ssa.rotated_loops");

/// Turns `while test { body }` into `if test { do { body } while test }`, by giving the way into the
/// loop a copy of its header. A round then costs one branch, and what may trap in the body can be
/// [hoisted](super::LoopInvariantCodeMotion). Run [`cleanup`](super::ControlFlowCleanUp) afterwards.
///
/// It leaves a loop that tests at its end already, is irreducible, or has over 12 instructions
/// before its test. One run mends as many values
/// as cost 4 million visits of blocks at worst, and otherwise takes near-linear time.
#[derive(Clone, Debug)]
pub struct LoopRotation<I> {
    ir: I,
}

impl<I: MakeJump<Block: Default> + MakeParameter> LoopRotation<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        LoopRotation { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        if !control_flow(ir, graph, cx)?.has_loops() {
            return Ok(());
        }
        erase_unreachable(ir, graph, cx)?;
        let body = Body::read(ir, graph, cx)?;
        let loops = body.cfg().loops();
        let edges_into = body.edges_by_target();
        let mut allowance = Allowance::new(&body);
        let mut guards = Vec::new();
        for block in loops.headers() {
            if tests_first(body.cfg(), block)
                && is_copyable(ir, graph, &body, block, MAX_COPIED)
                && allowance.take(graph, &body, block)
            {
                let mut entries = edges_into.of(block.index()).to_vec();
                entries.retain(|edge| !loops.contains(block, edge.from));
                guards.push(Duplicate {
                    block,
                    entries,
                    only_exit: None,
                });
            }
        }
        cx.count(&ROTATED, guards.len() as u64);
        duplicate(ir, graph, &body, &guards, Rewiring::new())
    }
}

#[node_derive::phase(crate = crate)]
impl<I: MakeJump<Block: Default> + MakeParameter> Phase for LoopRotation<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

/// Whether the header either leaves the loop or goes on to one block, and no latch can leave it.
/// With two ways on, the copy would make the loop irreducible.
fn tests_first<L>(cfg: &Cfg<L>, header: BlockId) -> bool {
    let loops = cfg.loops();
    let is_inside = |block: &&BlockId| loops.contains(header, **block);
    let can_leave = |block| !cfg.successors(block).iter().all(|it| is_inside(&it));
    let mut onward = cfg.successors(header).iter().filter(is_inside);
    let next = onward.next().filter(|_| onward.next().is_none());
    // Were that the header of an inner loop, both would have one header from then on.
    next.is_some_and(|&next| !loops.is_header(next))
        && !loops.is_irreducible(header)
        && can_leave(header)
        && !loops.latches(header).any(can_leave)
}
