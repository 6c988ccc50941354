//! A Truffle-style tree interpreter whose nodes specialise themselves while they run.
//!
//! Start with `nodes`. This file only shows each tree before and after a few calls.

mod nodes;
mod programs;
mod value;

use std::fmt::Write;

use node_runtime::Change;
use node_runtime::prelude::*;

use crate::nodes::Function;
use crate::value::Value;

fn main() -> PhaseResult {
    print!("{}", samples()?);
    Ok(())
}

fn samples() -> PhaseResult<String> {
    let mut graph = Graph::new();
    let mut out = String::new();

    let twice = programs::twice(&mut graph)?;
    let number_then_text = [Value::Integer(21), Value::Text("ab".into())];
    show(&mut out, &mut graph, twice, number_then_text)?;

    let factorial = programs::factorial(&mut graph)?;
    let small_then_overflowing = [Value::Integer(10), Value::Integer(25)];
    show(&mut out, &mut graph, factorial, small_then_overflowing)?;

    Ok(out)
}

/// Calls the function on each input in turn.
fn show(
    out: &mut String,
    graph: &mut Graph,
    function: Id<Function>,
    inputs: [Value; 2],
) -> PhaseResult {
    let name = graph[function].name;
    writeln!(out, "== {name}, before\n{}", graph.display_tree(function))?;
    for input in &inputs {
        let arguments = std::slice::from_ref(input);
        let (result, changes) = graph.track(|graph| nodes::call(graph, function, arguments, 0));
        writeln!(out, "{name}({input:?}) = {:?}", result?)?;
        for change in changes {
            show_rewrite(out, change)?;
        }
    }
    graph.verify()?;
    writeln!(out, "\n== {name}, after\n{}", graph.display_tree(function))?;
    Ok(())
}

fn show_rewrite(out: &mut String, change: Change) -> std::fmt::Result {
    let Change::Replaced(rewrite) = change else {
        return Ok(());
    };
    let id = rewrite.new;
    let from = rewrite.old_class;
    let to = rewrite.new_class;
    let reason = rewrite.reason.unwrap_or_default();
    writeln!(out, "  {id}: {from} -> {to}, as {reason}")
}

#[test]
fn nodes_specialise_and_generalise_once_each() {
    assert_eq!(samples().unwrap(), include_str!("expected.txt"));
}
