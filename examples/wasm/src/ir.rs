//! The instructions, and all that the toolkit is told about them. Functions, blocks, parameters,
//! jumps, returns and picks are the ready classes.

use node_runtime::Access;
use node_runtime::OneOf;
use node_runtime::prelude::*;
use node_runtime::ssa::{Effects, Target, Type};

use crate::integer;
use crate::memory;
use crate::op::{Op, Ty};

/// An `i32` has its sign extended.
#[derive(Node, Clone, Copy)]
#[node(name = "int", persist, constant, result = 1)]
pub struct Int(pub i64, pub Ty);

/// Any constant but an integer.
#[derive(Node)]
#[node(name = "const", persist, constant, result = self.0.constant_type())]
pub struct Constant(pub Op);

/// An operator on one number.
#[derive(Node)]
#[node(name = "unary", persist, value_number, effects = Unary::effects)]
#[node(types(1 = self.0.operand_type()), result = self.0.result_type())]
#[node(fold = |it, x: &Int| integer::fold_unary(it.0, *x))]
pub struct Unary(pub Op, #[input] pub NodeId);

/// An operator on two numbers of one type.
#[derive(Node)]
#[node(name = "binary", persist, value_number, effects = Binary::effects)]
#[node(types(1 = self.0.operand_type(), 2 = self.0.operand_type()), result = self.0.result_type())]
#[node(fold = |it, x: &Int, y: &Int| integer::fold_binary(it.0, *x, *y))]
pub struct Binary(pub Op, #[input] pub NodeId, #[input] pub NodeId);

/// An operator on two integers that can be swapped.
#[derive(Node)]
#[node(name = "commutative", persist, pure, commutative(1, 2))]
#[node(types(1 = self.0.operand_type(), 2 = self.0.operand_type()), result = self.0.result_type())]
#[node(fold = |it, x: &Int, y: &Int| integer::fold_binary(it.0, *x, *y))]
pub struct Commutative(pub Op, #[input] pub NodeId, #[input] pub NodeId);

#[derive(Node)]
#[node(name = "select", persist, pure, types(x = ty, y = ty, on = Ty::I32), result = ty)]
#[node(fold = |_, x: Option<&Int>, y: Option<&Int>, on: &Int| if on.0 != 0 { x } else { y }.copied())]
pub struct Select {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
    #[input]
    pub on: NodeId,
    pub ty: Ty,
}

/// Loads a number from a 32-bit address.
#[derive(Node)]
#[node(name = "load", persist, value_number, effects(reads, may_trap))]
#[node(types(address = Ty::I32), result = op.result_type())]
#[node(access = |it, _| memory::narrow(Access::load(it.address), it.op))]
pub struct Load {
    pub op: Op,
    #[input]
    pub address: NodeId,
}

/// Stores a number at a 32-bit address.
#[derive(Node)]
#[node(name = "store", persist, effects(writes, may_trap))]
#[node(types(address = Ty::I32, value = op.operand_type()))]
#[node(access = |it, _| memory::narrow(Access::store(it.address, it.value), it.op))]
pub struct Store {
    pub op: Op,
    #[input]
    pub address: NodeId,
    #[input]
    pub value: NodeId,
}

/// Reads a global that the module defines. An imported one may be another under a second index.
#[derive(Node)]
#[node(name = "get", persist, value_number, effects(reads), result = 1)]
#[node(access = |it, _| Access::load(None).at(it.0.into(), 1).of("globals"))]
pub struct GetGlobal(pub u32, pub Ty);

/// Writes such a global.
#[derive(Node)]
#[node(name = "set", persist, effects(writes), types(1 = 2))]
#[node(access = |it, _| Access::store(None, it.1).at(it.0.into(), 1).of("globals"))]
pub struct SetGlobal(pub u32, #[input] pub NodeId, pub Ty);

/// Any other operator. The module may decide its types, so it keeps those that were validated.
#[derive(Node)]
#[node(name = "op", persist, value_number, effects = Operation::effects)]
#[node(types(operands = takes), results = gives, access = |it, _| memory::of_other(it.op))]
pub struct Operation {
    pub op: Op,
    #[input]
    pub operands: Vec<NodeId>,
    pub takes: Vec<Ty>,
    pub gives: Vec<Type>,
}

/// Reads what another thread may write. It declares no effects, so the passes leave it where it is.
#[derive(Node)]
#[node(name = "volatile", persist, types(operands = takes), result = ty)]
pub struct Volatile {
    pub op: Op,
    #[input]
    pub operands: Vec<NodeId>,
    pub takes: Vec<Ty>,
    pub ty: Ty,
}

/// A direct call. To throw is one way to trap, as no function that has a graph can catch.
#[derive(Node)]
#[node(name = "call", persist, calls = function_index, results = gives)]
pub struct Call {
    pub function_index: u32,
    #[input]
    pub arguments: Vec<NodeId>,
    pub gives: Vec<Type>,
}

#[derive(Node)]
#[node(name = "br_if", persist, terminator, types(on = Ty::I32))]
#[node(taken = |_, on: &Int| usize::from(on.0 == 0))]
#[node(implies = |_, way| (way == 1).then_some(Int(0, Ty::I32)))]
pub struct Branch {
    #[input]
    pub on: NodeId,
    #[edges]
    pub then: Target,
    #[edges]
    pub otherwise: Target,
}

#[derive(Node)]
#[node(name = "br_table", persist, terminator, types(index = Ty::I32), taken = Table::taken)]
pub struct Table {
    #[input]
    pub index: NodeId,
    /// The number of a target for each index. The last is for all greater ones too.
    pub cases: Vec<u32>,
    #[edges]
    pub targets: Vec<Target>,
}

/// Any way out of the function but a return: a trap, a throw or a tail call.
#[derive(Node)]
#[node(name = "exit", persist, terminator, types(operands = takes))]
#[node(effects = Exit::effects)]
pub struct Exit {
    pub op: Op,
    #[input]
    pub operands: Vec<NodeId>,
    pub takes: Vec<Ty>,
}

impl Int {
    /// The one of this type that has the low bits of `value`.
    pub fn new(value: i64, ty: Ty) -> Int {
        match ty {
            Ty::I32 => Int((value as i32).into(), ty),
            _ => Int(value, ty),
        }
    }

    fn op(self) -> Op {
        match self {
            Int(value, Ty::I64) => Op::I64Const { value },
            Int(value, _) => Op::I32Const {
                value: value as i32,
            },
        }
    }
}

impl Unary {
    fn effects(&self, _: &Graph) -> Effects {
        self.0.effects()
    }
}

impl Binary {
    fn effects(&self, graph: &Graph) -> Effects {
        let effects = self.0.effects();
        let is_safe = |divisor: &Int| divisor.0 != 0 && divisor.0 != -1;
        if effects == Effects::MAY_TRAP && graph.get(self.2).is_some_and(is_safe) {
            return Effects::PURE;
        }
        effects
    }
}

impl Operation {
    fn effects(&self, _: &Graph) -> Effects {
        self.op.effects()
    }

    /// Gives a value of this type, from operands of the same.
    pub fn within(ty: Ty, op: Op, operands: &[NodeId]) -> Operation {
        Operation {
            op,
            operands: operands.to_vec(),
            takes: vec![ty; operands.len()],
            gives: vec![ty.into()],
        }
    }
}

impl Exit {
    fn effects(&self, _: &Graph) -> Effects {
        match self.op {
            Op::Unreachable => Effects::MAY_TRAP,
            _ => Effects::UNKNOWN,
        }
    }
}

impl Table {
    fn taken(&self, index: &Int) -> Option<usize> {
        let case = self.cases.get(index.0 as u32 as usize);
        Some(*case.or(self.cases.last())? as usize)
    }
}

/// The classes that stand for one operator.
#[derive(OneOf)]
enum Operator<'a> {
    Int(&'a Int),
    Commutative(&'a Commutative),
    Load(&'a Load),
    Store(&'a Store),
    Binary(&'a Binary),
    Call(&'a Call),
    Unary(&'a Unary),
    GetGlobal(&'a GetGlobal),
    SetGlobal(&'a SetGlobal),
    Operation(&'a Operation),
    Select(&'a Select),
    Constant(&'a Constant),
    Volatile(&'a Volatile),
    Exit(&'a Exit),
}

/// The operator that the node stands for, unless it is a branch or of a ready class.
pub fn op_of(graph: &Graph, node: NodeId) -> Option<Op> {
    Some(match graph.one_of(node)? {
        Operator::Int(int) => int.op(),
        Operator::Call(&Call { function_index, .. }) => Op::Call { function_index },
        Operator::GetGlobal(&GetGlobal(global_index, _)) => Op::GlobalGet { global_index },
        Operator::SetGlobal(&SetGlobal(global_index, ..)) => Op::GlobalSet { global_index },
        Operator::Select(&Select { ty, .. }) => match ty {
            Ty::FuncRef | Ty::ExternRef => Op::TypedSelect { ty },
            _ => Op::Select,
        },
        Operator::Constant(&Constant(op))
        | Operator::Unary(&Unary(op, _))
        | Operator::Binary(&Binary(op, ..))
        | Operator::Commutative(&Commutative(op, ..))
        | Operator::Load(&Load { op, .. })
        | Operator::Store(&Store { op, .. })
        | Operator::Operation(&Operation { op, .. })
        | Operator::Volatile(&Volatile { op, .. })
        | Operator::Exit(&Exit { op, .. }) => op,
    })
}

/// The index of the callee of each direct call, sorted.
pub fn direct_callees(graph: &Graph) -> Vec<u32> {
    let calls = graph.nodes_of::<Call>().map(|it| graph[it].function_index);
    let tail_calls = graph
        .nodes_of::<Exit>()
        .filter_map(|it| match graph[it].op {
            Op::ReturnCall { function_index } => Some(function_index),
            _ => None,
        });
    let mut callees: Vec<_> = calls.chain(tail_calls).collect();
    callees.sort_unstable();
    callees
}

/// The type of the node's value, if it has one.
pub fn type_of(graph: &Graph, node: NodeId) -> Option<Ty> {
    graph.type_of(node)?.get().copied()
}

pub fn is_constant(graph: &Graph, node: NodeId) -> bool {
    graph.class_of(node).is_constant()
}

/// The node for an operator that gives a constant.
pub fn constant(graph: &mut Graph, op: Op) -> PhaseResult<NodeId> {
    Ok(match op {
        Op::I32Const { value } => graph.unique(Int(value.into(), Ty::I32))?.into(),
        Op::I64Const { value } => graph.unique(Int(value, Ty::I64))?.into(),
        _ => graph.unique(Constant(op))?.into(),
    })
}
