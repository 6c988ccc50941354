//! Removing what has no effect on the result.

use crate::graph::Graph;
use crate::maps::{NodeMap, NodeSet};
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::NodeId;
use crate::ssa::edit::{erase, erase_unreachable};
use crate::ssa::form::if_supported;
use crate::ssa::{Body, Ir};

crate::counter!(static DEAD_INSTRUCTIONS = "ssa.dead_instructions");
crate::counter!(static DEAD_PARAMETERS = "ssa.dead_parameters");

/// Removes unreachable blocks, and the instructions and parameters that nothing with an effect
/// needs, whole dead cycles included. Floating constants with no use go too.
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
        let body = Body::read(&self.ir, graph, cx)?;
        let live = live_values(&self.ir, graph, &body);

        let blocks = body.cfg().blocks();
        let is_dead = |&node: &NodeId| !live.contains(node);
        let parameters = blocks.clone().skip(1).flat_map(|it| body.parameters(it));
        let parameters: Vec<_> = parameters.copied().filter(is_dead).collect();
        let instructions = blocks.flat_map(|block| body.straight_code(block));
        let instructions: Vec<_> = instructions.copied().filter(is_dead).collect();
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

fn live_values<I: Ir>(ir: &I, graph: &Graph, body: &Body<I::Block>) -> NodeSet {
    let mut pending = Vec::with_capacity(body.instruction_count());
    // By parameter: its block, and its position there.
    let mut parameters = NodeMap::with_capacity(graph.id_bound());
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
        pending.extend(body.branch_operands(graph, block));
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
        } else if graph.successors(value).next().is_none() {
            // A terminator may be a value too, and its own operands are already in.
            pending.extend(graph.inputs(value));
        }
    }
    live
}
