//! What the effects of a node with regions depend on: whether control surely comes out of them.

use rustc_hash::FxHashMap;

use super::Graph;
use crate::schema::{Effects, FieldKind, NodeId};

/// Ends a run of a region, and gives values to the instruction that has the region.
#[cfg(feature = "ssa")]
#[derive(node_derive::Node)]
#[node(name = "ssa.yield", terminator, crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Yield {
    /// The results of a `choice`, or the carried values for the next round of a `repeats`. With
    /// `condition`, the value for that comes first.
    #[input]
    pub values: Vec<NodeId>,
}

/// Where control goes from the end of a block in a region.
#[derive(Clone, Copy, PartialEq)]
pub enum WayOut {
    /// To one of its successors, as `taken` promises.
    Branch,
    #[cfg_attr(not(feature = "ssa"), allow(dead_code))]
    Yield,
    /// A return or a trap, after which nothing of the function runs.
    Never,
    /// It could be a `break` or a `continue` of any owner around it, and pass any values. It may
    /// have successors too.
    Unknown,
}

impl WayOut {
    pub fn of(graph: &Graph, terminator: NodeId) -> WayOut {
        #[cfg(feature = "ssa")]
        if graph.get::<Yield>(terminator).is_some() {
            return WayOut::Yield;
        }
        let meaning = graph.class_of(terminator).meaning;
        if meaning.returns || meaning.traps {
            WayOut::Never
        } else if meaning.taken.is_some() && graph.successors(terminator).next().is_some() {
            WayOut::Branch
        } else {
            WayOut::Unknown
        }
    }
}

impl Graph {
    /// The instructions of a region's block, which are its last list of children.
    pub(super) fn code_in(&self, block: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        let code = self.class_of(block).fields_of(FieldKind::Child).last();
        let lists = code.into_iter().map(move |it| self.targets(block, it));
        lists.flatten().flatten()
    }

    /// What the branches in the node's own regions add to its effects. It costs their blocks.
    pub(crate) fn effects_of_flow_in(&self, owner: NodeId) -> Effects {
        // By block: how many edges lead there.
        let mut entering: FxHashMap<NodeId, usize> = FxHashMap::default();
        for block in self.children(owner) {
            let Some(end) = self.code_in(block).next_back() else {
                return Effects::UNKNOWN;
            };
            if matches!(WayOut::of(self, end), WayOut::Never | WayOut::Unknown) {
                return Effects::MAY_TRAP;
            }
            for target in self.successors(end) {
                *entering.entry(target).or_default() += 1;
            }
        }
        if entering.is_empty() {
            return Effects::PURE;
        }

        // Blocks that nothing leads to are taken away until only cycles are left.
        let mut free: Vec<_> = self.children(owner).collect();
        free.retain(|block| !entering.contains_key(block));
        while let Some(block) = free.pop() {
            let end = self.code_in(block).next_back();
            for target in end.into_iter().flat_map(|end| self.successors(end)) {
                let count = entering.entry(target).or_default();
                *count -= 1;
                if *count == 0 && self.parent(target) == Some(owner) {
                    entering.remove(&target);
                    free.push(target);
                }
            }
        }
        match entering.is_empty() {
            true => Effects::PURE,
            false => Effects::MAY_TRAP,
        }
    }

    /// Whether any node has regions. It costs the classes.
    #[cfg(feature = "ssa")]
    pub(crate) fn has_regions(&self) -> bool {
        let mut stores = self.storage.stores();
        stores.any(|store| store.class.has_regions() && !store.ids.is_empty())
    }
}
