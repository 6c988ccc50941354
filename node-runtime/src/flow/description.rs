//! How a user describes an IR's control flow, and the answers gathered for a whole graph.

use super::adjacency::Adjacency;
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind, FieldKind, NodeId};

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
    /// It may go wherever its operands are known and its uses are dominated.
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

/// Tells the [`Scheduler`](super::Scheduler) how an IR expresses control. Each method appends to an empty `out`.
///
/// With successor edges and no phis, only [`entry`](Self::entry) is needed. Phis add [`role`](Self::role) and
/// [`predecessors`](Self::predecessors). With control as inputs, `predecessors` gives the control inputs.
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

    /// The control nodes that lead to a control node, in the order of its phis' operands. The default is none.
    ///
    /// An edge that [`successors`](Self::successors) lacks is added. A phi may list its own predecessors instead.
    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        _ = (graph, node, out);
    }

    /// The values that the node needs; for a phi, one for each predecessor.
    ///
    /// The default is its inputs, without one mention each of a phi's merge and of the node's predecessors.
    fn operands(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        let mut merge = if let Role::Phi(merge) = self.role(graph, node) {
            Some(merge)
        } else {
            None
        };
        self.predecessors(graph, node, out);
        let (links, mut matched) = (out.len(), 0);
        for input in graph.inputs(node) {
            if matched < links && out[matched] == input {
                matched += 1;
            } else if merge.take_if(|merge| *merge == input).is_none() {
                out.push(input);
            }
        }
        out.drain(..links);
    }

    /// Nodes that must run before this one although it does not use them: for a store, the loads of the memory that
    /// it overwrites. The default is none.
    ///
    /// A floating one is kept where it dominates `node`, if its operands allow that. If they do not, no path runs
    /// through `node` between those operands and it.
    fn must_follow(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        _ = (graph, node, out);
    }

    /// Whether a control node heads a block even in a straight line. Joins, branch targets and the merges of
    /// phis always do.
    fn starts_block(&self, graph: &Graph, node: NodeId) -> bool {
        _ = (graph, node);
        false
    }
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

/// The answers of a [`ControlFlow`] for every node, by node index. They name only live nodes.
pub struct Description {
    pub entry: NodeId,
    pub roles: Vec<Role>,
    pub successors: Adjacency<NodeId>,
    listed_predecessors: Adjacency<NodeId>,
    pub operands: Adjacency<NodeId>,
    pub must_follow: Adjacency<NodeId>,
    /// The first answer that made no sense. It was left out.
    pub flaw: Option<Error>,
}

impl Description {
    pub fn new(graph: &Graph, flow: &(impl ControlFlow + ?Sized)) -> Result<Self, Error> {
        let Some(entry) = flow.entry(graph).filter(|&entry| graph.contains(entry)) else {
            return Err(Error::new(
                ErrorKind::BadControlFlow,
                "the graph has no entry",
            ));
        };
        let ids = || (0..graph.id_bound()).map(NodeId::from_index);
        let mut roles: Vec<_> = ids()
            .map(|id| {
                if graph.contains(id) {
                    flow.role(graph, id)
                } else {
                    Role::Ignored
                }
            })
            .collect();
        roles[entry.index()] = Role::Control;

        let mut flaw = None;
        let mut complain = |id: NodeId, what: &str, other: NodeId, why: &str| {
            flaw.get_or_insert_with(|| {
                let message = format!(
                    "{} has the {what} {}, which is {why}",
                    graph.label(id),
                    graph.label(other)
                );
                Error::new(ErrorKind::BadControlFlow, message).about([id, other])
            });
        };
        for id in ids() {
            match roles[id.index()] {
                Role::Phi(merge) if roles.get(merge.index()) != Some(&Role::Control) => {
                    complain(id, "merge", merge, "no control node")
                }
                Role::Pinned(anchor) if !graph.contains(anchor) => {
                    complain(id, "anchor", anchor, "dead")
                }
                _ => continue,
            }
            roles[id.index()] = Role::Ignored;
        }

        let mut answer = Vec::new();
        let mut gather = |what: &str,
                          is_asked: fn(Role) -> bool,
                          wants_control: bool,
                          ask: &dyn Fn(NodeId, &mut Vec<NodeId>)| {
            let mut lists = Adjacency::new();
            for id in ids() {
                if is_asked(roles[id.index()]) {
                    ask(id, &mut answer);
                }
                for other in answer.drain(..) {
                    if !graph.contains(other) {
                        complain(id, what, other, "dead");
                    } else if wants_control && roles[other.index()] != Role::Control {
                        complain(id, what, other, "no control node");
                    } else {
                        lists.items.push(other);
                    }
                }
                lists.close_list();
            }
            lists
        };
        let (is_linked, is_placed) = (
            |role| matches!(role, Role::Control | Role::Phi(_)),
            |role| role != Role::Ignored,
        );
        let successors = gather(
            "successor",
            |role| role == Role::Control,
            true,
            &|id, out| flow.successors(graph, id, out),
        );
        let listed_predecessors = gather("predecessor", is_linked, true, &|id, out| {
            flow.predecessors(graph, id, out)
        });
        let operands = gather("operand", is_placed, false, &|id, out| {
            flow.operands(graph, id, out)
        });
        let must_follow = gather("forerunner", is_placed, false, &|id, out| {
            flow.must_follow(graph, id, out)
        });
        let successors = with_listed_edges(successors, &listed_predecessors, &roles);
        Ok(Description {
            entry,
            roles,
            successors,
            listed_predecessors,
            operands,
            must_follow,
            flaw,
        })
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, Role)> + Clone {
        self.roles
            .iter()
            .enumerate()
            .map(|(index, &role)| (NodeId::from_index(index), role))
    }

    /// The control node that each operand of the phi comes from.
    pub fn phi_predecessors(&self, phi: NodeId, merge: NodeId) -> &[NodeId] {
        let own = self.listed_predecessors.of(phi.index());
        if own.is_empty() {
            self.listed_predecessors.of(merge.index())
        } else {
            own
        }
    }
}

/// Adds the edges that only their targets list.
fn with_listed_edges(
    successors: Adjacency<NodeId>,
    listed: &Adjacency<NodeId>,
    roles: &[Role],
) -> Adjacency<NodeId> {
    let edges = listed.pairs().filter(|&(to, _)| roles[to] == Role::Control);
    let listed = Adjacency::from_pairs(
        roles.len(),
        edges.map(|(to, from)| (from.index(), NodeId::from_index(to))),
    );
    let (mut all, mut known_from) = (Adjacency::new(), vec![u32::MAX; roles.len()]);
    for from in 0..roles.len() {
        successors
            .of(from)
            .iter()
            .for_each(|to| known_from[to.index()] = from as u32);
        all.items.extend_from_slice(successors.of(from));
        all.items.extend(
            listed
                .of(from)
                .iter()
                .filter(|to| known_from[to.index()] != from as u32),
        );
        all.close_list();
    }
    all
}
