//! Graal's IR: control runs along successor edges, and a merge lists its ends as inputs.

use node_runtime::flow::{ControlFlow, Role};
use node_runtime::{Graph, NodeId, NodeMap};

use super::Found;
use super::run::{Arrival, schedule, to_blocks};
use crate::appearance::GRAAL_CONTROL;
use crate::model::Snapshot;

/// `None` if the snapshot is not of Graal's IR.
pub fn blocks(snapshot: &Snapshot) -> Option<Found> {
    let flow = Graal::new(snapshot);
    flow.entry(snapshot.graph())?;
    let schedule = schedule(snapshot.graph(), &flow, |id| flow.anchor(id))?;
    Some(Found {
        blocks: to_blocks(snapshot, &schedule),
        ..Found::default()
    })
}

struct Graal<'a> {
    snapshot: &'a Snapshot,
    /// By node index.
    categories: Vec<&'a str>,
    /// Each merge's predecessors, in the order of its phis' values.
    ends: NodeMap<Vec<NodeId>>,
}

/// An input on a port.
struct PortInput {
    /// Its place in the port's list, or 0.
    index: usize,
    node: NodeId,
}

impl<'a> Graal<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let categories = snapshot
            .nodes()
            .map(|(_, node)| node.properties.text("category").unwrap_or_default());
        let mut flow = Graal {
            snapshot,
            categories: categories.collect(),
            ends: NodeMap::new(),
        };
        for id in snapshot.graph().nodes() {
            if flow.category(id) == "merge" {
                flow.ends.insert(id, flow.find_ends(id));
            }
        }
        flow
    }

    fn category(&self, id: NodeId) -> &'a str {
        self.categories[id.index()]
    }

    fn is_control(&self, id: NodeId) -> bool {
        GRAAL_CONTROL.contains(&self.category(id))
    }

    /// The ends that the merge lists, then the ends of its loop by their `endIndex`.
    fn find_ends(&self, merge: NodeId) -> Vec<NodeId> {
        let is_loop_end = |&user: &NodeId| {
            self.category(user) == "end" && self.single_input(user, "loopBegin") == Some(merge)
        };
        let users = self.snapshot.graph().users(merge);
        let mut loop_ends: Vec<_> = users.filter(is_loop_end).collect();
        loop_ends.sort_by_cached_key(|&end| {
            let end_index = self.snapshot.at(end).properties.get("endIndex");
            (end_index.and_then(|index| index.as_i64()), end)
        });
        let forward_ends = self.port(merge, "ends").map(|input| input.node);
        forward_ends.chain(loop_ends).collect()
    }

    fn port(&self, id: NodeId, name: &'static str) -> impl Iterator<Item = PortInput> + use<'a> {
        let inputs = self
            .snapshot
            .at(id)
            .links()
            .filter(|link| !link.is_successor);
        inputs.filter_map(move |link| {
            let index = match link.name.strip_prefix(name)? {
                "" => link.list_index.unwrap_or(0),
                // In a dump that was converted to XML, the index is in the label.
                suffix => suffix.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?,
            };
            let node = link.target.into();
            Some(PortInput { index, node })
        })
    }

    fn single_input(&self, id: NodeId, name: &'static str) -> Option<NodeId> {
        Some(self.port(id, name).next()?.node)
    }

    /// The control node that a guard is anchored to.
    fn anchor(&self, id: NodeId) -> Option<NodeId> {
        let anchor = self.single_input(id, "anchor")?;
        self.is_control(anchor).then_some(anchor)
    }

    fn arrivals(&self, phi: NodeId, merge: NodeId) -> impl Iterator<Item = Arrival> {
        self.port(phi, "values").filter_map(move |input| {
            let source = *self.ends.get(merge)?.get(input.index)?;
            let value = input.node;
            Some(Arrival { source, value })
        })
    }

    /// Whether control can come to the node from another.
    fn is_led_to(&self, graph: &Graph, id: NodeId) -> bool {
        let has_ends = self.single_input(id, "ends").is_some();
        has_ends || graph.predecessors(id).next().is_some()
    }
}

impl ControlFlow for Graal<'_> {
    /// The start. In a part of a graph that lacks it, the first control node that none leads to.
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        let control = graph.nodes().filter(|&id| self.is_control(id));
        control.min_by_key(|&id| {
            let is_begin = self.category(id) == "begin";
            let had_predecessor = self.snapshot.at(id).has_predecessor;
            (self.is_led_to(graph, id), had_predecessor, !is_begin)
        })
    }

    fn role(&self, _: &Graph, id: NodeId) -> Role {
        match self.category(id) {
            _ if self.is_control(id) => Role::Control,
            "phi" => self
                .single_input(id, "merge")
                .map_or(Role::Ignored, Role::Phi),
            "proxy" => self
                .single_input(id, "loopExit")
                .map_or(Role::Floating, Role::Pinned),
            _ => Role::Floating,
        }
    }

    fn predecessors(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        if let Role::Phi(merge) = self.role(graph, id) {
            out.extend(self.arrivals(id, merge).map(|arrival| arrival.source));
        } else if let Some(ends) = self.ends.get(id) {
            out.extend(ends);
        }
    }

    fn operands(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        if let Role::Phi(merge) = self.role(graph, id) {
            out.extend(self.arrivals(id, merge).map(|arrival| arrival.value));
        } else {
            out.extend(
                graph
                    .inputs(id)
                    .filter(|&input| self.category(input) != "end"),
            );
        }
    }

    fn starts_block(&self, _: &Graph, id: NodeId) -> bool {
        matches!(self.category(id), "begin" | "merge")
    }
}
