//! The order that `#[input(memory)]` edges imply: a state is read before it is overwritten.

use super::Role;
use super::adjacency::Adjacency;
use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::schema::{Effects, InputKind, NodeId};

/// Both lists are by node, or empty if nothing reads memory.
pub struct MemoryOrder {
    /// The nodes that read this state.
    readers: Adjacency<NodeId>,
    /// The states whose life this node ends.
    overwritten: Adjacency<NodeId>,
    /// The nodes other than phis that overwrite a state.
    pub stores: NodeSet,
}

impl MemoryOrder {
    pub fn new(graph: &Graph, roles: &[Role], operands: &Adjacency<NodeId>) -> Self {
        let takes_memory = graph.nodes_of_classes(&|class| {
            let mut kinds = class.all_fields().map(|field| field.input_kind());
            kinds.any(|kind| kind == Some(InputKind::MEMORY))
        });
        let mut reads = Vec::new();
        let mut writes = Vec::new();
        for node in takes_memory.iter() {
            let access = Access::of(graph, node, roles[node.index()]);
            for edge in graph.input_edges(node) {
                if edge.field.input_kind() != Some(InputKind::MEMORY) {
                    continue;
                }
                match access {
                    Access::Reads => reads.push((edge.target.index(), node)),
                    Access::Overwrites => writes.push((node.index(), edge.target)),
                    Access::None => {}
                }
            }
        }
        let stores = writes.iter().map(|&(node, _)| NodeId::from_index(node));
        let stores = stores.collect();
        if reads.is_empty() {
            return MemoryOrder {
                readers: Adjacency::new(),
                overwritten: Adjacency::new(),
                stores,
            };
        }
        // One class of phi may serve for values and for memory, so its fields do not tell.
        let of_phis = operands.pairs();
        writes.extend(of_phis.filter(|&(node, _)| matches!(roles[node], Role::Phi(_))));
        // A wide phi may take one state on many edges.
        writes.sort_unstable();
        writes.dedup();
        MemoryOrder {
            readers: Adjacency::from_pairs(roles.len(), reads.into_iter()),
            overwritten: Adjacency::from_pairs(roles.len(), writes.into_iter()),
            stores,
        }
    }

    /// Appends the readers of each state that the node overwrites.
    #[inline]
    pub fn add_forerunners(&self, node: NodeId, out: &mut Vec<NodeId>) {
        if !self.readers.has_items() {
            return;
        }
        for state in self.overwritten.of(node.index()) {
            out.extend(self.readers.of(state.index()));
        }
    }
}

/// What a node does with its memory inputs.
#[derive(Clone, Copy)]
enum Access {
    None,
    Reads,
    Overwrites,
}

impl Access {
    fn of(graph: &Graph, node: NodeId, role: Role) -> Access {
        if matches!(role, Role::Ignored | Role::Phi(_)) {
            return Access::None;
        }
        // What overwrites the state that it gives overwrites the one that it took.
        if graph.uses_of_kind(node, InputKind::MEMORY).next().is_some() {
            return Access::Overwrites;
        }
        let class = graph.class_of(node);
        let is_load = class.is_value_numbered() && role != Role::Control;
        let effects = match class.effects {
            None if is_load => Effects::READS,
            _ => graph.effects(node),
        };
        if effects.has_any(Effects::WRITES) {
            Access::Overwrites
        } else if effects.has_any(Effects::READS) || class.is_value_numbered() {
            Access::Reads
        } else {
            Access::None
        }
    }
}
