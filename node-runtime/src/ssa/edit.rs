//! The edits that the ready passes share, for passes of your own. Each keeps arguments and phis
//! right, and is linear also where a list is a `Vec`.
//!
//! | to | use |
//! |---|---|
//! | lead edges elsewhere | [`Rewiring`] |
//! | add a parameter | [`add_parameter`] |
//! | remove instructions or parameters | [`remove`] |
//! | split a block | [`split_before`] |
//! | remove the blocks that nothing leads to any more | [`remove_unreachable`] |

use super::body::control_flow;
use super::form::if_supported;
use super::ir::{code_of, is_terminator, lists_of, parameters_of, sources_of};
use super::passing::{Addition, pass};
use super::regions::{has_room_beside, starts_a_region};
use super::rewiring::Exit;
pub use super::rewiring::Rewiring;
use super::text::spelling::type_text;
use super::{Arguments, Body, Ir, Joins, MakeJump, MakeParameter};
use crate::flow::BlockId;
use crate::graph::{Graph, Spot};
use crate::maps::NodeSet;
use crate::phase::{Context, PhaseResult};
use crate::schema::{FieldKind, Id, Node, NodeId, PartMut, Parts};

crate::counter!(static UNREACHABLE_BLOCKS = "ssa.unreachable_blocks");

/// Gives a block one more parameter or phi, of the type of `like`. `value_from` is asked once for
/// each block that leads there, and gives what that is to pass. It costs those blocks' terminators.
///
/// # Errors
/// If the block starts the function or a region, where no branch passes arguments; or that of a
/// hook.
pub fn add_parameter<I: MakeParameter>(
    ir: &I,
    graph: &mut Graph,
    block: Id<I::Block>,
    like: NodeId,
    mut value_from: impl FnMut(Id<I::Block>) -> NodeId,
) -> PhaseResult<NodeId> {
    if ir.entry(graph) == Some(block) {
        return Err(
            format!("block {block} is the entry, so its parameters are the function's").into(),
        );
    }
    if starts_a_region(graph, block) {
        return Err(format!("block {block} starts a region, so no branch leads there").into());
    }
    let mut sources: Vec<_> = sources_of::<I>(graph, block).collect();
    sources.sort_unstable();
    sources.dedup();
    graph.transaction(|graph| {
        let parameter = ir.make_parameter(graph, like)?;
        graph.move_to(parameter, Spot::end_of(block, ir.parameters()))?;
        let additions = sources.into_iter().map(|source| Addition {
            source,
            target: block,
            parameter,
            value: value_from(source),
        });
        pass(ir, graph, additions.collect())?;
        Ok(parameter)
    })
}

/// Removes instructions with their regions, and parameters or phis with what is passed to them.
/// They may use each other.
///
/// # Errors
/// If another node uses one, or if one is a terminator or a parameter of the function or of a
/// region. Nothing is changed then.
pub fn remove<I: Ir>(ir: &I, graph: &mut Graph, values: &[NodeId]) -> PhaseResult {
    let mut parameters = Vec::new();
    let mut instructions = Vec::new();
    let mut seen = NodeSet::new();
    for &value in values.iter().filter(|&&value| seen.insert(value)) {
        graph.live(value)?;
        let place = graph.parent_edge(value);
        let is_parameter = place.is_some_and(|it| it.field == ir.parameters().field());
        let what = if !is_parameter && is_terminator(ir, graph, value) {
            "a terminator"
        } else if is_parameter && graph.parent(value) == ir.entry(graph).map(NodeId::from) {
            "a parameter of the function"
        } else if is_parameter && place.is_some_and(|it| starts_a_region(graph, it.source)) {
            "a parameter of a region"
        } else {
            let list = if is_parameter {
                &mut parameters
            } else {
                &mut instructions
            };
            list.push(value);
            continue;
        };
        return Err(format!("cannot remove {}: it is {what}", graph.label(value)).into());
    }
    graph.transaction(|graph| erase(ir, graph, &parameters, &instructions))
}

/// Moves an instruction and those after it to a new block, which the old one jumps to. Both have
/// the block's data. It costs the block.
///
/// # Errors
/// If the node is no instruction of a block, or the block has children besides its two lists, or is
/// a region that cannot have several.
pub fn split_before<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    instruction: NodeId,
) -> PhaseResult<Id<I::Block>> {
    graph.live(instruction)?;
    let place = graph.parent_edge(instruction);
    let place = place.filter(|place| place.field == ir.code().field());
    let block = place.and_then(|place| graph.downcast(place.source));
    let block = block.ok_or_else(|| format!("{} is no instruction", graph.label(instruction)))?;
    if !has_room_beside(graph, block) {
        return Err(format!("block {block} is a whole region, and so cannot be split").into());
    }
    if !Splitter::can_split(ir, graph, block) {
        return Err(format!("block {block} has children that only one part could have").into());
    }
    let tail = Splitter::new().split_before(ir, graph, block, instruction)?;
    let jump = ir.make_jump(graph, tail)?;
    graph.move_to(jump, Spot::end_of(block, ir.code()))?;
    Ok(tail)
}

/// Removes the blocks that the entry does not reach. It costs the function.
///
/// # Errors
/// If the graph has a second function, or anything else that the passes refuse.
pub fn remove_unreachable<I: Ir>(ir: &I, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
    if_supported(ir, graph, cx, |graph, cx| erase_unreachable(ir, graph, cx))
}

/// Removes parameters with their arguments, and instructions. Only they may use each other.
pub(super) fn erase(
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
    if graph.has_regions() {
        return remove_trees(graph, nodes.collect());
    }
    graph.detach_all(nodes.clone())?;
    Ok(graph.remove_all(nodes)?)
}

/// Removes distinct nodes with their descendants, in linear time also if some are below others.
pub(super) fn remove_trees(graph: &mut Graph, roots: Vec<NodeId>) -> PhaseResult {
    let mut doomed: NodeSet = roots.iter().copied().collect();
    let mut nodes = roots.clone();
    let mut opened = 0;
    while let Some(&node) = nodes.get(opened) {
        nodes.extend(graph.children(node).filter(|&child| doomed.insert(child)));
        opened += 1;
    }
    let mut tops = roots;
    tops.retain(|&root| graph.parent(root).is_some_and(|it| !doomed.contains(it)));
    graph.detach_all(tops)?;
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
        let mut lists = lists_of(hooks, graph, branch);
        for (list, target) in lists.iter_mut().zip(graph.successors(branch)) {
            if shrinking.contains(target)
                && let Some(block) = graph.downcast(target)
            {
                let mut receivers = parameters_of(ir, graph, block);
                list.retain(|_| receivers.next().is_none_or(|it| !doomed.contains(it)));
            }
        }
        hooks.set_arguments(graph, branch, lists)?;
    }
    Ok(())
}

pub(super) fn erase_unreachable<I: Ir>(ir: &I, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
    let cfg = control_flow(ir, graph, cx)?;
    // With regions, a block may be several of the `Cfg`.
    if graph.count_of::<I::Block>() == cfg.blocks().len() && !graph.has_regions() {
        return Ok(());
    }
    let reached: NodeSet = cfg.blocks().map(|block| *cfg.label(block)).collect();
    let mut blocks: Vec<_> = graph.nodes_of::<I::Block>().collect();
    blocks.retain(|&block| !reached.contains(block));
    if blocks.is_empty() {
        return Ok(());
    }
    cx.count(&UNREACHABLE_BLOCKS, blocks.len() as u64);

    let mut rewiring = Rewiring::new();
    for &block in &blocks {
        let terminator = code_of(ir, graph, block).next_back();
        let targets = terminator.into_iter().flat_map(|it| graph.successors(it));
        let survivors = targets.filter(|&target| reached.contains(target));
        rewiring.forget(block, survivors.filter_map(|it| graph.downcast(it)));
    }
    rewiring.apply(ir, graph)?;
    remove_trees(graph, blocks.into_iter().map(NodeId::from).collect())
}

/// Puts a jump in the place of a block's terminator.
pub(super) fn replace_by_jump<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    body: &Body<I::Block>,
    block: BlockId,
    target: Exit<I::Block>,
    rewiring: &mut Rewiring<I::Block>,
) -> PhaseResult {
    let jump = ir.make_jump(graph, target.block)?;
    graph.replace(body.terminator(block), jump)?;
    rewiring.replace_all(body, block, vec![target]);
    Ok(())
}

/// Adds a block that has these parameters, and only jumps to `target`.
pub(super) fn add_forwarder<I: MakeJump<Block: Default>>(
    ir: &I,
    graph: &mut Graph,
    parameters: &[NodeId],
    target: Exit<I::Block>,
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
pub(super) struct Splitter<B> {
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
pub(super) fn list_beside(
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

/// Whether each use of `old` would take `new`, as one that is a typed id may not.
pub(super) fn can_stand_for(graph: &Graph, new: NodeId, old: NodeId) -> bool {
    let class = graph.class_of(new);
    graph.uses(old).all(|edge| edge.field.accepts(class))
}

/// Whether a use asks for the value's very class, so that no parameter could stand for it.
pub(super) fn is_needed_as_it_is(graph: &Graph, value: NodeId) -> bool {
    let class = Some(graph.class_of(value).name());
    graph
        .uses(value)
        .any(|edge| edge.field.target_name() == class)
}

/// The checker could later only blame a user of the constant.
pub(super) fn check_folded(graph: &Graph, instruction: NodeId, constant: NodeId) -> PhaseResult {
    match graph
        .nearby_type_of(constant)
        .zip(graph.nearby_type_of(instruction))
    {
        Some((found, wanted)) if found != wanted => {
            let mismatch = found.in_place_of(wanted, type_text);
            Err(format!("what {} folds to is {mismatch}", graph.label(instruction)).into())
        }
        _ => Ok(()),
    }
}
