//! Writing the parameters that the builder has found, and what is passed to them.

use crate::graph::{Graph, Spot};
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Id, Node, NodeId};
use crate::ssa::ir::code_of;
use crate::ssa::{Arguments, Ir, Joins, Phis};

/// What one block passes to a new parameter of another.
pub struct Addition<B> {
    pub source: Id<B>,
    pub target: Id<B>,
    pub parameter: NodeId,
    pub value: NodeId,
}

pub struct Plan<B> {
    /// Those to one parameter are together.
    pub additions: Vec<Addition<B>>,
    /// By placeholder that is not needed: its value, which may be another such placeholder.
    pub stand_ins: NodeMap<NodeId>,
}

impl<B: Node> Plan<B> {
    pub fn apply(mut self, ir: &impl Ir<Block = B>, graph: &mut Graph) -> PhaseResult {
        let stand_ins = &self.stand_ins;
        let final_value = |mut value| {
            while let Some(&next) = stand_ins.get(value) {
                value = next;
            }
            value
        };
        for (placeholder, &value) in stand_ins.iter() {
            graph.replace(placeholder, final_value(value))?;
        }
        for addition in &mut self.additions {
            addition.value = final_value(addition.value);
        }
        for own in self.additions.chunk_by(|a, b| a.parameter == b.parameter) {
            let end = Spot::end_of(own[0].target, ir.parameters());
            graph.move_to(own[0].parameter, end)?;
        }
        match ir.joins() {
            Joins::Arguments(hooks) => append_arguments(ir, hooks, graph, self.additions),
            Joins::Phis(hooks) => fill_phis(hooks, graph, &self.additions),
        }
    }
}

/// `additions` are in the order of the parameters.
fn append_arguments<I: Ir>(
    ir: &I,
    hooks: &dyn Arguments,
    graph: &mut Graph,
    mut additions: Vec<Addition<I::Block>>,
) -> PhaseResult {
    additions.sort_by_key(|it| (it.source, it.target));
    for own in additions.chunk_by(|a, b| a.source == b.source) {
        let branch = code_of(ir, graph, own[0].source).next_back();
        let branch = branch.expect("a source holds a branch");
        let mut lists = Vec::new();
        for (index, target) in graph.successors(branch).enumerate() {
            let mut list = Vec::new();
            hooks.arguments(graph, branch, index, &mut list);
            let start = own.partition_point(|it| NodeId::from(it.target) < target);
            let end = own.partition_point(|it| NodeId::from(it.target) <= target);
            list.extend(own[start..end].iter().map(|it| it.value));
            lists.push(list);
        }
        hooks.set_arguments(graph, branch, lists)?;
    }
    Ok(())
}

fn fill_phis<B>(hooks: &dyn Phis<B>, graph: &mut Graph, additions: &[Addition<B>]) -> PhaseResult {
    for own in additions.chunk_by(|a, b| a.parameter == b.parameter) {
        let incoming = own.iter().map(|it| (it.source, it.value));
        hooks.set_incoming(graph, own[0].parameter, incoming.collect())?;
    }
    Ok(())
}
