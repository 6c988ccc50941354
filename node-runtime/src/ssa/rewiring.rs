//! Changing where edges lead and what they pass, for arguments and phis alike.
//!
//! Changes are gathered and then written at once, so that no branch or phi is written twice. One at
//! a time, a switch with many cases or a phi with many operands would cost their square.

use std::collections::BTreeMap;
use std::fmt;

use super::body::count_mismatch;
use super::ir::{parameters_of, terminator_of};
use super::{Arguments, Body, Ir, Joins, Phis};
use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{FieldKind, Id, Node, NodeId};

/// Where an edge leads, and what it passes.
pub struct Exit<B> {
    pub block: Id<B>,
    pub arguments: Vec<NodeId>,
}

impl<B: Node> Exit<B> {
    pub fn of(body: &Body<B>, edge: CfgEdge) -> Self {
        Exit {
            block: body.node(edge.to),
            arguments: body.arguments(edge).to_vec(),
        }
    }
}

/// Gathers changes to a function's edges, and writes them at once. So a switch with many cases, or a
/// phi with many operands, is written only once.
pub struct Rewiring<B> {
    /// By block: all its edges as they are to be. None are left to a block that is to go.
    exits: BTreeMap<Id<B>, Vec<Exit<B>>>,
    /// Where those blocks led before.
    former_targets: Vec<Id<B>>,
    /// An owner or a yield whose edge was to be redirected.
    no_branch: Option<NodeId>,
}

impl<B: Node> Rewiring<B> {
    /// With no changes yet.
    pub fn new() -> Self {
        Rewiring {
            exits: BTreeMap::new(),
            former_targets: Vec::new(),
            no_branch: None,
        }
    }

    /// Leads an edge to `block`, with an argument for each of its parameters or phis.
    pub fn redirect(
        &mut self,
        body: &Body<B>,
        edge: CfgEdge,
        block: Id<B>,
        arguments: Vec<NodeId>,
    ) {
        if !body.ends_in_branch(edge.from) {
            self.no_branch = Some(body.terminator(edge.from));
            return;
        }
        let target = Exit { block, arguments };
        let source = body.node(edge.from);
        if !self.exits.contains_key(&source) {
            let present = body.edges(edge.from).map(|edge| Exit::of(body, edge));
            self.replace_all(body, edge.from, present.collect());
        }
        self.exits.entry(source).or_default()[edge.index] = target;
    }

    /// Changes all edges of a block. By the time of `apply`, its terminator must have as many.
    pub(super) fn replace_all(&mut self, body: &Body<B>, block: BlockId, targets: Vec<Exit<B>>) {
        let former = body.edges(block).map(|edge| body.node(edge.to));
        self.former_targets.extend(former);
        self.exits.insert(body.node(block), targets);
    }

    /// Gives arguments to the jump that ends `source`, which has led nowhere so far.
    pub(super) fn add_jump(&mut self, source: Id<B>, target: Exit<B>) {
        self.add_exits(source, vec![target]);
    }

    /// Likewise, for any terminator.
    pub(super) fn add_exits(&mut self, source: Id<B>, targets: Vec<Exit<B>>) {
        self.exits.insert(source, targets);
    }

    /// Makes phis forget a block that is about to be removed.
    pub(super) fn forget(&mut self, source: Id<B>, targets: impl Iterator<Item = Id<B>>) {
        self.former_targets.extend(targets);
        self.exits.insert(source, Vec::new());
    }

    /// Writes the changes.
    ///
    /// # Errors
    /// Before any edit: if an edge has the wrong number of arguments, or enters or leaves a region,
    /// or if two edges between the same blocks pass different values to phis. Also that of a hook.
    pub fn apply(self, ir: &impl Ir<Block = B>, graph: &mut Graph) -> PhaseResult {
        self.check(ir, graph)?;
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

    fn check(&self, ir: &impl Ir<Block = B>, graph: &Graph) -> PhaseResult {
        if let Some(node) = self.no_branch {
            return Err(format!("{node} is no branch: its edges enter or leave a region").into());
        }
        let has_phis = matches!(ir.joins(), Joins::Phis(_));
        for (source, targets) in &self.exits {
            let mut passed = BTreeMap::new();
            for Exit { block, arguments } in targets {
                graph.live((*block).into())?;
                let wanted = graph.targets(*block, ir.parameters().field()).len();
                if arguments.len() != wanted {
                    let mismatch = count_mismatch(arguments.len(), (*block).into(), wanted);
                    return Err(format!("block {source} {mismatch}").into());
                }
                if has_phis
                    && passed
                        .insert(block, arguments)
                        .is_some_and(|it| it != arguments)
                {
                    let cause = format!("passes different values to the phis of block {block}");
                    return Err(format!("block {source} {cause}; split one of the edges").into());
                }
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
                by_source.insert(source, &target.arguments);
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

impl<B: Node> Default for Rewiring<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B> fmt::Debug for Rewiring<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.exits.keys()).finish()
    }
}

/// Writing a branch costs much more than reading it.
fn passes_already<B>(
    hooks: &dyn Arguments,
    graph: &Graph,
    branch: NodeId,
    targets: &[Exit<B>],
) -> bool {
    let mut wanted = targets.iter();
    let mut are_same = true;
    hooks.each_list(graph, branch, &mut |list| {
        are_same &= wanted.next().is_some_and(|it| it.arguments == list);
    });
    are_same
}

fn retarget<B: Node>(graph: &mut Graph, branch: NodeId, targets: &[Exit<B>]) -> PhaseResult {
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
