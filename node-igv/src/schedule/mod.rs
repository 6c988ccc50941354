//! Blocks for a snapshot: the file's own, or new ones from the runtime's scheduler.

mod c2;
mod file;
mod graal;
mod run;

use node_runtime::{Id, NodeId, NodeSet};

use crate::appearance::Appearance;
use crate::error::{Error, ErrorKind};
use crate::model::{DumpNode, Snapshot};

/// Where [`Snapshot::schedule`] takes the blocks from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockSource {
    /// The file, if it has any; else they are computed. A node that no block lists goes where its
    /// `block` property says.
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
    /// The nodes in no block, which viewers show as "(no block)". If the blocks were computed,
    /// these are dead: nothing that runs needs them.
    pub unplaced: Vec<Id<DumpNode>>,
    /// What is amiss: control nodes that are [cut off](ErrorKind::CutOffControl) from the entry, or
    /// that the file's [outdated](ErrorKind::StaleBlocks) blocks lack.
    pub warnings: Vec<Error>,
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
    /// In computed blocks for C2, the branch's projection that leads here.
    pub(crate) projection: Option<Id<DumpNode>>,
}

/// What one of the three sources of blocks has found.
#[derive(Default)]
struct Found {
    blocks: Vec<ScheduledBlock>,
    /// Control nodes in no block that the entry does not lead to.
    cut_off: Vec<NodeId>,
    warnings: Vec<Error>,
}

impl Snapshot {
    /// Puts the nodes in blocks, in near-linear time.
    ///
    /// Blocks can be computed for C2's and Graal's IR; any other graph gets none. A node that is
    /// pinned to a control node stays with it, and floating nodes go as late as they can. The
    /// result is for display: it does not keep loads before later stores.
    pub fn schedule(&self, source: BlockSource) -> DumpSchedule {
        let found = if source == BlockSource::FileOrComputed && self.has_own_blocks() {
            file::blocks(self)
        } else if self.is_captured {
            Found::default()
        } else {
            graal::blocks(self)
                .or_else(|| c2::blocks(self))
                .unwrap_or_default()
        };
        let Found {
            blocks,
            mut cut_off,
            mut warnings,
        } = found;
        cut_off.extend(self.control_in_unreachable(&blocks));
        warnings.extend(self.cut_off_warning(&cut_off));

        let placed = members(&blocks);
        let all = self.graph().nodes_of();
        let unplaced = all.filter(|&id| !placed.contains(id)).collect();
        DumpSchedule {
            blocks,
            unplaced,
            warnings,
        }
    }

    pub(crate) fn has_own_blocks(&self) -> bool {
        self.blocks.iter().any(|block| !block.nodes.is_empty())
    }

    fn control_in_unreachable(&self, blocks: &[ScheduledBlock]) -> Vec<NodeId> {
        let after_entry = blocks.iter().skip(1);
        let unreachable = after_entry.filter(|block| block.dominator.is_none());
        let mut nodes: Vec<_> = unreachable
            .flat_map(|block| &block.nodes)
            .copied()
            .collect();
        if !nodes.is_empty() {
            let appearance = Appearance::new(self);
            nodes.retain(|&id| appearance.is_control(id));
        }
        nodes.into_iter().map(NodeId::from).collect()
    }

    fn cut_off_warning(&self, cut_off: &[NodeId]) -> Option<Error> {
        let first = self.at(*cut_off.iter().min()?);
        let message = format!(
            "{} control node(s) are cut off from the entry, the first {} {}",
            cut_off.len(),
            first.id,
            first.name()
        );
        Some(Error::new(ErrorKind::CutOffControl, message))
    }
}

fn members(blocks: &[ScheduledBlock]) -> NodeSet {
    blocks
        .iter()
        .flat_map(|block| &block.nodes)
        .copied()
        .collect()
}
