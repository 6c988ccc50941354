//! Changing where edges lead and what they pass, for arguments and phis alike.
//!
//! Changes are gathered and then written at once, so that no branch or phi is written twice. One at
//! a time, a switch with many cases or a phi with many operands would cost their square.

use std::collections::BTreeMap;

use super::ir::{parameters_of, terminator_of};
use super::{Arguments, Body, Ir, Joins, Phis};
use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{FieldKind, Id, Node, NodeId};

/// Where an edge leads, and what it passes.
pub struct Target<B> {
    pub block: Id<B>,
    pub arguments: Vec<NodeId>,
}

impl<B: Node> Target<B> {
    pub fn of(body: &Body<B>, edge: CfgEdge) -> Self {
        Target {
            block: body.node(edge.to),
            arguments: body.arguments(edge).to_vec(),
        }
    }
}

pub struct Rewiring<B> {
    /// By block: all its edges as they are to be. None are left to a block that is to go.
    exits: BTreeMap<Id<B>, Vec<Target<B>>>,
    /// Where those blocks led before.
    former_targets: Vec<Id<B>>,
}

impl<B: Node> Rewiring<B> {
    pub fn new() -> Self {
        Rewiring {
            exits: BTreeMap::new(),
            former_targets: Vec::new(),
        }
    }

    /// Changes one edge.
    pub fn redirect(&mut self, body: &Body<B>, edge: CfgEdge, target: Target<B>) {
        let source = body.node(edge.from);
        if !self.exits.contains_key(&source) {
            let present = body.edges(edge.from).map(|edge| Target::of(body, edge));
            self.replace_all(body, edge.from, present.collect());
        }
        self.exits.entry(source).or_default()[edge.index] = target;
    }

    /// Changes all edges of a block. By the time of `apply`, its terminator must have as many.
    pub fn replace_all(&mut self, body: &Body<B>, block: BlockId, targets: Vec<Target<B>>) {
        let former = body.edges(block).map(|edge| body.node(edge.to));
        self.former_targets.extend(former);
        self.exits.insert(body.node(block), targets);
    }

    /// Gives arguments to the jump that ends `source`, which has led nowhere so far.
    pub fn add_jump(&mut self, source: Id<B>, target: Target<B>) {
        self.exits.insert(source, vec![target]);
    }

    /// Makes phis forget a block that is about to be removed.
    pub fn forget(&mut self, source: Id<B>, targets: impl Iterator<Item = Id<B>>) {
        self.former_targets.extend(targets);
        self.exits.insert(source, Vec::new());
    }

    pub fn apply(self, ir: &impl Ir<Block = B>, graph: &mut Graph) -> PhaseResult {
        if let Joins::Phis(hooks) = ir.joins() {
            self.write_phis(ir, hooks, graph)?;
        }
        for (source, targets) in self.exits {
            if targets.is_empty() {
                continue;
            }
            let branch = terminator_of(ir, graph, source)?;
            retarget(graph, branch, &targets)?;
            if let Joins::Arguments(hooks) = ir.joins()
                && !passes_already(hooks, graph, branch, &targets)
            {
                let lists = targets.into_iter().map(|target| target.arguments);
                hooks.set_arguments(graph, branch, lists.collect())?;
            }
        }
        Ok(())
    }

    fn write_phis(
        &self,
        ir: &impl Ir<Block = B>,
        hooks: &dyn Phis<B>,
        graph: &mut Graph,
    ) -> PhaseResult {
        // By block: the arguments that each changed block passes it.
        let mut arrivals: BTreeMap<Id<B>, BTreeMap<Id<B>, &[NodeId]>> = BTreeMap::new();
        for &block in &self.former_targets {
            arrivals.entry(block).or_default();
        }
        for (&source, targets) in &self.exits {
            for target in targets {
                let by_source = arrivals.entry(target.block).or_default();
                let parallel = by_source.insert(source, &target.arguments);
                debug_assert!(parallel.is_none_or(|other| other == target.arguments));
            }
        }
        for (block, by_source) in arrivals {
            let phis: Vec<_> = parameters_of(ir, graph, block).collect();
            for (position, phi) in phis.into_iter().enumerate() {
                let mut incoming = Vec::new();
                hooks.incoming(graph, phi, &mut incoming);
                incoming.retain(|(source, _)| !self.exits.contains_key(source));
                for (&source, arguments) in &by_source {
                    incoming.push((source, arguments[position]));
                }
                hooks.set_incoming(graph, phi, incoming)?;
            }
        }
        Ok(())
    }
}

/// Writing a branch costs much more than reading it.
fn passes_already<B>(
    hooks: &dyn Arguments,
    graph: &Graph,
    branch: NodeId,
    targets: &[Target<B>],
) -> bool {
    let mut present = Vec::new();
    for (index, target) in targets.iter().enumerate() {
        present.clear();
        hooks.arguments(graph, branch, index, &mut present);
        if present != target.arguments {
            return false;
        }
    }
    true
}

fn retarget<B: Node>(graph: &mut Graph, branch: NodeId, targets: &[Target<B>]) -> PhaseResult {
    let wanted = targets.iter().map(|target| NodeId::from(target.block));
    if graph.successors(branch).eq(wanted) {
        return Ok(());
    }
    let mut edges: Vec<_> = graph.edges(branch).collect();
    edges.retain(|edge| edge.field.kind() == FieldKind::Successor);
    debug_assert_eq!(edges.len(), targets.len());
    for (edge, target) in edges.into_iter().zip(targets) {
        graph.set_edge(edge, target.block)?;
    }
    Ok(())
}
