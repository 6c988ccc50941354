//! Nodes that are pinned together, and so move as one.
//!
//! ```text
//! Tuple <-pin- Projection <-pin- Guard      one group, led by Tuple: it floats
//! Merge <-merge- Phi                        one group, led by Merge: it is fixed
//! ```
//!
//! A group's *leader* is the node at the end of its chains of pins and merges. Most nodes are
//! alone in their group.

use super::Role;
use super::adjacency::Adjacency;
use super::description::{Description, Freedom};
use super::order::dependency_order;
use crate::schema::NodeId;

pub struct Groups {
    /// By node.
    leaders: Vec<NodeId>,
    /// By leader: the nodes outside the group that it uses. A phi's operands are not among them,
    /// since they are used in other blocks.
    pub operands: Adjacency<NodeId>,
    /// By leader: likewise, the nodes that it must follow.
    pub forerunners: Adjacency<NodeId>,
    /// The floating leaders, each after those that it depends on.
    pub floating: Vec<NodeId>,
    /// By leader: the least of its members'.
    freedoms: Vec<Freedom>,
}

impl Groups {
    pub fn new(description: &Description, cycle: &mut Vec<NodeId>) -> Self {
        let leaders = find_leaders(description, cycle);
        let operands = by_group(&description.operands, description, &leaders);
        let forerunners = by_group(&description.must_follow, description, &leaders);

        let mut dependencies = Adjacency::new();
        for leader in 0..leaders.len() {
            let needed = operands.of(leader).iter().chain(forerunners.of(leader));
            dependencies.push_list(needed.map(|node| leaders[node.index()]));
        }
        let is_floating = |id| description.role(id) == Role::Floating;
        let starts = description.ids().filter(|&id| is_floating(id));
        let floating = dependency_order(&dependencies, starts, is_floating, cycle);
        let mut freedoms = description.freedoms.clone();
        for (leader, &own) in leaders.iter().zip(&description.freedoms) {
            freedoms[leader.index()] = own.min(freedoms[leader.index()]);
        }
        Groups {
            freedoms,
            leaders,
            operands,
            forerunners,
            floating,
        }
    }

    #[inline]
    pub fn freedom(&self, leader: NodeId) -> Freedom {
        self.freedoms[leader.index()]
    }

    #[inline]
    pub fn leader(&self, node: NodeId) -> NodeId {
        self.leaders[node.index()]
    }
}

fn find_leaders(description: &Description, cycle: &mut Vec<NodeId>) -> Vec<NodeId> {
    let anchor_of = |id| match description.role(id) {
        Role::Phi(anchor) | Role::Pinned(anchor) => Some(anchor),
        _ => None,
    };
    let pinned: Vec<_> = description
        .ids()
        .filter(|&id| anchor_of(id).is_some())
        .collect();
    let mut leaders: Vec<_> = description.ids().collect();
    let pins = pinned
        .iter()
        .filter_map(|&id| Some((id.index(), anchor_of(id)?)));
    let anchors = Adjacency::from_pairs(leaders.len(), pins);
    for id in dependency_order(&anchors, pinned.iter().copied(), |_| true, cycle) {
        if let Some(anchor) = anchor_of(id) {
            leaders[id.index()] = leaders[anchor.index()];
        }
    }
    leaders
}

/// Joins the lists of each group's members, without those of phis and without the group's own
/// nodes.
fn by_group(
    lists: &Adjacency<NodeId>,
    description: &Description,
    leaders: &[NodeId],
) -> Adjacency<NodeId> {
    let outward = lists.pairs().filter_map(|(member, other)| {
        let is_phi = matches!(description.roles[member], Role::Phi(_));
        let leader = leaders[member];
        (!is_phi && leader != leaders[other.index()]).then_some((leader.index(), other))
    });
    Adjacency::from_pairs(leaders.len(), outward)
}
