//! The blocks that the page shows for a graph, with their loops.

use node_runtime::flow::Cfg;
use node_runtime::{FieldKind, Id, NodeMap, NodeSet};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::printed;
use crate::appearance::block_title;
use crate::error::{Error, ErrorKind};
use crate::model::{DumpNode, Snapshot};
use crate::schedule::{BlockSource, DumpSchedule};

pub struct PackedBlocks {
    pub shown: Value,
    /// The file's blocks, if they are out of date and those shown were computed in their place.
    pub stale: Option<Value>,
    pub warnings: Vec<Error>,
}

struct Block {
    name: String,
    /// In an IR of blocks, the node that is this block.
    owner: Option<Id<DumpNode>>,
    /// C2's projection that leads here, if that is known.
    projection: Option<Id<DumpNode>>,
    nodes: Vec<Id<DumpNode>>,
    successors: Vec<usize>,
}

pub fn pack(snapshot: &Snapshot, source: BlockSource, reader_warnings: &[Error]) -> PackedBlocks {
    let schedule = snapshot.schedule(source);
    let mut blocks = scheduled_blocks(snapshot, &schedule);
    if blocks.is_empty() {
        blocks = declared_blocks(snapshot);
    }
    let mut shown = to_json(snapshot, &blocks);
    let mut stale = None;
    let mut warnings = schedule.warnings;

    let is_from_file = source == BlockSource::FileOrComputed && snapshot.has_own_blocks();
    let is_of_stale_blocks = |warning: &Error| warning.kind() == ErrorKind::StaleBlocks;
    let lacks_control = warnings.iter().any(is_of_stale_blocks);
    let faults = snapshot.block_faults();
    if is_from_file && (lacks_control || !faults.is_empty()) {
        let computed = snapshot.schedule(BlockSource::Computed);
        if !computed.blocks.is_empty() {
            stale = Some(shown);
            shown = to_json(snapshot, &scheduled_blocks(snapshot, &computed));
            warnings.retain(is_of_stale_blocks);
            // The page offers the file's blocks at the end of a warning, so there must be one.
            if !reader_warnings.iter().any(is_of_stale_blocks) {
                warnings.extend(faults);
            }
            warnings.extend(computed.warnings);
        }
    }
    PackedBlocks {
        shown,
        stale,
        warnings,
    }
}

fn scheduled_blocks(snapshot: &Snapshot, schedule: &DumpSchedule) -> Vec<Block> {
    let is_root = |&id: &Id<DumpNode>| snapshot.at(id).class_name() == Some("Root");
    let entry = schedule.blocks.first();
    let is_c2 = !snapshot.is_captured && entry.is_some_and(|it| it.nodes.iter().any(is_root));

    let mut blocks = Vec::new();
    for block in &schedule.blocks {
        let mut successors = block.successors.clone();
        if is_c2 {
            // C2 leads each exit back to Root, which would make the whole method one loop.
            successors.retain(|&position| position != 0);
        }
        blocks.push(Block {
            name: block_title(&block.name),
            owner: None,
            projection: block.projection,
            nodes: block.nodes.clone(),
            successors,
        });
    }
    blocks
}

fn targets(node: &DumpNode, kind: FieldKind) -> impl Iterator<Item = Id<DumpNode>> {
    let links = node.links().filter(move |link| link.kind() == kind);
    links.map(|link| link.target)
}

/// The nodes of an IR of blocks that are blocks. A class is one of blocks if a child of such a
/// node, which is then a branch, has another as its successor.
fn block_nodes(snapshot: &Snapshot) -> Vec<Id<DumpNode>> {
    let mut classes = FxHashSet::default();
    for (_, parent) in snapshot.nodes() {
        for branch in targets(parent, FieldKind::Child) {
            for target in targets(snapshot.at(branch), FieldKind::Successor) {
                let class = snapshot.at(target).class_name();
                if class == parent.class_name() {
                    classes.insert(class);
                }
            }
        }
    }
    let is_block = |&id: &Id<DumpNode>| classes.contains(&snapshot.at(id).class_name());

    // In the order in which their functions list them, and then those that have no parent.
    let children = snapshot
        .nodes()
        .flat_map(|(_, node)| targets(node, FieldKind::Child));
    let mut seen = NodeSet::new();
    let all = children.chain(snapshot.graph().nodes_of());
    all.filter(is_block).filter(|&id| seen.insert(id)).collect()
}

/// Each holds its descendants in order, short of the blocks among them. It leads to the targets of
/// its branch, and to the regions of its instructions.
fn declared_blocks(snapshot: &Snapshot) -> Vec<Block> {
    let owners = printed::blocks(snapshot).unwrap_or_else(|| {
        let name = |owner| format!("B{}", snapshot.at(owner).id);
        let owners = block_nodes(snapshot).into_iter();
        owners.map(|owner| (owner, name(owner))).collect()
    });
    let mut positions = NodeMap::new();
    for (position, &(owner, _)) in owners.iter().enumerate() {
        positions.insert(owner, position);
    }

    let links = snapshot
        .nodes()
        .flat_map(|(_, node)| targets(node, FieldKind::Successor));
    let branched_to: NodeSet = links.collect();
    let mut taken: NodeSet = owners.iter().map(|&(owner, _)| owner).collect();
    let mut blocks = Vec::new();
    for (owner, name) in owners {
        let mut members = Vec::new();
        let mut pending = vec![owner];
        while let Some(id) = pending.pop() {
            members.push(id);
            let start = pending.len();
            let children = targets(snapshot.at(id), FieldKind::Child);
            pending.extend(children.filter(|&child| taken.insert(child)));
            pending[start..].reverse();
        }
        let regions = members[1..]
            .iter()
            .flat_map(|&id| targets(snapshot.at(id), FieldKind::Child));
        let entries = regions.filter(|&block| !branched_to.contains(block));
        let branches = members
            .iter()
            .flat_map(|&id| targets(snapshot.at(id), FieldKind::Successor));
        let successors = entries
            .chain(branches)
            .filter_map(|target| positions.get(target).copied())
            .collect();
        blocks.push(Block {
            name,
            owner: Some(owner),
            projection: None,
            nodes: members.split_off(1),
            successors,
        });
    }
    blocks
}

/// For each block, its entry: the first block that leads to it. A graph can hold several
/// functions, and dead code, so each block that no earlier one leads to is an entry.
fn entry_of_each(blocks: &[Block]) -> Vec<Option<usize>> {
    let mut entry_of = vec![None; blocks.len()];
    let mut pending = Vec::new();
    for entry in 0..blocks.len() {
        pending.push(entry);
        while let Some(position) = pending.pop() {
            if entry_of[position].is_none() {
                entry_of[position] = Some(entry);
                pending.extend(&blocks[position].successors);
            }
        }
    }
    entry_of
}

/// `None` stands above all entries.
fn control_flow(blocks: &[Block]) -> Cfg<Option<usize>> {
    let entry_of = entry_of_each(blocks);
    Cfg::new(None, |&label: &Option<usize>| -> Vec<_> {
        let Some(position) = label else {
            let is_entry = |&position: &usize| entry_of[position] == Some(position);
            return (0..blocks.len()).filter(is_entry).map(Some).collect();
        };
        // An edge from dead code into live code never runs, so it must change no dominator.
        let has_same_entry = |&next: &usize| entry_of[next] == entry_of[position];
        let successors = blocks[position].successors.iter().copied();
        successors.filter(has_same_entry).map(Some).collect()
    })
}

fn to_json(snapshot: &Snapshot, blocks: &[Block]) -> Value {
    let cfg = control_flow(blocks);
    let file_id = |&id: &Id<DumpNode>| snapshot.at(id).id;
    let mut packed = Vec::new();
    for (position, block) in blocks.iter().enumerate() {
        let reached = cfg.block(&Some(position));
        let dominator = reached.and_then(|it| cfg.dominators().immediate(it));
        packed.push(json!({
            "name": block.name,
            "owner": block.owner.as_ref().map(file_id),
            "projection": block.projection.as_ref().map(file_id),
            "nodes": block.nodes.iter().map(file_id).collect::<Value>(),
            "successors": block.successors,
            "dominator": dominator.and_then(|it| *cfg.label(it)),
            "loopDepth": reached.map_or(0, |it| cfg.loops().depth(it)),
            "isLoopHeader": reached.is_some_and(|it| cfg.loops().is_header(it)),
        }));
    }
    packed.into()
}
