//! The loop forest.

use super::Dominators;
use super::adjacency::{Adjacency, BlockId};
use super::ancestry::Ancestry;
use super::search::{NONE, Search};

/// The loops of a [`Cfg`](super::Cfg), each named by its header. Building them takes O(e log n).
///
/// A loop is a strongly connected set of reachable blocks, and its header is the first of them in block order. The
/// loops inside it are those that remain without the header. So an irreducible loop has one header too.
#[derive(Clone, Debug)]
pub struct Loops {
    /// A block's parent is the header of the innermost loop around it, its own loop aside.
    nest: Ancestry,
    /// The blocks in the pre-order of `nest`.
    members: Vec<BlockId>,
    is_header: Vec<bool>,
    is_irreducible: Vec<bool>,
}

impl Loops {
    /// Havlak's algorithm, with Ramalingam's repair of its quadratic case: an edge that is no back edge is first looked
    /// at when the search tree's common ancestor of its ends is, so no loop ever walks out through a side entry.
    pub(super) fn new(successors: &Adjacency, dominators: &Dominators) -> Self {
        let len = successors.len();
        let search = Search::from_root(successors, BlockId(0));
        let tree = Ancestry::new(&search.parent, &search.preorder);
        let edges = successors
            .pairs()
            .map(|(from, to)| (BlockId(from as u32), to));
        let edges: Vec<_> = edges
            .filter_map(|(from, to)| {
                search
                    .has_reached(from)
                    .then(|| tree.common(from, to))
                    .flatten()
                    .map(|top| (top.index(), (from, to)))
            })
            .collect();
        let edges_under = Adjacency::from_pairs(len, edges.iter().copied());

        let mut parents = vec![NONE; len];
        let mut outermost: Vec<_> = (0..len as u32).collect();
        // For each block that stands for itself or a finished loop, a linked list of the sources of its edges.
        let (mut first_source, mut sources) = (vec![NONE; len], Vec::<(BlockId, u32)>::new());
        let (mut is_header, mut is_irreducible) = (vec![false; len], vec![false; len]);
        let mut pending = Vec::new();
        for &header in search.preorder.iter().rev() {
            for &(from, to) in edges_under.of(header.index()) {
                if to == header {
                    is_header[header.index()] = true;
                    is_irreducible[header.index()] |= !dominators.dominates(header, from);
                    pending.push(from);
                } else {
                    let next = std::mem::replace(
                        &mut first_source[find(&mut outermost, to)],
                        sources.len() as u32,
                    );
                    sources.push((from, next));
                }
            }
            while let Some(block) = pending.pop() {
                let member = find(&mut outermost, block);
                if member != header.index() {
                    (parents[member], outermost[member]) = (header.0, header.0);
                    let list =
                        std::iter::successors(sources.get(first_source[member] as usize), |it| {
                            sources.get(it.1 as usize)
                        });
                    pending.extend(list.map(|&(source, _)| source));
                }
            }
        }

        let blocks: Vec<_> = (0..len as u32).map(BlockId).collect();
        let nest = Ancestry::new(&parents, &blocks);
        let mut members = blocks.clone();
        blocks
            .iter()
            .for_each(|&block| members[nest.interval(block).start] = block);
        Loops {
            nest,
            members,
            is_header,
            is_irreducible,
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

    /// The loop's blocks, the header first, those of inner loops included. Empty for a block that is no header.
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
}

/// Union-find, with path halving.
fn find(outermost: &mut [u32], block: BlockId) -> usize {
    let mut index = block.index();
    while outermost[index] as usize != index {
        outermost[index] = outermost[outermost[index] as usize];
        index = outermost[index] as usize;
    }
    index
}
