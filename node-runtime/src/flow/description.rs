//! The answers of a [`ControlFlow`], gathered and checked for a whole graph.

use super::adjacency::Adjacency;
use super::memory::MemoryOrder;
use super::{ControlFlow, Role};
use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::schema::{Effects, Error, ErrorKind, NodeId};

/// How far a node's effects let it move from where it is needed. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// It may run only on paths that need it, unless the order of memory asks for more.
    Guarded,
    /// It is never hoisted. It has no inputs and declares nothing, so it is taken for a parameter,
    /// which any path may have.
    Late,
    Free,
}

impl Freedom {
    fn of(graph: &Graph, id: NodeId, role: Role) -> Freedom {
        let can_move = matches!(role, Role::Floating | Role::Pinned(_));
        if !can_move || graph.effects(id).is_speculable() || graph.is_like_a_constant(id) {
            Freedom::Free
        } else if graph.class_of(id).effects.is_none() && graph.inputs(id).next().is_none() {
            Freedom::Late
        } else {
            Freedom::Guarded
        }
    }
}

fn only_traps_or_reads(graph: &Graph, id: NodeId) -> bool {
    graph.effects(id).without(Effects::READS) == Effects::MAY_TRAP
}

/// The answers of a [`ControlFlow`] for every node, by node index. They name only live nodes.
pub struct Description {
    pub entry: NodeId,
    pub roles: Vec<Role>,
    pub successors: Adjacency<NodeId>,
    listed_predecessors: Adjacency<NodeId>,
    pub operands: Adjacency<NodeId>,
    /// With the order that memory edges imply.
    pub must_follow: Adjacency<NodeId>,
    /// The nodes other than phis that overwrite a state of memory.
    pub stores: NodeSet,
    /// For floating and pinned nodes. All others are `Free`.
    pub freedoms: Vec<Freedom>,
    /// The guarded nodes that declare a trap and no write. No order excuses a needless run of one.
    pub trapping: NodeSet,
    /// The first answer that made no sense. It was left out.
    pub flaw: Option<Error>,
}

impl Description {
    pub fn new(graph: &Graph, flow: &(impl ControlFlow + ?Sized)) -> Result<Self, Error> {
        let Some(entry) = flow.entry(graph).filter(|&entry| graph.contains(entry)) else {
            let message = "the graph has no entry";
            return Err(Error::new(ErrorKind::BadControlFlow, message));
        };
        let mut roles = vec![Role::Ignored; graph.id_bound()];
        for id in graph.nodes() {
            roles[id.index()] = flow.role(graph, id);
        }
        roles[entry.index()] = Role::Control;

        let mut survey = Survey {
            graph,
            roles,
            flaw: None,
        };
        survey.ignore_nodes_without_anchor();
        let successors = survey.ask(Question::Successors, |id, out| {
            flow.successors(graph, id, out);
        });
        let listed_predecessors = survey.ask(Question::Predecessors, |id, out| {
            flow.predecessors(graph, id, out);
        });
        let operands = survey.ask(Question::Operands, |id, out| flow.operands(graph, id, out));
        let memory = MemoryOrder::new(graph, &survey.roles, &operands);
        let must_follow = survey.ask(Question::Forerunners, |id, out| {
            flow.must_follow(graph, id, out);
            memory.add_forerunners(id, out);
        });
        let mut freedoms = vec![Freedom::Free; graph.id_bound()];
        let mut trapping = NodeSet::new();
        for id in graph.nodes() {
            freedoms[id.index()] = Freedom::of(graph, id, survey.roles[id.index()]);
            if freedoms[id.index()] == Freedom::Guarded && only_traps_or_reads(graph, id) {
                trapping.insert(id);
            }
        }
        Ok(Description {
            entry,
            successors: with_listed_edges(successors, &listed_predecessors, &survey.roles),
            roles: survey.roles,
            listed_predecessors,
            operands,
            must_follow,
            stores: memory.stores,
            freedoms,
            trapping,
            flaw: survey.flaw,
        })
    }

    #[inline]
    pub fn role(&self, id: NodeId) -> Role {
        self.roles[id.index()]
    }

    /// Every id that has been given out. A dead one is [`Role::Ignored`].
    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.roles.len()).map(NodeId::from_index)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, Role)> {
        self.ids().zip(self.roles.iter().copied())
    }

    pub fn control_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ids().filter(|&id| self.role(id) == Role::Control)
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

/// A method of `ControlFlow` that answers with a list of nodes.
#[derive(Clone, Copy)]
enum Question {
    Successors,
    Predecessors,
    Operands,
    Forerunners,
}

impl Question {
    /// What messages call a node of the answer.
    fn noun(self) -> &'static str {
        match self {
            Question::Successors => "successor",
            Question::Predecessors => "predecessor",
            Question::Operands => "operand",
            Question::Forerunners => "forerunner",
        }
    }

    #[inline]
    fn is_for(self, role: Role) -> bool {
        match self {
            Question::Successors => role == Role::Control,
            Question::Predecessors => matches!(role, Role::Control | Role::Phi(_)),
            Question::Operands | Question::Forerunners => role != Role::Ignored,
        }
    }

    #[inline]
    fn wants_control_nodes(self) -> bool {
        matches!(self, Question::Successors | Question::Predecessors)
    }
}

/// Asks about every node, and leaves out the answers that make no sense.
struct Survey<'a> {
    graph: &'a Graph,
    roles: Vec<Role>,
    flaw: Option<Error>,
}

impl Survey<'_> {
    fn ignore_nodes_without_anchor(&mut self) {
        for index in 0..self.roles.len() {
            let id = NodeId::from_index(index);
            match self.roles[index] {
                Role::Phi(merge) if self.roles.get(merge.index()) != Some(&Role::Control) => {
                    self.complain(id, "merge", merge, "no control node");
                }
                Role::Pinned(anchor) if !self.graph.contains(anchor) => {
                    self.complain(id, "anchor", anchor, "dead");
                }
                _ => continue,
            }
            self.roles[index] = Role::Ignored;
        }
    }

    /// The answers, by node.
    #[inline]
    fn ask(
        &mut self,
        question: Question,
        answer_for: impl Fn(NodeId, &mut Vec<NodeId>),
    ) -> Adjacency<NodeId> {
        let mut lists = Adjacency::new();
        let mut answer = Vec::new();
        for index in 0..self.roles.len() {
            let id = NodeId::from_index(index);
            if question.is_for(self.roles[index]) {
                answer_for(id, &mut answer);
            }
            for &other in &answer {
                if !self.graph.contains(other) {
                    self.complain(id, question.noun(), other, "dead");
                } else if question.wants_control_nodes()
                    && self.roles[other.index()] != Role::Control
                {
                    self.complain(id, question.noun(), other, "no control node");
                } else {
                    lists.push(other);
                }
            }
            answer.clear();
            lists.close_list();
        }
        lists
    }

    #[cold]
    fn complain(&mut self, id: NodeId, noun: &str, other: NodeId, fault: &str) {
        if self.flaw.is_none() {
            let subject = self.graph.label(id);
            let object = self.graph.label(other);
            let message = format!("{subject} has the {noun} {object}, which is {fault}");
            self.flaw = Some(Error::new(ErrorKind::BadControlFlow, message).about([id, other]));
        }
    }
}

/// Adds the edges that only their targets list.
fn with_listed_edges(
    successors: Adjacency<NodeId>,
    listed_predecessors: &Adjacency<NodeId>,
    roles: &[Role],
) -> Adjacency<NodeId> {
    if !listed_predecessors.has_items() {
        return successors;
    }
    let listed_edges = listed_predecessors
        .pairs()
        .filter(|&(to, _)| roles[to] == Role::Control)
        .map(|(to, from)| (from.index(), NodeId::from_index(to)));
    let listed_successors = Adjacency::from_pairs(roles.len(), listed_edges);

    let mut all = Adjacency::new();
    // By node: the last node that named it as a successor.
    let mut named_by = vec![u32::MAX; roles.len()];
    for from in 0..roles.len() {
        for &to in successors.of(from) {
            named_by[to.index()] = from as u32;
            all.push(to);
        }
        for &to in listed_successors.of(from) {
            if named_by[to.index()] != from as u32 {
                all.push(to);
            }
        }
        all.close_list();
    }
    all
}
