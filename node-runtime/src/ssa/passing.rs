//! Passing values to parameters or phis that are new.

use super::ir::{last_of, lists_of};
use super::{Arguments, Ir, Joins, Phis};
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{Id, NodeId};

/// What one block passes to a new parameter of another.
pub struct Addition<B> {
    pub source: Id<B>,
    pub target: Id<B>,
    pub parameter: NodeId,
    pub value: NodeId,
}

/// `additions` are in the order of the parameters, and those to one parameter are together.
pub fn pass<I: Ir>(ir: &I, graph: &mut Graph, additions: Vec<Addition<I::Block>>) -> PhaseResult {
    match ir.joins() {
        Joins::Arguments(hooks) => append_arguments(ir, hooks, graph, additions),
        Joins::Phis(hooks) => fill_phis(hooks, graph, &additions),
    }
}

fn append_arguments<I: Ir>(
    ir: &I,
    hooks: &dyn Arguments,
    graph: &mut Graph,
    mut additions: Vec<Addition<I::Block>>,
) -> PhaseResult {
    additions.sort_by_key(|it| (it.source, it.target));
    for own in additions.chunk_by(|a, b| a.source == b.source) {
        let branch = last_of(ir, graph, own[0].source);
        let branch = branch.expect("a source holds a branch");
        let mut lists = lists_of(hooks, graph, branch);
        for (list, target) in lists.iter_mut().zip(graph.successors(branch)) {
            let start = own.partition_point(|it| NodeId::from(it.target) < target);
            let end = own.partition_point(|it| NodeId::from(it.target) <= target);
            list.extend(own[start..end].iter().map(|it| it.value));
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
