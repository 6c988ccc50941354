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
//! The unit of placement is a [group](super::groups), for which its leader stands.

use std::cmp::max_by_key;

use rustc_hash::FxHashMap;

use super::adjacency::BlockId;
use super::blocks::Blocks;
use super::description::Description;
use super::groups::Groups;
use super::hoisting::shallower_dominators;
use super::{Dominators, Role};
use crate::schema::NodeId;

/// Where a floating node goes, between its operands and its uses.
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
type BlockOf = Vec<Option<BlockId>>;

/// The block of each node, by node index.
pub fn place(
    description: &Description,
    blocks: &Blocks,
    placement: Placement,
    cycle: &mut Vec<NodeId>,
) -> Vec<Option<BlockId>> {
    let placer = Placer {
        description,
        blocks,
        dominators: blocks.cfg.dominators(),
        groups: Groups::new(description, cycle),
    };
    let latest = placer.latest();
    let has_loops = || blocks.cfg.loops().headers().next().is_some();
    let chosen = match placement {
        Placement::Earliest => placer.earliest(&latest),
        Placement::OutOfLoops if has_loops() => placer.out_of_loops(&latest),
        Placement::OutOfLoops | Placement::Latest => latest,
    };
    description
        .ids()
        .map(|id| chosen[placer.groups.leader(id).index()])
        .collect()
}

struct Placer<'a> {
    description: &'a Description,
    blocks: &'a Blocks,
    dominators: &'a Dominators,
    groups: Groups,
}

impl Placer<'_> {
    /// The last block for each group. One that nothing reachable uses gets none.
    fn latest(&self) -> BlockOf {
        // Only a node that must be followed needs to know how far it can rise.
        let mut earliest = Vec::new();
        if self.description.must_follow.has_items() {
            earliest = self.where_operands_are_known();
        }
        self.place_users_first(&earliest, |_, latest| latest)
    }

    fn out_of_loops(&self, latest: &BlockOf) -> BlockOf {
        let earliest = self.earliest(latest);
        let shallower = shallower_dominators(&self.blocks.cfg);
        self.place_users_first(&earliest, |leader, latest| {
            let limit = earliest[leader.index()].unwrap_or(latest);
            shallower.climb(latest, |above| self.dominators.dominates(limit, above))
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
        choose: impl Fn(NodeId, BlockId) -> BlockId,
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
    fn reachable_block(&self, node: NodeId) -> Option<BlockId> {
        let block = self.blocks.block_of[node.index()]?;
        self.blocks.cfg.is_reachable(block).then_some(block)
    }

    /// Each operand of the phi with the block that it comes from, unless that is unreachable.
    fn phi_edges(&self, phi: NodeId, merge: NodeId) -> impl Iterator<Item = (NodeId, BlockId)> {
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
    fn meet(&self, so_far: Option<BlockId>, block: BlockId) -> BlockId {
        so_far
            .and_then(|so_far| self.dominators.common(so_far, block))
            .unwrap_or(block)
    }
}

/// How late each floating group may be, by what has been placed so far.
struct Limits<'a> {
    placer: &'a Placer<'a>,
    /// By leader. It and `of_followers` may be empty if no node must follow another.
    earliest: &'a [Option<BlockId>],
    /// By leader: the common dominator of its uses.
    of_uses: BlockOf,
    /// By leader: the common dominator of the nodes that must follow it, and can.
    of_followers: BlockOf,
}

impl<'a> Limits<'a> {
    fn of_fixed_nodes(placer: &'a Placer<'a>, earliest: &'a [Option<BlockId>]) -> Self {
        let mut limits = Limits {
            placer,
            earliest,
            of_uses: vec![None; placer.blocks.block_of.len()],
            of_followers: vec![None; earliest.len()],
        };
        for (node, role) in placer.description.nodes() {
            if let Role::Phi(merge) = role {
                limits.add_phi(node, merge);
            } else if let Some(block) = placer.reachable_block(node) {
                limits.add_group(node, block);
            }
        }
        limits
    }

    /// `None` for a group that nothing uses.
    #[inline]
    fn latest(&self, leader: NodeId) -> Option<BlockId> {
        let of_uses = self.of_uses[leader.index()]?;
        let of_followers = self.of_followers.get(leader.index()).copied().flatten();
        Some(self.placer.meet(of_followers, of_uses))
    }

    fn add_group(&mut self, leader: NodeId, block: BlockId) {
        let groups = &self.placer.groups;
        for &operand in groups.operands.of(leader.index()) {
            self.add_use(operand, block);
        }
        for &forerunner in groups.forerunners.of(leader.index()) {
            self.add_follower(forerunner, block);
        }
    }

    fn add_phi(&mut self, phi: NodeId, merge: NodeId) {
        let placer = self.placer;
        for (operand, source) in placer.phi_edges(phi, merge) {
            self.add_use(operand, source);
        }
        if !placer.description.must_follow.of(phi.index()).is_empty() {
            self.add_phi_as_follower(phi, merge);
        }
    }

    /// A phi takes effect on the edges into its block. A forerunner that reads the operand of one
    /// edge need only come before that edge; raising it further would drag that operand, which may
    /// be a store, out of its arm. Any other forerunner stays above all the edges.
    fn add_phi_as_follower(&mut self, phi: NodeId, merge: NodeId) {
        let placer = self.placer;
        let Some(block) = placer.reachable_block(merge) else {
            return;
        };
        let Some(above_all_edges) = placer.dominators.immediate(block) else {
            return;
        };

        // By operand: the last block before all the edges that carry it. Back edges do not count,
        // since what is before them may still be after the phi.
        let mut above_edges_of = FxHashMap::default();
        for (operand, source) in placer.phi_edges(phi, merge) {
            if !placer.dominators.dominates(block, source) {
                let so_far = above_edges_of.get(&operand).copied();
                above_edges_of.insert(operand, placer.meet(so_far, source));
            }
        }

        for &forerunner in placer.description.must_follow.of(phi.index()) {
            let leader = placer.groups.leader(forerunner);
            let mut limit = None;
            for operand in placer.groups.operands.of(leader.index()) {
                if let Some(&above) = above_edges_of.get(operand) {
                    limit = Some(placer.meet(limit, above));
                }
            }
            self.add_follower(forerunner, limit.unwrap_or(above_all_edges));
        }
    }

    #[inline]
    fn add_use(&mut self, operand: NodeId, block: BlockId) {
        let leader = self.placer.groups.leader(operand).index();
        let is_fixed = self.placer.blocks.block_of[leader].is_some();
        if !is_fixed {
            self.of_uses[leader] = Some(self.placer.meet(self.of_uses[leader], block));
        }
    }

    /// Keeps `forerunner` in `block` or above it, if its operands allow that.
    fn add_follower(&mut self, forerunner: NodeId, block: BlockId) {
        let placer = self.placer;
        let leader = placer.groups.leader(forerunner).index();
        if let Some(earliest) = self.earliest[leader]
            && placer.dominators.dominates(earliest, block)
        {
            self.of_followers[leader] = Some(placer.meet(self.of_followers[leader], block));
        }
    }
}
