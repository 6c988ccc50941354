//! Sorting a few nodes, at a cost that does not depend on the rest of the graph.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Graph;
use crate::schema::NodeId;

/// Each of the live `nodes` once: after those among them that it uses or that `earlier` lists for
/// it, except around a cycle, and otherwise in the order given.
pub fn inputs_first_among(
    graph: &Graph,
    nodes: &[NodeId],
    earlier: &FxHashMap<NodeId, Vec<NodeId>>,
) -> Vec<NodeId> {
    enum Step {
        Enter(NodeId),
        Leave(NodeId),
    }
    let mut unseen: FxHashSet<_> = nodes.iter().copied().collect();
    let mut sorted = Vec::with_capacity(unseen.len());
    let mut stack: Vec<_> = nodes.iter().rev().copied().map(Step::Enter).collect();
    while let Some(step) = stack.pop() {
        match step {
            Step::Enter(id) if unseen.remove(&id) => {
                stack.push(Step::Leave(id));
                let listed = earlier.get(&id).into_iter().flatten().copied();
                let mut needed: Vec<_> = graph.inputs(id).chain(listed).collect();
                needed.retain(|other| unseen.contains(other));
                // The oldest is entered first, whichever operand it is.
                needed.sort_unstable();
                stack.extend(needed.into_iter().rev().map(Step::Enter));
            }
            Step::Enter(_) => {}
            Step::Leave(id) => sorted.push(id),
        }
    }
    sorted
}

/// Each of the live `nodes` once, after its inputs and children among them. A parent's other
/// children cost nothing.
pub fn inputs_and_children_first(graph: &Graph, nodes: &[NodeId]) -> Vec<NodeId> {
    let mut children = FxHashMap::<_, Vec<_>>::default();
    for &id in nodes {
        if let Some(parent) = graph.parent(id) {
            children.entry(parent).or_default().push(id);
        }
    }
    inputs_first_among(graph, nodes, &children)
}
