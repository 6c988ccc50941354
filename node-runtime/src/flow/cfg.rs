//! A control-flow graph over any kind of label.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::adjacency::{Adjacency, BlockId};
use super::search::Search;
use super::{Dominators, Loops};
use crate::schema::NodeId;

/// Blocks and the edges between them. Each block has a label of your own; in a schedule it is the
/// first control node.
///
/// Dominators and loops are computed when first asked for. The methods panic on a block that is not
/// of this `Cfg`.
///
/// ```
/// use node_runtime::flow::Cfg;
///
/// let cfg = Cfg::new('a', |&block| match block {
///     'a' => vec!['b', 'c'],
///     'b' | 'c' => vec!['d'],
///     _ => vec![],
/// });
/// let join = cfg.block(&'d').unwrap();
/// assert_eq!(cfg.dominators().immediate(join), Some(cfg.entry()));
/// assert_eq!(cfg.post_dominators().immediate(cfg.entry()), Some(join));
/// ```
#[derive(Clone, Debug)]
pub struct Cfg<L = NodeId> {
    labels: Vec<L>,
    by_label: OnceLock<FxHashMap<L, BlockId>>,
    pub(super) successors: Arc<Adjacency>,
    pub(super) predecessors: Arc<Adjacency>,
    /// The blocks before this one are reachable.
    pub(super) reachable: usize,
    dominators: OnceLock<Dominators>,
    post_dominators: OnceLock<Dominators>,
    loops: OnceLock<Loops>,
}

impl<L: Clone + Eq + Hash> Cfg<L> {
    /// The blocks that `entry` reaches. `successors` is called once for each.
    pub fn new<S: IntoIterator<Item = L>>(entry: L, successors: impl FnMut(&L) -> S) -> Self {
        Self::with_blocks(entry, [], successors)
    }

    /// Also has the blocks in `others` and what they reach, even if `entry` does not reach them.
    pub fn with_blocks<S: IntoIterator<Item = L>>(
        entry: L,
        others: impl IntoIterator<Item = L>,
        mut successors: impl FnMut(&L) -> S,
    ) -> Self {
        let mut labels = Vec::new();
        let mut known = FxHashMap::default();
        let mut block_for = |labels: &mut Vec<L>, label: L| {
            *known.entry(label).or_insert_with_key(|label| {
                labels.push(label.clone());
                BlockId::from_index(labels.len() - 1)
            })
        };
        for label in std::iter::once(entry).chain(others) {
            block_for(&mut labels, label);
        }
        // The labels that have no list of edges yet are the queue of a breadth-first search.
        let mut edges = Adjacency::new();
        while let Some(label) = labels.get(edges.len()).cloned() {
            for next in successors(&label) {
                edges.push(block_for(&mut labels, next));
            }
            edges.close_list();
        }
        let (cfg, _) = Self::in_reverse_postorder(&labels, &edges);
        cfg
    }

    /// Renumbers a graph whose entry is 0. Also returns each block's new number.
    pub(crate) fn in_reverse_postorder(labels: &[L], edges: &Adjacency) -> (Self, Vec<BlockId>) {
        let search = Search::from_root(edges, BlockId(0));
        let unreachable = (0..edges.len() as u32)
            .map(BlockId)
            .filter(|&block| !search.has_reached(block));
        let mut order: Vec<_> = search.postorder.iter().rev().copied().collect();
        order.extend(unreachable.take(edges.len() - order.len()));
        let mut renumbered = vec![BlockId(0); order.len()];
        for (old, new) in order.iter().zip(0..) {
            renumbered[old.index()] = BlockId(new);
        }
        let mut successors = Adjacency::with_capacity(order.len(), edges.items().len());
        for old in &order {
            let targets = edges.of(old.index()).iter();
            successors.push_list(targets.map(|next| renumbered[next.index()]));
        }
        let cfg = Cfg {
            labels: order
                .iter()
                .map(|old| labels[old.index()].clone())
                .collect(),
            by_label: OnceLock::new(),
            predecessors: Arc::new(successors.reversed()),
            successors: Arc::new(successors),
            reachable: search.postorder.len(),
            dominators: OnceLock::new(),
            post_dominators: OnceLock::new(),
            loops: OnceLock::new(),
        };
        (cfg, renumbered)
    }

    /// The block with this label. O(1) after the first call.
    pub fn block(&self, label: &L) -> Option<BlockId> {
        let by_label = self
            .by_label
            .get_or_init(|| self.labels.iter().cloned().zip(self.blocks()).collect());
        by_label.get(label).copied()
    }
}

impl<L> Cfg<L> {
    /// The first block.
    pub fn entry(&self) -> BlockId {
        BlockId(0)
    }

    /// The reachable blocks in reverse postorder, then the others.
    pub fn blocks(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone + use<L> {
        (0..self.labels.len() as u32).map(BlockId)
    }

    /// The block's label.
    pub fn label(&self, block: BlockId) -> &L {
        &self.labels[block.index()]
    }

    /// Whether a path leads to the block from the entry.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        block.index() < self.reachable
    }

    /// Where the block's edges lead, in the order given.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block.index())
    }

    /// The source of each edge into the block, in block order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block.index())
    }

    /// The dominator tree.
    pub fn dominators(&self) -> &Dominators {
        self.dominators
            .get_or_init(|| Dominators::forward(&self.successors, &self.predecessors))
    }

    /// The post-dominator tree, or a forest if there are several exits.
    ///
    /// An exit is a block with no successor, or the last block of a loop that cannot be left. So a
    /// branch into an endless loop is not post-dominated by the return on its other side.
    pub fn post_dominators(&self) -> &Dominators {
        self.post_dominators
            .get_or_init(|| Dominators::backward(&self.successors, &self.predecessors))
    }

    /// Whether any reachable block is in a loop. Unlike [`loops`](Self::loops), it builds nothing,
    /// and only looks at the edges.
    pub(crate) fn has_loops(&self) -> bool {
        let mut reachable = self.blocks().take(self.reachable);
        reachable.any(|block| self.successors(block).iter().any(|&next| next <= block))
    }

    /// The loop forest.
    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::new(self))
    }
}
