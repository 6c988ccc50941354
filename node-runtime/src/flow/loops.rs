//! The loop forest.

use std::sync::Arc;

use super::Cfg;
use super::adjacency::{Adjacency, BlockId, CfgEdge};
use super::ancestry::Ancestry;
use super::havlak::Nest;

/// The loops of a [`Cfg`], each named by its header. Building them takes O(e log n).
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
    pub(super) fn new<L>(cfg: &Cfg<L>) -> Self {
        let len = cfg.blocks().len();
        let found = if cfg.has_loops() {
            Nest::find(&cfg.successors, cfg.dominators())
        } else {
            Nest::empty(len)
        };
        let blocks: Vec<_> = cfg.blocks().collect();
        let nest = Ancestry::new(&found.parents, &blocks);
        let mut members = vec![BlockId(0); len];
        for block in blocks {
            members[nest.interval(block).start] = block;
        }
        Loops {
            nest,
            members,
            is_header: found.is_header,
            is_irreducible: found.is_irreducible,
            successors: Arc::clone(&cfg.successors),
            predecessors: Arc::clone(&cfg.predecessors),
            reachable: cfg.reachable,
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
