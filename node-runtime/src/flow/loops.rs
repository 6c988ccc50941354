//! The loop forest.

use std::sync::Arc;

use super::Dominators;
use super::adjacency::{Adjacency, BlockId, CfgEdge};
use super::ancestry::Ancestry;
use super::search::{NONE, Search};

/// The loops of a [`Cfg`](super::Cfg), each named by its header. Building them takes O(e log n).
///
/// A loop is a strongly connected set of reachable blocks, and its header is the first of them in
/// block order. The loops inside it are those that remain without the header. So an irreducible
/// loop has one header too.
#[derive(Clone, Debug)]
pub struct Loops {
    /// A block's parent is the header of the innermost loop around it, its own loop aside.
    nest: Ancestry,
    /// The blocks in the pre-order of `nest`.
    members: Vec<BlockId>,
    is_header: Vec<bool>,
    is_irreducible: Vec<bool>,
    successors: Arc<Adjacency>,
    predecessors: Arc<Adjacency>,
    /// The blocks before this one are reachable.
    reachable: usize,
}

impl Loops {
    /// Havlak's algorithm, with Ramalingam's repair of its quadratic case: an edge that is no back
    /// edge is first looked at when the search tree's common ancestor of its ends is, so no loop
    /// ever walks out through a side entry.
    pub(super) fn new(
        successors: &Arc<Adjacency>,
        predecessors: &Arc<Adjacency>,
        dominators: &Dominators,
    ) -> Self {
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

        let blocks: Vec<_> = (0..len as u32).map(BlockId).collect();
        let nest = Ancestry::new(&regions.parents, &blocks);
        let mut members = vec![BlockId(0); len];
        for block in blocks {
            members[nest.interval(block).start] = block;
        }
        Loops {
            nest,
            members,
            is_header,
            is_irreducible,
            successors: Arc::clone(successors),
            predecessors: Arc::clone(predecessors),
            reachable: search.preorder.len(),
        }
    }

    /// The header of every loop, each outer loop before those in it.
    pub fn headers(&self) -> impl Iterator<Item = BlockId> {
        (0..self.is_header.len() as u32)
            .map(BlockId)
            .filter(|&block| self.is_header(block))
    }

    /// Whether the block heads a loop. O(1).
    #[inline]
    pub fn is_header(&self, block: BlockId) -> bool {
        self.is_header[block.index()]
    }

    /// The header of the innermost loop that holds the block. O(1).
    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        if self.is_header(block) {
            Some(block)
        } else {
            self.nest.parent(block)
        }
    }

    /// The header of the outermost loop that holds `block` but not `other`: the last one that an
    /// edge from `block` to `other` would leave. O(log n).
    pub fn outermost_without(&self, block: BlockId, other: BlockId) -> Option<BlockId> {
        let lacks_other = |header| !self.nest.contains(header, other);
        let innermost = self.innermost(block).filter(|&it| lacks_other(it))?;
        Some(self.nest.climb(innermost, lacks_other))
    }

    /// The header of the loop directly around this one. O(1).
    pub fn parent(&self, header: BlockId) -> Option<BlockId> {
        self.nest.parent(header)
    }

    /// How many loops hold the block. O(1).
    #[inline]
    pub fn depth(&self, block: BlockId) -> usize {
        self.nest.depth(block) + usize::from(self.is_header(block))
    }

    /// Whether the loop holds the block, directly or in an inner loop. O(1).
    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.is_header(header) && self.nest.contains(header, block)
    }

    /// The loop's blocks, the header first, those of inner loops included. Empty for a block that
    /// is no header.
    pub fn blocks(&self, header: BlockId) -> &[BlockId] {
        if self.is_header(header) {
            &self.members[self.nest.interval(header)]
        } else {
            &[]
        }
    }

    /// Whether the loop can be entered other than through its header. O(1).
    pub fn is_irreducible(&self, header: BlockId) -> bool {
        self.is_irreducible[header.index()]
    }

    /// The blocks of the loop that have an edge to its header, in order and each once. It costs the
    /// header's predecessors.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        // Predecessors are sorted, so parallel edges are neighbours.
        let runs = self.predecessors.of(header.index()).chunk_by(BlockId::eq);
        runs.map(|run| run[0])
            .filter(move |&source| self.contains(header, source))
    }

    /// The edges that leave the loop, also from its inner loops, in the order of its
    /// [`blocks`](Self::blocks). It costs the edges out of those blocks.
    pub fn exits(&self, header: BlockId) -> impl Iterator<Item = CfgEdge> {
        self.blocks(header)
            .iter()
            .flat_map(|&block| self.successors.edges_from(block))
            .filter(move |edge| !self.contains(header, edge.to))
    }

    /// The block that runs once each time the loop is entered, and at no other time: its only edge
    /// out is the loop's only edge in. Edges from unreachable blocks do not count. It costs the
    /// header's predecessors.
    pub fn preheader(&self, header: BlockId) -> Option<BlockId> {
        if !self.is_header(header) || self.is_irreducible(header) {
            return None;
        }
        let sources = self.predecessors.of(header.index()).iter().copied();
        let mut outside = sources
            .filter(|source| source.index() < self.reachable)
            .filter(|&source| !self.contains(header, source));
        let source = outside.next()?;
        let is_only_way_in = outside.next().is_none();
        let leads_nowhere_else = self.successors.of(source.index()).len() == 1;
        (is_only_way_in && leads_nowhere_else).then_some(source)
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
