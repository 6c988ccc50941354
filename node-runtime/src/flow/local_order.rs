//! Orders the nodes within each block.
//!
//! The control nodes of a block are fixed, so every other node gets a *gap*: the number of control nodes before it.

use super::Role;
use super::adjacency::{Adjacency, BlockId};
use super::blocks::Blocks;
use super::description::Description;
use super::placement::dependency_order;
use crate::schema::NodeId;

pub fn order_blocks(
    description: &Description,
    blocks: &Blocks,
    block_of: &[Option<BlockId>],
    cycle: &mut Vec<NodeId>,
) -> Adjacency<NodeId> {
    let (roles, control) = (&description.roles, &blocks.control);
    let dependencies = local_dependencies(description, block_of);
    let is_loose = |id: NodeId| {
        matches!(roles[id.index()], Role::Floating | Role::Pinned(_))
            && block_of[id.index()].is_some()
    };
    let mut order = dependency_order(
        &dependencies,
        description
            .nodes()
            .map(|(id, _)| id)
            .filter(|&id| is_loose(id)),
        is_loose,
        cycle,
    );

    // The first gap in which a node's value, or the node itself, can be.
    let mut first_gap = vec![0u32; roles.len()];
    for block in 0..control.len() {
        control
            .of(block)
            .iter()
            .zip(1..)
            .for_each(|(node, gap)| first_gap[node.index()] = gap);
    }
    let latest_dependency = |first_gap: &[u32], id: NodeId| {
        dependencies
            .of(id.index())
            .iter()
            .copied()
            .max_by_key(|it| first_gap[it.index()])
    };
    // A node pinned to control comes as soon as it can, so that it stays between the same two control nodes.
    let mut is_eager = vec![false; roles.len()];
    for &id in &order {
        is_eager[id.index()] =
            matches!(roles[id.index()], Role::Pinned(it) if !is_loose(it) || is_eager[it.index()]);
        first_gap[id.index()] =
            latest_dependency(&first_gap, id).map_or(0, |it| first_gap[it.index()]);
    }

    let mut gap = vec![u32::MAX; roles.len()];
    let need = |gap: &mut [u32], user: NodeId, by: u32| {
        dependencies
            .of(user.index())
            .iter()
            .for_each(|it| gap[it.index()] = gap[it.index()].min(by));
    };
    for &node in &control.items {
        let own = first_gap[node.index()] - 1;
        need(&mut gap, node, own);
        let too_late = latest_dependency(&first_gap, node).filter(|it| first_gap[it.index()] > own);
        if too_late.is_some() && cycle.is_empty() {
            cycle.push(node);
            let path = std::iter::successors(too_late, |&it| {
                latest_dependency(&first_gap, it).filter(|_| is_loose(it))
            });
            cycle.extend(path.filter(|&it| it != node));
        }
    }
    let block = |id: NodeId| block_of[id.index()].expect("only placed nodes are ordered");
    for &id in order.iter().rev() {
        let wanted = if is_eager[id.index()] {
            0
        } else {
            gap[id.index()].min(blocks.last_gap(block(id)))
        };
        let own = wanted.max(first_gap[id.index()]);
        gap[id.index()] = own;
        need(&mut gap, id, own);
    }

    order.sort_by_key(|&id| gap[id.index()]);
    let loose = Adjacency::from_pairs(
        control.len(),
        order.iter().map(|&id| (block(id).index(), id)),
    );
    let phis = description
        .nodes()
        .filter(|(_, role)| matches!(role, Role::Phi(_)));
    let phis = Adjacency::from_pairs(control.len(), phis.map(|(id, _)| (block(id).index(), id)));
    let mut nodes = Adjacency::new();
    for block in 0..control.len() {
        nodes.items.extend_from_slice(phis.of(block));
        let mut loose = loose.of(block).iter().copied().peekable();
        for (&node, position) in control.of(block).iter().zip(0..) {
            nodes.items.extend(std::iter::from_fn(|| {
                loose.next_if(|id| gap[id.index()] <= position)
            }));
            nodes.items.push(node);
        }
        nodes.items.extend(loose);
        nodes.close_list();
    }
    nodes
}

/// By node: what it must come after in its own block. Phis come first anyway.
fn local_dependencies(
    description: &Description,
    block_of: &[Option<BlockId>],
) -> Adjacency<NodeId> {
    let mut dependencies = Adjacency::new();
    for (id, role) in description.nodes() {
        if block_of[id.index()].is_some() && !matches!(role, Role::Phi(_)) {
            let anchor = if let Role::Pinned(anchor) = role {
                Some(anchor)
            } else {
                None
            };
            let all = description
                .operands
                .of(id.index())
                .iter()
                .chain(description.must_follow.of(id.index()))
                .copied()
                .chain(anchor);
            dependencies
                .items
                .extend(all.filter(|it| block_of[it.index()] == block_of[id.index()]));
        }
        dependencies.close_list();
    }
    dependencies
}
