//! The blocks that a file gives.

use node_runtime::NodeSet;
use node_runtime::flow::Cfg;
use rustc_hash::FxHashMap;

use super::{Found, ScheduledBlock};
use crate::appearance::GRAAL_CONTROL;
use crate::error::{Error, ErrorKind, Tally};
use crate::model::Snapshot;

/// The snapshot must have blocks. A node that several list goes in the first.
pub fn blocks(snapshot: &Snapshot) -> Found {
    let names = snapshot.blocks.iter().map(|block| block.name.as_str());
    let positions: FxHashMap<&str, usize> = names.zip(0..).collect();
    let position_of = |name: &String| positions.get(name.as_str()).copied();

    let mut listed = NodeSet::new();
    let mut blocks = Vec::new();
    for block in &snapshot.blocks {
        let mut nodes = Vec::new();
        for id in block.nodes.iter().filter_map(|&id| snapshot.node(id)) {
            if listed.insert(id) {
                nodes.push(id);
            }
        }
        blocks.push(ScheduledBlock {
            name: block.name.clone(),
            nodes,
            successors: block.successors.iter().filter_map(position_of).collect(),
            dominator: None,
            projection: None,
        });
    }

    // C2 drops some control nodes from its last schedules, but Graal lists all that it knows of.
    let mut unlisted_control = Tally::default();
    for (id, node) in snapshot.nodes().filter(|&(id, _)| !listed.contains(id)) {
        let block_name = node.properties.get("block").map(ToString::to_string);
        let category = node.properties.text("category").unwrap_or_default();
        if let Some(position) = block_name.as_ref().and_then(position_of) {
            blocks[position].nodes.push(id);
        } else if GRAAL_CONTROL.contains(&category) {
            unlisted_control.add(node);
        }
    }
    let mut warnings = Vec::new();
    if let Some(first) = unlisted_control.first {
        let message = format!(
            "the schedule is out of date: its blocks lack {} control node(s), the first {} {}",
            unlisted_control.count,
            first.id,
            first.name()
        );
        warnings.push(Error::new(ErrorKind::StaleBlocks, message));
    }

    set_dominators(&mut blocks);
    Found {
        blocks,
        cut_off: Vec::new(),
        warnings,
    }
}

fn set_dominators(blocks: &mut [ScheduledBlock]) {
    let cfg = Cfg::new(0, |&position: &usize| blocks[position].successors.clone());
    for block in cfg.blocks() {
        let dominator = cfg.dominators().immediate(block);
        blocks[*cfg.label(block)].dominator = dominator.map(|above| *cfg.label(above));
    }
}
