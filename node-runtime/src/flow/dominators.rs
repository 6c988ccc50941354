//! Dominators and post-dominators.

use std::sync::{Arc, OnceLock};

use super::adjacency::{Adjacency, BlockId};
use super::ancestry::Ancestry;
use super::search::{NONE, Search};

/// The dominator tree of a [`Cfg`](super::Cfg), or its post-dominator tree. Building it takes O(e log n).
///
/// An unreachable block dominates only itself, and is dominated by no other. The methods panic on a block that is
/// not of this `Cfg`.
#[derive(Clone, Debug)]
pub struct Dominators {
    pub(super) tree: Ancestry,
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
        let (len, mut reversed) = (successors.len(), predecessors.clone());
        reversed.items.extend(exits(successors, predecessors));
        reversed.close_list();
        let search = Search::from_root(&reversed, BlockId(len as u32));
        let mut parents = immediate_dominators(&search, &reversed.reversed());
        parents.pop();
        parents
            .iter_mut()
            .filter(|parent| **parent == len as u32)
            .for_each(|parent| *parent = NONE);
        Self::new(&parents, &search.preorder[1..], successors)
    }

    fn new(parents: &[u32], order: &[BlockId], incoming: &Arc<Adjacency>) -> Self {
        let edges = parents
            .iter()
            .zip(0..)
            .filter(|&(&parent, _)| parent != NONE);
        let children = Adjacency::from_pairs(
            parents.len(),
            edges.map(|(&parent, child)| (parent as usize, BlockId(child))),
        );
        let (tree, incoming) = (Ancestry::new(parents, order), incoming.clone());
        Dominators {
            tree,
            children,
            incoming,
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

    /// The block's dominance frontier, in order. For post-dominators: the branches that it is control dependent on.
    ///
    /// The first call computes all frontiers, in time linear in their total size.
    pub fn frontier(&self, block: BlockId) -> &[BlockId] {
        self.frontiers
            .get_or_init(|| self.all_frontiers())
            .of(block.index())
    }

    fn all_frontiers(&self) -> Adjacency {
        let (mut pairs, mut latest) = (Vec::new(), vec![NONE; self.incoming.len()]);
        for (join, source) in self
            .incoming
            .pairs()
            .filter(|(_, source)| source.index() < self.reached)
        {
            let (join, mut runner) = (BlockId(join as u32), Some(source));
            while let Some(block) =
                runner.filter(|&it| runner != self.immediate(join) && latest[it.index()] != join.0)
            {
                latest[block.index()] = join.0;
                pairs.push((block.index(), join));
                runner = self.immediate(block);
            }
        }
        Adjacency::from_pairs(latest.len(), pairs.into_iter())
    }
}

/// The last block of each region that control cannot leave: a block with no successor, or an endless loop.
fn exits(successors: &Adjacency, predecessors: &Adjacency) -> Vec<BlockId> {
    // Searching backwards, the last root to be started lies in such a region, and so on for what it does not cover.
    let (mut search, mut roots) = (Search::new(successors.len()), Vec::new());
    for block in (0..successors.len() as u32).rev().map(BlockId) {
        roots.extend((!search.has_reached(block)).then_some(block));
        search.extend(predecessors, block);
    }
    let mut covered = Search::new(successors.len());
    roots.reverse();
    roots.retain(|&root| {
        let is_exit = !covered.has_reached(root);
        covered.extend(predecessors, root);
        is_exit
    });
    roots
}

/// Lengauer and Tarjan's algorithm with path compression. It works in pre-order numbers.
fn immediate_dominators(search: &Search, predecessors: &Adjacency) -> Vec<u32> {
    let count = search.preorder.len();
    let mut forest = Forest::new(count);
    let mut dominator = vec![0; count];
    // Each bucket is a linked list of the blocks with one semidominator.
    let (mut bucket, mut next_in_bucket) = (vec![NONE; count], vec![NONE; count]);
    for w in (1..count).rev() {
        let block = search.preorder[w];
        for v in predecessors
            .of(block.index())
            .iter()
            .map(|it| search.number[it.index()])
            .filter(|&v| v != NONE)
        {
            let best = forest.lowest_on_path(v);
            forest.semi[w] = forest.semi[w].min(forest.semi[best as usize]);
        }
        next_in_bucket[w] = std::mem::replace(&mut bucket[forest.semi[w] as usize], w as u32);
        let parent = search.number[search.parent[block.index()] as usize];
        forest.ancestor[w] = parent;
        let mut v = std::mem::replace(&mut bucket[parent as usize], NONE);
        while v != NONE {
            let best = forest.lowest_on_path(v);
            dominator[v as usize] = if forest.semi[best as usize] < forest.semi[v as usize] {
                best
            } else {
                parent
            };
            v = next_in_bucket[v as usize];
        }
    }
    let mut parents = vec![NONE; search.number.len()];
    for w in 1..count {
        if dominator[w] != forest.semi[w] {
            dominator[w] = dominator[dominator[w] as usize];
        }
        parents[search.preorder[w].index()] = search.preorder[dominator[w] as usize].0;
    }
    parents
}

struct Forest {
    semi: Vec<u32>,
    ancestor: Vec<u32>,
    lowest: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn new(count: usize) -> Self {
        let numbers: Vec<_> = (0..count as u32).collect();
        Forest {
            semi: numbers.clone(),
            ancestor: vec![NONE; count],
            lowest: numbers,
            path: Vec::new(),
        }
    }

    /// The block with the least semidominator between `v` and its root, the root left out.
    fn lowest_on_path(&mut self, v: u32) -> u32 {
        let mut top = v as usize;
        while self
            .ancestor
            .get(self.ancestor[top] as usize)
            .is_some_and(|&above| above != NONE)
        {
            self.path.push(top);
            top = self.ancestor[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.lowest[top] as usize] < self.semi[self.lowest[below] as usize] {
                self.lowest[below] = self.lowest[top];
            }
            self.ancestor[below] = self.ancestor[top];
            top = below;
        }
        self.lowest[v as usize]
    }
}
