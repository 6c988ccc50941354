//! Setting a parameter's local once, before the branches that all pass it the same value.
//!
//! In `x = 1; if a goto exit; if b goto exit`, SSA form passes the 1 on each edge, and each would
//! need code to store it. A *preset* is an instruction that gives the value before the first
//! branch. It is passed instead, and so can have the local of the parameter.

use node_runtime::NodeMap;
use node_runtime::flow::{BlockId, CfgEdge};
use node_runtime::prelude::*;
use node_runtime::ssa::Body;

use super::Layout;
use crate::ir::{self, Block, Branch};
use crate::op::Op;

/// A copy stays even if it does not get the parameter's local, so it must promise to save more.
const MIN_EDGES_FOR_COPY: usize = 3;

pub struct Presets {
    /// By preset of a constant: its parameter.
    parameters: NodeMap<NodeId>,
}

/// An argument that a preset takes the place of.
struct Replacement {
    edge: CfgEdge,
    position: usize,
    preset: NodeId,
}

impl Presets {
    pub fn add(graph: &mut Graph, layout: &Layout) -> PhaseResult<Self> {
        let body = &*layout.body;
        let mut presets = Presets {
            parameters: NodeMap::new(),
        };
        let mut replacements = Vec::new();
        for entries in edges_with_arguments(body).chunk_by(|a, b| a.to == b.to) {
            for (position, &parameter) in body.parameters(entries[0].to).iter().enumerate() {
                let argument_of = |edge: &CfgEdge| body.arguments(*edge)[position];
                for run in entries.chunk_by(|a, b| argument_of(a) == argument_of(b)) {
                    let argument = argument_of(&run[0]);
                    if !pays(graph, layout, run, argument, parameter) {
                        continue;
                    }
                    let preset = presets.make(graph, argument, parameter)?;
                    let terminator = body.terminator(common_source(body, run));
                    graph.insert_before(layout.stacking.statement_start(terminator), preset)?;
                    replacements.extend(run.iter().map(|&edge| Replacement {
                        edge,
                        position,
                        preset,
                    }));
                }
            }
        }
        replace_arguments(graph, body, replacements)?;
        Ok(presets)
    }

    /// The parameter that the value is for, if it is the preset of a constant.
    pub fn parameter_of(&self, value: NodeId) -> Option<NodeId> {
        self.parameters.get(value).copied()
    }

    fn make(
        &mut self,
        graph: &mut Graph,
        argument: NodeId,
        parameter: NodeId,
    ) -> PhaseResult<NodeId> {
        let ty = ir::type_of(graph, parameter);
        let Some(constant) = ir::constant_of(graph, argument) else {
            return Ok(ir::operation(graph, Op::Nop, ty, &[argument])?.into());
        };
        let preset = ir::operation(graph, constant, ty, &[])?.into();
        self.parameters.insert(preset, parameter);
        Ok(preset)
    }
}

/// In the order of their targets, and then of their sources.
fn edges_with_arguments(body: &Body<Block>) -> Vec<CfgEdge> {
    let edges = body.cfg().blocks().flat_map(|block| body.edges(block));
    let mut edges: Vec<_> = edges
        .filter(|edge| !body.parameters(edge.to).is_empty())
        .collect();
    edges.sort_by_key(|edge| edge.to);
    edges
}

fn pays(
    graph: &Graph,
    layout: &Layout,
    run: &[CfgEdge],
    argument: NodeId,
    parameter: NodeId,
) -> bool {
    let body = &*layout.body;
    if ir::constant_of(graph, argument).is_none() {
        let is_copied = layout.locals.get(argument) != layout.locals.get(parameter);
        return is_copied
            && run.len() >= MIN_EDGES_FOR_COPY
            && is_ready(layout, argument, common_source(body, run));
    }
    let &[edge] = run else { return true };
    // It lets `br_if` stand for `if`, which is not worth a store in each round of a loop.
    let is_conditional = body.edges(edge.from).len() > 1;
    let left_loop = body.cfg().loops().outermost_without(edge.from, edge.to);
    is_conditional && left_loop.is_none()
}

/// Whether the value is there before the last statement of a block that it is passed from.
fn is_ready(layout: &Layout, value: NodeId, block: BlockId) -> bool {
    let last_start = layout
        .stacking
        .statement_start(layout.body.terminator(block));
    layout.stacking.statement_start(value) != last_start
}

/// The last block that comes before all the edges.
fn common_source(body: &Body<Block>, edges: &[CfgEdge]) -> BlockId {
    let dominators = body.cfg().dominators();
    let sources = edges.iter().map(|edge| edge.from);
    let common = sources.reduce(|a, b| dominators.common(a, b).expect("both are reachable"));
    common.expect("a run has an edge")
}

/// Each branch is updated once, since an update costs all its arguments.
fn replace_arguments(
    graph: &mut Graph,
    body: &Body<Block>,
    mut replacements: Vec<Replacement>,
) -> PhaseResult {
    replacements.sort_by_key(|it| it.edge.from);
    for own in replacements.chunk_by(|a, b| a.edge.from == b.edge.from) {
        let terminator = body.terminator(own[0].edge.from);
        let branch: Id<Branch> = graph.downcast(terminator).expect("it has edges");
        graph.update(branch, |branch| {
            for it in own {
                branch.targets[it.edge.index].arguments[it.position] = it.preset;
            }
        })?;
    }
    Ok(())
}
