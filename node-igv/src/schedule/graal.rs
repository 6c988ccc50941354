//! Graal's IR: control runs along successor edges, and a merge lists its ends as inputs.

use node_runtime::flow::{ControlFlow, Role};
use node_runtime::{Graph, NodeId, NodeMap};

use super::{ScheduledBlock, run, to_blocks};
use crate::snapshot::Snapshot;

pub fn blocks(snapshot: &Snapshot) -> Option<Vec<ScheduledBlock>> {
    let categories: Vec<_> = snapshot
        .nodes()
        .map(|(_, node)| node.properties.text("category").unwrap_or_default())
        .collect();
    let graph = snapshot.graph();
    let begins = graph.nodes().filter(|id| categories[id.index()] == "begin");
    let entry = begins.min_by_key(|&id| {
        snapshot.at(id).has_predecessor || graph.predecessors(id).next().is_some()
    })?;

    let mut flow = Graal {
        snapshot,
        categories,
        entry,
        ends: NodeMap::new(),
    };
    for merge in graph
        .nodes()
        .filter(|id| flow.categories[id.index()] == "merge")
    {
        let is_loop_end = |&end: &NodeId| {
            flow.categories[end.index()] == "end"
                && flow.port(end, "loopBegin").any(|it| it.1 == merge)
        };
        let mut loop_ends: Vec<_> = graph.users(merge).filter(is_loop_end).collect();
        loop_ends.sort_by_cached_key(|&end| {
            (
                snapshot
                    .at(end)
                    .properties
                    .get("endIndex")
                    .and_then(|index| index.as_i64()),
                end,
            )
        });
        let ends = flow
            .port(merge, "ends")
            .map(|(_, end)| end)
            .chain(loop_ends)
            .collect();
        flow.ends.insert(merge, ends);
    }
    Some(to_blocks(snapshot, &run(snapshot, flow)?))
}

struct Graal<'a> {
    snapshot: &'a Snapshot,
    categories: Vec<&'a str>,
    entry: NodeId,
    /// Each merge's predecessors, in the order of its phis' values.
    ends: NodeMap<Vec<NodeId>>,
}

impl<'a> Graal<'a> {
    /// The inputs on a port, each with its index. In a dump that was converted to XML, the index is in the label.
    fn port(
        &self,
        id: NodeId,
        name: &'static str,
    ) -> impl Iterator<Item = (usize, NodeId)> + use<'a> {
        self.snapshot
            .at(id)
            .links()
            .filter(|link| !link.is_successor)
            .filter_map(move |link| {
                let index = match link.name.strip_prefix(name)? {
                    "" => link.list_index.unwrap_or(0),
                    rest => rest.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?,
                };
                Some((index, link.target.into()))
            })
    }

    fn arrivals(&self, phi: NodeId, merge: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.port(phi, "values")
            .filter_map(move |(index, value)| Some((*self.ends.get(merge)?.get(index)?, value)))
    }
}

impl ControlFlow for Graal<'_> {
    fn entry(&self, _: &Graph) -> Option<NodeId> {
        Some(self.entry)
    }

    fn role(&self, _: &Graph, id: NodeId) -> Role {
        match self.categories[id.index()] {
            "begin" | "merge" | "end" | "fixed" | "controlSplit" | "controlSink" => Role::Control,
            "phi" => self
                .port(id, "merge")
                .next()
                .map_or(Role::Ignored, |(_, merge)| Role::Phi(merge)),
            "proxy" => self
                .port(id, "loopExit")
                .next()
                .map_or(Role::Floating, |(_, exit)| Role::Pinned(exit)),
            _ => Role::Floating,
        }
    }

    fn predecessors(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        match self.role(graph, id) {
            Role::Phi(merge) => out.extend(self.arrivals(id, merge).map(|(end, _)| end)),
            _ => out.extend(self.ends.get(id).into_iter().flatten()),
        }
    }

    fn operands(&self, graph: &Graph, id: NodeId, out: &mut Vec<NodeId>) {
        match self.role(graph, id) {
            Role::Phi(merge) => out.extend(self.arrivals(id, merge).map(|(_, value)| value)),
            _ => out.extend(
                graph
                    .inputs(id)
                    .filter(|input| self.categories[input.index()] != "end"),
            ),
        }
    }

    fn starts_block(&self, _: &Graph, id: NodeId) -> bool {
        matches!(self.categories[id.index()], "begin" | "merge")
    }
}
