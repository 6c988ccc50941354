//! The part of the schedule checker that looks at `must_follow`.
//!
//! | a forerunner that | is |
//! |---|---|
//! | dominates its follower | in time |
//! | its follower dominates | too late, unless it is in the body of the loop of a following phi |
//! | neither | too late if a path leads to it from its follower, and gives it no new operands |
//!
//! A node's *bound* is the deepest block that holds a fixed node on which it depends. Its operands
//! can change only when control passes there.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::description::Description;
use super::paths::Paths;
use super::place::Place;
use super::{BlockId, Cfg, Role, Schedule};
use crate::schema::NodeId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub follower: NodeId,
    pub forerunner: NodeId,
}

/// The pairs whose forerunner can run too late, sorted. `places` is by node.
pub fn breaches_of_order(
    schedule: &Schedule,
    description: &Description,
    places: &[Option<Place>],
) -> Vec<Pair> {
    let mut checker = OrderChecker {
        cfg: schedule.cfg(),
        description,
        places,
        bounds: find_bounds(schedule, description, places),
        breaches: Vec::new(),
        doubtful: BTreeMap::new(),
    };
    for follower in description.ids() {
        checker.check_follower(follower);
    }
    checker.finish()
}

/// By node: its bound. In the order of the schedule, definitions come before their uses.
fn find_bounds(
    schedule: &Schedule,
    description: &Description,
    places: &[Option<Place>],
) -> Vec<BlockId> {
    let entry = schedule.cfg().entry();
    let mut bounds = vec![entry; places.len()];
    for block in schedule.cfg().blocks() {
        for &node in schedule.nodes(block) {
            let mut bound = match description.roles.get(node.index()) {
                Some(Role::Control | Role::Phi(_)) => block,
                Some(Role::Pinned(anchor)) => bounds[anchor.index()],
                Some(Role::Floating) => entry,
                Some(Role::Ignored) | None => continue,
            };
            if bound != block {
                // They all dominate the node, so the deepest is the last in reverse postorder.
                for operand in description.operands.of(node.index()) {
                    bound = bound.max(bounds[operand.index()]);
                }
            }
            bounds[node.index()] = bound;
        }
    }
    bounds
}

struct OrderChecker<'a> {
    cfg: &'a Cfg,
    description: &'a Description,
    places: &'a [Option<Place>],
    bounds: Vec<BlockId>,
    breaches: Vec<Pair>,
    /// Pairs that are breaches if one of the paths starts at the follower. One search serves all.
    doubtful: BTreeMap<Paths, Vec<Pair>>,
}

impl OrderChecker<'_> {
    fn check_follower(&mut self, follower: NodeId) {
        let description = self.description;
        let forerunners = description.must_follow.of(follower.index());
        let Some(place) = self.places[follower.index()] else {
            return;
        };
        if forerunners.is_empty() {
            return;
        }
        let role = description.role(follower);
        let values_on_entry = match role {
            Role::Phi(merge) => self.values_on_entry_to_loop(follower, merge, place.block),
            _ => None,
        };

        for &forerunner in forerunners {
            let Some(other) = self.places[forerunner.index()] else {
                continue;
            };
            // The phis of one block run at the same time.
            if matches!(role, Role::Phi(_)) && description.role(forerunner) == role {
                continue;
            }
            let pair = Pair {
                follower,
                forerunner,
            };
            if place.dominates(other, self.cfg) {
                let is_in_body = values_on_entry
                    .as_ref()
                    .is_some_and(|values| self.belongs_to_body(forerunner, place.block, values));
                if !is_in_body {
                    self.breaches.push(pair);
                }
            } else if let Some(paths) = self.harmful_paths(forerunner, other.block, place.block) {
                self.doubtful.entry(paths).or_default().push(pair);
            }
        }
    }

    /// If the phi heads a loop: its operands from outside.
    fn values_on_entry_to_loop(
        &self,
        phi: NodeId,
        merge: NodeId,
        block: BlockId,
    ) -> Option<FxHashSet<NodeId>> {
        let dominators = self.cfg.dominators();
        let sources = self.description.phi_predecessors(phi, merge);
        let operands = self.description.operands.of(phi.index());
        let mut heads_loop = false;
        let mut values = FxHashSet::default();
        for (source, &operand) in sources.iter().zip(operands) {
            match self.places[source.index()] {
                Some(from) if dominators.dominates(block, from.block) => heads_loop = true,
                _ => _ = values.insert(operand),
            }
        }
        heads_loop.then_some(values)
    }

    /// Whether the node waits for a value of this round of the loop, and reads none that the phi
    /// has put an end to. It then comes before the phi of the next round.
    fn belongs_to_body(
        &self,
        node: NodeId,
        header: BlockId,
        values_on_entry: &FxHashSet<NodeId>,
    ) -> bool {
        let bound = self.bounds[node.index()];
        let mut operands = self.description.operands.of(node.index()).iter();
        self.cfg.dominators().dominates(header, bound)
            && !operands.any(|operand| values_on_entry.contains(operand))
    }

    /// The paths on which a forerunner in `block` would be too late for a follower in `start`,
    /// which does not dominate it. `None` if there can be none.
    fn harmful_paths(&self, forerunner: NodeId, block: BlockId, start: BlockId) -> Option<Paths> {
        let dominators = self.cfg.dominators();
        let fork = dominators.common(block, start)?;
        if fork == block {
            return None;
        }
        let fixed_bound = self.bound_if_fixed(forerunner);
        let bound = fixed_bound.unwrap_or(self.bounds[forerunner.index()]);
        if !dominators.dominates(bound, fork) {
            // Every path from the follower passes the bound.
            return None;
        }

        // A path back through the fork avoids the bound only in a loop that begins below it. That a
        // fixed node runs again in the next round is the user's own choice.
        let header = self.cfg.loops().innermost(fork);
        let may_pass_fork = fixed_bound.is_none() && header.is_some_and(|header| header > bound);
        Some(Paths {
            // Every path from the follower enters the forerunner's side of the fork here.
            goal: dominators.tree.climb(block, |above| above > fork),
            barrier: if may_pass_fork { bound } else { fork },
        })
    }

    /// For a node that the user has put in its block: the bound that it would have if it floated.
    fn bound_if_fixed(&self, node: NodeId) -> Option<BlockId> {
        let description = self.description;
        let anchor = match description.role(node) {
            Role::Control => None,
            Role::Pinned(anchor) if description.role(anchor) == Role::Control => Some(anchor),
            _ => return None,
        };
        let mut bound = self.cfg.entry();
        for &operand in description.operands.of(node.index()) {
            if Some(operand) != anchor {
                bound = bound.max(self.bounds[operand.index()]);
            }
        }
        Some(bound)
    }

    fn finish(mut self) -> Vec<Pair> {
        for (paths, pairs) in self.doubtful {
            let starts = paths.starts(self.cfg);
            for pair in pairs {
                let place = self.places[pair.follower.index()];
                if place.is_some_and(|place| starts.contains(&place.block)) {
                    self.breaches.push(pair);
                }
            }
        }
        self.breaches.sort_unstable();
        self.breaches.dedup();
        self.breaches
    }
}
