//! Orders the nodes within each block.
//!
//! Phis come first and the control nodes are fixed. Every other node is *loose*, and gets a *gap*:
//! the number of control nodes before it.
//!
//! ```text
//! phis | gap 0 | Begin | gap 1 | Call | gap 2 | Branch | gap 3
//! ```
//!
//! A loose node goes in the last gap before its first use, unless it is pinned to a fixed node.

use super::Role;
use super::adjacency::{Adjacency, BlockId};
use super::blocks::Blocks;
use super::description::Description;
use super::order::dependency_order;
use crate::schema::NodeId;

/// The nodes of each block, in order.
pub fn order_blocks(
    description: &Description,
    blocks: &Blocks,
    block_of: &[Option<BlockId>],
    cycle: &mut Vec<NodeId>,
) -> Adjacency<NodeId> {
    let sorter = Sorter {
        description,
        blocks,
        block_of,
        dependencies: local_dependencies(description, block_of),
    };
    let is_loose = |id| sorter.is_loose(id);
    let starts = description.ids().filter(|&id| is_loose(id));
    let mut loose = dependency_order(&sorter.dependencies, starts, is_loose, cycle);

    let first_gaps = sorter.first_gaps(&loose);
    if cycle.is_empty() {
        *cycle = sorter.cycle_through_control(&first_gaps);
    }
    let gaps = sorter.choose_gaps(&loose, &first_gaps);
    // The sort is stable, so within a gap each node still follows its dependencies.
    loose.sort_by_key(|id| gaps[id.index()]);
    sorter.interleave(&loose, &gaps)
}

/// By node: what it must come after in its own block. Phis come first anyway.
fn local_dependencies(
    description: &Description,
    block_of: &[Option<BlockId>],
) -> Adjacency<NodeId> {
    let mut dependencies = Adjacency::new();
    for (id, role) in description.nodes() {
        let block = block_of[id.index()];
        if block.is_some() && !matches!(role, Role::Phi(_)) {
            let mut push_if_local = |other: NodeId| {
                if block_of[other.index()] == block {
                    dependencies.push(other);
                }
            };
            for &operand in description.operands.of(id.index()) {
                push_if_local(operand);
            }
            for &forerunner in description.must_follow.of(id.index()) {
                push_if_local(forerunner);
            }
            if let Role::Pinned(anchor) = role {
                push_if_local(anchor);
            }
        }
        dependencies.close_list();
    }
    dependencies
}

/// In its methods, `loose` has each loose node after its dependencies, and gaps are by node.
struct Sorter<'a> {
    description: &'a Description,
    blocks: &'a Blocks,
    block_of: &'a [Option<BlockId>],
    dependencies: Adjacency<NodeId>,
}

impl Sorter<'_> {
    #[inline]
    fn is_loose(&self, id: NodeId) -> bool {
        let can_move = matches!(self.description.role(id), Role::Floating | Role::Pinned(_));
        can_move && self.block_of[id.index()].is_some()
    }

    #[inline]
    fn block(&self, id: NodeId) -> BlockId {
        self.block_of[id.index()].expect("only placed nodes are ordered")
    }

    /// The first gap in which a loose node can be, or in which a control node's value is known.
    fn first_gaps(&self, loose: &[NodeId]) -> Vec<u32> {
        let control = &self.blocks.control;
        let mut first_gaps = vec![0; self.block_of.len()];
        for block in 0..control.len() {
            for (node, gap_after) in control.of(block).iter().zip(1..) {
                first_gaps[node.index()] = gap_after;
            }
        }
        for &id in loose {
            if let Some(latest) = self.latest_dependency(id, &first_gaps) {
                first_gaps[id.index()] = first_gaps[latest.index()];
            }
        }
        first_gaps
    }

    #[inline]
    fn latest_dependency(&self, id: NodeId, first_gaps: &[u32]) -> Option<NodeId> {
        let dependencies = self.dependencies.of(id.index()).iter().copied();
        dependencies.max_by_key(|dependency| first_gaps[dependency.index()])
    }

    /// The first control node that needs a value from itself or a later one, and the nodes through
    /// which it does. Empty if there is none.
    fn cycle_through_control(&self, first_gaps: &[u32]) -> Vec<NodeId> {
        for &node in self.blocks.control.items() {
            let mut next = self.latest_dependency(node, first_gaps);
            if next.is_none_or(|latest| first_gaps[latest.index()] < first_gaps[node.index()]) {
                continue;
            }
            let mut cycle = vec![node];
            while let Some(member) = next.filter(|&member| member != node) {
                cycle.push(member);
                if !self.is_loose(member) {
                    break;
                }
                next = self.latest_dependency(member, first_gaps);
            }
            return cycle;
        }
        Vec::new()
    }

    /// By node: whether it is pinned to a fixed node, directly or not. It then comes as soon as it
    /// can, so that it stays between the same two control nodes.
    fn eager_nodes(&self, loose: &[NodeId]) -> Vec<bool> {
        let mut is_eager = vec![false; self.block_of.len()];
        for &id in loose {
            if let Role::Pinned(anchor) = self.description.role(id) {
                is_eager[id.index()] = !self.is_loose(anchor) || is_eager[anchor.index()];
            }
        }
        is_eager
    }

    fn choose_gaps(&self, loose: &[NodeId], first_gaps: &[u32]) -> Vec<u32> {
        // Until its gap is chosen, a node's entry is the gap in which it is first needed.
        let mut gaps = vec![u32::MAX; self.block_of.len()];
        for &node in self.blocks.control.items() {
            let gap_before = first_gaps[node.index()] - 1;
            self.need_dependencies(node, gap_before, &mut gaps);
        }
        let is_eager = self.eager_nodes(loose);
        for &id in loose.iter().rev() {
            let mut gap = first_gaps[id.index()];
            if !is_eager[id.index()] {
                let needed = gaps[id.index()].min(self.blocks.last_gap(self.block(id)));
                gap = gap.max(needed);
            }
            gaps[id.index()] = gap;
            self.need_dependencies(id, gap, &mut gaps);
        }
        gaps
    }

    #[inline]
    fn need_dependencies(&self, user: NodeId, by_gap: u32, gaps: &mut [u32]) {
        for dependency in self.dependencies.of(user.index()) {
            let gap = &mut gaps[dependency.index()];
            *gap = by_gap.min(*gap);
        }
    }

    /// Puts the phis, the control nodes and the loose nodes, which are sorted by gap, together.
    fn interleave(&self, loose: &[NodeId], gaps: &[u32]) -> Adjacency<NodeId> {
        let control = &self.blocks.control;
        let with_block = |id| (self.block(id).index(), id);
        let loose = Adjacency::from_pairs(control.len(), loose.iter().copied().map(with_block));
        let is_phi = |&id: &NodeId| matches!(self.description.role(id), Role::Phi(_));
        let phis = self.description.ids().filter(is_phi);
        let phis = Adjacency::from_pairs(control.len(), phis.map(with_block));

        let mut nodes = Adjacency::new();
        for block in 0..control.len() {
            for &phi in phis.of(block) {
                nodes.push(phi);
            }
            let mut loose = loose.of(block).iter().copied().peekable();
            for (&node, gap_before) in control.of(block).iter().zip(0..) {
                while let Some(id) = loose.next_if(|id| gaps[id.index()] <= gap_before) {
                    nodes.push(id);
                }
                nodes.push(node);
            }
            for id in loose {
                nodes.push(id);
            }
            nodes.close_list();
        }
        nodes
    }
}
