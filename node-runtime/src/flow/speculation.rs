//! Finding the nodes with effects that run on a path which does not need them.
//!
//! ```text
//! if a { use(x / y) }  ..  if b { use(x / y) }
//! ```
//!
//! If both divisions are one node, its only place is above both guards. A node is *needed* in its
//! block if every path from there comes to a use of it. A use by a pure node counts only where that
//! node is needed in turn.

use rustc_hash::FxHashSet;

use super::adjacency::Adjacency;
use super::description::{Description, Freedom};
use super::groups::Groups;
use super::{BlockId, Cfg, Role};
use crate::maps::NodeSet;
use crate::schema::NodeId;

/// The guarded nodes that are not needed in their blocks, in id order. `block_of` is by leader, and
/// the `excused` leaders are where an order keeps them.
pub fn needless_runs(
    description: &Description,
    groups: &Groups,
    cfg: &Cfg,
    block_of: &[Option<BlockId>],
    excused: &NodeSet,
) -> Vec<NodeId> {
    let suspects = guarded_and_their_users(groups);
    if suspects.is_empty() {
        return Vec::new();
    }
    let mut needs = Needs {
        cfg,
        uses: uses_of(&suspects, description, groups, cfg, block_of),
        unneeded: NodeSet::new(),
    };
    let mut speculated = NodeSet::new();
    for &leader in groups.floating.iter().rev() {
        let Some(block) = block_of[leader.index()] else {
            continue;
        };
        let is_guarded = groups.freedom(leader) == Freedom::Guarded;
        let is_excused = excused.contains(leader) && !description.trapping.contains(leader);
        let is_in_doubt = suspects.contains(leader) && !is_excused;
        if !is_in_doubt || needs.is_needed(leader, block) {
            continue;
        }
        if is_guarded {
            speculated.insert(leader);
        } else {
            needs.unneeded.insert(leader);
        }
    }
    let is_guarded = |id: &NodeId| description.freedoms[id.index()] == Freedom::Guarded;
    let guarded = description.ids().filter(is_guarded);
    guarded
        .filter(|&id| speculated.contains(groups.leader(id)))
        .collect()
}

/// What to say of such a node.
pub fn complaint(block: BlockId) -> String {
    format!(
        "it has effects, and runs in {block} on a path that does not need it; pin a node of its \
         own on each path that does"
    )
}

/// The floating leaders that are guarded, or depend on one that is.
fn guarded_and_their_users(groups: &Groups) -> NodeSet {
    let mut found = NodeSet::new();
    for &leader in &groups.floating {
        let mut operands = groups.operands.of(leader.index()).iter();
        if groups.freedom(leader) == Freedom::Guarded
            || operands.any(|&operand| found.contains(groups.leader(operand)))
        {
            found.insert(leader);
        }
    }
    found
}

#[derive(Clone, Copy)]
struct Use {
    /// A leader, or a phi.
    user: NodeId,
    block: BlockId,
}

/// By leader, for those among `wanted`: its uses in reachable blocks.
fn uses_of(
    wanted: &NodeSet,
    description: &Description,
    groups: &Groups,
    cfg: &Cfg,
    block_of: &[Option<BlockId>],
) -> Adjacency<Use> {
    let mut pairs = Vec::new();
    let mut add = |operand: NodeId, user: NodeId, at: NodeId| {
        let leader = groups.leader(operand);
        if let Some(block) = block_of[at.index()]
            && cfg.is_reachable(block)
            && wanted.contains(leader)
        {
            pairs.push((leader.index(), Use { user, block }));
        }
    };
    for (user, role) in description.nodes() {
        if let Role::Phi(merge) = role {
            let operands = description.operands.of(user.index());
            let sources = description.phi_predecessors(user, merge);
            for (&operand, &source) in operands.iter().zip(sources) {
                add(operand, user, source);
            }
        } else {
            for &operand in groups.operands.of(user.index()) {
                add(operand, user, user);
            }
        }
    }
    Adjacency::from_pairs(block_of.len(), pairs.into_iter())
}

struct Needs<'a> {
    cfg: &'a Cfg,
    uses: Adjacency<Use>,
    /// The pure leaders, of those seen so far, that are not needed in their blocks.
    unneeded: NodeSet,
}

impl Needs<'_> {
    /// All users of the group must have been seen.
    fn is_needed(&self, leader: NodeId, block: BlockId) -> bool {
        let mut uses = self.uses.of(leader.index()).iter();
        if uses.any(|it| it.block == block && !self.unneeded.contains(it.user)) {
            return true;
        }
        self.all_paths_meet(block, &self.blocks_in_need(leader))
    }

    fn blocks_in_need(&self, leader: NodeId) -> FxHashSet<BlockId> {
        let mut blocks = FxHashSet::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![leader];
        while let Some(node) = pending.pop() {
            for &Use { user, block } in self.uses.of(node.index()) {
                if !self.unneeded.contains(user) {
                    blocks.insert(block);
                } else if seen.insert(user) {
                    pending.push(user);
                }
            }
        }
        blocks
    }

    /// Whether each path from `start` comes to a goal before it ends or comes to `start` again. A
    /// loop on the way is taken to end, if it can.
    fn all_paths_meet(&self, start: BlockId, goals: &FxHashSet<BlockId>) -> bool {
        let cfg = self.cfg;
        let mut seen = FxHashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            if goals.contains(&block) {
                continue;
            }
            if cfg.post_dominators().immediate(block).is_none() && self.is_a_dead_end(block) {
                return false;
            }
            for &next in cfg.successors(block) {
                if next == start || !cfg.dominators().dominates(start, next) {
                    return false;
                }
                if seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        true
    }

    /// Whether the block leaves the function, or closes a loop that nothing leaves.
    fn is_a_dead_end(&self, block: BlockId) -> bool {
        let loops = self.cfg.loops();
        let is_endless = |header| loops.exits(header).next().is_none();
        self.cfg.successors(block).is_empty() || loops.innermost(block).is_some_and(is_endless)
    }
}
