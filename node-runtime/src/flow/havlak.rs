//! Finding the loops of a graph.

use super::Dominators;
use super::adjacency::{Adjacency, BlockId};
use super::ancestry::Ancestry;
use super::search::{NONE, Search};

/// Each list is by block.
pub struct Nest {
    /// The header of the innermost loop around it, its own loop aside, or `NONE`.
    pub parents: Vec<u32>,
    pub is_header: Vec<bool>,
    pub is_irreducible: Vec<bool>,
}

impl Nest {
    /// For so many blocks, of which none is in a loop.
    pub fn empty(len: usize) -> Self {
        Nest {
            parents: vec![NONE; len],
            is_header: vec![false; len],
            is_irreducible: vec![false; len],
        }
    }

    /// Havlak's algorithm, with Ramalingam's repair of its quadratic case: an edge that is no back
    /// edge is first looked at when the search tree's common ancestor of its ends is, so no loop
    /// ever walks out through a side entry.
    pub fn find(successors: &Adjacency, dominators: &Dominators) -> Self {
        let len = successors.len();
        let search = Search::from_root(successors, BlockId(0));
        let tree = Ancestry::new(&search.parent, &search.preorder);
        // Edges from unreachable blocks are dropped here, or lie under a block that is not visited.
        let edges = successors.pairs().filter_map(|(from, to)| {
            let from = BlockId(from as u32);
            let top = tree.common(from, to)?;
            Some((top.index(), Edge { from, to }))
        });
        let edges_under = Adjacency::from_pairs(len, edges);

        let mut regions = Regions::new(len);
        let mut is_header = vec![false; len];
        let mut is_irreducible = vec![false; len];
        // Blocks that are known to be in the loop of `header`, and have yet to be added.
        let mut pending = Vec::new();
        // Inner loops first.
        for &header in search.preorder.iter().rev() {
            for &edge in edges_under.of(header.index()) {
                if edge.to == header {
                    is_header[header.index()] = true;
                    is_irreducible[header.index()] |= !dominators.dominates(header, edge.from);
                    pending.push(edge.from);
                } else {
                    regions.add_edge(edge);
                }
            }
            while let Some(block) = pending.pop() {
                regions.absorb(header, block, &mut pending);
            }
        }

        Nest {
            parents: regions.parents,
            is_header,
            is_irreducible,
        }
    }
}

#[derive(Clone, Copy)]
struct Edge {
    from: BlockId,
    to: BlockId,
}

/// The blocks, with each loop found so far collapsed into its header. Such a loop, or a block in
/// none, is a *region*.
struct Regions {
    /// By block: the header of the loop that absorbed it, or `NONE`.
    parents: Vec<u32>,
    /// By block: a union-find link towards the block that stands for its region.
    outermost: Vec<u32>,
    /// By region: the start in `sources` of a linked list of the edges into it, or `NONE`.
    first_source: Vec<u32>,
    sources: Vec<Source>,
}

struct Source {
    block: BlockId,
    next: u32,
}

impl Regions {
    fn new(len: usize) -> Self {
        Regions {
            parents: vec![NONE; len],
            outermost: (0..len as u32).collect(),
            first_source: vec![NONE; len],
            sources: Vec::new(),
        }
    }

    fn add_edge(&mut self, edge: Edge) {
        let region = self.region_of(edge.to);
        let next = self.first_source[region];
        self.first_source[region] = self.sources.len() as u32;
        let block = edge.from;
        self.sources.push(Source { block, next });
    }

    /// Puts the region of `block` into the loop of `header`, and what leads to it on `pending`.
    fn absorb(&mut self, header: BlockId, block: BlockId, pending: &mut Vec<BlockId>) {
        let region = self.region_of(block);
        if region == header.index() {
            return;
        }
        debug_assert_eq!(self.parents[region], NONE);
        self.parents[region] = header.0;
        self.outermost[region] = header.0;
        let mut next = self.first_source[region];
        while next != NONE {
            let source = &self.sources[next as usize];
            pending.push(source.block);
            next = source.next;
        }
    }

    /// Halves the path on the way.
    fn region_of(&mut self, block: BlockId) -> usize {
        let outermost = &mut self.outermost;
        let mut index = block.index();
        while outermost[index] as usize != index {
            outermost[index] = outermost[outermost[index] as usize];
            index = outermost[index] as usize;
        }
        index
    }
}
