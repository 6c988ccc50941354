//! How a user describes an IR's control flow.

use crate::graph::Graph;
use crate::schema::{FieldKind, NodeId};

/// What a node is to the scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Part of the control flow. It keeps its place among the other control nodes.
    Control,
    /// A phi of the given control node, which heads a block.
    Phi(NodeId),
    /// It stays in the block of the given node, after it. If that node floats, the two move as one.
    Pinned(NodeId),
    /// It goes where its operands are known and its uses are dominated, as far as its
    /// [effects](Graph::effects) allow.
    Floating,
    /// It needs no place, and using it constrains nothing.
    Ignored,
}

impl Role {
    /// [`Control`](Self::Control) if the node has a successor field or a predecessor, else
    /// [`Floating`](Self::Floating).
    ///
    /// # Panics
    /// If the node is dead.
    pub fn from_edges(graph: &Graph, node: NodeId) -> Role {
        let has_predecessor = graph.sources(node, FieldKind::Successor).next().is_some();
        if has_predecessor || graph.class_of(node).successors().next().is_some() {
            Role::Control
        } else {
            Role::Floating
        }
    }
}

/// Tells the [`Scheduler`](super::Scheduler) how an IR expresses control. Each method appends to an
/// empty `out`.
///
/// With successor edges and no phis, only [`entry`](Self::entry) is needed. Phis add
/// [`role`](Self::role) and [`predecessors`](Self::predecessors). With control as inputs,
/// `predecessors` gives the control inputs.
pub trait ControlFlow {
    /// The control node at which execution starts.
    fn entry(&self, graph: &Graph) -> Option<NodeId>;

    /// What the node is. The default is [`Role::from_edges`].
    fn role(&self, graph: &Graph, node: NodeId) -> Role {
        Role::from_edges(graph, node)
    }

    /// The control nodes that may follow a control node. The default is its successor edges.
    fn successors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        out.extend(graph.successors(node));
    }

    /// The control nodes that lead to a control node, in the order of its phis' operands. The
    /// default is none.
    ///
    /// An edge that [`successors`](Self::successors) lacks is added. A phi may list its own
    /// predecessors instead.
    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        _ = (graph, node, out);
    }

    /// The values that the node needs; for a phi, one for each predecessor.
    ///
    /// The default is its inputs, without one mention each of a phi's merge and of the node's
    /// predecessors. It expects those in the order of [`predecessors`](Self::predecessors): before,
    /// after or between the values.
    fn operands(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        // The predecessors borrow the front of `out`, which saves an allocation.
        self.predecessors(graph, node, out);
        let predecessor_count = out.len();
        out.extend(graph.inputs(node));
        if let Role::Phi(merge) = self.role(graph, node) {
            if let Some(position) = position_of_merge(graph, node, merge) {
                out.remove(predecessor_count + position);
            }
            let holds_only_values = out.len() == 2 * predecessor_count;
            if holds_only_values {
                out.drain(..predecessor_count);
                return;
            }
        }
        keep_other_inputs(out, predecessor_count);
    }

    /// Nodes that must run before this one although it does not use them. The default is none. The
    /// order that `#[input(memory)]` edges imply is added to it.
    ///
    /// A floating one is kept where it dominates `node`, if its operands allow that. If they do
    /// not, no path runs through `node` between those operands and it. For a phi, each stays before
    /// the edges that carry its operand, or in the body of the phi's loop.
    fn must_follow(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        _ = (graph, node, out);
    }

    /// Whether a control node heads a block even in a straight line. Joins, branch targets and the
    /// merges of phis always do.
    fn starts_block(&self, graph: &Graph, node: NodeId) -> bool {
        _ = (graph, node);
        false
    }
}

/// Where among its inputs a phi holds its merge. That node may be one of its values too.
fn position_of_merge(graph: &Graph, phi: NodeId, merge: NodeId) -> Option<usize> {
    let mut mentions = graph.inputs(phi).enumerate().filter(|it| it.1 == merge);
    let (first, _) = mentions.next()?;
    if mentions.next().is_none() {
        return Some(first);
    }
    let mut edges = graph.input_edges(phi);
    let alone = edges.position(|edge| edge.target == merge && !edge.field.is_list());
    alone.or(Some(first))
}

/// `nodes` has predecessors and then inputs. Leaves the inputs that do not stand for those.
fn keep_other_inputs(nodes: &mut Vec<NodeId>, predecessor_count: usize) {
    let (predecessors, inputs) = nodes.split_at(predecessor_count);
    // A value may be a predecessor too, and must not be taken for its later mention.
    if inputs.ends_with(predecessors) {
        nodes.truncate(nodes.len() - predecessor_count);
    } else {
        let mut matched = 0;
        let mut kept = predecessor_count;
        for position in predecessor_count..nodes.len() {
            if matched < predecessor_count && nodes[matched] == nodes[position] {
                matched += 1;
            } else {
                nodes[kept] = nodes[position];
                kept += 1;
            }
        }
        nodes.truncate(kept);
    }
    nodes.drain(..predecessor_count);
}

impl<F: ControlFlow + ?Sized> ControlFlow for &F {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        (**self).entry(graph)
    }

    fn role(&self, graph: &Graph, node: NodeId) -> Role {
        (**self).role(graph, node)
    }

    fn successors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        (**self).successors(graph, node, out);
    }

    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        (**self).predecessors(graph, node, out);
    }

    fn operands(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        (**self).operands(graph, node, out);
    }

    fn must_follow(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        (**self).must_follow(graph, node, out);
    }

    fn starts_block(&self, graph: &Graph, node: NodeId) -> bool {
        (**self).starts_block(graph, node)
    }
}
