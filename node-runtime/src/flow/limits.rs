//! How late each floating group may be placed.

use rustc_hash::FxHashMap;

use super::Role;
use super::adjacency::BlockId;
use super::description::Freedom;
use super::paths::Paths;
use super::placement::{BlockOf, Placer};
use crate::schema::NodeId;

/// A node that must follow another.
#[derive(Clone, Copy)]
struct Follower {
    block: BlockId,
    /// The last block in which the other is in time for it.
    limit: BlockId,
}

#[derive(Clone, Copy)]
pub struct Latest {
    pub block: BlockId,
    /// Whether a node that must follow the group keeps it there.
    pub is_ordered: bool,
}

/// How late each floating group may be, by what has been placed so far.
pub struct Limits<'a> {
    placer: &'a Placer<'a>,
    /// By leader. It and `of_followers` may be empty if no node must follow another.
    earliest: &'a [Option<BlockId>],
    /// By leader: the common dominator of its uses.
    of_uses: BlockOf,
    /// By leader: the common dominator of the nodes that must follow it, and can.
    of_followers: BlockOf,
    /// By leader of a group that is not free to move: each of those.
    followers: FxHashMap<NodeId, Vec<Follower>>,
}

impl<'a> Limits<'a> {
    pub fn of_fixed_nodes(placer: &'a Placer<'a>, earliest: &'a [Option<BlockId>]) -> Self {
        let mut limits = Limits {
            placer,
            earliest,
            of_uses: vec![None; placer.blocks.block_of.len()],
            of_followers: vec![None; earliest.len()],
            followers: FxHashMap::default(),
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
    pub fn latest(&self, leader: NodeId) -> Option<Latest> {
        let of_uses = self.of_uses[leader.index()]?;
        let Some(&Some(of_followers)) = self.of_followers.get(leader.index()) else {
            return Some(Latest {
                block: of_uses,
                is_ordered: false,
            });
        };
        let above_all = self.placer.meet(Some(of_followers), of_uses);
        let Some(followers) = self.followers.get(&leader) else {
            return Some(Latest {
                block: above_all,
                is_ordered: true,
            });
        };
        let block = self.above_those_on_the_way(leader, followers, of_uses, above_all);
        let is_ordered = block != of_uses || followers.iter().any(|it| it.block == block);
        Some(Latest { block, is_ordered })
    }

    /// A load that may trap stays below its guard if the store is on the other side of that.
    fn above_those_on_the_way(
        &self,
        leader: NodeId,
        followers: &[Follower],
        of_uses: BlockId,
        above_all: BlockId,
    ) -> BlockId {
        let placer = self.placer;
        let cfg = &placer.blocks.cfg;
        let above = |is_on_the_way: &dyn Fn(BlockId) -> bool| {
            let on_the_way = followers.iter().filter(|it| is_on_the_way(it.block));
            on_the_way.fold(of_uses, |block, it| placer.meet(Some(block), it.limit))
        };
        if above(&|block| placer.dominators.dominates(block, of_uses)) == above_all {
            return above_all;
        }
        // In a loop that gives the group no new operands, every block is on the way.
        let earliest = self.earliest[leader.index()].unwrap_or(cfg.entry());
        let around = cfg.loops().innermost(above_all);
        if around.is_some_and(|header| !cfg.loops().contains(header, earliest)) {
            return above_all;
        }
        let paths = Paths {
            goal: of_uses,
            barrier: above_all,
        };
        let starts = paths.starts(cfg);
        above(&|block| block == above_all || starts.contains(&block))
    }

    pub fn add_group(&mut self, leader: NodeId, block: BlockId) {
        let groups = &self.placer.groups;
        for &operand in groups.operands.of(leader.index()) {
            self.add_use(operand, block);
        }
        for &forerunner in groups.forerunners.of(leader.index()) {
            let limit = block;
            self.add_follower(forerunner, Follower { block, limit });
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
            let limit = limit.unwrap_or(above_all_edges);
            self.add_follower(forerunner, Follower { block, limit });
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

    /// Keeps `forerunner` in time for the follower, if its operands allow that.
    fn add_follower(&mut self, forerunner: NodeId, follower: Follower) {
        let placer = self.placer;
        let leader = placer.groups.leader(forerunner);
        let earliest = self.earliest[leader.index()];
        if !earliest.is_some_and(|it| placer.dominators.dominates(it, follower.limit)) {
            return;
        }
        let so_far = &mut self.of_followers[leader.index()];
        *so_far = Some(placer.meet(*so_far, follower.limit));
        if placer.groups.freedom(leader) != Freedom::Free {
            self.followers.entry(leader).or_default().push(follower);
        }
    }
}
