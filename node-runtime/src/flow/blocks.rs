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
        let is_declared_head = declared_heads(description, starts_block);
        let is_head = heads(description, &is_declared_head);
        let Chains {
            nodes: chains,
            heads,
            mut block_of,
        } = Chains::new(description, &is_head);

        let mut edges = Adjacency::new();
        for chain in 0..chains.len() {
            let last = chains.of(chain).last().expect("a chain has its head");
            let successors = description.successors.of(last.index()).iter();
            edges.push_list(successors.filter_map(|next| block_of[next.index()]));
        }
        let (cfg, renumbered) = Cfg::in_reverse_postorder(&heads, &edges);
        for block in block_of.iter_mut().flatten() {
            *block = renumbered[block.index()];
        }
        let members = chains
            .pairs()
            .map(|(chain, node)| (renumbered[chain].index(), node));
        let control = Adjacency::from_pairs(heads.len(), members);

        let is_opened_by_head = |block| {
            block == cfg.entry()
                || cfg.predecessors(block).len() > 1
                || is_declared_head[cfg.label(block).index()]
        };
        Blocks {
            is_opened_by_head: cfg.blocks().map(is_opened_by_head).collect(),
            cfg,
            control,
            block_of,
        }
    }

    /// How many control nodes come before a value that only later blocks need: all but the last,
    /// which ends the block, unless that one is also its beginning.
    pub fn last_gap(&self, block: BlockId) -> u32 {
        let len = self.control.of(block.index()).len() as u32;
        let is_only_a_beginning = len == 1
            && self.is_opened_by_head[block.index()]
            && self.cfg.successors(block).len() == 1;
        if is_only_a_beginning { len } else { len - 1 }
    }

    /// Whether the node ends its block by choosing among several successors, so that nothing can
    /// run after it there.
    pub fn is_branch(&self, node: NodeId) -> bool {
        self.block_of[node.index()].is_some_and(|block| {
            self.control.of(block.index()).last() == Some(&node)
                && self.cfg.successors(block).len() > 1
        })
    }
}

/// By node: whether it has a phi, or the user says that it starts a block.
fn declared_heads(description: &Description, starts_block: &dyn Fn(NodeId) -> bool) -> Vec<bool> {
    let mut is_head = vec![false; description.roles.len()];
    for (id, role) in description.nodes() {
        match role {
            Role::Phi(merge) => is_head[merge.index()] = true,
            Role::Control if starts_block(id) => is_head[id.index()] = true,
            _ => {}
        }
    }
    is_head
}

/// By node, for control nodes: whether it heads a block. One continues a block only if its one edge
/// in is its predecessor's one edge out.
fn heads(description: &Description, is_declared_head: &[bool]) -> Vec<bool> {
    let mut is_head = is_declared_head.to_vec();
    is_head[description.entry.index()] = true;
    let mut has_edge_in = vec![false; is_head.len()];
    for from in description.control_nodes() {
        let successors = description.successors.of(from.index());
        for to in successors {
            is_head[to.index()] |= successors.len() > 1 || has_edge_in[to.index()];
            has_edge_in[to.index()] = true;
        }
    }
    for (is_head, has_edge_in) in is_head.iter_mut().zip(has_edge_in) {
        *is_head |= !has_edge_in;
    }
    is_head
}

/// The straight lines of control nodes, numbered as they were found. The entry's is 0.
struct Chains {
    nodes: Adjacency<NodeId>,
    heads: Vec<NodeId>,
    block_of: Vec<Option<BlockId>>,
}

impl Chains {
    fn new(description: &Description, is_head: &[bool]) -> Self {
        let mut chains = Chains {
            nodes: Adjacency::new(),
            heads: Vec::new(),
            block_of: vec![None; is_head.len()],
        };
        chains.add(description.entry, description, is_head);
        for id in description.control_nodes() {
            if is_head[id.index()] && id != description.entry {
                chains.add(id, description, is_head);
            }
        }
        // What is left are unreachable rings, which have no head.
        for id in description.control_nodes() {
            if chains.block_of[id.index()].is_none() {
                chains.add(id, description, is_head);
            }
        }
        chains
    }

    #[inline]
    fn add(&mut self, head: NodeId, description: &Description, is_head: &[bool]) {
        let block = BlockId::from_index(self.heads.len());
        self.heads.push(head);
        let mut node = head;
        loop {
            debug_assert!(self.block_of[node.index()].is_none());
            self.block_of[node.index()] = Some(block);
            self.nodes.push(node);
            match description.successors.of(node.index()) {
                &[next] if !is_head[next.index()] && next != head => node = next,
                _ => break,
            }
        }
        self.nodes.close_list();
    }
}
