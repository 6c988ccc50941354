//! Leading edges past blocks that only jump on.

use rustc_hash::FxHashMap;

use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, PhaseResult};
use crate::schema::{Node, NodeId};
use crate::ssa::edit::replace_by_jump;
use crate::ssa::rewiring::{Rewiring, Target};
use crate::ssa::{Body, Joins, MakeJump};

crate::counter!(static SKIPPING_EDGES = "ssa.edges_past_empty_blocks");

/// An edge as it is to be.
#[derive(Clone, PartialEq)]
struct Way {
    to: BlockId,
    arguments: Vec<NodeId>,
}

/// Skipped blocks are left unreachable. Successors come first, so each edge takes one step, however
/// long the chain.
pub fn skip_empty_blocks<I: MakeJump>(
    ir: &I,
    graph: &mut Graph,
    cx: &mut Context,
    body: &Body<I::Block>,
) -> PhaseResult {
    let mut shortcuts = Shortcuts {
        body,
        onward: vec![None; body.cfg().blocks().len()],
        positions: NodeMap::new(),
    };
    let mut rewiring = Rewiring::new();
    let mut jumps = Vec::new();
    for block in body.cfg().blocks().rev() {
        let is_empty = body.straight_code(block).is_empty();
        if !is_empty && !shortcuts.could_change(block) {
            continue;
        }
        let mut ways: Vec<_> = body.edges(block).map(|it| shortcuts.follow(it)).collect();
        if let Joins::Phis(_) = ir.joins() {
            keep_apart(body, block, &mut ways);
        }
        let moved = body.edges(block).filter(|it| ways[it.index].to != it.to);
        let moved_count = moved.count();
        cx.count(&SKIPPING_EDGES, moved_count as u64);

        let as_target = |way: &Way| Target {
            block: body.node(way.to),
            arguments: way.arguments.clone(),
        };
        let are_alike = ways
            .first()
            .is_some_and(|first| ways.iter().all(|it| it == first));
        let is_jump = are_alike && body.only_branches(ir, graph, block);
        if is_jump && ways.len() > 1 {
            jumps.push((block, as_target(&ways[0])));
        } else if moved_count > 0 {
            rewiring.replace_all(body, block, ways.iter().map(as_target).collect());
        }
        if is_jump && is_empty {
            shortcuts.consider(graph, block, ways.swap_remove(0));
        }
    }
    for (block, target) in jumps {
        replace_by_jump(ir, graph, body, block, target, &mut rewiring)?;
    }
    rewiring.apply(ir, graph)
}

struct Shortcuts<'a, B> {
    body: &'a Body<B>,
    /// By block that can be skipped: where it leads in the end.
    onward: Vec<Option<Way>>,
    /// By parameter of such a block: its position.
    positions: NodeMap<usize>,
}

impl<B: Node> Shortcuts<'_, B> {
    /// Whether an edge of the block has a shortcut, or all lead to one block.
    fn could_change(&self, block: BlockId) -> bool {
        let targets = self.body.cfg().successors(block);
        let has_shortcut = targets.iter().any(|it| self.onward[it.index()].is_some());
        has_shortcut || (targets.len() > 1 && targets.iter().all(|&it| it == targets[0]))
    }

    fn follow(&self, edge: CfgEdge) -> Way {
        let passed = self.body.arguments(edge);
        let Some(onward) = &self.onward[edge.to.index()] else {
            return Way {
                to: edge.to,
                arguments: passed.to_vec(),
            };
        };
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
        let parameters = body.parameters(block);
        self.positions.extend(parameters.iter().copied().zip(0..));
        let is_own = |&value: &NodeId| self.position_in(block, value).is_some();

        // Any other use of a parameter would lose its definition.
        let uses: usize = parameters.iter().map(|&it| graph.use_count(it)).sum();
        let passed_on = body.all_arguments(block).iter().filter(|it| is_own(it));
        let is_passed_once = body.cfg().successors(block).len() == 1 || uses == 0;
        let are_only_passed_on = is_passed_once && uses == passed_on.count();

        let adds_no_copy = sources.len() == 1
            || (way.arguments.len() <= parameters.len() && way.arguments.iter().all(is_own));
        if are_only_passed_on && adds_no_copy {
            self.onward[block.index()] = Some(way);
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
            way.to = edge.to;
            way.arguments = body.arguments(edge).to_vec();
        }
    }
}
