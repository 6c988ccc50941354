//! Choosing the blocks in which a constant is put into its register.

use super::is_floating;
use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::schema::{Node, NodeId};
use crate::ssa::Body;

/// By block: the constants to set at its start. Each use has one in a block that dominates it and
/// is in no loop. An argument is no use, since it is set in the register of its parameter.
pub fn homes_of_constants<B: Node>(graph: &Graph, body: &Body<B>) -> Adjacency<NodeId> {
    let cfg = body.cfg();
    let outside = dominators_outside_loops(cfg);
    let mut uses = Vec::new();
    for block in cfg.blocks() {
        let code = body.straight_code(block).iter();
        let operands = code.flat_map(|&instruction| graph.inputs(instruction));
        let operands = operands.chain(body.branch_operands(graph, block));
        let constants = operands.filter(|&operand| is_floating::<B>(graph, operand));
        uses.extend(constants.map(|constant| (constant, outside[block.index()])));
    }
    let in_preorder = |block: BlockId| cfg.dominators().tree.interval(block).start;
    uses.sort_unstable_by_key(|&(constant, block)| (constant, in_preorder(block)));

    let mut pairs = Vec::new();
    for own in uses.chunk_by(|a, b| a.0 == b.0) {
        let homes = choose_homes(cfg, own.iter().map(|&(_, block)| block));
        pairs.extend(homes.into_iter().map(|home| (home.index(), own[0].0)));
    }
    Adjacency::from_pairs(cfg.blocks().len(), pairs.into_iter())
}

/// By block: the last of its dominators that is in no loop, which may be itself.
fn dominators_outside_loops<L>(cfg: &Cfg<L>) -> Vec<BlockId> {
    let mut outside: Vec<BlockId> = Vec::new();
    for block in cfg.blocks() {
        let above = cfg.dominators().immediate(block);
        let above = above.filter(|_| cfg.loops().depth(block) > 0);
        outside.push(above.map_or(block, |above| outside[above.index()]));
    }
    outside
}

/// `blocks` are in no loop, and in pre-order of the dominator tree. One home above them all is best
/// if every path from there needs the constant. Otherwise each gets its own, unless one is above it.
fn choose_homes<L>(cfg: &Cfg<L>, blocks: impl Iterator<Item = BlockId>) -> Vec<BlockId> {
    let dominators = cfg.dominators();
    let mut homes: Vec<BlockId> = Vec::new();
    for block in blocks {
        if !homes
            .last()
            .is_some_and(|&last| dominators.dominates(last, block))
        {
            homes.push(block);
        }
    }
    if let [first, .., last] = homes[..]
        && let Some(above_all) = dominators.common(first, last)
        && cfg.loops().depth(above_all) == 0
        && homes
            .iter()
            .any(|&home| cfg.post_dominators().dominates(home, above_all))
    {
        return vec![above_all];
    }
    homes
}
