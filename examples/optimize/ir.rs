//! The sea of nodes. Control runs along successor edges, and values float until they are scheduled.

use node_runtime::flow::{ControlFlow, Role};
use node_runtime::prelude::*;
use serde::{Deserialize, Serialize};

/// A node that computes a number.
#[interface]
pub trait Value {
    /// The result, if `known` has the operands.
    fn compute(&self, known: &dyn Fn(ValueId) -> Option<i64>) -> Option<i64>;
}

pub type ValueId = Id<dyn Value>;

#[derive(Node)]
#[node(pure, implements(Value), persist)]
pub struct Const {
    pub value: i64,
}

/// The program's input.
#[derive(Node)]
#[node(pure, implements(Value), persist)]
pub struct Arg;

#[derive(Node)]
#[node(pure, implements(Value), persist)]
pub struct Binary {
    pub op: Op,
    #[input]
    pub x: ValueId,
    #[input]
    pub y: ValueId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// Takes the value at the position of the jump through which its merge was reached.
#[derive(Node)]
#[node(value_number, implements(Value), verify = Phi::matches_merge, persist)]
pub struct Phi {
    #[input]
    pub merge: Id<Merge>,
    #[input]
    pub values: Vec<ValueId>,
}

#[derive(Node)]
#[node(persist)]
pub struct Start {
    #[successor(required)]
    pub next: Option<NodeId>,
}

#[derive(Node)]
#[node(persist)]
pub struct If {
    #[input]
    pub condition: ValueId,
    #[successor(required)]
    pub then: Option<NodeId>,
    #[successor(required)]
    pub otherwise: Option<NodeId>,
}

/// The only way into a merge.
#[derive(Node)]
#[node(persist)]
pub struct Jump {
    #[successor(required)]
    pub target: Option<Id<Merge>>,
}

#[derive(Node)]
#[node(persist)]
pub struct Merge {
    /// In a loop's header, the first enters the loop and the others come back.
    #[input]
    pub jumps: Vec<Id<Jump>>,
    #[successor(required)]
    pub next: Option<NodeId>,
    pub is_loop: bool,
}

#[derive(Node)]
#[node(persist)]
pub struct Return {
    #[input]
    pub value: ValueId,
}

impl Op {
    pub fn apply(self, x: i64, y: i64) -> i64 {
        match self {
            Op::Add => x.wrapping_add(y),
            Op::Sub => x.wrapping_sub(y),
            Op::Mul => x.wrapping_mul(y),
            Op::Div if y == 0 => 0,
            Op::Div => x.wrapping_div(y),
            Op::Eq => (x == y).into(),
            Op::Ne => (x != y).into(),
            Op::Lt => (x < y).into(),
            Op::Le => (x <= y).into(),
            Op::Gt => (x > y).into(),
            Op::Ge => (x >= y).into(),
        }
    }
}

impl Value for Const {
    fn compute(&self, _: &dyn Fn(ValueId) -> Option<i64>) -> Option<i64> {
        Some(self.value)
    }
}

impl Value for Binary {
    fn compute(&self, known: &dyn Fn(ValueId) -> Option<i64>) -> Option<i64> {
        Some(self.op.apply(known(self.x)?, known(self.y)?))
    }
}

impl Value for Arg {
    fn compute(&self, _: &dyn Fn(ValueId) -> Option<i64>) -> Option<i64> {
        None
    }
}

impl Value for Phi {
    fn compute(&self, _: &dyn Fn(ValueId) -> Option<i64>) -> Option<i64> {
        None
    }
}

impl Phi {
    fn matches_merge(graph: &Graph, id: Id<Self>) -> Result<(), String> {
        let phi = &graph[id];
        let values = phi.values.len();
        let jumps = graph[phi.merge].jumps.len();
        if values != jumps {
            return Err(format!("{values} values for {jumps} jumps"));
        }
        Ok(())
    }
}

impl Merge {
    /// A merge that no jump comes back to. It has no edges yet.
    pub fn forward() -> Self {
        Merge {
            jumps: Vec::new(),
            next: None,
            is_loop: false,
        }
    }

    pub fn loop_header() -> Self {
        Merge {
            is_loop: true,
            ..Merge::forward()
        }
    }

    /// The jump's place here, which is also the place of its value in each phi.
    pub fn index_of(&self, jump: NodeId) -> Option<usize> {
        self.jumps.iter().position(|&other| other == jump)
    }
}

pub fn phis_of(graph: &Graph, merge: Id<Merge>) -> impl Iterator<Item = Id<Phi>> {
    graph.users(merge).filter_map(|user| graph.downcast(user))
}

/// All that the scheduler needs to know of this IR.
#[derive(Clone, PartialEq)]
pub struct Flow;

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes_of::<Start>().next().map(Into::into)
    }

    fn role(&self, graph: &Graph, node: NodeId) -> Role {
        match graph.get::<Phi>(node) {
            Some(phi) => Role::Phi(phi.merge.into()),
            None => Role::from_edges(graph, node),
        }
    }

    /// A merge's own order, which its phis follow.
    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        if graph.class_of(node).is::<Merge>() {
            out.extend(graph.inputs(node));
        }
    }
}
