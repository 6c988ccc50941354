//! Which values are live at the start and at the end of each block.

use super::Body;
use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::schema::{Node, NodeId};

/// The values that are still needed at the borders of each block, in the order of their ids.
///
/// An argument, or a phi's operand, is used at the end of the block that it comes from. Floating
/// values are left out. The methods panic on a block that is not of the [`Body`].
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: Adjacency<NodeId>,
    live_out: Adjacency<NodeId>,
}

impl Liveness {
    /// Walks back from each use to its definition. That costs the function, and for each value the
    /// edges into the blocks where it is live.
    ///
    /// # Panics
    /// If the function has regions. Lower them first.
    pub fn new<B: Node>(graph: &Graph, body: &Body<B>) -> Self {
        body.refuse_regions(graph, "`Liveness`")
            .unwrap_or_else(|why| panic!("{why}"));
        let cfg = body.cfg();
        let homes = body.homes();
        let mut distant_uses = Vec::with_capacity(body.instruction_count());
        for block in cfg.blocks() {
            let mut note_use = |value| {
                if homes.get(value).is_some_and(|&home| home != block) {
                    distant_uses.push((value, block));
                }
            };
            for &instruction in body.code(block) {
                for operand in graph.inputs(instruction) {
                    note_use(operand);
                }
            }
            for &argument in body.all_arguments(block) {
                note_use(argument);
            }
        }
        // The order of one value's uses does not matter.
        distant_uses.sort_unstable_by_key(|&(value, _)| value);

        let block_count = cfg.blocks().len();
        let mut live_in = Vec::with_capacity(4 * block_count);
        let mut live_out = Vec::with_capacity(4 * block_count);
        let mut life = Life::new(block_count);
        for uses in distant_uses.chunk_by(|a, b| a.0 == b.0) {
            let (value, _) = uses[0];
            life.trace(cfg, homes[value], uses.iter().map(|&(_, user)| user));
            let with_value = |block: &BlockId| (block.index() as u32, value);
            live_in.extend(life.entered.members().iter().map(with_value));
            live_out.extend(life.left.members().iter().map(with_value));
        }
        Liveness {
            live_in: Adjacency::from_listed_pairs(block_count, &live_in),
            live_out: Adjacency::from_listed_pairs(block_count, &live_out),
        }
    }

    /// The values of other blocks that this one, or one after it, needs.
    #[inline]
    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = NodeId> + Clone {
        self.live_in.of(block.index()).iter().copied()
    }

    /// The values that are [live into](Self::live_in) a successor.
    #[inline]
    pub fn live_out(&self, block: BlockId) -> impl Iterator<Item = NodeId> + Clone {
        self.live_out.of(block.index()).iter().copied()
    }
}

/// The blocks where one value is live. It serves one value after another, in the same memory.
pub(super) struct Life {
    /// Those that it is live into.
    pub entered: BlockSet,
    /// Those that it is live out of.
    pub left: BlockSet,
}

impl Life {
    pub fn new(block_count: usize) -> Self {
        Life {
            entered: BlockSet::new(block_count),
            left: BlockSet::new(block_count),
        }
    }

    /// Walks back from `users` to `home`, which is not among them.
    pub fn trace<L>(&mut self, cfg: &Cfg<L>, home: BlockId, users: impl Iterator<Item = BlockId>) {
        self.entered.clear();
        self.left.clear();
        for user in users {
            self.entered.insert(user);
        }
        let mut visited = 0;
        while let Some(&block) = self.entered.members.get(visited) {
            visited += 1;
            for &source in cfg.predecessors(block) {
                if self.left.insert(source) && source != home {
                    self.entered.insert(source);
                }
            }
        }
    }
}

pub(super) struct BlockSet {
    members: Vec<BlockId>,
    /// By block.
    is_member: Vec<bool>,
}

impl BlockSet {
    fn new(block_count: usize) -> Self {
        BlockSet {
            members: Vec::with_capacity(block_count),
            is_member: vec![false; block_count],
        }
    }

    /// In no sure order.
    #[inline]
    pub fn members(&self) -> &[BlockId] {
        &self.members
    }

    /// Whether it has the block with this index, which may be past the last.
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.is_member.get(index) == Some(&true)
    }

    /// Whether the block is new.
    #[inline]
    fn insert(&mut self, block: BlockId) -> bool {
        let is_new = !std::mem::replace(&mut self.is_member[block.index()], true);
        if is_new {
            self.members.push(block);
        }
        is_new
    }

    fn clear(&mut self) {
        for block in self.members.drain(..) {
            self.is_member[block.index()] = false;
        }
    }
}
