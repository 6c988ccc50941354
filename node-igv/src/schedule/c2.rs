//! C2's IR: control is an input, in slot 0 or in a region's slots from 1 on.

use node_runtime::flow::{ControlFlow, Role};
use node_runtime::{Graph, NodeId, NodeSet};

use super::{ScheduledBlock, run, to_blocks};
use crate::snapshot::Snapshot;

pub fn blocks(snapshot: &Snapshot) -> Option<Vec<ScheduledBlock>> {
    let flow = C2::new(snapshot)?;
    let schedule = run(snapshot, &flow)?;
    let mut blocks = to_blocks(snapshot, &schedule);
    // To the scheduler a projection heads the block after its branch, which also splits a critical edge.
    // C2 lists it with the branch.
    for block in schedule.cfg().blocks() {
        let head = *schedule.cfg().label(block);
        if let (true, [branch]) = (
            flow.facts[head.index()].is_branch_projection,
            schedule.cfg().predecessors(block),
        ) {
            blocks[block.index()].nodes.retain(|&id| id != head);
            blocks[branch.index()]
                .nodes
                .extend(snapshot.graph().downcast(head));
        }
    }
    Some(blocks)
}

#[derive(Clone, Copy, Default)]
struct Facts {
    is_start: bool,
    /// `is_block_proj`, which marks both a branch's projections and nodes that end a block.
    is_flagged: bool,
    is_branch_projection: bool,
    is_marked_control: bool,
    kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    Root,
    Start,
    /// One that has collapsed to a copy is no start any more, but keeps its control in slot 1 or later.
    Region,
    /// As a control input it means "dead".
    Top,
    Phi,
    Projection,
    #[default]
    Other,
}

struct C2<'a> {
    snapshot: &'a Snapshot,
    facts: Vec<Facts>,
    root: NodeId,
    control: NodeSet,
}

impl<'a> C2<'a> {
    fn new(snapshot: &'a Snapshot) -> Option<Self> {
        let facts: Vec<_> = snapshot
            .nodes()
            .map(|(_, node)| facts(&node.properties))
            .collect();
        let root = NodeId::from_index(facts.iter().position(|facts| facts.kind == Kind::Root)?);
        let mut flow = C2 {
            snapshot,
            facts,
            root,
            control: NodeSet::new(),
        };
        flow.add_control(vec![root]);
        // In mid-parse no path may lead back from Root to Start yet.
        if !flow
            .control
            .iter()
            .any(|id| flow.facts[id.index()].kind == Kind::Start)
        {
            flow.add_control(
                snapshot
                    .graph()
                    .nodes()
                    .filter(|id| flow.facts[id.index()].is_marked_control)
                    .collect(),
            );
        }
        Some(flow)
    }

    fn add_control(&mut self, mut pending: Vec<NodeId>) {
        while let Some(id) = pending.pop() {
            if self.control.insert(id) {
                pending.extend(self.control_inputs(id).map(|(_, input)| input));
            }
        }
    }

    /// In the order of their slots.
    fn inputs(&self, id: NodeId) -> impl Iterator<Item = (i32, NodeId)> + use<'a> {
        let node = self.snapshot.at(id);
        node.inputs
            .iter()
            .zip(&node.slots)
            .filter_map(|(input, slot)| Some((slot.index, (*input)?.into())))
    }

    fn control_inputs(&self, id: NodeId) -> impl Iterator<Item = (i32, NodeId)> {
        let facts = self.facts[id.index()];
        let is_start = facts.is_start || facts.kind == Kind::Region;
        self.inputs(id).filter(move |&(slot, input)| {
            (slot > 0) == is_start && self.facts[input.index()].kind != Kind::Top
        })
    }

    fn first_input(&self, id: NodeId) -> Option<NodeId> {
        self.inputs(id)
            .next()
            .filter(|&(slot, input)| slot == 0 && input != id)
            .map(|(_, input)| input)
    }

    /// Each value of a phi, with the control node in the same slot of its region.
    fn arrivals(&self, phi: NodeId, region: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let mut sources = self.control_inputs(region).peekable();
        self.inputs(phi)
            .filter(|&(slot, _)| slot > 0)
            .filter_map(move |(slot, value)| {
                while sources.next_if(|&(other, _)| other < slot).is_some() {}
                sources
                    .peek()
                    .filter(|&&(other, _)| other == slot)
                    .map(|&(_, source)| (source, value))
            })
    }
}

fn facts(properties: &crate::value::Properties) -> Facts {
    let (mut facts, mut has_output) = (Facts::default(), false);
    for (key, value) in properties.iter() {
        match key {
            "is_block_start" => facts.is_start = true,
            "is_block_proj" => facts.is_flagged = true,
            "con" => has_output = true,
            "category" => facts.is_marked_control = value.as_str() == Some("control"),
            "name" => {
                facts.kind = match value.as_str().unwrap_or_default() {
                    "Root" => Kind::Root,
                    "Start" | "StartOSR" => Kind::Start,
                    "Region"
                    | "Loop"
                    | "CountedLoop"
                    | "LongCountedLoop"
                    | "OuterStripMinedLoop" => Kind::Region,
                    "Con" => Kind::Top,
                    "Phi" => Kind::Phi,
                    "Proj" | "MachProj" | "Parm" | "SCMemProj" => Kind::Projection,
                    _ => Kind::Other,
                }
            }
            _ => {}
        }
    }
    Facts {
        is_branch_projection: facts.is_flagged && has_output,
        ..facts
    }
}

impl ControlFlow for C2<'_> {
    fn entry(&self, _: &Graph) -> Option<NodeId> {
        Some(self.root)
    }

    fn role(&self, graph: &Graph, id: NodeId) -> Role {
        if self.control.contains(id) {
            return Role::Control;
        }
        match (self.facts[id.index()].kind, self.first_input(id)) {
            (Kind::Phi, Some(region)) if self.control.contains(region) => {
                // A region with one way in shares a block with its projection, which a true phi would split.
                if self.control_inputs(region).nth(1).is_some() {
                    Role::Phi(region)
                } else {
                    Role::Pinned(region)
                }
            }
            (Kind::Phi, _) => Role::Ignored,
            (Kind::Projection, Some(tuple)) => Role::Pinned(tuple),
            (_, Some(control))
                if self.control.contains(control) && graph.users(id).all(|user| user == id) =>
            {
                Role::Pinned(control)
            }
            _ => Role::Floating,
        }
    }

    fn successors(&self, _: &Graph, _: NodeId, _: &mut Vec<NodeId>) {}

    fn predecessors(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        match self.role(graph, id) {
            Role::Phi(region) => out.extend(self.arrivals(id, region).map(|(source, _)| source)),
            // Root's inputs are the exits, which would make the whole method one loop.
            _ if id == self.root => {}
            _ => out.extend(self.control_inputs(id).map(|(_, source)| source)),
        }
    }

    fn operands(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        match self.role(graph, id) {
            Role::Phi(region) => out.extend(self.arrivals(id, region).map(|(_, value)| value)),
            Role::Control if self.facts[id.index()].is_start => {}
            _ => out.extend(graph.inputs(id).filter(|&input| input != id)),
        }
    }

    fn starts_block(&self, _: &Graph, id: NodeId) -> bool {
        let own = self.facts[id.index()];
        let before = self
            .control_inputs(id)
            .next()
            .map(|(_, source)| self.facts[source.index()])
            .unwrap_or_default();
        own.is_branch_projection
            || ((own.is_start || before.is_flagged) && !before.is_branch_projection)
    }
}
