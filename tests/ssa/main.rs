//! The module `ssa`, on a small IR with phis and `Vec` blocks.
//!
//! Programs are written as text with variables (`source`), built into graphs (`lower`), and then
//! run (`machine`) or printed (`print`). Most tests also run with block arguments in place of phis.

#[path = "../common/mod.rs"]
mod common;

mod generate;
mod ir;
mod lower;
mod machine;
mod print;
mod source;

mod builder;
mod checker;
mod inlining;
mod passes;
mod random;
mod refusals;
mod registers;
mod sizes;

use node_runtime::{Context, Graph, ssa};

use crate::ir::Style;

/// A context that verifies and checks the graph after each phase.
fn checking(style: Style) -> Context {
    let cx = Context::new().verify_each(true);
    cx.with_check(move |graph| Ok(ssa::check(&style, graph)?))
}

/// Runs passes of the catalog.
#[track_caller]
fn run_passes(style: Style, passes: &str, graph: &mut Graph, cx: &mut Context) {
    // A reference describes the IR as well as the value does.
    let ir = &style;
    let mut pipeline = ssa::catalog(ir).pipeline("Test", passes).unwrap();
    cx.run(&mut pipeline, graph).unwrap();
}

/// In both styles, the passes turn the function `before` into one that prints as `after`.
#[track_caller]
fn expect(passes: &str, before: &str, after: &str) {
    for style in Style::BOTH {
        let mut graph = lower::build(style, before);
        run_passes(style, passes, &mut graph, &mut checking(style));
        print::assert_prints(style, &graph, after);
    }
}

/// In both styles, the passes do not edit the function.
#[track_caller]
fn expect_no_change(passes: &str, text: &str) {
    for style in Style::BOTH {
        let mut graph = lower::build(style, text);
        let version = graph.version();
        run_passes(style, passes, &mut graph, &mut checking(style));
        let after = print::print(style, &graph);
        assert!(graph.version() == version, "{style:?} gave\n{after}");
    }
}
