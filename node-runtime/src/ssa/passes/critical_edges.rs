//! Giving critical edges blocks of their own.

use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::ssa::edit::add_forwarder;
use crate::ssa::form::if_supported;
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::{Body, MakeJump};

crate::counter!(static SPLIT_EDGES = "ssa.split_edges");

/// Puts a block on each edge from a block with several successors to one with several
/// predecessors, so that there is a place for code that is to run on that edge alone.
///
/// [`ControlFlowCleanUp`](super::ControlFlowCleanUp) undoes it. It takes near-linear time.
#[derive(Clone, Debug)]
pub struct SplitCriticalEdges<I> {
    ir: I,
}

impl<I: MakeJump<Block: Default>> SplitCriticalEdges<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        SplitCriticalEdges { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let body = Body::read(&self.ir, graph, cx)?;
        let cfg = body.cfg();
        let mut rewiring = Rewiring::new();
        for edge in body.all_edges() {
            let is_critical =
                cfg.successors(edge.from).len() > 1 && cfg.predecessors(edge.to).len() > 1;
            if !is_critical || !body.ends_in_branch(edge.from) {
                continue;
            }
            let onward = Exit::of(&body, edge);
            let block = add_forwarder(&self.ir, graph, &[], onward, &mut rewiring)?;
            rewiring.redirect(&body, edge, block, Vec::new());
            cx.count(&SPLIT_EDGES, 1);
        }
        rewiring.apply(&self.ir, graph)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: MakeJump<Block: Default>> Phase for SplitCriticalEdges<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}
