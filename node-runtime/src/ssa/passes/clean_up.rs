//! Tidying the control flow.

use super::skipping::skip_empty_blocks;
use crate::flow::adjacency::Adjacency;
use crate::graph::{Graph, Spot};
use crate::maps::{NodeMap, NodeSet};
use crate::phase::{Context, Phase, PhaseResult};
use crate::ssa::edit::{erase, erase_unreachable};
use crate::ssa::form::if_supported;
use crate::ssa::ir::terminator_of;
use crate::ssa::redundant::{Value, stand_ins};
use crate::ssa::regions::segments::Start;
use crate::ssa::{Body, Ir, MakeJump};

crate::counter!(static REDUNDANT_PARAMETERS = "ssa.redundant_parameters");
crate::counter!(static MERGED_BLOCKS = "ssa.merged_blocks");

/// Tidies the control flow, in near-linear time. It does each of these once, in order:
///
/// 1. It removes unreachable blocks.
/// 2. It drops the parameters that always get one value, whole cycles of them too.
/// 3. It leads edges past blocks that only jump on, unless that would copy an argument onto several
///    edges or skip a loop's header. A branch whose edges are then all alike becomes a jump.
/// 4. It merges a block into the one that jumps to it, if nothing else does.
#[derive(Clone, Debug)]
pub struct ControlFlowCleanUp<I> {
    ir: I,
}

impl<I: MakeJump> ControlFlowCleanUp<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        ControlFlowCleanUp { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        erase_unreachable(ir, graph, cx)?;
        let body = Body::read(ir, graph, cx)?;
        drop_redundant_parameters(ir, graph, cx, &body)?;
        let body = Body::read(ir, graph, cx)?;
        skip_empty_blocks(ir, graph, cx, &body)?;
        erase_unreachable(ir, graph, cx)?;
        let body = Body::read(ir, graph, cx)?;
        merge_blocks(ir, graph, cx, &body)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: MakeJump> Phase for ControlFlowCleanUp<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

fn drop_redundant_parameters<I: Ir>(
    ir: &I,
    graph: &mut Graph,
    cx: &mut Context,
    body: &Body<I::Block>,
) -> PhaseResult {
    if body.join_count() == 0 {
        return Ok(());
    }
    let blocks = body.cfg().blocks().skip(1);
    let parameters = body.joins();
    let mut numbers = NodeMap::with_capacity(graph.id_bound());
    numbers.extend(parameters.iter().copied().zip(0..));
    let as_value = |node| match numbers.get(node) {
        Some(&number) => Value::Join(number),
        None => Value::Node(node),
    };
    // These are left unused, for `dce` to drop with what is carried and yielded for them.
    let beside_regions = blocks
        .clone()
        .filter(|&block| body.start(block) != Start::Block);
    let of_regions: NodeSet = beside_regions
        .flat_map(|it| body.parameters(it))
        .copied()
        .collect();
    let edges_into = body.edges_by_target();
    let mut arguments = Adjacency::with_capacity(parameters.len(), 2 * parameters.len());
    let mut lists = Vec::new();
    for block in blocks {
        let count = body.parameters(block).len();
        if count == 0 {
            continue;
        }
        lists.clear();
        lists.extend(
            edges_into
                .of(block.index())
                .iter()
                .map(|&edge| body.arguments(edge)),
        );
        for position in 0..count {
            arguments.push_list(lists.iter().map(|list| as_value(list[position])));
        }
    }

    let mut redundant = Vec::new();
    for (&parameter, stand_in) in parameters.iter().zip(stand_ins(&arguments)) {
        let node = match stand_in {
            Value::Node(node) => node,
            Value::Join(number) => parameters[number as usize],
        };
        if node == parameter {
            continue;
        }
        if graph.use_count(parameter) > 0 {
            graph.replace_uses(parameter, node)?;
        }
        if !of_regions.contains(parameter) {
            redundant.push(parameter);
        }
    }
    cx.count(&REDUNDANT_PARAMETERS, redundant.len() as u64);
    erase(ir, graph, &redundant, &[])
}

/// A chain is merged from its front, so that each instruction moves once.
fn merge_blocks<I: Ir>(
    ir: &I,
    graph: &mut Graph,
    cx: &mut Context,
    body: &Body<I::Block>,
) -> PhaseResult {
    let cfg = body.cfg();
    let mut emptied = Vec::new();
    for block in cfg.blocks().skip(1) {
        let &[source] = cfg.predecessors(block) else {
            continue;
        };
        if !body.parameters(block).is_empty() || !body.ends_in_jump(ir, graph, source) {
            continue;
        }
        let jump = body.terminator(source);
        let head = graph.parent(jump).expect("a terminator is in a block");
        let first = body.code(block)[0];
        let last = match body.ends_in_branch(block) {
            true => body.terminator(block),
            false => terminator_of(ir, graph, body.node(block))?,
        };
        graph.splice(first, last, Spot::before(jump))?;
        graph.remove_subtree(jump)?;
        // Phis name the block that a value comes from.
        graph.replace_uses(body.node(block), head)?;
        emptied.push(body.node(block));
    }
    cx.count(&MERGED_BLOCKS, emptied.len() as u64);
    graph.detach_all(emptied.iter().copied())?;
    Ok(graph.remove_all(emptied)?)
}
