//! Setting a parameter's local once, before the branches that all pass it the same value.
//!
//! In `x = 1; if a goto exit; if b goto exit`, SSA form passes the 1 on each edge, and each would
//! need code to store it. A *preset* is an instruction that gives the value before the first
//! branch. It is passed instead, and so can have the local of the parameter.

use std::cell::LazyCell;

use node_runtime::NodeMap;
use node_runtime::flow::CfgEdge;
use node_runtime::prelude::*;
use node_runtime::ssa::{Arguments, Block, Body, Standard};

use super::Layout;
use super::locals::Locals;
use crate::ir::{self, Operation};
use crate::op::Op;

/// To tell whether a value that is no constant needs a preset takes a trial assignment of locals,
/// and such a copy stays even if it does not get the parameter's. So it must promise to save more.
const MIN_EDGES_FOR_COPY: usize = 6;

pub struct Presets {
    /// By preset of a constant: its parameter.
    parameters: NodeMap<NodeId>,
}

/// Edges into one block, one after the other, that pass one value to a parameter.
struct Run<'a> {
    edges: &'a [CfgEdge],
    position: usize,
    parameter: NodeId,
    argument: NodeId,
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
        let edges = edges_with_arguments(body);
        for run in runs_that_pay(graph, layout, &edges) {
            let preset = presets.make(graph, &run)?;
            graph.insert_before(run.place(layout), preset)?;
            replacements.extend(run.edges.iter().map(|&edge| Replacement {
                edge,
                position: run.position,
                preset,
            }));
        }
        replace_arguments(graph, body, replacements)?;
        Ok(presets)
    }

    /// The parameter that the value is for, if it is the preset of a constant.
    pub fn parameter_of(&self, value: NodeId) -> Option<NodeId> {
        self.parameters.get(value).copied()
    }

    fn make(&mut self, graph: &mut Graph, run: &Run<'_>) -> PhaseResult<NodeId> {
        let ty = ir::type_of(graph, run.parameter).expect("it is a value");
        if !ir::is_constant(graph, run.argument) {
            let copy = Operation::within(ty, Op::Nop, &[run.argument]);
            return Ok(graph.add(copy)?.into());
        }
        let constant = ir::op_of(graph, run.argument).expect("a constant is an operator");
        let preset = graph.add(Operation::within(ty, constant, &[]))?.into();
        self.parameters.insert(preset, run.parameter);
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

fn runs_that_pay<'a>(graph: &Graph, layout: &Layout, edges: &'a [CfgEdge]) -> Vec<Run<'a>> {
    let body = &*layout.body;
    let locals_without_presets = LazyCell::new(|| Locals::new(graph, layout));
    let pays = |run: &Run<'_>| match ir::is_constant(graph, run.argument) {
        true => run.edges.len() > 1 || saves_an_if(body, run.edges[0]),
        false => run.suits_copy(layout) && run.needs_stores(&locals_without_presets),
    };
    let mut runs = Vec::new();
    for entries in edges.chunk_by(|a, b| a.to == b.to) {
        for (position, &parameter) in body.parameters(entries[0].to).iter().enumerate() {
            let argument_of = |edge: &CfgEdge| body.arguments(*edge)[position];
            let alike = entries.chunk_by(|a, b| argument_of(a) == argument_of(b));
            let own = alike.map(|edges| Run {
                edges,
                position,
                parameter,
                argument: argument_of(&edges[0]),
            });
            runs.extend(own.filter(pays));
        }
    }
    runs
}

/// An edge with no store can be a `br_if`. That is not worth a store in each round of a loop.
fn saves_an_if(body: &Body<Block>, edge: CfgEdge) -> bool {
    let is_conditional = body.edges(edge.from).len() > 1;
    let left_loop = body.cfg().loops().outermost_without(edge.from, edge.to);
    is_conditional && left_loop.is_none()
}

impl Run<'_> {
    /// The instruction that its preset goes before: the last statement that all its edges follow.
    fn place(&self, layout: &Layout) -> NodeId {
        let dominators = layout.body.cfg().dominators();
        let sources = self.edges.iter().map(|edge| edge.from);
        let common = sources.reduce(|a, b| dominators.common(a, b).expect("both are reachable"));
        let terminator = layout.body.terminator(common.expect("a run has an edge"));
        layout.stacking.statement_start(terminator)
    }

    /// A value that the last statement itself computes comes too late.
    fn suits_copy(&self, layout: &Layout) -> bool {
        self.edges.len() >= MIN_EDGES_FOR_COPY
            && layout.stacking.statement_start(self.argument) != self.place(layout)
    }

    fn needs_stores(&self, locals: &Locals) -> bool {
        locals.get(self.argument) != locals.get(self.parameter)
    }
}

/// Each branch is updated once, since an update costs all its arguments.
fn replace_arguments(
    graph: &mut Graph,
    body: &Body<Block>,
    mut replacements: Vec<Replacement>,
) -> PhaseResult {
    replacements.sort_by_key(|it| it.edge.from);
    for own in replacements.chunk_by(|a, b| a.edge.from == b.edge.from) {
        let source = own[0].edge.from;
        let edges = body.edges(source);
        let mut lists: Vec<_> = edges.map(|edge| body.arguments(edge).to_vec()).collect();
        for it in own {
            lists[it.edge.index][it.position] = it.preset;
        }
        Standard.set_arguments(graph, body.terminator(source), lists)?;
    }
    Ok(())
}
