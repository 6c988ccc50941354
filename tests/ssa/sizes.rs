//! Large functions on a small stack.

use std::fmt::Write;

use node_runtime::ssa::{self, Body, CallGraph};
use node_runtime::{Runner, prelude::*};

use crate::common::on_small_stack;
use crate::ir::{Block, Style};
use crate::lower::{Sealing, lower};
use crate::print::assert_prints;
use crate::registers::assign_two_kinds;
use crate::run_passes;
use crate::source::Source;

const SIZE: usize = 50_000;

/// Returns the graph after all passes, and the context that ran them.
fn compile(style: Style, text: &str, sealing: Sealing) -> (Graph, Context) {
    let mut graph = lower(style, &Source::parse(text), sealing).unwrap();
    let mut cx = Context::new();
    run_passes(
        style,
        "licm,sccp,gvn,dce,split-edges,cleanup",
        &mut graph,
        &mut cx,
    );
    ssa::check(&style, &graph).unwrap();
    assign_two_kinds(&graph, &Body::read(&style, &graph, &mut cx).unwrap());
    (graph, cx)
}

#[test]
fn nested_loops_need_no_stack() {
    on_small_stack(|| {
        let mut text = "entry: goto head0\n".to_owned();
        for depth in 0..SIZE {
            let inner = depth + 1;
            writeln!(text, "head{depth}: goto head{inner}").unwrap();
            writeln!(text, "latch{inner}: switch i head{depth} latch{depth}").unwrap();
        }
        writeln!(
            text,
            "head{SIZE}: x = mul a b; i = add i x; goto latch{SIZE}"
        )
        .unwrap();
        text += "latch0: return i";
        let (graph, cx) = compile(Style::Phis, &text, Sealing::Never);
        assert_eq!(cx.report().counters["ssa.hoisted_instructions"], 1);
        let entry = graph.nodes_of::<Block>().next().unwrap();
        assert_eq!(graph[entry].code.len(), 2);
    });
}

#[test]
fn a_chain_of_blocks_needs_no_stack() {
    on_small_stack(|| {
        let mut text = "entry: x = 1; goto link0\n".to_owned();
        for link in 0..SIZE {
            let code = if link % 2 == 0 { "x = add x 1;" } else { "" };
            writeln!(text, "link{link}: {code} goto link{}", link + 1).unwrap();
        }
        write!(text, "link{SIZE}: store a x; return b").unwrap();
        let (graph, _) = compile(Style::Arguments, &text, Sealing::Early);
        let expected = format!("entry: store a {}; return b", SIZE / 2 + 1);
        assert_prints(Style::Arguments, &graph, &expected);
    });
}

#[test]
fn a_chain_of_calls_needs_no_stack() {
    on_small_stack(|| {
        let calls = CallGraph::new((0..SIZE).map(|function| [function + 1]));
        let batch = calls.compile(&Runner::new(), 0..SIZE, |function, done, _| {
            Ok(done.get(function + 1).map_or(1, |depth: &usize| depth + 1))
        });
        assert_eq!(batch.unwrap().outputs[0], SIZE);
    });
}
