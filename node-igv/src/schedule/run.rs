//! Runs the runtime's scheduler on a dump, keeping pinned nodes with their control.

use node_runtime::flow::{ControlFlow, Placement, Role, Schedule, Scheduler};
use node_runtime::{Graph, NodeId, NodeMap};

use super::ScheduledBlock;
use crate::model::Snapshot;

/// `anchor_of` gives the control node that a floating node has as an input, if it has one.
///
/// To a compiler such an input is only the earliest place: the node's other operands may come from
/// a later block. So a first run finds the earliest blocks, and the second pins each node that can
/// be in its anchor's. A node that nothing needs is pinned in any case.
pub fn schedule<F: ControlFlow>(
    graph: &Graph,
    flow: &F,
    anchor_of: impl Fn(NodeId) -> Option<NodeId>,
) -> Option<Schedule> {
    let mut anchors = NodeMap::new();
    for id in graph.nodes() {
        if flow.role(graph, id) == Role::Floating
            && let Some(anchor) = anchor_of(id)
        {
            anchors.insert(id, anchor);
        }
    }
    let mut pins = NodeMap::new();
    if !anchors.is_empty() {
        let earliest = run(graph, flow, Placement::Earliest)?;
        for (id, &anchor) in anchors.iter() {
            let block = earliest.block_of(id);
            if block.is_none() || block == earliest.block_of(anchor) {
                pins.insert(id, anchor);
            }
        }
    }
    run(graph, WithPins { flow, pins }, Placement::Latest)
}

fn run(graph: &Graph, flow: impl ControlFlow, placement: Placement) -> Option<Schedule> {
    let scheduler = Scheduler::new(flow).placement(placement).lenient(true);
    scheduler.run(graph).ok()
}

/// `flow`, except that some floating nodes are pinned.
struct WithPins<'a, F> {
    flow: &'a F,
    pins: NodeMap<NodeId>,
}

impl<F: ControlFlow> ControlFlow for WithPins<'_, F> {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        self.flow.entry(graph)
    }

    fn role(&self, graph: &Graph, id: NodeId) -> Role {
        match self.pins.get(id) {
            Some(&anchor) => Role::Pinned(anchor),
            None => self.flow.role(graph, id),
        }
    }

    fn successors(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        self.flow.successors(graph, id, out);
    }

    fn predecessors(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        self.flow.predecessors(graph, id, out);
    }

    fn operands(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        self.flow.operands(graph, id, out);
    }

    fn starts_block(&self, graph: &Graph, id: NodeId) -> bool {
        self.flow.starts_block(graph, id)
    }
}

/// A phi's value, and the control node over which it arrives.
pub struct Arrival {
    pub source: NodeId,
    pub value: NodeId,
}

pub fn to_blocks(snapshot: &Snapshot, schedule: &Schedule) -> Vec<ScheduledBlock> {
    let cfg = schedule.cfg();
    let mut blocks = Vec::new();
    for block in cfg.blocks() {
        let nodes = schedule.nodes(block).iter();
        let successors = cfg.successors(block).iter();
        blocks.push(ScheduledBlock {
            name: block.index().to_string(),
            nodes: nodes
                .filter_map(|&id| snapshot.graph().downcast(id))
                .collect(),
            successors: successors.map(|next| next.index()).collect(),
            dominator: cfg.dominators().immediate(block).map(|above| above.index()),
            projection: None,
        });
    }
    blocks
}
