//! The schedule checker. It reads only the user's description and the finished lists, and shares no step with the
//! scheduler but the dominator tree.

use super::description::Description;
use super::{BlockId, ControlFlow, Role, Schedule};
use crate::graph::{Fault, FaultKind, Faults, Graph};
use crate::schema::NodeId;

impl Schedule {
    /// Checks this schedule against the graph as it is now, in time linear in both.
    ///
    /// The control nodes form these blocks, and the blocks' edges agree with them both ways. Every definition
    /// dominates its uses. Phis come first, with one operand for each predecessor. Pinned nodes are with their
    /// anchors, and no node comes before one that it must follow. Uses in unreachable blocks are not checked.
    ///
    /// # Errors
    /// All the faults found.
    pub fn check(&self, graph: &Graph, flow: &impl ControlFlow) -> Result<(), Faults> {
        let mut checker = Checker {
            graph,
            schedule: self,
            places: vec![None; graph.id_bound()],
            faults: Vec::new(),
        };
        match Description::new(graph, flow) {
            Ok(description) => checker.check(&description),
            Err(error) => checker.fault(*self.cfg().label(self.cfg().entry()), error.to_string()),
        }
        Faults::check(checker.faults)
    }
}

struct Checker<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    /// By node: its block, and its position there.
    places: Vec<Option<(BlockId, usize)>>,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    #[cold]
    fn fault(&mut self, node: NodeId, message: String) {
        self.faults.push(Fault {
            kind: FaultKind::Schedule,
            ..Fault::new(self.graph, node, message)
        });
    }

    fn check(&mut self, description: &Description) {
        let cfg = self.schedule.cfg();
        if let Some(flaw) = &description.flaw {
            self.fault(flaw.nodes()[0], flaw.to_string());
        }
        for block in cfg.blocks() {
            for (position, &node) in self.schedule.nodes(block).iter().enumerate() {
                if !self.graph.contains(node) {
                    self.fault(node, format!("it is in {block}, but has been removed"));
                } else if let Some((other, _)) =
                    self.places[node.index()].replace((block, position))
                {
                    self.fault(node, format!("it is in both {other} and {block}"));
                }
            }
        }
        if *cfg.label(cfg.entry()) != description.entry {
            self.fault(
                description.entry,
                "it is the entry, but does not head the first block".into(),
            );
        }
        let mut balance = vec![0i64; cfg.blocks().len()];
        cfg.blocks()
            .for_each(|block| self.check_block(description, block));
        for (node, role) in description.nodes() {
            match (self.places[node.index()], role) {
                (None, Role::Control | Role::Phi(_)) => {
                    self.fault(node, "it is in no block".into())
                }
                (Some((block, _)), Role::Phi(merge)) => {
                    self.check_phi(description, node, merge, block, &mut balance)
                }
                (Some(place), _) => self.check_node(description, node, place),
                (None, _) => {}
            }
        }
    }

    fn block_of(&self, node: NodeId) -> Option<BlockId> {
        self.places[node.index()].map(|(block, _)| block)
    }

    fn check_block(&mut self, description: &Description, block: BlockId) {
        let (graph, cfg) = (self.graph, self.schedule.cfg());
        let nodes = self
            .schedule
            .nodes(block)
            .iter()
            .copied()
            .filter(|&node| graph.contains(node));
        let is_phi = |node: &NodeId| matches!(description.roles[node.index()], Role::Phi(_));
        nodes
            .clone()
            .skip_while(is_phi)
            .filter(is_phi)
            .for_each(|phi| self.fault(phi, format!("this phi is not at the start of {block}")));

        let head = *cfg.label(block);
        let mut expected = std::slice::from_ref(cfg.label(block));
        let mut last = None;
        for node in nodes.filter(|node| description.roles[node.index()] == Role::Control) {
            if expected != [node] {
                self.fault(
                    node,
                    format!("control does not lead straight to its place in {block}"),
                );
            }
            (expected, last) = (description.successors.of(node.index()), Some(node));
        }
        if last.is_none()
            || !cfg
                .successors(block)
                .iter()
                .map(|&next| cfg.label(next))
                .eq(expected)
        {
            self.fault(
                last.unwrap_or(head),
                format!("its successors are not those of {block}"),
            );
        }
        for &next in cfg.successors(block) {
            // Predecessors are sorted, so a wide join is searched, not scanned.
            if cfg.predecessors(next).binary_search(&block).is_err() {
                self.fault(
                    head,
                    format!("{block} leads to {next}, which does not list it"),
                );
            }
        }
    }

    fn check_phi(
        &mut self,
        description: &Description,
        phi: NodeId,
        merge: NodeId,
        block: BlockId,
        balance: &mut [i64],
    ) {
        let cfg = self.schedule.cfg();
        if *cfg.label(block) != merge {
            return self.fault(
                phi,
                format!("it is in {block}, which its merge {merge} does not head"),
            );
        }
        let (sources, operands) = (
            description.phi_predecessors(phi, merge),
            description.operands.of(phi.index()),
        );
        let predecessors = cfg.predecessors(block);
        if operands.len() != predecessors.len() || sources.len() != predecessors.len() {
            let counts = format!(
                "{} operands for {} listed predecessors",
                operands.len(),
                sources.len()
            );
            return self.fault(
                phi,
                format!("it has {counts}, and {block} has {}", predecessors.len()),
            );
        }
        predecessors.iter().for_each(|it| balance[it.index()] += 1);
        for (&source, &operand) in sources.iter().zip(operands) {
            match self.block_of(source).filter(|it| balance[it.index()] > 0) {
                Some(from) => {
                    balance[from.index()] -= 1;
                    self.check_use(description, phi, operand, (from, usize::MAX));
                }
                None => self.fault(
                    phi,
                    format!(
                        "its operand {operand} comes from {source}, which does not lead to {block}"
                    ),
                ),
            }
        }
        predecessors.iter().for_each(|it| balance[it.index()] = 0);
    }

    fn check_node(&mut self, description: &Description, node: NodeId, place: (BlockId, usize)) {
        description
            .operands
            .of(node.index())
            .iter()
            .for_each(|&operand| self.check_use(description, node, operand, place));
        if let Role::Pinned(anchor) = description.roles[node.index()]
            && !self.places[anchor.index()]
                .is_some_and(|above| above.0 == place.0 && above.1 < place.1)
        {
            self.fault(
                node,
                format!(
                    "it is pinned to {}, but does not follow it in its block",
                    self.graph.label(anchor)
                ),
            );
        }
        for &forerunner in description.must_follow.of(node.index()) {
            if self.places[forerunner.index()].is_some_and(|other| self.dominates(place, other)) {
                self.fault(
                    node,
                    format!(
                        "it must follow {}, but runs before it",
                        self.graph.label(forerunner)
                    ),
                );
            }
        }
    }

    fn check_use(
        &mut self,
        description: &Description,
        user: NodeId,
        operand: NodeId,
        place: (BlockId, usize),
    ) {
        if !self.schedule.cfg().is_reachable(place.0)
            || description.roles[operand.index()] == Role::Ignored
        {
            return;
        }
        let what = match self.places[operand.index()] {
            Some(definition) if self.dominates(definition, place) => return,
            Some((block, _)) => format!("in {block} does not dominate its use in {}", place.0),
            None => "is in no block".to_owned(),
        };
        self.fault(
            user,
            format!("its operand {} {what}", self.graph.label(operand)),
        );
    }

    fn dominates(&self, a: (BlockId, usize), b: (BlockId, usize)) -> bool {
        if a.0 == b.0 {
            a.1 < b.1
        } else {
            self.schedule.cfg().dominators().dominates(a.0, b.0)
        }
    }
}
