//! Blocks for a snapshot: the file's own, or new ones from the runtime's scheduler.

mod c2;
mod graal;

use node_runtime::flow::{Cfg, ControlFlow, Placement, Schedule, Scheduler};
use node_runtime::{Id, NodeId, NodeSet};
use rustc_hash::FxHashMap;

use crate::node::DumpNode;
use crate::snapshot::Snapshot;

/// Where [`Snapshot::schedule`] takes the blocks from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockSource {
    /// The file, if it has any; else they are computed. A node that no block lists goes where its `block` property says.
    #[default]
    FileOrComputed,
    /// They are computed, whatever the file says.
    Computed,
}

/// A snapshot's nodes in blocks. Each node is listed exactly once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DumpSchedule {
    /// The blocks, the entry first.
    pub blocks: Vec<ScheduledBlock>,
    /// The nodes in no block, which viewers show as "(no block)".
    pub unplaced: Vec<Id<DumpNode>>,
}

/// One block of a [`DumpSchedule`]. It refers to others by their positions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduledBlock {
    /// The file's name for it, or its position.
    pub name: String,
    /// Its nodes, in order.
    pub nodes: Vec<Id<DumpNode>>,
    /// The blocks that it leads to.
    pub successors: Vec<usize>,
    /// Its immediate dominator. The entry and unreachable blocks have none.
    pub dominator: Option<usize>,
}

impl Snapshot {
    /// Puts the nodes in blocks, in near-linear time.
    ///
    /// Blocks can be computed for C2's and Graal's IR; any other graph gets none. Floating nodes go as late as they
    /// can. The result is for display: it does not keep loads before later stores.
    pub fn schedule(&self, source: BlockSource) -> DumpSchedule {
        let has_blocks = self.blocks.iter().any(|block| !block.nodes.is_empty());
        let blocks = if source == BlockSource::FileOrComputed && has_blocks {
            self.file_blocks()
        } else {
            graal::blocks(self)
                .or_else(|| c2::blocks(self))
                .unwrap_or_default()
        };
        let placed: NodeSet = blocks
            .iter()
            .flat_map(|block| &block.nodes)
            .copied()
            .collect();
        DumpSchedule {
            blocks,
            unplaced: self
                .graph()
                .nodes_of()
                .filter(|&id| !placed.contains(id))
                .collect(),
        }
    }

    fn file_blocks(&self) -> Vec<ScheduledBlock> {
        let positions: FxHashMap<_, _> = self
            .blocks
            .iter()
            .map(|block| block.name.as_str())
            .zip(0..)
            .collect();
        let mut placed = NodeSet::new();
        let mut blocks: Vec<_> = (self.blocks.iter())
            .map(|block| ScheduledBlock {
                name: block.name.clone(),
                nodes: block
                    .nodes
                    .iter()
                    .filter_map(|&id| self.node(id))
                    .filter(|&id| placed.insert(id))
                    .collect(),
                successors: block
                    .successors
                    .iter()
                    .filter_map(|name| positions.get(name.as_str()).copied())
                    .collect(),
                dominator: None,
            })
            .collect();
        for (id, node) in self.nodes().filter(|&(id, _)| !placed.contains(id)) {
            if let Some(&position) = node
                .properties
                .get("block")
                .and_then(|name| positions.get(name.to_string().as_str()))
            {
                blocks[position].nodes.push(id);
            }
        }
        let cfg = Cfg::new(0, |&position: &usize| blocks[position].successors.clone());
        for block in cfg.blocks() {
            blocks[*cfg.label(block)].dominator = cfg
                .dominators()
                .immediate(block)
                .map(|above| *cfg.label(above));
        }
        blocks
    }
}

fn run(snapshot: &Snapshot, flow: impl ControlFlow) -> Option<Schedule> {
    Scheduler::new(flow)
        .placement(Placement::Latest)
        .lenient(true)
        .run(snapshot.graph())
        .ok()
}

fn to_blocks(snapshot: &Snapshot, schedule: &Schedule) -> Vec<ScheduledBlock> {
    let (cfg, typed) = (schedule.cfg(), |&id: &NodeId| snapshot.graph().downcast(id));
    let block = |block: node_runtime::flow::BlockId| ScheduledBlock {
        name: block.index().to_string(),
        nodes: schedule.nodes(block).iter().filter_map(typed).collect(),
        successors: cfg
            .successors(block)
            .iter()
            .map(|next| next.index())
            .collect(),
        dominator: cfg.dominators().immediate(block).map(|above| above.index()),
    };
    cfg.blocks().map(block).collect()
}
