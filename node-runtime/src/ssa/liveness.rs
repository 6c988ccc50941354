//! Which values are live at the start and at the end of each block.

use super::Body;
use crate::flow::BlockId;
use crate::flow::adjacency::Adjacency;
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
    pub fn new<B: Node>(graph: &Graph, body: &Body<B>) -> Self {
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

        let mut live_in = Sets::new(cfg.blocks().len());
        let mut live_out = Sets::new(cfg.blocks().len());
        let mut pending = Vec::new();
        for (value, user) in distant_uses {
            pending.push(user);
            while let Some(block) = pending.pop() {
                if block == homes[value] || !live_in.insert(block, value) {
                    continue;
                }
                for &source in cfg.predecessors(block) {
                    if live_out.insert(source, value) {
                        pending.push(source);
                    }
                }
            }
        }
        Liveness {
            live_in: live_in.into_lists(),
            live_out: live_out.into_lists(),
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

/// A set of values for each block, filled one value after another.
struct Sets {
    members: Vec<(u32, NodeId)>,
    /// By block.
    newest: Vec<Option<NodeId>>,
}

impl Sets {
    fn new(block_count: usize) -> Self {
        Sets {
            members: Vec::with_capacity(4 * block_count),
            newest: vec![None; block_count],
        }
    }

    /// Whether the value is new to the block.
    #[inline]
    fn insert(&mut self, block: BlockId, value: NodeId) -> bool {
        let newest = self.newest[block.index()].replace(value);
        debug_assert!(newest <= Some(value));
        let is_new = newest != Some(value);
        if is_new {
            self.members.push((block.index() as u32, value));
        }
        is_new
    }

    fn into_lists(self) -> Adjacency<NodeId> {
        Adjacency::from_listed_pairs(self.newest.len(), &self.members)
    }
}
