//! Two guest functions, built by hand where a language would have a parser.

use node_runtime::Result;
use node_runtime::prelude::*;

use crate::nodes::{Argument, Call, Child, Function, If, Literal, UninitializedOp};
use crate::value::{Op, Value};

/// `twice(x) = x + x`
pub fn twice(graph: &mut Graph) -> Result<Id<Function>> {
    let left = argument(graph)?;
    let right = argument(graph)?;
    let sum = operation(graph, Op::Add, [left, right])?;
    graph.add(Function {
        name: "twice",
        body: Some(sum),
    })
}

/// `factorial(n) = if n < 2 then 1 else n * factorial(n - 1)`
pub fn factorial(graph: &mut Graph) -> Result<Id<Function>> {
    // The body calls the function, so the function comes first and gets its body last.
    let function = graph.add(Function {
        name: "factorial",
        body: None,
    })?;
    let is_small = argument_and_integer(graph, Op::Less, 2)?;
    let one = integer(graph, 1)?;

    let previous = argument_and_integer(graph, Op::Sub, 1)?;
    let n = argument(graph)?;
    let recursion = graph.add(Call {
        callee: function,
        arguments: vec![previous],
    })?;
    let product = operation(graph, Op::Mul, [n, recursion.upcast()])?;

    let body = graph.add(If {
        condition: is_small,
        then: one,
        otherwise: product,
    })?;
    graph.set(function, Function::BODY, body.upcast())?;
    Ok(function)
}

/// A new node each time, since a child has only one parent.
fn argument(graph: &mut Graph) -> Result<Child> {
    Ok(graph.add(Argument { index: 0 })?.upcast())
}

fn integer(graph: &mut Graph, number: i64) -> Result<Child> {
    let value = Value::Integer(number);
    Ok(graph.add(Literal { value })?.upcast())
}

fn operation(graph: &mut Graph, op: Op, operands: [Child; 2]) -> Result<Child> {
    Ok(graph.add(UninitializedOp { op, operands })?.upcast())
}

/// Such as `n - 1`.
fn argument_and_integer(graph: &mut Graph, op: Op, number: i64) -> Result<Child> {
    let left = argument(graph)?;
    let right = integer(graph, number)?;
    operation(graph, op, [left, right])
}
