//! Giving some edges into a block a copy of it, and mending the uses of its values.

use rustc_hash::FxHashMap;

use crate::flow::{BlockId, CfgEdge};
use crate::graph::{Edge, Graph, Spot};
use crate::maps::{NodeMap, NodeSet};
use crate::phase::PhaseResult;
use crate::schema::{Id, IdMap, Node, NodeId};
use crate::ssa::edit::{is_needed_as_it_is, list_beside};
use crate::ssa::regions::segments::Start;
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::{Body, Builder, Joins, MakeJump, MakeParameter, Phis, Variable};

/// Mending a value may cost a walk over all blocks. One run of a pass pays for so many visits.
const MAX_VISITS: usize = 4_000_000;

/// One that is yet to be made.
pub struct Duplicate {
    pub block: BlockId,
    /// They lead to the copy from now on.
    pub entries: Vec<CfgEdge>,
    /// If given, the copy jumps along this edge and has no branch.
    pub only_exit: Option<CfgEdge>,
}

/// Tells which blocks can be copied, within the budget of one run.
pub struct Allowance {
    /// How many more values that are used outside their block.
    values: usize,
}

impl Allowance {
    pub fn new<B: Node>(body: &Body<B>) -> Self {
        let values = MAX_VISITS / body.cfg().blocks().len();
        Allowance { values }
    }

    /// Takes the block's cost, if that is left and its values can be mended. It costs the uses of its values.
    pub fn take<B: Node>(&mut self, graph: &Graph, body: &Body<B>, block: BlockId) -> bool {
        let home = Some(body.node(block).into());
        let is_used_outside =
            |&&value: &&NodeId| graph.users(value).any(|it| graph.parent(it) != home);
        let values = body
            .parameters(block)
            .iter()
            .chain(body.straight_code(block));
        let mut count = 0;
        for &value in values.filter(is_used_outside) {
            // No parameter could stand for it, as a pick in another block would need.
            if graph.results(value).count() > 1 || is_needed_as_it_is(graph, value) {
                return false;
            }
            count += 1;
        }
        let left = self.values.checked_sub(count);
        self.values = left.unwrap_or(self.values);
        left.is_some()
    }
}

/// Whether the block is a whole one, of at most so many instructions, that only branches at its end.
pub fn is_copyable<I: MakeJump>(
    ir: &I,
    graph: &Graph,
    body: &Body<I::Block>,
    block: BlockId,
    max_len: usize,
) -> bool {
    body.start(block) == Start::Block
        && block != body.cfg().entry()
        && body.straight_code(block).len() <= max_len
        && body.only_branches(ir, graph, block)
}

/// Makes the copies, and then writes `rewiring`. Every block must be reachable, and with regions
/// must stay so. The copies may be left with parameters that are not needed.
pub fn duplicate<I: MakeJump<Block: Default> + MakeParameter>(
    ir: &I,
    graph: &mut Graph,
    body: &Body<I::Block>,
    duplicates: &[Duplicate],
    mut rewiring: Rewiring<I::Block>,
) -> PhaseResult {
    if duplicates.is_empty() {
        return rewiring.apply(ir, graph);
    }
    let mut builder = Builder::new(ir);
    for owner in body.owners() {
        builder.pass_owner(body.node(owner.before), owner.node);
    }
    // Each value of an original is a variable, which that and each copy assign.
    let mut variables: NodeMap<Variable> = NodeMap::new();
    let mut new_targets = FxHashMap::default();
    let mut new_blocks = Vec::new();
    for Duplicate { entries, .. } in duplicates {
        let copy = graph.add(I::Block::default())?;
        new_blocks.push(copy);
        for &edge in entries {
            new_targets.insert(edge, copy);
            rewiring.redirect(body, edge, copy, body.arguments(edge).to_vec());
        }
    }
    for (duplicate, copy) in duplicates.iter().zip(new_blocks) {
        let block = duplicate.block;
        // A copy leads where its original now does, or a loop after both would get two entries.
        let target_of = |edge: CfgEdge| {
            new_targets
                .get(&edge)
                .copied()
                .unwrap_or(body.node(edge.to))
        };
        let copies = fill_copy(
            ir,
            graph,
            body,
            block,
            copy,
            duplicate.only_exit.map(target_of),
        )?;
        rewiring.add_exits(copy, exits_of_copy(body, duplicate, &copies, target_of));
        for &value in body
            .parameters(block)
            .iter()
            .chain(body.straight_code(block))
        {
            let variable = *variables.get_or_insert_with(value, || builder.variable(value));
            builder.write(body.node(block), variable, value);
            builder.write(copy, variable, copies.get(value).expect("it was copied"));
        }
    }
    rewiring.apply(ir, graph)?;

    let mut phis = NodeSet::new();
    for (value, &variable) in variables.iter() {
        for edge in Vec::from_iter(graph.uses(value)) {
            let Some(Edge { source, field, .. }) = graph.parent_edge(edge.source) else {
                continue;
            };
            if field == ir.parameters().field() {
                phis.insert(edge.source);
            } else if let Some(block) = graph
                .downcast(source)
                .filter(|_| graph.parent(value) != Some(source))
            {
                let arriving = builder.read(graph, block, variable)?;
                graph.set_edge(edge, arriving)?;
            }
        }
    }
    if let Joins::Phis(hooks) = ir.joins() {
        for phi in phis.iter() {
            mend_phi(hooks, graph, &mut builder, &variables, phi)?;
        }
    }
    builder.finish(graph)
}

/// A phi uses each value at the end of the block that it comes from.
fn mend_phi<I: MakeParameter>(
    hooks: &dyn Phis<I::Block>,
    graph: &mut Graph,
    builder: &mut Builder<I>,
    variables: &NodeMap<Variable>,
    phi: NodeId,
) -> PhaseResult {
    let mut incoming = Vec::new();
    hooks.incoming(graph, phi, &mut incoming);
    for (source, value) in &mut incoming {
        if let Some(&variable) = variables.get(*value) {
            *value = builder.read(graph, *source, variable)?;
        }
    }
    hooks.set_incoming(graph, phi, incoming)
}

/// With a `jump_target`, the copy has a jump there in the place of the branch.
fn fill_copy<I: MakeJump + MakeParameter>(
    ir: &I,
    graph: &mut Graph,
    body: &Body<I::Block>,
    block: BlockId,
    copy: Id<I::Block>,
    jump_target: Option<Id<I::Block>>,
) -> PhaseResult<IdMap> {
    list_beside(graph, copy.into(), body.node(block).into(), Spot::before)?;
    let mut parameters = Vec::new();
    for &original in body.parameters(block) {
        let parameter = ir.make_parameter(graph, original)?;
        graph.move_to(parameter, Spot::end_of(copy, ir.parameters()))?;
        parameters.push((original, parameter));
    }
    let code = match jump_target {
        Some(_) => body.straight_code(block),
        None => body.code(block),
    };
    let copies = graph.copy(code.iter().copied(), &parameters)?;
    let jump = jump_target.map(|target| ir.make_jump(graph, target));
    for instruction in code
        .iter()
        .filter_map(|&it| copies.get(it))
        .chain(jump.transpose()?)
    {
        graph.move_to(instruction, Spot::end_of(copy, ir.code()))?;
    }
    Ok(copies)
}

fn exits_of_copy<B: Node>(
    body: &Body<B>,
    duplicate: &Duplicate,
    copies: &IdMap,
    target_of: impl Fn(CfgEdge) -> Id<B>,
) -> Vec<Exit<B>> {
    let exit_like = |edge: CfgEdge| {
        let arguments = body.arguments(edge).iter();
        Exit {
            block: target_of(edge),
            arguments: arguments.map(|&it| copies.get(it).unwrap_or(it)).collect(),
        }
    };
    match duplicate.only_exit {
        Some(edge) => vec![exit_like(edge)],
        None => body.edges(duplicate.block).map(exit_like).collect(),
    }
}
