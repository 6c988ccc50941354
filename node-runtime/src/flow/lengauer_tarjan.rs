//! Lengauer and Tarjan's algorithm for immediate dominators, with path compression.
//!
//! A *vertex* here is a block's pre-order number in a depth-first search. The *semidominator* of a
//! vertex is the least one with a path to it that has only greater vertices in between.

use super::adjacency::Adjacency;
use super::search::{NONE, Search};

/// By block: its immediate dominator, or `NONE` for the root and for blocks that were not reached.
pub fn immediate_dominators(search: &Search, predecessors: &Adjacency) -> Vec<u32> {
    let count = search.preorder.len();
    let mut forest = Forest::new(count);
    // By vertex: its immediate dominator, or for now another vertex that has the same one.
    let mut dominator = vec![0; count];
    // A vertex's bucket is a linked list of the vertices whose semidominator it is.
    let mut first_in_bucket = vec![NONE; count];
    let mut next_in_bucket = vec![NONE; count];

    for vertex in (1..count).rev() {
        let block = search.preorder[vertex];
        for predecessor in predecessors.of(block.index()) {
            let source = search.number[predecessor.index()];
            if source != NONE {
                // One that is not done yet is a root of the forest.
                let is_done = source as usize > vertex;
                let lowest = if is_done {
                    forest.lowest_on_path(source)
                } else {
                    source
                };
                forest.semi[vertex] = forest.semi[vertex].min(forest.semi[lowest as usize]);
            }
        }
        let bucket = &mut first_in_bucket[forest.semi[vertex] as usize];
        next_in_bucket[vertex] = *bucket;
        *bucket = vertex as u32;

        let parent = search.number[search.parent[block.index()] as usize];
        forest.ancestor[vertex] = parent;
        let mut waiting = std::mem::replace(&mut first_in_bucket[parent as usize], NONE);
        while waiting != NONE {
            let lowest = forest.lowest_on_path(waiting);
            let is_bypassed = forest.semi[lowest as usize] < forest.semi[waiting as usize];
            dominator[waiting as usize] = if is_bypassed { lowest } else { parent };
            waiting = next_in_bucket[waiting as usize];
        }
    }

    let mut parents = vec![NONE; search.number.len()];
    for vertex in 1..count {
        if dominator[vertex] != forest.semi[vertex] {
            dominator[vertex] = dominator[dominator[vertex] as usize];
        }
        let block = search.preorder[vertex];
        parents[block.index()] = search.preorder[dominator[vertex] as usize].0;
    }
    parents
}

/// The edges of the search tree that lead to the vertices done so far. The arrays are by vertex.
struct Forest {
    /// Its semidominator once it is done, and until then itself.
    semi: Vec<u32>,
    /// Its parent, or a higher ancestor once the path is compressed. `NONE` for a root.
    ancestor: Vec<u32>,
    /// The vertex with the least semidominator from it up to, but without, `ancestor`.
    lowest: Vec<u32>,
    /// Kept for its memory.
    path: Vec<usize>,
}

impl Forest {
    fn new(count: usize) -> Self {
        Forest {
            semi: (0..count as u32).collect(),
            ancestor: vec![NONE; count],
            lowest: (0..count as u32).collect(),
            path: Vec::new(),
        }
    }

    /// The vertex with the least semidominator between `vertex` and its root, the root left out.
    fn lowest_on_path(&mut self, vertex: u32) -> u32 {
        let mut top = vertex as usize;
        while self.has_grandparent(top) {
            self.path.push(top);
            top = self.ancestor[top] as usize;
        }
        // From the top down, hang each vertex of the path on the root.
        while let Some(below) = self.path.pop() {
            if self.semi[self.lowest[top] as usize] < self.semi[self.lowest[below] as usize] {
                self.lowest[below] = self.lowest[top];
            }
            self.ancestor[below] = self.ancestor[top];
            top = below;
        }
        self.lowest[vertex as usize]
    }

    #[inline]
    fn has_grandparent(&self, vertex: usize) -> bool {
        let parent = self.ancestor[vertex];
        parent != NONE && self.ancestor[parent as usize] != NONE
    }
}
