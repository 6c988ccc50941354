//! Numbers and branches.

use node_runtime::ssa::{Target, Type};
use node_runtime::{AnyConstant, Edges, Effects, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Int,
    Bool,
    Float,
}

#[derive(Node)]
#[node(name = "int", persist, constant, result = Scalar::Int)]
pub struct Int(pub i64);

#[derive(Node)]
#[node(name = "bool", persist, constant, result = Scalar::Bool)]
pub struct Bool(pub bool);

#[derive(Node)]
#[node(name = "float", persist, constant, result = Scalar::Float)]
pub struct Float(pub f64);

#[derive(Node)]
#[node(name = "add", persist, pure, commutative(x, y), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_add(y.0))))]
pub struct Add {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node)]
#[node(name = "mul", persist, pure, commutative(x, y), types(x = Scalar::Int, y = x), result = x)]
#[node(fold = Mul::fold)]
pub struct Mul {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

impl Mul {
    fn fold(&self, x: Option<&Int>, y: Option<&Int>) -> Option<Int> {
        match (x, y) {
            (Some(Int(0)), _) | (_, Some(Int(0))) => Some(Int(0)),
            _ => Some(Int(x?.0.wrapping_mul(y?.0))),
        }
    }
}

#[derive(Node)]
#[node(name = "less", persist, pure, types(x = Scalar::Int, y = x), result = Scalar::Bool)]
#[node(fold = |_, x: &Int, y: &Int| Some(Bool(x.0 < y.0)))]
pub struct Less {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Sub,
    Div,
    Equal,
}

impl Op {
    fn result(self) -> Scalar {
        match self {
            Op::Sub | Op::Div => Scalar::Int,
            Op::Equal => Scalar::Bool,
        }
    }
}

/// Its operator is data.
#[derive(Node)]
#[node(name = "binary", persist, value_number, effects = Binary::effects)]
#[node(types(x = Scalar::Int, y = x), result = op.result(), fold = Binary::fold)]
pub struct Binary {
    pub op: Op,
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

impl Binary {
    fn effects(&self, _: &Graph) -> Effects {
        match self.op {
            Op::Div => Effects::MAY_TRAP,
            Op::Sub | Op::Equal => Effects::PURE,
        }
    }

    fn fold(&self, &Int(x): &Int, &Int(y): &Int) -> Option<AnyConstant> {
        Some(match self.op {
            Op::Sub => Int(x.wrapping_sub(y)).into(),
            Op::Div => Int(x.checked_div(y)?).into(),
            Op::Equal => Bool(x == y).into(),
        })
    }
}

#[derive(Node)]
#[node(name = "sum", persist, pure, types(terms = Scalar::Int), result = Scalar::Int)]
#[node(fold = |_, terms: &[Int]| Some(Int(terms.iter().fold(0, |sum, it| it.0.wrapping_add(sum)))))]
pub struct Sum {
    #[input]
    pub terms: Vec<NodeId>,
}

#[derive(Node)]
#[node(name = "select", persist, pure, types(on = Scalar::Bool, x = ty, y = ty), result = ty)]
pub struct Select {
    #[input]
    pub on: NodeId,
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
    pub ty: Type,
}

#[derive(Node)]
#[node(name = "print", persist, effects(observable))]
pub struct Print(#[input] pub Vec<NodeId>);

#[derive(Node)]
#[node(name = "branch", persist, terminator, types(on = Scalar::Bool))]
#[node(taken = |_, on: &Bool| usize::from(!on.0))]
pub struct Branch {
    #[input]
    pub on: NodeId,
    #[edges]
    pub then: Target,
    #[edges]
    pub otherwise: Target,
}

#[derive(Edges)]
#[edges(persist)]
pub struct Case(pub i64, #[edges] pub Target);

#[derive(Node)]
#[node(name = "switch", persist, terminator, types(on = Scalar::Int))]
#[node(taken = |switch, on: &Int| switch.cases.iter().take_while(|case| case.0 != on.0).count())]
pub struct Switch {
    #[input]
    pub on: NodeId,
    #[edges]
    pub cases: Vec<Case>,
    #[edges]
    pub otherwise: Target,
}
