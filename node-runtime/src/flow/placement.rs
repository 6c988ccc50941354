//! Chooses a block for each node that is not control.
//!
//! The blocks in which a floating node may go lie on one path of the dominator tree:
//!
//! ```text
//! earliest   the deepest block among those of its operands
//!    |
//!    |       `OutOfLoops` picks the lowest block of the least loop depth on the way
//!    |
//! latest     the common dominator of its uses, and of the nodes that must follow it
//! ```
//!
//! A node whose effects forbid running it early has its latest block as its earliest.
//!
//! The unit of placement is a [group](super::groups), for which its leader stands.

use std::cmp::max_by_key;

use super::Dominators;
use super::adjacency::BlockId;
use super::blocks::Blocks;
use super::description::{Description, Freedom};
use super::groups::Groups;
use super::hoisting::shallower_dominators;
use super::limits::{Latest, Limits};
use super::speculation::needless_runs;
use crate::maps::NodeSet;
use crate::schema::NodeId;

/// Where a floating node goes, between its operands and its uses. One whose effects are not
/// [speculable](crate::Effects::is_speculable) always goes in its latest block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// In the first block in which all its operands are known.
    Earliest,
    /// In the nearest common dominator of its uses.
    Latest,
    /// In the latest block of the least loop depth between those two.
    #[default]
    OutOfLoops,
}

/// A block for each leader that has one, by node index.
pub type BlockOf = Vec<Option<BlockId>>;

pub struct Placed {
    /// By node.
    pub block_of: BlockOf,
    /// The nodes with effects that even their latest block runs on a path that does not need them.
    pub speculated: Vec<NodeId>,
}

pub fn place(
    description: &Description,
    blocks: &Blocks,
    placement: Placement,
    cycle: &mut Vec<NodeId>,
) -> Placed {
    let placer = Placer {
        description,
        blocks,
        dominators: blocks.cfg.dominators(),
        groups: Groups::new(description, cycle),
    };
    let (latest, ordered) = placer.latest();
    let speculated = needless_runs(description, &placer.groups, &blocks.cfg, &latest, &ordered);
    let has_loops = || blocks.cfg.loops().headers().next().is_some();
    let chosen = match placement {
        Placement::Earliest => placer.earliest(&latest),
        Placement::OutOfLoops if has_loops() => placer.out_of_loops(&latest),
        Placement::OutOfLoops | Placement::Latest => latest,
    };
    let leaders = description.ids().map(|id| placer.groups.leader(id));
    Placed {
        block_of: leaders.map(|leader| chosen[leader.index()]).collect(),
        speculated,
    }
}

pub struct Placer<'a> {
    pub description: &'a Description,
    pub blocks: &'a Blocks,
    pub dominators: &'a Dominators,
    pub groups: Groups,
}

impl Placer<'_> {
    /// The last block for each group, and the groups that an order keeps there. One that nothing
    /// reachable uses gets no block.
    fn latest(&self) -> (BlockOf, NodeSet) {
        let stores = self.description.stores.iter();
        let stores: NodeSet = stores.map(|store| self.groups.leader(store)).collect();
        // Only a store, or a node that must be followed, needs to know how far it can rise.
        let mut earliest = Vec::new();
        if self.description.must_follow.has_items() || !stores.is_empty() {
            earliest = self.where_operands_are_known();
        }
        let mut ordered = NodeSet::new();
        let blocks = self.place_users_first(&earliest, |leader, latest| {
            let mut block = latest.block;
            if stores.contains(leader)
                && let Some(known) = earliest[leader.index()]
            {
                block = self.before_loops_without(block, known);
            }
            if latest.is_ordered || block != latest.block {
                ordered.insert(leader);
            }
            block
        });
        (blocks, ordered)
    }

    /// The last dominator of `block` that is in no loop without `known`. In such a loop, a store
    /// would run again on a state that it has overwritten.
    fn before_loops_without(&self, mut block: BlockId, known: BlockId) -> BlockId {
        while let Some(header) = self.blocks.cfg.loops().outermost_without(block, known)
            && let Some(above) = self.dominators.immediate(header)
        {
            block = above;
        }
        block
    }

    fn out_of_loops(&self, latest: &BlockOf) -> BlockOf {
        let earliest = self.earliest(latest);
        let shallower = shallower_dominators(&self.blocks.cfg);
        self.place_users_first(&earliest, |leader, Latest { block, .. }| {
            let limit = earliest[leader.index()].unwrap_or(block);
            shallower.climb(block, |above| self.dominators.dominates(limit, above))
        })
    }

    /// The first block for each group, if only its operands counted.
    fn where_operands_are_known(&self) -> BlockOf {
        let mut known = self.blocks.block_of.clone();
        for &leader in &self.groups.floating {
            let mut deepest = self.blocks.cfg.entry();
            for &operand in self.groups.operands.of(leader.index()) {
                if let Some(block) = known[self.groups.leader(operand).index()] {
                    deepest = self.deeper(deepest, block);
                }
            }
            known[leader.index()] = Some(deepest);
        }
        known
    }

    /// The first block for each group that has a `latest` one, after its operands and forerunners.
    fn earliest(&self, latest: &BlockOf) -> BlockOf {
        let mut earliest = self.blocks.block_of.clone();
        for &leader in &self.groups.floating {
            let Some(limit) = latest[leader.index()] else {
                continue;
            };
            if self.groups.freedom(leader) != Freedom::Free {
                earliest[leader.index()] = Some(limit);
                continue;
            }
            let operands = self.groups.operands.of(leader.index());
            let forerunners = self.groups.forerunners.of(leader.index());
            let mut deepest = self.blocks.cfg.entry();
            for &dependency in operands.iter().chain(forerunners) {
                if let Some(block) = earliest[self.groups.leader(dependency).index()] {
                    deepest = self.deeper(deepest, self.first_after(dependency, block, limit));
                }
            }
            earliest[leader.index()] = Some(deepest);
        }
        earliest
    }

    /// The highest dominator of `limit` in which a node does not run before `dependency`, which is
    /// in `block`.
    #[inline]
    fn first_after(&self, dependency: NodeId, block: BlockId, limit: BlockId) -> BlockId {
        let dominators = self.dominators;
        if !dominators.dominates(block, limit) {
            // It is on another path, so stay below the fork.
            let is_below_fork = |above| !dominators.dominates(above, block);
            dominators.tree.climb(limit, is_below_fork)
        } else if self.blocks.is_branch(dependency) {
            // Nothing runs after it in its own block.
            let is_below_branch = |above| dominators.depth(above) > dominators.depth(block);
            dominators.tree.climb(limit, is_below_branch)
        } else {
            block
        }
    }

    /// Places each floating group once all that depend on it are placed. `choose` is given its
    /// leader and its latest block, and may pick a dominator of that.
    fn place_users_first(
        &self,
        earliest: &[Option<BlockId>],
        mut choose: impl FnMut(NodeId, Latest) -> BlockId,
    ) -> BlockOf {
        let mut limits = Limits::of_fixed_nodes(self, earliest);
        let mut chosen = self.blocks.block_of.clone();
        for &leader in self.groups.floating.iter().rev() {
            if let Some(latest) = limits.latest(leader) {
                let block = choose(leader, latest);
                chosen[leader.index()] = Some(block);
                limits.add_group(leader, block);
            }
        }
        chosen
    }

    /// The block of a control node, unless it is unreachable.
    #[inline]
    pub fn reachable_block(&self, node: NodeId) -> Option<BlockId> {
        let block = self.blocks.block_of[node.index()]?;
        self.blocks.cfg.is_reachable(block).then_some(block)
    }

    /// Each operand of the phi with the block that it comes from, unless that is unreachable.
    pub fn phi_edges(&self, phi: NodeId, merge: NodeId) -> impl Iterator<Item = (NodeId, BlockId)> {
        let operands = self.description.operands.of(phi.index());
        let sources = self.description.phi_predecessors(phi, merge);
        let edges = operands.iter().zip(sources);
        edges.filter_map(|(&operand, &source)| Some((operand, self.reachable_block(source)?)))
    }

    #[inline]
    fn deeper(&self, a: BlockId, b: BlockId) -> BlockId {
        max_by_key(a, b, |&block| self.dominators.depth(block))
    }

    /// The common dominator of `block` and of the blocks so far.
    #[inline]
    pub fn meet(&self, so_far: Option<BlockId>, block: BlockId) -> BlockId {
        so_far
            .and_then(|so_far| self.dominators.common(so_far, block))
            .unwrap_or(block)
    }
}
