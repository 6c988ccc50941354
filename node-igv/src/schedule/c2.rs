//! C2's IR: control is an input, in slot 0 or in a region's slots from 1 on.

use node_runtime::flow::{ControlFlow, Role};
use node_runtime::{Graph, NodeId, NodeSet};

use super::run::{Arrival, schedule, to_blocks};
use super::{Found, members};
use crate::model::{Properties, Snapshot};

/// `None` if the snapshot is not of C2's IR.
pub fn blocks(snapshot: &Snapshot) -> Option<Found> {
    let graph = snapshot.graph();
    let flow = C2::new(snapshot)?;
    let schedule = schedule(graph, &flow, |id| flow.anchor(id))?;
    let mut blocks = to_blocks(snapshot, &schedule);

    // To the scheduler a projection heads the block after its branch, which also splits a critical
    // edge. C2 lists it with the branch.
    for block in schedule.cfg().blocks() {
        let head = *schedule.cfg().label(block);
        if flow.facts(head).is_branch_projection()
            && let [branch] = schedule.cfg().predecessors(block)
        {
            blocks[block.index()].nodes.retain(|&id| id != head);
            blocks[block.index()].projection = graph.downcast(head);
            blocks[branch.index()].nodes.extend(graph.downcast(head));
        }
    }

    let placed = members(&blocks);
    let led_to = flow.led_to_from(vec![flow.entry], &NodeSet::new());
    let is_cut_off = |&id: &NodeId| {
        flow.facts(id).is_surely_control() && !placed.contains(id) && !led_to.contains(id)
    };
    let cut_off = graph.nodes().filter(is_cut_off).collect();
    Some(Found {
        blocks,
        cut_off,
        warnings: Vec::new(),
    })
}

/// What a node's properties say of it.
#[derive(Clone, Copy, Default)]
struct Facts {
    kind: Kind,
    is_block_start: bool,
    /// C2 sets this both on a branch's projections and on nodes that end a block.
    is_block_proj: bool,
    /// Only projections have the property `con`. Their names are no guide, as C2 gains new kinds.
    is_projection: bool,
    /// Old dumps have no categories.
    has_control_category: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    Root,
    Start,
    /// Loops too. One that has collapsed to a copy is no block start any more, but keeps its
    /// control in slot 1 or later.
    Region,
    /// As a control input it means "dead".
    Top,
    Phi,
    #[default]
    Other,
}

impl Kind {
    fn named(name: &str) -> Kind {
        match name {
            "Root" => Kind::Root,
            "Start" | "StartOSR" => Kind::Start,
            "Region" | "Loop" | "CountedLoop" | "LongCountedLoop" | "OuterStripMinedLoop" => {
                Kind::Region
            }
            "Con" => Kind::Top,
            "Phi" => Kind::Phi,
            _ => Kind::Other,
        }
    }
}

impl Facts {
    fn of(properties: &Properties) -> Facts {
        let mut facts = Facts::default();
        for (key, value) in properties.iter() {
            match key {
                "name" => facts.kind = Kind::named(value.as_str().unwrap_or_default()),
                "is_block_start" => facts.is_block_start = true,
                "is_block_proj" => facts.is_block_proj = true,
                "con" => facts.is_projection = true,
                "category" => facts.has_control_category = value.as_str() == Some("control"),
                _ => {}
            }
        }
        facts
    }

    fn is_branch_projection(self) -> bool {
        self.is_block_proj && self.is_projection
    }

    fn is_control_slot(self, slot: i32) -> bool {
        if self.is_block_start || self.kind == Kind::Region {
            slot > 0
        } else {
            slot == 0
        }
    }

    /// Calls and barriers are control too, but show it only through their projections.
    fn is_surely_control(self) -> bool {
        self.has_control_category || self.is_block_start || self.is_block_proj
    }
}

struct C2<'a> {
    snapshot: &'a Snapshot,
    /// By node index.
    facts: Vec<Facts>,
    entry: NodeId,
    control: NodeSet,
}

#[derive(Clone, Copy)]
struct Input {
    slot: i32,
    node: NodeId,
}

impl<'a> C2<'a> {
    fn new(snapshot: &'a Snapshot) -> Option<Self> {
        let facts = snapshot
            .nodes()
            .map(|(_, node)| Facts::of(&node.properties));
        let mut flow = C2 {
            snapshot,
            facts: facts.collect(),
            entry: snapshot.graph().nodes().next()?,
            control: NodeSet::new(),
        };
        flow.entry = flow.find_entry()?;
        flow.find_control();
        Some(flow)
    }

    fn facts(&self, id: NodeId) -> Facts {
        self.facts[id.index()]
    }

    /// Root. In a part of a graph that lacks it, Start, or else the first control node that none
    /// leads to.
    fn find_entry(&self) -> Option<NodeId> {
        let nodes = || self.snapshot.graph().nodes();
        if let Some(root) = nodes().find(|&id| self.facts(id).kind == Kind::Root) {
            return Some(root);
        }
        // Other IRs have a category `control` too, but they have successor edges.
        if self
            .snapshot
            .nodes()
            .any(|(_, node)| !node.successors.is_empty())
        {
            return None;
        }
        let control = nodes().filter(|&id| self.facts(id).is_surely_control());
        control.min_by_key(|&id| {
            let is_start = self.facts(id).kind == Kind::Start;
            let is_led_to = self.control_inputs(id).next().is_some();
            (!is_start, is_led_to)
        })
    }

    /// Control is what leads to an exit, and so to Root.
    fn find_control(&mut self) {
        let graph = self.snapshot.graph();
        self.add_control_that_leads_to(vec![self.entry]);

        // In mid-parse no path may lead back from Root to Start yet.
        let has_root = self.facts(self.entry).kind == Kind::Root;
        let has_start = self
            .control
            .iter()
            .any(|id| self.facts(id).kind == Kind::Start);
        if !has_root || !has_start {
            let is_control = |&id: &NodeId| self.facts(id).is_surely_control();
            self.add_control_that_leads_to(graph.nodes().filter(is_control).collect());
        }

        // An arm of a branch leads to no exit if it is unfinished, or an endless loop.
        let is_lost_arm = |&id: &NodeId| {
            self.facts(id).is_branch_projection()
                && !self.control.contains(id)
                && self
                    .control_inputs(id)
                    .any(|input| self.control.contains(input.node))
        };
        let lost_arms = graph.nodes().filter(is_lost_arm).collect();
        let after_arms = self.led_to_from(lost_arms, &self.control);
        let lost_control = after_arms
            .iter()
            .filter(|&id| self.facts(id).is_surely_control());
        self.add_control_that_leads_to(lost_control.collect());
    }

    fn add_control_that_leads_to(&mut self, mut pending: Vec<NodeId>) {
        while let Some(id) = pending.pop() {
            if self.control.insert(id) {
                pending.extend(self.control_inputs(id).map(|input| input.node));
            }
        }
    }

    /// `pending`, and all that has one of those in a control slot, and so on, short of `barrier`.
    fn led_to_from(&self, mut pending: Vec<NodeId>, barrier: &NodeSet) -> NodeSet {
        let mut found = NodeSet::new();
        while let Some(id) = pending.pop() {
            if barrier.contains(id) || !found.insert(id) {
                continue;
            }
            for edge in self.snapshot.graph().uses(id) {
                let slot = self.snapshot.at(edge.source).slots[edge.index].index;
                if self.facts(edge.source).is_control_slot(slot) {
                    pending.push(edge.source);
                }
            }
        }
        found
    }

    /// In the order of their slots.
    fn inputs(&self, id: NodeId) -> impl Iterator<Item = Input> + use<'a> {
        let node = self.snapshot.at(id);
        let filled_or_not = node.inputs.iter().zip(&node.slots);
        filled_or_not.filter_map(|(&input, slot)| {
            Some(Input {
                slot: slot.index,
                node: input?.into(),
            })
        })
    }

    fn control_inputs(&self, id: NodeId) -> impl Iterator<Item = Input> {
        let facts = self.facts(id);
        self.inputs(id).filter(move |input| {
            facts.is_control_slot(input.slot) && self.facts(input.node).kind != Kind::Top
        })
    }

    /// The other node in slot 0: a phi's region, a projection's tuple, or any node's control.
    fn first_input(&self, id: NodeId) -> Option<NodeId> {
        let first = self.inputs(id).next()?;
        (first.slot == 0 && first.node != id).then_some(first.node)
    }

    /// The control node that a floating node is pinned to. Constants hang from Root, or after
    /// matching from any control, and that pins nothing.
    fn anchor(&self, id: NodeId) -> Option<NodeId> {
        let anchor = self.first_input(id)?;
        let is_constant = self.inputs(id).nth(1).is_none();
        let is_pin = self.control.contains(anchor) && self.facts(anchor).kind != Kind::Root;
        (is_pin && !is_constant).then_some(anchor)
    }

    /// Each value of a phi, with the control node in the same slot of its region.
    fn arrivals(&self, phi: NodeId, region: NodeId) -> Vec<Arrival> {
        let mut sources = self.control_inputs(region).peekable();
        let mut arrivals = Vec::new();
        for value in self.inputs(phi).filter(|input| input.slot > 0) {
            while sources.next_if(|source| source.slot < value.slot).is_some() {}
            if let Some(source) = sources.peek()
                && source.slot == value.slot
            {
                arrivals.push(Arrival {
                    source: source.node,
                    value: value.node,
                });
            }
        }
        arrivals
    }

    fn phi_role(&self, phi: NodeId) -> Role {
        let Some(region) = self.first_input(phi) else {
            // It has collapsed to a copy.
            return Role::Floating;
        };
        if !self.control.contains(region) {
            Role::Ignored
        } else if self.control_inputs(region).nth(1).is_some() {
            Role::Phi(region)
        } else {
            // A region with one way in shares a block with its projection. A true phi would split
            // them.
            Role::Pinned(region)
        }
    }
}

impl ControlFlow for C2<'_> {
    fn entry(&self, _: &Graph) -> Option<NodeId> {
        Some(self.entry)
    }

    fn role(&self, _: &Graph, id: NodeId) -> Role {
        let facts = self.facts(id);
        match facts.kind {
            _ if self.control.contains(id) => Role::Control,
            _ if facts.is_surely_control() => Role::Ignored,
            Kind::Phi => self.phi_role(id),
            _ if facts.is_projection => self.first_input(id).map_or(Role::Floating, Role::Pinned),
            _ => Role::Floating,
        }
    }

    fn successors(&self, _: &Graph, _: NodeId, _: &mut Vec<NodeId>) {}

    fn predecessors(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        if let Role::Phi(region) = self.role(graph, id) {
            out.extend(
                self.arrivals(id, region)
                    .iter()
                    .map(|arrival| arrival.source),
            );
        } else if self.facts(id).kind != Kind::Root {
            // Root's inputs are the exits, which would make the whole method one loop.
            out.extend(self.control_inputs(id).map(|input| input.node));
        }
    }

    fn operands(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        match self.role(graph, id) {
            Role::Phi(region) => {
                out.extend(
                    self.arrivals(id, region)
                        .iter()
                        .map(|arrival| arrival.value),
                );
            }
            Role::Control if self.facts(id).is_block_start => {}
            _ => out.extend(graph.inputs(id).filter(|&input| input != id)),
        }
    }

    fn starts_block(&self, _: &Graph, id: NodeId) -> bool {
        let own = self.facts(id);
        let predecessor = self.control_inputs(id).next();
        let before = predecessor.map_or_else(Facts::default, |input| self.facts(input.node));
        if own.is_branch_projection() {
            return true;
        }
        // After a projection the block has already begun.
        !before.is_branch_projection() && (own.is_block_start || before.is_block_proj)
    }
}
