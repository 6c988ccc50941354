//! The schedule checker. It reads only the user's description and the finished lists, and shares no
//! step of placement with the scheduler.

use super::check_order::breaches_of_order;
use super::description::Description;
use super::groups::Groups;
use super::place::Place;
use super::speculation::{complaint, needless_runs};
use super::{BlockId, ControlFlow, Role, Schedule};
use crate::graph::{Fault, FaultKind, Faults, Graph};
use crate::maps::NodeSet;
use crate::schema::NodeId;

impl Schedule {
    /// Checks this schedule against the graph as it is now.
    ///
    /// The control nodes form these blocks, and the blocks' edges agree with them both ways. Every
    /// definition dominates its uses. Phis come first, with one operand for each predecessor.
    /// Pinned nodes are with their anchors, and no node comes before one that it must follow. A
    /// floating node with effects runs only where it is needed, unless an order keeps it early. Uses
    /// in unreachable blocks are not checked.
    ///
    /// It takes O(e log n). Where neither a node nor one that it must follow dominates the other,
    /// it may also search the blocks between them.
    ///
    /// # Errors
    /// All the faults found.
    pub fn check(&self, graph: &Graph, flow: &impl ControlFlow) -> Result<(), Faults> {
        let faults = match Description::new(graph, flow) {
            Ok(description) => Checker::new(graph, self, &description).check(),
            Err(error) => {
                let head = *self.cfg().label(self.cfg().entry());
                vec![schedule_fault(graph, head, error.to_string())]
            }
        };
        Faults::check(faults)
    }
}

fn schedule_fault(graph: &Graph, node: NodeId, message: String) -> Fault {
    Fault {
        kind: FaultKind::Schedule,
        ..Fault::new(graph, node, message)
    }
}

struct Checker<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    description: &'a Description,
    /// By node.
    places: Vec<Option<Place>>,
    /// By block: its edges to the phi in hand that have no operand yet. All zero between phis.
    open_edges: Vec<u32>,
    faults: Vec<Fault>,
}

impl<'a> Checker<'a> {
    fn new(graph: &'a Graph, schedule: &'a Schedule, description: &'a Description) -> Self {
        Checker {
            graph,
            schedule,
            description,
            places: vec![None; graph.id_bound()],
            open_edges: vec![0; schedule.cfg().blocks().len()],
            faults: Vec::new(),
        }
    }

    #[cold]
    fn fault(&mut self, node: NodeId, message: impl Into<String>) {
        let fault = schedule_fault(self.graph, node, message.into());
        self.faults.push(fault);
    }

    fn check(mut self) -> Vec<Fault> {
        let description = self.description;
        let cfg = self.schedule.cfg();
        if let Some(flaw) = &description.flaw {
            self.fault(flaw.nodes()[0], flaw.to_string());
        }
        self.find_places();
        if *cfg.label(cfg.entry()) != description.entry {
            let message = "it is the entry, but does not head the first block";
            self.fault(description.entry, message);
        }
        for block in cfg.blocks() {
            self.check_phis_come_first(block);
            self.check_control(block);
        }
        for (node, role) in description.nodes() {
            match (self.places[node.index()], role) {
                (Some(place), Role::Phi(merge)) => self.check_phi(node, merge, place.block),
                (Some(place), _) => self.check_node(node, place),
                (None, Role::Control | Role::Phi(_)) => self.fault(node, "it is in no block"),
                (None, _) => {}
            }
        }
        if description.must_follow.has_items() {
            self.check_order();
        }
        if self.faults.is_empty() {
            self.check_speculation();
        }
        self.faults
    }

    fn check_speculation(&mut self) {
        let description = self.description;
        let groups = Groups::new(description, &mut Vec::new());
        let block_of: Vec<_> = description.ids().map(|id| self.block_of(id)).collect();
        let forerunners = description.must_follow.items().iter().copied();
        let ordered = forerunners.chain(description.stores.iter());
        let excused: NodeSet = ordered.map(|id| groups.leader(id)).collect();
        let cfg = self.schedule.cfg();
        for node in needless_runs(description, &groups, cfg, &block_of, &excused) {
            let block = self.block_of(node).expect("it runs in a block");
            self.fault(node, complaint(block));
        }
    }

    fn find_places(&mut self) {
        for block in self.schedule.cfg().blocks() {
            for (&node, position) in self.schedule.nodes(block).iter().zip(0..) {
                if !self.graph.contains(node) {
                    self.fault(node, format!("it is in {block}, but has been removed"));
                    continue;
                }
                if let Some(other) = self.block_of(node) {
                    self.fault(node, format!("it is in both {other} and {block}"));
                }
                self.places[node.index()] = Some(Place { block, position });
            }
        }
    }

    #[inline]
    fn block_of(&self, node: NodeId) -> Option<BlockId> {
        self.places[node.index()].map(|place| place.block)
    }

    #[inline]
    fn live_nodes(&self, block: BlockId) -> impl Iterator<Item = NodeId> + use<'a> {
        let graph = self.graph;
        let nodes = self.schedule.nodes(block).iter().copied();
        nodes.filter(move |&node| graph.contains(node))
    }

    fn check_phis_come_first(&mut self, block: BlockId) {
        let mut is_past_phis = false;
        for node in self.live_nodes(block) {
            if !matches!(self.description.role(node), Role::Phi(_)) {
                is_past_phis = true;
            } else if is_past_phis {
                self.fault(node, format!("this phi is not at the start of {block}"));
            }
        }
    }

    /// The block's control nodes lead from its label, in a line, to the labels of its successors.
    fn check_control(&mut self, block: BlockId) {
        let description = self.description;
        let cfg = self.schedule.cfg();
        let head = *cfg.label(block);
        let mut expected = std::slice::from_ref(&head);
        let mut last = None;
        for node in self.live_nodes(block) {
            if description.role(node) != Role::Control {
                continue;
            }
            if expected != [node] {
                let message = format!("control does not lead straight to its place in {block}");
                self.fault(node, message);
            }
            expected = description.successors.of(node.index());
            last = Some(node);
        }

        let next_heads = cfg.successors(block).iter().map(|&next| cfg.label(next));
        if last.is_none() || !next_heads.eq(expected) {
            let message = format!("its successors are not those of {block}");
            self.fault(last.unwrap_or(head), message);
        }
        for &next in cfg.successors(block) {
            // Predecessors are sorted, so a wide join is searched, not scanned.
            if cfg.predecessors(next).binary_search(&block).is_err() {
                let message = format!("{block} leads to {next}, which does not list it");
                self.fault(head, message);
            }
        }
    }

    fn check_phi(&mut self, phi: NodeId, merge: NodeId, block: BlockId) {
        let cfg = self.schedule.cfg();
        if *cfg.label(block) != merge {
            let message = format!("it is in {block}, which its merge {merge} does not head");
            return self.fault(phi, message);
        }
        let sources = self.description.phi_predecessors(phi, merge);
        let operands = self.description.operands.of(phi.index());
        let predecessors = cfg.predecessors(block);
        if operands.len() != predecessors.len() || sources.len() != predecessors.len() {
            let message = format!(
                "it has {} operands for {} listed predecessors, and {block} has {}",
                operands.len(),
                sources.len(),
                predecessors.len()
            );
            return self.fault(phi, message);
        }

        for predecessor in predecessors {
            self.open_edges[predecessor.index()] += 1;
        }
        for (&source, &operand) in sources.iter().zip(operands) {
            if let Some(from) = self.block_of(source)
                && self.open_edges[from.index()] > 0
            {
                self.open_edges[from.index()] -= 1;
                self.check_use(phi, operand, Place::end_of(from));
            } else {
                let origin = format!("{source}, which does not lead to {block}");
                self.fault(phi, format!("its operand {operand} comes from {origin}"));
            }
        }
        for predecessor in predecessors {
            self.open_edges[predecessor.index()] = 0;
        }
    }

    fn check_node(&mut self, node: NodeId, place: Place) {
        let description = self.description;
        for &operand in description.operands.of(node.index()) {
            self.check_use(node, operand, place);
        }
        if let Role::Pinned(anchor) = description.role(node) {
            let follows_anchor = self.places[anchor.index()]
                .is_some_and(|above| above.block == place.block && above.position < place.position);
            if !follows_anchor {
                let anchor = self.graph.label(anchor);
                let message =
                    format!("it is pinned to {anchor}, but does not follow it in its block");
                self.fault(node, message);
            }
        }
    }

    fn check_order(&mut self) {
        for breach in breaches_of_order(self.schedule, self.description, &self.places) {
            let forerunner = self.graph.label(breach.forerunner);
            let message = format!("it must follow {forerunner}, but runs before it");
            self.fault(breach.follower, message);
        }
    }

    fn check_use(&mut self, user: NodeId, operand: NodeId, place: Place) {
        let cfg = self.schedule.cfg();
        if !cfg.is_reachable(place.block) || self.description.role(operand) == Role::Ignored {
            return;
        }
        let what = match self.places[operand.index()] {
            Some(definition) if definition.dominates(place, cfg) => return,
            Some(Place { block, .. }) => {
                format!("in {block} does not dominate its use in {}", place.block)
            }
            None => "is in no block".to_owned(),
        };
        let operand = self.graph.label(operand);
        self.fault(user, format!("its operand {operand} {what}"));
    }
}
