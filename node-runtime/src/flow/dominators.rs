//! Dominators and post-dominators.

use std::sync::{Arc, OnceLock};

use super::adjacency::{Adjacency, BlockId};
use super::ancestry::Ancestry;
use super::lengauer_tarjan::immediate_dominators;
use super::search::{NONE, Search};

/// The dominator tree of a [`Cfg`](super::Cfg), or its post-dominator tree. Building it takes O(e
/// log n).
///
/// An unreachable block dominates only itself, and is dominated by no other. The methods panic on a
/// block that is not of this `Cfg`.
#[derive(Clone, Debug)]
pub struct Dominators {
    pub(crate) tree: Ancestry,
    children: Adjacency,
    /// The edges into each block, in the direction of this tree.
    incoming: Arc<Adjacency>,
    /// The blocks before this one are in the tree.
    reached: usize,
    frontiers: OnceLock<Adjacency>,
}

impl Dominators {
    pub(super) fn forward(successors: &Adjacency, predecessors: &Arc<Adjacency>) -> Self {
        let search = Search::from_root(successors, BlockId(0));
        let parents = immediate_dominators(&search, predecessors);
        Self::new(&parents, &search.preorder, predecessors)
    }

    /// Works on the reversed graph, from a virtual exit that follows all the real ones.
    pub(super) fn backward(successors: &Arc<Adjacency>, predecessors: &Adjacency) -> Self {
        let virtual_exit = BlockId::from_index(successors.len());
        let mut reversed = predecessors.clone();
        reversed.push_list(exits(successors, predecessors));
        let search = Search::from_root(&reversed, virtual_exit);
        let mut parents = immediate_dominators(&search, &reversed.reversed());

        // Without the virtual exit, its children are roots.
        parents.pop();
        for parent in &mut parents {
            if *parent == virtual_exit.0 {
                *parent = NONE;
            }
        }
        Self::new(&parents, &search.preorder[1..], successors)
    }

    /// `order` has the blocks of the tree, each parent before its children.
    fn new(parents: &[u32], order: &[BlockId], incoming: &Arc<Adjacency>) -> Self {
        let edges = parents
            .iter()
            .zip(0..)
            .filter(|&(&parent, _)| parent != NONE)
            .map(|(&parent, child)| (parent as usize, BlockId(child)));
        Dominators {
            tree: Ancestry::new(parents, order),
            children: Adjacency::from_pairs(parents.len(), edges),
            incoming: Arc::clone(incoming),
            reached: order.len(),
            frontiers: OnceLock::new(),
        }
    }

    /// The block's parent in the tree. O(1).
    #[inline]
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.tree.parent(block)
    }

    /// The blocks whose immediate dominator this is, in order.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.of(block.index())
    }

    /// How many other blocks dominate this one. O(1).
    #[inline]
    pub fn depth(&self, block: BlockId) -> usize {
        self.tree.depth(block)
    }

    /// Whether `a` dominates `b`. A block dominates itself. O(1).
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.tree.contains(a, b)
    }

    /// The nearest block that dominates both, if any does. O(log n).
    #[inline]
    pub fn common(&self, a: BlockId, b: BlockId) -> Option<BlockId> {
        self.tree.common(a, b)
    }

    /// The block's dominance frontier, in order. For post-dominators: the branches that it is
    /// control dependent on.
    ///
    /// The first call computes all frontiers, in time and memory linear in their total size. That
    /// is small for most programs, but **quadratic** at worst: `n` nested `do`-`while` loops have
    /// about `n * n` entries.
    pub fn frontier(&self, block: BlockId) -> &[BlockId] {
        self.frontiers
            .get_or_init(|| self.all_frontiers())
            .of(block.index())
    }

    /// A join is in the frontier of each block from the source of an edge into it up to, but
    /// without, its own immediate dominator.
    fn all_frontiers(&self) -> Adjacency {
        let mut pairs = Vec::new();
        // By block: the join that was last added to its frontier, and so to those above it.
        let mut last_join = vec![None; self.incoming.len()];
        for (join, source) in self.incoming.pairs() {
            if source.index() >= self.reached {
                continue;
            }
            let join = BlockId::from_index(join);
            let mut next = Some(source);
            while let Some(block) = next
                && next != self.immediate(join)
                && last_join[block.index()] != Some(join)
            {
                last_join[block.index()] = Some(join);
                pairs.push((block.index(), join));
                next = self.immediate(block);
            }
        }
        Adjacency::from_pairs(self.incoming.len(), pairs.into_iter())
    }
}

/// The last block of each region that control cannot leave: a block with no successor, or an
/// endless loop.
fn exits(successors: &Adjacency, predecessors: &Adjacency) -> Vec<BlockId> {
    // Searching backwards, the last root to be started lies in such a region. So does the last of
    // those that it does not cover, and so on.
    let blocks = (0..successors.len() as u32).map(BlockId);
    let roots = search_roots(predecessors, blocks.rev());
    search_roots(predecessors, roots.into_iter().rev())
}

/// The candidates that no earlier one reaches.
fn search_roots(edges: &Adjacency, candidates: impl Iterator<Item = BlockId>) -> Vec<BlockId> {
    let mut search = Search::new(edges.len());
    let mut roots = Vec::new();
    for block in candidates {
        if !search.has_reached(block) {
            roots.push(block);
            search.extend(edges, block);
        }
    }
    roots
}
