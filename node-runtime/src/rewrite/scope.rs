//! Which nodes a run may visit.

use super::order::inputs_and_children_first;
use super::worklist::holders;
use crate::algo::Along;
use crate::graph::{Change, Graph};
use crate::maps::NodeSet;
use crate::schema::{NodeClass, NodeId};

/// Where the user wants a run to start.
#[derive(Clone, Debug)]
pub enum Start {
    Everywhere,
    Given(Vec<NodeId>),
    Changes(Vec<Change>),
}

pub enum Scope {
    Whole,
    /// One pass. These nodes have yet to be visited.
    Once(NodeSet),
    /// The given nodes, and those that the run has added.
    Within(NodeSet),
    /// Any node may be visited. These are the first ones, and all that the run has come to.
    Spreading(NodeSet),
}

impl Scope {
    pub fn new(graph: &Graph, start: &Start, is_one_pass: bool, depth: u8) -> Scope {
        let scope = match start {
            Start::Given(nodes) => Scope::Within(nodes.iter().copied().collect()),
            Start::Changes(changes) if !changes.contains(&Change::Compacted) => {
                Scope::Spreading(touched_by(graph, changes, depth))
            }
            Start::Changes(_) | Start::Everywhere => Scope::Whole,
        };
        if is_one_pass {
            return Scope::Once(scope.nodes(graph).into_iter().collect());
        }
        scope
    }

    /// Whether a run that has lost its ids may start over on the whole graph.
    pub fn may_widen(&self) -> bool {
        matches!(self, Scope::Whole | Scope::Spreading(_))
    }

    /// Whether the node, whose turn has come, is to be visited.
    #[inline]
    pub fn admit(&mut self, id: NodeId) -> bool {
        match self {
            Scope::Whole => true,
            Scope::Once(waiting) => waiting.remove(id),
            Scope::Within(members) => members.contains(id),
            Scope::Spreading(reached) => {
                reached.insert(id);
                true
            }
        }
    }

    #[inline]
    pub fn note_added(&mut self, id: NodeId) {
        if let Scope::Within(members) = self {
            members.insert(id);
        }
    }

    /// The live nodes that a sweep covers, in id order.
    pub fn nodes(&self, graph: &Graph) -> Vec<NodeId> {
        match self {
            Scope::Whole => {
                let mut nodes = Vec::with_capacity(graph.len());
                nodes.extend(graph.nodes());
                nodes
            }
            Scope::Once(set) | Scope::Within(set) | Scope::Spreading(set) => {
                set.iter().filter(|&id| graph.contains(id)).collect()
            }
        }
    }

    /// Those of them whose class passes a test, which is asked once of each.
    pub fn nodes_of_classes(&self, graph: &Graph, test: &dyn Fn(&NodeClass) -> bool) -> NodeSet {
        match self {
            Scope::Whole => graph.nodes_of_classes(test),
            Scope::Once(set) | Scope::Within(set) | Scope::Spreading(set) => {
                let passes = graph.class_test(test);
                set.iter().filter(|&id| passes(id)).collect()
            }
        }
    }

    /// All of them, each after its inputs and children, except around a cycle.
    pub fn inputs_first(&self, graph: &Graph) -> Vec<NodeId> {
        let nodes = self.nodes(graph);
        if nodes.len() < graph.len() {
            return inputs_and_children_first(graph, &nodes);
        }
        // Code without loops is mostly built in that order, and seeing so is cheaper than a walk.
        if graph.is_built_bottom_up() {
            return nodes;
        }
        graph.post_order(nodes, Along::InputsAndChildren).collect()
    }
}

/// The nodes that were added, edited or left unused, and the holders above the edited ones from
/// which a pattern of this `depth` could see them.
fn touched_by(graph: &Graph, changes: &[Change], depth: u8) -> NodeSet {
    let mut touched = NodeSet::new();
    let mut edited = NodeSet::new();
    for change in changes {
        match *change {
            Change::Added(id) | Change::Unused(id) => touched.insert(id),
            Change::EdgeChanged(id) | Change::DataChanged(id) => edited.insert(id),
            Change::Replaced(ref morph) if morph.old == morph.new => edited.insert(morph.new),
            // A replacement also reports each edge that it moved.
            Change::Replaced(_) | Change::Removed(_) | Change::Compacted => continue,
        };
    }
    let mut level: Vec<_> = edited.iter().filter(|&id| graph.contains(id)).collect();
    touched.extend(level.iter().copied());
    let mut seen = edited;
    for _ in 0..depth.max(1) {
        let above = level.iter().flat_map(|&id| holders(graph, id));
        level = above.filter(|&id| seen.insert(id)).collect();
        touched.extend(level.iter().copied());
    }
    touched
}
