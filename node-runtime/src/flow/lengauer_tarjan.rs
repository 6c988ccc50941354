//! Lengauer and Tarjan's algorithm for immediate dominators, with path compression.
//!
//! A *vertex* here is a block's pre-order number in a depth-first search. The *semidominator* of a
//! vertex is the least one with a path to it that has only greater vertices in between.

use std::ops::{Index, IndexMut};

use super::adjacency::Adjacency;
use super::search::{NONE, Search};

/// By block: its immediate dominator, or `NONE` for the root and for blocks that were not reached.
pub fn immediate_dominators(search: &Search, predecessors: &Adjacency) -> Vec<u32> {
    let count = search.preorder.len();
    let mut forest = Forest {
        vertices: (0..count as u32).map(Vertex::new).collect(),
        path: Vec::new(),
    };
    for (vertex, block) in search.preorder.iter().enumerate().skip(1).rev() {
        let mut semi = vertex as u32;
        for predecessor in predecessors.of(block.index()) {
            let source = search.number[predecessor.index()];
            // One that is not done yet is a root of the forest, and its own semidominator.
            if source as usize <= vertex {
                semi = semi.min(source);
            } else if source != NONE {
                let lowest = forest.lowest_on_path(source);
                semi = semi.min(forest[lowest].semi);
            }
        }
        let parent = search.number[search.parent[block.index()] as usize];
        forest.finish(vertex as u32, parent, semi);
    }

    let mut parents = vec![NONE; search.number.len()];
    for (vertex, block) in (0..).zip(&search.preorder).skip(1) {
        let Vertex {
            dominator, semi, ..
        } = forest[vertex];
        if dominator != semi {
            forest[vertex].dominator = forest[dominator].dominator;
        }
        parents[block.index()] = search.preorder[forest[vertex].dominator as usize].0;
    }
    parents
}

#[derive(Clone, Copy)]
struct Vertex {
    /// Its semidominator once it is done, and until then itself.
    semi: u32,
    /// Its parent, or a higher ancestor once the path is compressed. `NONE` for a root.
    ancestor: u32,
    /// The vertex with the least semidominator from it up to, but without, `ancestor`.
    lowest: u32,
    /// Its immediate dominator, or for now another vertex that has the same one.
    dominator: u32,
    /// A vertex's bucket is a linked list of the vertices whose semidominator it is.
    first_in_bucket: u32,
    next_in_bucket: u32,
}

impl Vertex {
    fn new(number: u32) -> Self {
        Vertex {
            semi: number,
            ancestor: NONE,
            lowest: number,
            dominator: 0,
            first_in_bucket: NONE,
            next_in_bucket: NONE,
        }
    }
}

/// The edges of the search tree that lead to the vertices done so far.
struct Forest {
    vertices: Vec<Vertex>,
    /// Kept for its memory.
    path: Vec<u32>,
}

impl Index<u32> for Forest {
    type Output = Vertex;

    fn index(&self, vertex: u32) -> &Vertex {
        &self.vertices[vertex as usize]
    }
}

impl IndexMut<u32> for Forest {
    fn index_mut(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }
}

impl Forest {
    /// Hangs a vertex on its parent, and decides for those that were waiting for that.
    fn finish(&mut self, vertex: u32, parent: u32, semi: u32) {
        self[vertex].semi = semi;
        self[vertex].ancestor = parent;
        if semi == parent {
            // No vertex lies between them that could be bypassed.
            self[vertex].dominator = parent;
        } else {
            self[vertex].next_in_bucket = self[semi].first_in_bucket;
            self[semi].first_in_bucket = vertex;
        }
        let mut waiting = std::mem::replace(&mut self[parent].first_in_bucket, NONE);
        while waiting != NONE {
            let lowest = self.lowest_on_path(waiting);
            let is_bypassed = self[lowest].semi < self[waiting].semi;
            self[waiting].dominator = if is_bypassed { lowest } else { parent };
            waiting = self[waiting].next_in_bucket;
        }
    }

    /// The vertex with the least semidominator between `vertex` and its root, the root left out.
    #[inline]
    fn lowest_on_path(&mut self, vertex: u32) -> u32 {
        if self.has_grandparent(vertex) {
            self.compress(vertex);
        }
        self[vertex].lowest
    }

    fn compress(&mut self, vertex: u32) {
        let mut top = vertex;
        while self.has_grandparent(top) {
            self.path.push(top);
            top = self[top].ancestor;
        }
        // From the top down, hang each vertex of the path on the root.
        while let Some(below) = self.path.pop() {
            let Vertex {
                lowest, ancestor, ..
            } = self[top];
            if self[lowest].semi < self[self[below].lowest].semi {
                self[below].lowest = lowest;
            }
            self[below].ancestor = ancestor;
            top = below;
        }
    }

    /// For a vertex that is done.
    #[inline]
    fn has_grandparent(&self, vertex: u32) -> bool {
        self[self[vertex].ancestor].ancestor != NONE
    }
}
