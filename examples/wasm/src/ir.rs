//! The IR: a function of blocks with parameters, in SSA form.

use std::fmt;

use node_runtime::prelude::*;
use node_runtime::{Edges, OneOf, Sequence};

use crate::integer::Binary;
use crate::op::{Op, Type};

/// The first block is the entry.
#[derive(Node)]
pub struct Function {
    #[child]
    pub blocks: Sequence<Id<Block>>,
}

#[derive(Node, Default)]
pub struct Block {
    #[child]
    pub parameters: Vec<Id<Parameter>>,
    #[child]
    pub code: Sequence<Id<dyn Instruction>>,
}

#[derive(Node)]
pub struct Parameter {
    pub ty: Type,
}

/// It floats outside the blocks.
#[derive(Node)]
#[node(value_number)]
pub struct Constant {
    pub op: Op,
}

#[interface]
pub trait Instruction {}

/// Any operator of a fixed arity, from an addition to a store.
#[derive(Node)]
#[node(value_number, implements(Instruction))]
pub struct Operation {
    pub op: Op,
    pub results: Results,
    #[input]
    pub x: Option<NodeId>,
    #[input]
    pub y: Option<NodeId>,
    #[input]
    pub z: Option<NodeId>,
}

/// An integer operation whose operands can be swapped.
#[derive(Node)]
#[node(value_number, commutative(x, y), implements(Instruction))]
pub struct Commutative {
    pub op: Op,
    pub ty: Type,
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

/// A call, or another operator that the passes must leave where it is, such as a load from shared
/// memory. It is its own value if it has one result.
#[derive(Node)]
#[node(implements(Instruction))]
pub struct Call {
    pub op: Op,
    pub results: Results,
    #[input]
    pub arguments: Vec<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Results {
    One(Type),
    /// None, or several that [`Pick`]s take.
    Count(u16),
}

impl Results {
    /// The type of the instruction's own value.
    pub fn ty(self) -> Option<Type> {
        match self {
            Results::One(ty) => Some(ty),
            Results::Count(_) => None,
        }
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Results::One(ty) => ty.fmt(f),
            Results::Count(0) => f.write_str("()"),
            Results::Count(count) => write!(f, "({count} results)"),
        }
    }
}

/// One of several results of the call right before it.
#[derive(Node)]
#[node(implements(Instruction))]
pub struct Pick {
    #[input]
    pub call: NodeId,
    pub index: u32,
    pub ty: Type,
}

#[derive(Node)]
#[node(implements(Instruction))]
pub struct Branch {
    #[edges]
    pub choice: Choice,
    #[edges]
    pub targets: Vec<Target>,
}

#[derive(Edges)]
pub enum Choice {
    /// There is one target.
    Always,
    /// The first target unless the condition is zero, else the second.
    If(#[input] NodeId),
    /// `cases` has the number of a target for each index. The last is for all greater ones too.
    Table {
        #[input]
        index: NodeId,
        cases: Vec<u32>,
    },
}

#[derive(Edges)]
pub struct Target {
    #[successor]
    pub block: Id<Block>,
    #[input]
    pub arguments: Vec<NodeId>,
}

#[derive(Node)]
#[node(implements(Instruction))]
pub struct Return {
    #[input]
    pub results: Vec<NodeId>,
}

/// Any other way out of the function: a trap, a throw or a tail call.
#[derive(Node)]
#[node(implements(Instruction))]
pub struct Exit {
    pub op: Op,
    #[input]
    pub operands: Vec<NodeId>,
}

impl Instruction for Operation {}
impl Instruction for Commutative {}
impl Instruction for Call {}
impl Instruction for Pick {}
impl Instruction for Branch {}
impl Instruction for Return {}
impl Instruction for Exit {}

/// Every value and instruction, for a `match` that forgets none.
#[derive(OneOf)]
pub enum Kind<'a> {
    Parameter(&'a Parameter),
    Constant(&'a Constant),
    Operation(&'a Operation),
    Commutative(&'a Commutative),
    Call(&'a Call),
    Pick(&'a Pick),
    Branch(&'a Branch),
    Return(&'a Return),
    Exit(&'a Exit),
}

impl Branch {
    /// With no arguments yet.
    pub fn new(choice: Choice, blocks: impl IntoIterator<Item = Id<Block>>) -> Branch {
        let to_target = |block| Target {
            block,
            arguments: Vec::new(),
        };
        let targets = blocks.into_iter().map(to_target).collect();
        Branch { choice, targets }
    }
}

#[inline]
pub fn kind_of(graph: &Graph, node: NodeId) -> Kind<'_> {
    graph.one_of(node).expect("it is a value or an instruction")
}

/// The type of the node's value, if it has one.
pub fn type_of(graph: &Graph, node: NodeId) -> Option<Type> {
    match kind_of(graph, node) {
        Kind::Parameter(&Parameter { ty })
        | Kind::Commutative(&Commutative { ty, .. })
        | Kind::Pick(&Pick { ty, .. }) => Some(ty),
        Kind::Constant(constant) => constant.op.constant_type(),
        Kind::Operation(&Operation { results, .. }) | Kind::Call(&Call { results, .. }) => {
            results.ty()
        }
        Kind::Branch(_) | Kind::Return(_) | Kind::Exit(_) => None,
    }
}

/// The operator that the node stands for, unless it is control flow or has none.
pub fn op_of(graph: &Graph, node: NodeId) -> Option<Op> {
    match kind_of(graph, node) {
        Kind::Constant(&Constant { op })
        | Kind::Operation(&Operation { op, .. })
        | Kind::Commutative(&Commutative { op, .. })
        | Kind::Call(&Call { op, .. }) => Some(op),
        Kind::Parameter(_) | Kind::Pick(_) | Kind::Branch(_) | Kind::Return(_) | Kind::Exit(_) => {
            None
        }
    }
}

pub fn constant_of(graph: &Graph, node: NodeId) -> Option<Op> {
    graph.get::<Constant>(node).map(|constant| constant.op)
}

pub fn constant(graph: &mut Graph, op: Op) -> PhaseResult<NodeId> {
    Ok(graph.unique(Constant { op })?.into())
}

/// Adds an operator of a fixed arity in the class that suits it, outside any block.
pub fn operation(
    graph: &mut Graph,
    op: Op,
    ty: Option<Type>,
    operands: &[NodeId],
) -> PhaseResult<Id<dyn Instruction>> {
    if let (&[x, y], Some(ty)) = (operands, ty)
        && Binary::of(op).is_some_and(Binary::is_commutative)
    {
        return Ok(graph.add(Commutative { op, ty, x, y })?.upcast());
    }
    let [x, y, z] = [0, 1, 2].map(|position| operands.get(position).copied());
    let results = ty.map_or(Results::Count(0), Results::One);
    Ok(graph
        .add(Operation {
            op,
            results,
            x,
            y,
            z,
        })?
        .upcast())
}
