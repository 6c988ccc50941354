//! Chooses a block for each node that is not control.

use super::adjacency::{Adjacency, BlockId};
use super::ancestry::Ancestry;
use super::blocks::Blocks;
use super::description::Description;
use super::search::NONE;
use super::{Cfg, Dominators, Role};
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

/// Orders `starts` so that each follows its dependencies. On a cycle it goes on, and keeps the first one in `cycle`.
pub fn dependency_order(
    dependencies: &Adjacency<NodeId>,
    starts: impl Iterator<Item = NodeId>,
    is_member: impl Fn(NodeId) -> bool,
    cycle: &mut Vec<NodeId>,
) -> Vec<NodeId> {
    let (mut is_seen, mut is_done) = (
        vec![false; dependencies.len()],
        vec![false; dependencies.len()],
    );
    let (mut order, mut stack) = (Vec::new(), Vec::new());
    for start in starts {
        if !std::mem::replace(&mut is_seen[start.index()], true) {
            stack.push((start, 0u32));
        }
        while let Some((node, position)) = stack.last_mut() {
            let Some(&next) = dependencies.of(node.index()).get(*position as usize) else {
                is_done[node.index()] = true;
                order.push(*node);
                stack.pop();
                continue;
            };
            *position += 1;
            if is_done[next.index()] || !is_member(next) {
                continue;
            }
            if !std::mem::replace(&mut is_seen[next.index()], true) {
                stack.push((next, 0));
            } else if cycle.is_empty() {
                cycle.extend(
                    stack
                        .iter()
                        .map(|&(node, _)| node)
                        .skip_while(|&node| node != next),
                );
            }
        }
    }
    order
}

/// The block of each node, by node index.
pub fn place(
    description: &Description,
    blocks: &Blocks,
    placement: Placement,
    cycle: &mut Vec<NodeId>,
) -> Vec<Option<BlockId>> {
    let placer = Placer::new(description, blocks, cycle);
    let needs_early = !description.must_follow.items.is_empty();
    let early = if needs_early {
        placer.earliest(None)
    } else {
        Vec::new()
    };
    let late = placer.latest(&early, |_, late| late);
    let chosen = match placement {
        Placement::Latest => late,
        Placement::Earliest => placer.earliest(Some(&late)),
        Placement::OutOfLoops if blocks.cfg.loops().headers().next().is_none() => late,
        Placement::OutOfLoops => {
            let (early, shallower) = (
                placer.earliest(Some(&late)),
                shallower_dominators(&blocks.cfg),
            );
            placer.latest(&early, |node, late| {
                let limit = early[node.index()].unwrap_or(late);
                shallower.climb(late, |above| placer.dominators.dominates(limit, above))
            })
        }
    };
    placer
        .leaders
        .iter()
        .map(|leader| chosen[leader.index()])
        .collect()
}

/// The forest in which a block's parent is its nearest dominator of a lesser loop depth.
fn shallower_dominators(cfg: &Cfg) -> Ancestry {
    let (blocks, loops): (Vec<_>, _) = (cfg.blocks().collect(), cfg.loops());
    let mut parents = vec![NONE; blocks.len()];
    // The chain above a block has one entry for each lesser depth. Walking the dominator tree, it is a prefix of
    // `chain`; each block overwrites one entry, and puts it back when its subtree is done.
    let (mut chain, mut stack) = (blocks.clone(), vec![Ok((cfg.entry(), 0))]);
    while let Some(step) = stack.pop() {
        match step {
            Ok((block, len)) => {
                let position =
                    chain[..len].partition_point(|&above| loops.depth(above) < loops.depth(block));
                parents[block.index()] =
                    position.checked_sub(1).map_or(NONE, |above| chain[above].0);
                stack.push(Err((
                    position,
                    std::mem::replace(&mut chain[position], block),
                )));
                stack.extend(
                    cfg.dominators()
                        .children(block)
                        .iter()
                        .map(|&child| Ok((child, position + 1))),
                );
            }
            Err((position, former)) => chain[position] = former,
        }
    }
    Ancestry::new(&parents, &blocks)
}

/// Nodes that are pinned together move as one group, which its leader stands for.
struct Placer<'a> {
    description: &'a Description,
    blocks: &'a Blocks,
    dominators: &'a Dominators,
    /// By node: the node at the end of its chain of pins and merges.
    leaders: Vec<NodeId>,
    /// By leader: the operands of its group, and what its group must follow.
    operands: Adjacency<NodeId>,
    must_follow: Adjacency<NodeId>,
    /// The floating leaders, each after those that it depends on.
    order: Vec<NodeId>,
}

impl<'a> Placer<'a> {
    fn new(description: &'a Description, blocks: &'a Blocks, cycle: &mut Vec<NodeId>) -> Self {
        let (roles, len) = (&description.roles, description.roles.len());
        let anchor = |role| {
            if let Role::Phi(anchor) | Role::Pinned(anchor) = role {
                Some(anchor)
            } else {
                None
            }
        };
        let pinned = || {
            description
                .nodes()
                .filter_map(|(id, role)| Some((id.index(), anchor(role)?)))
        };
        let anchors = Adjacency::from_pairs(len, pinned());
        let mut leaders: Vec<_> = (0..len).map(NodeId::from_index).collect();
        for id in dependency_order(
            &anchors,
            pinned().map(|(index, _)| NodeId::from_index(index)),
            |_| true,
            cycle,
        ) {
            leaders[id.index()] =
                anchor(roles[id.index()]).map_or(id, |anchor| leaders[anchor.index()]);
        }

        let by_group = |lists: &Adjacency<NodeId>| {
            let pairs = lists
                .pairs()
                .filter(|&(user, _)| !matches!(roles[user], Role::Phi(_)));
            let outward = pairs.filter(|&(user, used)| leaders[user] != leaders[used.index()]);
            Adjacency::from_pairs(
                len,
                outward.map(|(user, used)| (leaders[user].index(), used)),
            )
        };
        let (operands, must_follow) = (
            by_group(&description.operands),
            by_group(&description.must_follow),
        );
        let mut dependencies = Adjacency::new();
        for group in 0..len {
            dependencies.items.extend(
                operands
                    .of(group)
                    .iter()
                    .chain(must_follow.of(group))
                    .map(|it| leaders[it.index()]),
            );
            dependencies.close_list();
        }
        let is_floating = |id: NodeId| roles[id.index()] == Role::Floating;
        let order = dependency_order(
            &dependencies,
            (0..len)
                .map(NodeId::from_index)
                .filter(|&id| is_floating(id)),
            is_floating,
            cycle,
        );
        Placer {
            description,
            blocks,
            dominators: blocks.cfg.dominators(),
            leaders,
            operands,
            must_follow,
            order,
        }
    }

    /// Given the `late` blocks, it also honours what a node must follow, and leaves unused nodes out.
    fn earliest(&self, late: Option<&[Option<BlockId>]>) -> Vec<Option<BlockId>> {
        let (mut early, dominators) = (self.blocks.block_of.clone(), self.dominators);
        for &node in &self.order {
            let limit = late.map(|late| late[node.index()]);
            let forerunners = if late.is_some() {
                self.must_follow.of(node.index())
            } else {
                &[]
            };
            let mut deepest = self.blocks.cfg.entry();
            for &dependency in self.operands.of(node.index()).iter().chain(forerunners) {
                let Some(mut block) = early[self.leaders[dependency.index()].index()] else {
                    continue;
                };
                if let Some(Some(limit)) = limit {
                    if !dominators.dominates(block, limit) {
                        // It is on another path, and the node must not rise to where it would run before it.
                        block = dominators
                            .tree
                            .climb(limit, |above| !dominators.dominates(above, block));
                    } else if self.blocks.is_branch(dependency) {
                        block = dominators.tree.climb(limit, |above| {
                            dominators.depth(above) > dominators.depth(block)
                        });
                    }
                }
                deepest = std::cmp::max_by_key(deepest, block, |&it| dominators.depth(it));
            }
            early[node.index()] = (limit != Some(None)).then_some(deepest);
        }
        early
    }

    /// Places users before their operands. `choose` may pick a dominator of the latest block.
    fn latest(
        &self,
        early: &[Option<BlockId>],
        choose: impl Fn(NodeId, BlockId) -> BlockId,
    ) -> Vec<Option<BlockId>> {
        let Blocks { cfg, block_of, .. } = self.blocks;
        let mut limits = Limits {
            placer: self,
            early,
            of_uses: vec![None; block_of.len()],
            of_followers: vec![None; early.len()],
        };
        let reachable =
            |node: NodeId| block_of[node.index()].filter(|&block| cfg.is_reachable(block));
        for (node, role) in self.description.nodes() {
            if let Role::Phi(merge) = role {
                let sources = self.description.phi_predecessors(node, merge).iter();
                for (&source, &operand) in sources.zip(self.description.operands.of(node.index())) {
                    reachable(source)
                        .into_iter()
                        .for_each(|block| limits.add_use(operand, block));
                }
            } else if let Some(block) = reachable(node) {
                limits.add_group(node, block);
            }
        }
        let mut chosen = block_of.clone();
        for &node in self.order.iter().rev() {
            let Some(used) = limits.of_uses[node.index()] else {
                continue;
            };
            let late = self.meet(
                limits.of_followers.get(node.index()).copied().flatten(),
                used,
            );
            let block = choose(node, late);
            chosen[node.index()] = Some(block);
            limits.add_group(node, block);
        }
        chosen
    }

    #[inline]
    fn meet(&self, so_far: Option<BlockId>, block: BlockId) -> BlockId {
        so_far
            .and_then(|so_far| self.dominators.common(so_far, block))
            .unwrap_or(block)
    }
}

/// By leader: the common dominators of what must come after the group.
struct Limits<'a> {
    placer: &'a Placer<'a>,
    early: &'a [Option<BlockId>],
    of_uses: Vec<Option<BlockId>>,
    of_followers: Vec<Option<BlockId>>,
}

impl Limits<'_> {
    #[inline]
    fn add_use(&mut self, operand: NodeId, block: BlockId) {
        let leader = self.placer.leaders[operand.index()].index();
        if self.placer.blocks.block_of[leader].is_none() {
            self.of_uses[leader] = Some(self.placer.meet(self.of_uses[leader], block));
        }
    }

    fn add_group(&mut self, leader: NodeId, block: BlockId) {
        let placer = self.placer;
        placer
            .operands
            .of(leader.index())
            .iter()
            .for_each(|&operand| self.add_use(operand, block));
        for forerunner in placer
            .must_follow
            .of(leader.index())
            .iter()
            .map(|it| placer.leaders[it.index()].index())
        {
            if self.early[forerunner].is_some_and(|early| placer.dominators.dominates(early, block))
            {
                self.of_followers[forerunner] =
                    Some(placer.meet(self.of_followers[forerunner], block));
            }
        }
    }
}
