//! Arithmetic, and a plain branch. The machine runs an operation by its `fold`.

use node_runtime::prelude::*;
use node_runtime::ssa::Target;

use crate::machine::{Frame, Outcome, Run, Stop};
use crate::scalar::{Bool, Int, Scalar};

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
#[node(name = "mul", persist, pure, commutative(x, y), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_mul(y.0))))]
pub struct Mul {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node)]
#[node(name = "and", persist, pure, commutative(x, y), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0 & y.0)))]
pub struct And {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node)]
#[node(name = "div", persist, value_number, effects(may_trap), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| x.0.checked_div(y.0).map(Int))]
pub struct Div {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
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

#[derive(Node)]
#[node(name = "print", persist, effects(observable), types(0 = Scalar::Int), implements(Run))]
pub struct Print(#[input] pub NodeId);

impl Run for Print {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        frame.machine.printed.push(frame.get(self.0));
        Ok(Vec::new())
    }
}

#[derive(Node)]
#[node(name = "branch", persist, terminator, types(on = Scalar::Bool), implements(Run))]
#[node(taken = |_, on: &Bool| usize::from(!on.0), implies = |_, way| Some(Bool(way == 0)))]
pub struct Branch {
    #[input]
    pub on: NodeId,
    #[edges]
    pub then: Target,
    #[edges]
    pub otherwise: Target,
}

impl Run for Branch {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let target = if frame.get(self.on) != 0 {
            &self.then
        } else {
            &self.otherwise
        };
        Err(Stop::Jump(target.block, frame.get_all(&target.arguments)))
    }
}

#[node_runtime::rules]
pub fn rules(node: NodeId) {
    match node {
        Add { x, y: Int(0) } | Mul { x, y: Int(1) } => x,
        Mul { y: Int(0), .. } => Int(0),
        Mul { x, y: Int(2) } => Add { x, y: x },
    }
}
