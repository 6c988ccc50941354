//! Links the nodes and edges that a file lists into a snapshot, and says what does not fit.

use node_runtime::{Id, NodeSet};
use rustc_hash::FxHashSet;

use super::node::{DumpNode, Slot};
use super::snapshot::Snapshot;
use crate::error::{Error, ErrorKind, Tally};

/// An edge between two of the file's ids.
#[derive(Clone)]
pub struct RawEdge {
    /// The user of an input, or the source of a successor edge. The other end is in the slot.
    pub holder: i32,
    pub is_filled: bool,
    pub is_successor: bool,
    pub slot: Slot,
}

impl Snapshot {
    /// A snapshot of `nodes`, where the last of an id counts, with `edges`, which are in their
    /// order for each node. An edge with a missing end is warned of and left empty.
    pub(crate) fn assemble(
        mut nodes: Vec<DumpNode>,
        mut edges: Vec<RawEdge>,
        warnings: &mut Vec<Error>,
    ) -> Self {
        keep_last_of_each(&mut nodes, |node| node.id);
        let mut snapshot = Snapshot::default();
        snapshot.by_file_id.reserve(nodes.len());
        for node in nodes {
            let file_id = node.id;
            let id = snapshot.graph.add(node).expect("the node has no edges yet");
            snapshot.by_file_id.insert(file_id, id);
        }

        let mut dangling = Tally::default();
        edges.sort_by_key(|edge| (edge.holder, edge.is_successor));
        for own_edges in edges.chunk_by_mut(|a, b| a.holder == b.holder) {
            snapshot.link(own_edges, &mut dangling);
        }
        if let Some([holder, target]) = dangling.first {
            warnings.push(Error::malformed(format!(
                "left out {} dangling edge(s), the first between nodes {holder} and {target}",
                dangling.count
            )));
        }
        snapshot
    }

    /// Sets the edges of one node, the inputs first.
    fn link(&mut self, edges: &mut [RawEdge], dangling: &mut Tally<[i32; 2]>) {
        let holder = self.node(edges[0].holder);
        let mut targets: Vec<Option<Id<DumpNode>>> = Vec::with_capacity(edges.len());
        for edge in edges.iter() {
            let target = self.node(edge.slot.target_id).filter(|_| edge.is_filled);
            if edge.is_filled && (holder.is_none() || target.is_none()) {
                dangling.add([edge.holder, edge.slot.target_id]);
            }
            targets.push(target);
        }
        let Some(holder) = holder else {
            return;
        };
        debug_assert!(edges.is_sorted_by_key(|edge| edge.is_successor));
        let input_count = edges.partition_point(|edge| !edge.is_successor);
        let slots = edges.iter_mut().map(|edge| std::mem::take(&mut edge.slot));
        let linked = self.graph.update(holder, |node| {
            node.successors = targets.split_off(input_count);
            node.inputs = targets;
            node.slots = slots.collect();
        });
        linked.expect("inputs and successors may point at any live node");
    }

    /// One warning for each way in which the file's blocks contradict the graph or each other.
    pub(crate) fn block_faults(&self) -> Vec<Error> {
        let mut names = FxHashSet::default();
        let mut listed = NodeSet::new();
        let mut repeated_names = Tally::default();
        let mut missing_nodes = Tally::default();
        let mut repeated_nodes = Tally::default();
        for block in &self.blocks {
            if !names.insert(&block.name) {
                repeated_names.add(&block.name);
            }
            for &file_id in &block.nodes {
                match self.node(file_id) {
                    None => missing_nodes.add((file_id, &block.name)),
                    Some(id) if !listed.insert(id) => repeated_nodes.add((file_id, &block.name)),
                    Some(_) => {}
                }
            }
        }
        let mut missing_blocks = Tally::default();
        for block in &self.blocks {
            for successor in block.successors.iter().filter(|name| !names.contains(name)) {
                missing_blocks.add((successor, &block.name));
            }
        }

        let mut messages = Vec::new();
        if let Some((node, block)) = missing_nodes.first {
            messages.push(format!(
                "the schedule is out of date: its blocks list {} node(s) that the graph lacks, \
                 the first node {node} in block {block}",
                missing_nodes.count
            ));
        }
        if let Some((node, block)) = repeated_nodes.first {
            messages.push(format!(
                "the blocks list {} node(s) again, the first node {node} in block {block}",
                repeated_nodes.count
            ));
        }
        if let Some((successor, block)) = missing_blocks.first {
            messages.push(format!(
                "{} edge(s) lead to a block that the graph lacks, \
                 the first from block {block} to {successor}",
                missing_blocks.count
            ));
        }
        if let Some(name) = repeated_names.first {
            messages.push(format!(
                "{} block(s) have the name of an earlier one, the first {name}",
                repeated_names.count
            ));
        }
        let warning = |message| Error::new(ErrorKind::StaleBlocks, message);
        messages.into_iter().map(warning).collect()
    }
}

/// Sorts by `key`, and of several items with one key keeps the last.
pub fn keep_last_of_each<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    if items.is_sorted_by(|a, b| key(a) < key(b)) {
        return;
    }
    // The sort is stable, and `dedup_by` keeps the first.
    items.reverse();
    items.sort_by_cached_key(&key);
    items.dedup_by(|a, b| key(a) == key(b));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_item_of_each_key_stays() {
        let mut items = vec!["b1", "a1", "b2", "a2", "c1"];
        keep_last_of_each(&mut items, |item| item.as_bytes()[0]);
        assert_eq!(items, ["a2", "b2", "c1"]);
    }
}
