//! Depth-first search over blocks.

use super::adjacency::{Adjacency, BlockId};

/// No block, in an array of block numbers.
pub const NONE: u32 = u32::MAX;

pub struct Search {
    pub preorder: Vec<BlockId>,
    pub postorder: Vec<BlockId>,
    /// By block: its place in `preorder`, or `NONE`.
    pub number: Vec<u32>,
    /// By block: the block from which it was reached, or `NONE`.
    pub parent: Vec<u32>,
    /// Empty between searches, and kept for its memory.
    path: Vec<Frame>,
}

/// A block on the path of the search.
struct Frame {
    block: BlockId,
    /// How many of its edges have yet to be followed.
    remaining: u32,
}

impl Search {
    pub fn new(len: usize) -> Self {
        Search {
            preorder: Vec::with_capacity(len),
            postorder: Vec::with_capacity(len),
            number: vec![NONE; len],
            parent: vec![NONE; len],
            path: Vec::with_capacity(len),
        }
    }

    pub fn from_root(edges: &Adjacency, root: BlockId) -> Self {
        let mut search = Search::new(edges.len());
        search.extend(edges, root);
        search
    }

    pub fn has_reached(&self, block: BlockId) -> bool {
        self.number[block.index()] != NONE
    }

    /// Searches on from `root`, unless it has been reached. The last successor is taken first,
    /// which puts the first one first in reverse postorder.
    pub fn extend(&mut self, edges: &Adjacency, root: BlockId) {
        if self.has_reached(root) {
            return;
        }
        self.enter(edges, root);
        while let Some(frame) = self.path.last_mut() {
            if frame.remaining == 0 {
                self.postorder.push(frame.block);
                self.path.pop();
                continue;
            }
            frame.remaining -= 1;
            let next = edges.of(frame.block.index())[frame.remaining as usize];
            if self.number[next.index()] == NONE {
                self.parent[next.index()] = frame.block.0;
                self.enter(edges, next);
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, edges: &Adjacency, block: BlockId) {
        self.number[block.index()] = self.preorder.len() as u32;
        self.preorder.push(block);
        let remaining = edges.of(block.index()).len() as u32;
        self.path.push(Frame { block, remaining });
    }
}
