//! Finds the basic blocks among the control nodes.

use super::adjacency::{Adjacency, BlockId};
use super::description::Description;
use super::{Cfg, Role};
use crate::schema::NodeId;

pub struct Blocks {
    pub cfg: Cfg,
    /// Each block's control nodes, in order.
    pub control: Adjacency<NodeId>,
    /// By node. So far only control nodes have a block.
    pub block_of: Vec<Option<BlockId>>,
    /// By block: whether its head marks a beginning, as the entry, a join or a declared start does.
    is_opened_by_head: Vec<bool>,
}

impl Blocks {
    pub fn new(description: &Description, starts_block: &dyn Fn(NodeId) -> bool) -> Self {
        let Description {
            entry, successors, ..
        } = description;
        let control = || {
            description
                .nodes()
                .filter(|&(_, role)| role == Role::Control)
                .map(|(id, _)| id)
        };
        // A node continues a block only if its one edge in is its predecessor's one edge out.
        let mut edges_in = vec![0u8; successors.len()];
        for (from, to) in successors.pairs() {
            edges_in[to.index()] =
                edges_in[to.index()].saturating_add(successors.of(from).len().min(2) as u8);
        }
        let mut has_phi = vec![false; successors.len()];
        for (_, role) in description.nodes() {
            if let Role::Phi(merge) = role {
                has_phi[merge.index()] = true;
            }
        }
        let starts_block = |id: NodeId| has_phi[id.index()] || starts_block(id);
        let mut is_head = vec![false; successors.len()];
        control().for_each(|id| {
            is_head[id.index()] = id == *entry || edges_in[id.index()] != 1 || starts_block(id)
        });

        let (mut chains, mut heads, mut block_of) =
            (Adjacency::new(), Vec::new(), vec![None; successors.len()]);
        // The last group is for unreachable rings, which have no head.
        for head in std::iter::once(*entry)
            .chain(control().filter(|id| is_head[id.index()]))
            .chain(control())
        {
            if block_of[head.index()].is_some() {
                continue;
            }
            let mut next = Some(head);
            while let Some(node) = next {
                block_of[node.index()] = Some(BlockId::from_index(heads.len()));
                chains.items.push(node);
                next = successors
                    .of(node.index())
                    .first()
                    .copied()
                    .filter(|&it| !is_head[it.index()] && it != head);
            }
            chains.close_list();
            heads.push(head);
        }

        let mut edges = Adjacency::new();
        for last in (0..chains.len()).filter_map(|block| chains.of(block).last()) {
            edges.items.extend(
                successors
                    .of(last.index())
                    .iter()
                    .filter_map(|next| block_of[next.index()]),
            );
            edges.close_list();
        }
        let (cfg, renumbered) = Cfg::in_reverse_postorder(&heads, &edges);
        block_of
            .iter_mut()
            .flatten()
            .for_each(|block| *block = renumbered[block.index()]);
        let control = Adjacency::from_pairs(
            heads.len(),
            chains
                .pairs()
                .map(|(old, node)| (renumbered[old].index(), node)),
        );
        let opens = |block| {
            block == cfg.entry()
                || cfg.predecessors(block).len() > 1
                || starts_block(*cfg.label(block))
        };
        Blocks {
            is_opened_by_head: cfg.blocks().map(opens).collect(),
            cfg,
            control,
            block_of,
        }
    }

    /// How many control nodes come before a value that only later blocks need: all but the last, which ends the
    /// block, unless that one is also its beginning.
    pub fn last_gap(&self, block: BlockId) -> u32 {
        let len = self.control.of(block.index()).len() as u32;
        let is_only_a_beginning = len == 1
            && self.is_opened_by_head[block.index()]
            && self.cfg.successors(block).len() == 1;
        len - u32::from(!is_only_a_beginning)
    }

    /// Whether the node ends its block by choosing among several successors, so that nothing can run after it there.
    pub fn is_branch(&self, node: NodeId) -> bool {
        self.block_of[node.index()].is_some_and(|block| {
            self.control.of(block.index()).last() == Some(&node)
                && self.cfg.successors(block).len() > 1
        })
    }
}
