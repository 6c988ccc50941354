//! A Truffle-style tree interpreter whose nodes specialise themselves while they run.

mod nodes;

use std::fmt::Write;

use node_runtime::prelude::*;
use node_runtime::{Change, Result};

use crate::nodes::{Argument, Call, Child, Function, If, Literal, Op, UninitializedOp, Value};

fn main() -> PhaseResult {
    print!("{}", samples()?);
    Ok(())
}

fn samples() -> PhaseResult<String> {
    let (mut graph, mut out) = (Graph::new(), String::new());
    let twice = twice(&mut graph)?;
    show(
        &mut out,
        &mut graph,
        twice,
        &[Value::Integer(21), Value::Text("ab".into())],
    )?;
    let factorial = factorial(&mut graph)?;
    show(
        &mut out,
        &mut graph,
        factorial,
        &[Value::Integer(10), Value::Integer(25)],
    )?;
    Ok(out)
}

fn show(
    out: &mut String,
    graph: &mut Graph,
    function: Id<Function>,
    arguments: &[Value],
) -> PhaseResult {
    let name = graph[function].name;
    writeln!(out, "== {name}, before\n{}", graph.display_tree(function))?;
    for argument in arguments {
        let (result, changes) =
            graph.track(|graph| nodes::call(graph, function, std::slice::from_ref(argument), 0));
        writeln!(out, "{name}({argument:?}) = {:?}", result?)?;
        for change in changes {
            if let Change::Replaced(it) = change {
                writeln!(
                    out,
                    "  {}: {} -> {}, as {}",
                    it.new,
                    it.old_class,
                    it.new_class,
                    it.reason.unwrap_or_default()
                )?;
            }
        }
    }
    graph.verify()?;
    Ok(writeln!(
        out,
        "\n== {name}, after\n{}",
        graph.display_tree(function)
    )?)
}

/// `twice(x) = x + x`
fn twice(graph: &mut Graph) -> Result<Id<Function>> {
    let operands = [argument(graph)?, argument(graph)?];
    let body = graph
        .add(UninitializedOp {
            op: Op::Add,
            operands,
        })?
        .upcast();
    graph.add(Function {
        name: "twice",
        body: Some(body),
    })
}

/// `factorial(n) = if n < 2 then 1 else n * factorial(n - 1)`
fn factorial(graph: &mut Graph) -> Result<Id<Function>> {
    let function = graph.add(Function {
        name: "factorial",
        body: None,
    })?;
    let (condition, then) = (argument_and(graph, Op::Less, 2)?, integer(graph, 1)?);
    let arguments = vec![argument_and(graph, Op::Sub, 1)?];
    let operands = [
        argument(graph)?,
        graph
            .add(Call {
                callee: function,
                arguments,
            })?
            .upcast(),
    ];
    let otherwise = graph
        .add(UninitializedOp {
            op: Op::Mul,
            operands,
        })?
        .upcast();
    let body = graph.add(If {
        condition,
        then,
        otherwise,
    })?;
    graph.set(function, Function::BODY, body.upcast())?;
    Ok(function)
}

fn argument(graph: &mut Graph) -> Result<Child> {
    Ok(graph.add(Argument { index: 0 })?.upcast())
}

fn integer(graph: &mut Graph, value: i64) -> Result<Child> {
    Ok(graph
        .add(Literal {
            value: Value::Integer(value),
        })?
        .upcast())
}

fn argument_and(graph: &mut Graph, op: Op, value: i64) -> Result<Child> {
    let operands = [argument(graph)?, integer(graph, value)?];
    Ok(graph.add(UninitializedOp { op, operands })?.upcast())
}

#[test]
fn nodes_specialise_and_generalise_once_each() {
    assert_eq!(samples().unwrap(), include_str!("expected.txt"));
}
