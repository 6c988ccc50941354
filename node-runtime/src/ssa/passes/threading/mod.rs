//! Using what a branch tells, and leading edges past the branches that are known on them.

mod facts;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::facts::{At, Facts, Test};
use super::choices::replace_by_regions;
use super::duplication::{Allowance, Duplicate, duplicate, is_copyable};
use crate::flow::{BlockId, CfgEdge};
use crate::graph::{Edge, Graph};
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Effects, Node, NodeId};
use crate::ssa::edit::{erase_unreachable, replace_by_jump};
use crate::ssa::form::if_supported;
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::{Body, Fold, MakeParameter};

crate::counter!(static IMPLIED_OPERANDS = "ssa.implied_operands");
crate::counter!(static IMPLIED_BRANCHES = "ssa.implied_branches");
crate::counter!(static THREADED_EDGES = "ssa.threaded_edges");

/// The most instructions of a block that are folded for each edge into it.
const MAX_FOLDED: usize = 16;

/// The most that a copy may have besides those that fold.
const MAX_COPIED: usize = 6;

/// Uses what a branch tells in the blocks that only one of its ways leads to.
///
/// - An operand becomes the constant that the branch's class `implies`.
/// - A branch or a choice goes the way that an earlier one with the same operands went.
/// - An edge on which the branch of its target is known gets a copy of that block, with a jump in
///   the place of the branch. The block may have 6 instructions besides those that fold, and
///   may not be the header of a loop.
///
/// Run [`sccp`](super::ConditionalConstants) and [`cleanup`](super::ControlFlowCleanUp) afterwards.
/// One run mends as many values as cost 4 million visits of blocks at worst, and otherwise takes
/// near-linear time.
#[derive(Clone, Debug)]
pub struct JumpThreading<I> {
    ir: I,
}

/// All that is to change, found before any edit.
struct Plan<C> {
    operands: Vec<(Edge, C)>,
    /// The one way of each branch or choice that is known.
    ways: Vec<CfgEdge>,
    /// By block and its way out: the edges into it on which it goes that way.
    threads: BTreeMap<(BlockId, usize), Vec<CfgEdge>>,
}

impl<C> Plan<C> {
    /// Mending the values of a copy would take a block that nothing reaches for another entry of
    /// its region. So copies wait for a run that cuts no edge, and each original keeps one.
    fn keep_blocks_reachable<B: Node>(&mut self, body: &Body<B>) {
        if self.ways.iter().any(|edge| body.ends_in_branch(edge.from)) {
            self.threads.clear();
        }
        let edges_into = body.edges_by_target();
        let mut taken = vec![0; edges_into.len()];
        self.threads.retain(|&(block, _), entries| {
            taken[block.index()] += entries.len();
            taken[block.index()] < edges_into.of(block.index()).len()
        });
    }
}

impl<I: Fold<Block: Default> + MakeParameter> JumpThreading<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        JumpThreading { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        erase_unreachable(ir, graph, cx)?;
        let body = Body::read(ir, graph, cx)?;
        let Plan {
            operands,
            ways,
            threads,
        } = self.plan(graph, &body);
        cx.count(&IMPLIED_OPERANDS, operands.len() as u64);
        for (edge, constant) in operands {
            let constant = ir.make_constant(graph, constant)?;
            if edge.field.accepts(graph.class_of(constant)) {
                graph.set_edge(edge, constant)?;
            }
        }

        let (branches, choices): (Vec<_>, Vec<_>) = ways
            .into_iter()
            .partition(|it| body.ends_in_branch(it.from));
        let mut is_decided = vec![false; body.cfg().blocks().len()];
        let mut rewiring = Rewiring::new();
        for &edge in &branches {
            is_decided[edge.from.index()] = true;
            replace_by_jump(
                ir,
                graph,
                &body,
                edge.from,
                Exit::of(&body, edge),
                &mut rewiring,
            )?;
        }
        let mut allowance = Allowance::new(&body);
        let mut duplicates = Vec::new();
        for ((block, way), entries) in threads {
            if !is_decided[block.index()] && allowance.take(graph, &body, block) {
                cx.count(&THREADED_EDGES, entries.len() as u64);
                let only_exit = Some(body.edge(block, way));
                duplicates.push(Duplicate {
                    block,
                    entries,
                    only_exit,
                });
            }
        }
        duplicate(ir, graph, &body, &duplicates, rewiring)?;
        let replaced = replace_by_regions(ir, graph, cx, &body, choices)?;
        cx.count(&IMPLIED_BRANCHES, (branches.len() + replaced) as u64);
        erase_unreachable(ir, graph, cx)
    }

    fn plan(&self, graph: &Graph, body: &Body<I::Block>) -> Plan<I::Constant> {
        let cfg = body.cfg();
        let mut plan = Plan {
            operands: Vec::new(),
            ways: Vec::new(),
            threads: BTreeMap::new(),
        };
        let mut facts = Facts::new(&self.ir, graph, body);
        let edges_into = body.edges_by_target();
        let mut pending = vec![cfg.entry()];
        while let Some(block) = pending.pop() {
            pending.extend(cfg.dominators().children(block));
            if let &[edge] = edges_into.of(block.index()) {
                facts.enter(graph, edge);
            }
            let at = At { block, edge: None };
            for &instruction in body.straight_code(block) {
                if graph
                    .inputs(instruction)
                    .any(|it| facts.implied(graph, it, at).is_some())
                {
                    let implied = |edge: Edge| Some((edge, facts.implied(graph, edge.target, at)?));
                    plan.operands
                        .extend(graph.input_edges(instruction).filter_map(implied));
                }
            }
            let test = facts.tests[block.index()].as_ref();
            let known = |value| facts.known(graph, value, at);
            if let Some(way) =
                test.and_then(|test| decide(&facts, graph, test, &test.operands, at, known))
            {
                plan.ways.push(body.edge(block, way));
                continue;
            }
            for edge in body.edges(block).filter(|_| body.ends_in_branch(block)) {
                if let Some(way) = self.way_after(&facts, graph, edge) {
                    plan.threads.entry((edge.to, way)).or_default().push(edge);
                }
            }
        }
        plan.ways.sort_unstable_by_key(|edge| edge.from);
        if body.has_regions() {
            plan.keep_blocks_reachable(body);
        }
        plan
    }

    /// The way that the edge's target takes whenever this edge leads there, if a copy would pay.
    fn way_after(&self, facts: &Facts<'_, I>, graph: &Graph, edge: CfgEdge) -> Option<usize> {
        let Facts { ir, body, .. } = *facts;
        let block = edge.to;
        let test = facts.tests[block.index()].as_ref()?;
        // Those are sorted, and one that is not earlier closes a loop.
        let sources = body.cfg().predecessors(block);
        let is_join = sources.len() > 1 && sources[sources.len() - 1] < block;
        if !is_join || !is_copyable(ir, graph, body, block, MAX_FOLDED) {
            return None;
        }

        let at = At {
            block: edge.from,
            edge: Some(edge),
        };
        let arguments = body
            .parameters(block)
            .iter()
            .copied()
            .zip(body.arguments(edge).iter().copied());
        let arguments: FxHashMap<NodeId, NodeId> = arguments.collect();
        let outside = |value: NodeId| arguments.get(&value).copied().unwrap_or(value);
        let mut folded: Vec<(NodeId, I::Constant)> = Vec::new();
        let known = |folded: &[(NodeId, I::Constant)], value| match folded
            .iter()
            .find(|it| it.0 == value)
        {
            Some((_, constant)) => Some(constant.clone()),
            None => facts.known(graph, outside(value), at),
        };
        for &instruction in body.straight_code(block) {
            if graph
                .inputs(instruction)
                .any(|operand| known(&folded, operand).is_some())
                && ir.effects(graph, instruction).are_within(Effects::MAY_TRAP)
                && let Some(constant) = ir.fold(graph, instruction, |it| known(&folded, it))
            {
                folded.push((instruction, constant));
            }
        }
        if body.straight_code(block).len() - folded.len() > MAX_COPIED {
            return None;
        }
        let operands: Vec<_> = test.operands.iter().map(|&it| outside(it)).collect();
        decide(facts, graph, test, &operands, at, |it| known(&folded, it))
    }
}

/// The way that the test takes, given its `operands` as they are called at this place.
fn decide<I: Fold>(
    facts: &Facts<'_, I>,
    graph: &Graph,
    test: &Test,
    operands: &[NodeId],
    at: At,
    known: impl Fn(NodeId) -> Option<I::Constant>,
) -> Option<usize> {
    let by_constants = || facts.ir.taken_successor(graph, test.node, known);
    let way = facts
        .repeated(graph, test, operands, at)
        .or_else(by_constants);
    way.filter(|&way| way < test.way_count)
}

#[node_derive::phase(crate = crate)]
impl<I: Fold<Block: Default> + MakeParameter> Phase for JumpThreading<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}
