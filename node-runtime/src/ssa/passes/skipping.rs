//! Leading edges past blocks that only jump on.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, PhaseResult};
use crate::schema::{Node, NodeId};
use crate::ssa::edit::replace_by_jump;
use crate::ssa::regions::segments::Start;
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::{Body, Ir, Joins, MakeJump};

crate::counter!(static SKIPPED_BLOCKS = "ssa.skipped_blocks");

/// An edge as it is to be.
#[derive(Clone, PartialEq)]
struct Way {
    to: BlockId,
    /// Shared along a chain of blocks, which would otherwise cost its length times theirs.
    arguments: Rc<[NodeId]>,
}

impl Way {
    /// The edge as it is.
    fn along<B: Node>(body: &Body<B>, edge: CfgEdge) -> Way {
        Way {
            to: edge.to,
            arguments: body.arguments(edge).into(),
        }
    }
}

/// What becomes of a block's terminator.
#[derive(Clone)]
enum Change {
    None,
    /// It had several edges, which are now alike.
    Jump(Way),
    Edges(Vec<Way>),
}

/// Skipped blocks are left as they are, but unreachable.
pub fn skip_empty_blocks<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    cx: &mut Context,
    body: &Body<I::Block>,
) -> PhaseResult {
    let blocks = body.cfg().blocks();
    if !blocks.clone().any(|block| may_start_a_change(body, block)) {
        cx.count(&SKIPPED_BLOCKS, 0);
        return Ok(());
    }
    let mut shortcuts = Shortcuts {
        body,
        onward: vec![None; blocks.len()],
        carriers: blocks.clone().collect(),
        positions: NodeMap::new(),
    };
    // Successors come first, so each edge takes one step, however long the chain.
    let mut changes = vec![Change::None; blocks.len()];
    for block in blocks.clone().rev() {
        changes[block.index()] = shortcuts.plan(ir, graph, block);
    }

    let as_target = |way: &Way| Exit {
        block: body.node(way.to),
        arguments: way.arguments.to_vec(),
    };
    let mut rewiring = Rewiring::new();
    let mut is_entered = vec![false; blocks.len()];
    let mut skipped_count = 0;
    for (block, change) in blocks.zip(changes) {
        // All edges into a block that can be skipped come from earlier ones.
        if shortcuts.onward[block.index()].is_some() && !is_entered[block.index()] {
            skipped_count += 1;
            continue;
        }
        match change {
            Change::None => {
                for target in body.cfg().successors(block) {
                    is_entered[target.index()] = true;
                }
            }
            Change::Jump(way) => {
                is_entered[way.to.index()] = true;
                replace_by_jump(ir, graph, body, block, as_target(&way), &mut rewiring)?;
            }
            Change::Edges(ways) => {
                for way in &ways {
                    is_entered[way.to.index()] = true;
                }
                rewiring.replace_all(body, block, ways.iter().map(as_target).collect());
            }
        }
    }
    cx.count(&SKIPPED_BLOCKS, skipped_count);
    rewiring.apply(ir, graph)
}

/// Whether all edges of the block lead to one other, and it is empty or has several. Every change
/// starts at such a block.
fn may_start_a_change<B: Node>(body: &Body<B>, block: BlockId) -> bool {
    match body.cfg().successors(block) {
        [] => false,
        [_] => body.straight_code(block).is_empty(),
        [first, others @ ..] => others.iter().all(|other| other == first),
    }
}

struct Shortcuts<'a, B> {
    body: &'a Body<B>,
    /// By block that can be skipped: where it leads in the end.
    onward: Vec<Option<Way>>,
    /// By such a block: the last in the chain of skipped blocks that only it leads to. That one's
    /// jump has the arguments.
    carriers: Vec<BlockId>,
    /// By parameter of such a block: its position.
    positions: NodeMap<usize>,
}

impl<B: Node> Shortcuts<'_, B> {
    /// The block's later successors must have been planned.
    fn plan(&mut self, ir: &impl Ir<Block = B>, graph: &Graph, block: BlockId) -> Change {
        let body = self.body;
        if !body.ends_in_branch(block) {
            return Change::None;
        }
        let is_empty = body.straight_code(block).is_empty() && body.start(block) == Start::Block;
        if !is_empty && !self.could_change(block) {
            return Change::None;
        }
        let mut ways: Vec<_> = body.edges(block).map(|edge| self.follow(edge)).collect();
        keep_own_value_back(body, graph, block, &mut ways);
        if ways.len() > 1 && matches!(ir.joins(), Joins::Phis(_)) {
            keep_apart(body, block, &mut ways);
        }
        let Some((first, others)) = ways.split_first() else {
            return Change::None;
        };
        let are_alike = others.iter().all(|way| way == first);
        let is_jump = are_alike && body.only_branches(ir, graph, block);
        if is_jump && is_empty {
            self.consider(graph, block, first.clone());
        }
        if is_jump && !others.is_empty() {
            Change::Jump(first.clone())
        } else if body.edges(block).any(|edge| ways[edge.index].to != edge.to) {
            Change::Edges(ways)
        } else {
            Change::None
        }
    }

    /// Whether an edge of the block has a shortcut, or all lead to one block.
    fn could_change(&self, block: BlockId) -> bool {
        let targets = self.body.cfg().successors(block);
        let has_shortcut = targets.iter().any(|it| self.onward[it.index()].is_some());
        has_shortcut || (targets.len() > 1 && targets.iter().all(|&it| it == targets[0]))
    }

    fn follow(&self, edge: CfgEdge) -> Way {
        let passed = self.body.arguments(edge);
        let Some(onward) = &self.onward[edge.to.index()] else {
            return Way::along(self.body, edge);
        };
        if passed.is_empty() {
            return onward.clone();
        }
        let substitute = |&argument: &NodeId| match self.position_in(edge.to, argument) {
            Some(position) => passed[position],
            None => argument,
        };
        Way {
            to: onward.to,
            arguments: onward.arguments.iter().map(substitute).collect(),
        }
    }

    /// The position of `value` among the parameters of `block`.
    fn position_in(&self, block: BlockId, value: NodeId) -> Option<usize> {
        let position = *self.positions.get(value)?;
        (self.body.parameters(block).get(position) == Some(&value)).then_some(position)
    }

    /// Notes that a block which only goes this way can be skipped, if it can.
    fn consider(&mut self, graph: &Graph, block: BlockId, way: Way) {
        let body = self.body;
        let sources = body.cfg().predecessors(block);
        // The sources are sorted. An edge from a later one closes a loop.
        if sources.last().is_none_or(|&last| last >= block) {
            return;
        }
        if let &[next] = body.cfg().successors(block)
            && self.onward[next.index()].is_some()
            && body.cfg().predecessors(next).len() == 1
            && body.parameters(next).is_empty()
        {
            self.carriers[block.index()] = self.carriers[next.index()];
        }
        let parameters = body.parameters(block);
        self.positions.extend(parameters.iter().copied().zip(0..));
        let is_own = |&value: &NodeId| self.position_in(block, value).is_some();

        // Any other use of a parameter would lose its definition.
        let uses: usize = parameters.iter().map(|&it| graph.use_count(it)).sum();
        let carrier = self.carriers[block.index()];
        let passed_on = body.all_arguments(carrier).iter().filter(|it| is_own(it));
        let is_one_edge = body.cfg().successors(carrier).len() == 1;
        let are_only_passed_on = uses == 0 || (is_one_edge && uses == passed_on.count());

        let adds_no_copy = sources.len() == 1
            || (way.arguments.len() <= parameters.len() && way.arguments.iter().all(is_own));
        if are_only_passed_on && adds_no_copy {
            self.onward[block.index()] = Some(way);
        }
    }
}

/// A terminator that is a value, such as a call that may throw, cannot pass itself. An edge on
/// which it would stays as it is.
fn keep_own_value_back<B: Node>(body: &Body<B>, graph: &Graph, block: BlockId, ways: &mut [Way]) {
    let terminator = body.terminator(block);
    if graph.use_count(terminator) == 0 {
        return;
    }
    for (way, edge) in ways.iter_mut().zip(body.edges(block)) {
        if way.arguments.contains(&terminator) {
            *way = Way::along(body, edge);
        }
    }
}

/// A phi has one value for each block. So where two edges of a block would meet with different
/// arguments, the block keeps all its edges as they are.
fn keep_apart<B: Node>(body: &Body<B>, block: BlockId, ways: &mut [Way]) {
    let mut first_to = FxHashMap::default();
    let agree = ways
        .iter()
        .all(|way| *first_to.entry(way.to).or_insert(way) == way);
    if !agree {
        for (way, edge) in ways.iter_mut().zip(body.edges(block)) {
            *way = Way::along(body, edge);
        }
    }
}
