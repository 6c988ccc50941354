//! The edits that the passes share. Each is linear, also where a list is a `Vec`.

use super::body::control_flow;
use super::ir::{code_of, parameters_of};
use super::rewiring::{Rewiring, Target};
use super::{Arguments, Body, Ir, Joins, MakeJump};
use crate::flow::BlockId;
use crate::graph::{Graph, Spot};
use crate::maps::NodeSet;
use crate::phase::{Context, PhaseResult};
use crate::schema::{FieldKind, Id, Node, NodeId, PartMut, Parts};

crate::counter!(static UNREACHABLE_BLOCKS = "ssa.unreachable_blocks");

/// Removes parameters with their arguments, and instructions. Only they may use each other.
pub fn erase(
    ir: &impl Ir,
    graph: &mut Graph,
    parameters: &[NodeId],
    instructions: &[NodeId],
) -> PhaseResult {
    if let Joins::Arguments(hooks) = ir.joins()
        && !parameters.is_empty()
    {
        drop_arguments(ir, hooks, graph, parameters)?;
    }
    let nodes = parameters.iter().chain(instructions).copied();
    graph.detach_all(nodes.clone())?;
    Ok(graph.remove_all(nodes)?)
}

fn drop_arguments<I: Ir>(
    ir: &I,
    hooks: &dyn Arguments,
    graph: &mut Graph,
    parameters: &[NodeId],
) -> PhaseResult {
    let doomed: NodeSet = parameters.iter().copied().collect();
    let owners = parameters.iter().filter_map(|&it| graph.parent(it));
    let shrinking: NodeSet = owners.collect();
    let branches = shrinking.iter().flat_map(|it| graph.predecessor_nodes(it));
    let branches: NodeSet = branches.collect();
    for branch in branches.iter() {
        let mut lists = Vec::new();
        for (index, target) in graph.successors(branch).enumerate() {
            let mut list = Vec::new();
            hooks.arguments(graph, branch, index, &mut list);
            if shrinking.contains(target)
                && let Some(block) = graph.downcast(target)
            {
                let mut receivers = parameters_of(ir, graph, block);
                list.retain(|_| receivers.next().is_none_or(|it| !doomed.contains(it)));
            }
            lists.push(list);
        }
        hooks.set_arguments(graph, branch, lists)?;
    }
    Ok(())
}

/// Removes the blocks that the entry does not reach.
pub fn remove_unreachable<I: Ir>(ir: &I, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
    let cfg = control_flow(ir, graph, cx)?;
    if graph.count_of::<I::Block>() == cfg.blocks().len() {
        return Ok(());
    }
    let reached: NodeSet = cfg.blocks().map(|block| *cfg.label(block)).collect();
    let mut blocks: Vec<_> = graph.nodes_of::<I::Block>().collect();
    blocks.retain(|&block| !reached.contains(block));
    cx.count(&UNREACHABLE_BLOCKS, blocks.len() as u64);

    let mut rewiring = Rewiring::new();
    let mut nodes = Vec::new();
    for &block in &blocks {
        let terminator = code_of(ir, graph, block).next_back();
        let targets = terminator.into_iter().flat_map(|it| graph.successors(it));
        let survivors = targets.filter(|&target| reached.contains(target));
        rewiring.forget(block, survivors.filter_map(|it| graph.downcast(it)));
        nodes.extend(graph.subtree(block));
    }
    rewiring.apply(ir, graph)?;
    graph.detach_all(blocks)?;
    Ok(graph.remove_all(nodes)?)
}

/// Puts a jump in the place of a block's terminator.
pub fn replace_by_jump<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    body: &Body<I::Block>,
    block: BlockId,
    target: Target<I::Block>,
    rewiring: &mut Rewiring<I::Block>,
) -> PhaseResult {
    let jump = ir.make_jump(graph, target.block)?;
    graph.replace(body.terminator(block), jump)?;
    rewiring.replace_all(body, block, vec![target]);
    Ok(())
}

/// Adds a block that has these parameters, and only jumps to `target`.
pub fn add_forwarder<I: MakeJump<Block: Default>>(
    ir: &I,
    graph: &mut Graph,
    parameters: &[NodeId],
    target: Target<I::Block>,
    rewiring: &mut Rewiring<I::Block>,
) -> PhaseResult<Id<I::Block>> {
    let block = graph.add(I::Block::default())?;
    list_beside(graph, block.into(), target.block.into(), Spot::before)?;
    for &parameter in parameters {
        graph.move_to(parameter, Spot::end_of(block, ir.parameters()))?;
    }
    let jump = ir.make_jump(graph, target.block)?;
    graph.move_to(jump, Spot::end_of(block, ir.code()))?;
    rewiring.add_jump(block, target);
    Ok(block)
}

/// Splits blocks. Both parts have the block's data.
pub struct Splitter<B> {
    /// The block that was last split, and its struct without parameters and instructions. Making
    /// that costs the block.
    blank: Option<(Id<B>, B)>,
}

impl<B: Node> Splitter<B> {
    pub fn new() -> Self {
        Splitter { blank: None }
    }

    /// Whether the block has no other children than its two lists, which only one part could have.
    pub fn can_split(ir: &impl Ir<Block = B>, graph: &Graph, block: Id<B>) -> bool {
        let lists = [ir.parameters().field(), ir.code().field()];
        let is_other = |field| !lists.contains(&field);
        let mut fields = B::class().all_fields();
        if !fields.any(|field| field.kind() == FieldKind::Child && is_other(field)) {
            return true;
        }
        let mut edges = graph.edges(block);
        !edges.any(|edge| edge.field.kind() == FieldKind::Child && is_other(edge.field))
    }

    /// Moves `first` and the instructions after it to a new block. The old one is left without a
    /// terminator.
    pub fn split_before(
        &mut self,
        ir: &impl Ir<Block = B>,
        graph: &mut Graph,
        block: Id<B>,
        first: NodeId,
    ) -> PhaseResult<Id<B>> {
        self.blank.take_if(|(other, _)| *other != block);
        let make_blank = || (block, without_lists(ir, &graph[block]));
        let (_, blank) = self.blank.get_or_insert_with(make_blank);
        let tail = graph.split_before(first, blank.__copy(), ir.code())?;
        list_beside(graph, tail.into(), block.into(), Spot::after)?;
        // Phis name the block that a value comes from. Others, such as a function that names its
        // entry, mean the block's start.
        graph.replace_uses_if(block, tail, |graph, edge| {
            let place = graph.parent_edge(edge.source);
            place.is_some_and(|place| place.field == ir.parameters().field())
        })?;
        Ok(tail)
    }
}

fn without_lists<I: Ir>(ir: &I, block: &I::Block) -> I::Block {
    let mut copy = block.__copy();
    for field in [ir.parameters().field(), ir.code().field()] {
        let PartMut::Port(list) = copy.__part_mut(field.index()) else {
            unreachable!("a key is of an edge field");
        };
        while let Some(last) = list.last_index() {
            list.remove_slot(last);
        }
    }
    copy
}

/// Puts a new block in the list that holds `neighbour`, if one does: at `side` of that in a
/// `Sequence`, and at the end of a `Vec`, where nothing has to shift.
pub fn list_beside(
    graph: &mut Graph,
    block: NodeId,
    neighbour: NodeId,
    side: fn(NodeId) -> Spot,
) -> PhaseResult {
    let Some(edge) = graph.parent_edge(neighbour) else {
        return Ok(());
    };
    let spot = if edge.field.is_sequence() {
        side(neighbour)
    } else {
        let last = graph.targets(edge.source, edge.field).flatten().next_back();
        Spot::after(last.unwrap_or(neighbour))
    };
    Ok(graph.move_to(block, spot)?)
}
