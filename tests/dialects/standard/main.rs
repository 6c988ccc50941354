//! The ready classes, types, modules and text.

mod edits;
mod listing;
mod meaning;
mod modules;
mod opt;
mod rules;
mod text;

use memory_dialect as _;
use node_runtime::ssa::{self, Module, Standard};
use node_runtime::{Context, Runner};

#[track_caller]
fn parse(text: &str) -> Module {
    let module = Module::parse(text).unwrap();
    module.verify().unwrap();
    module
}

/// It verifies and checks the graph after each phase.
fn checking() -> Context {
    let cx = Context::new().verify_each(true);
    cx.with_check(|graph| Ok(ssa::check(&Standard, graph)?))
}

#[track_caller]
fn optimize(module: &mut Module, passes: &str, threads: usize) {
    let runner = Runner::new().threads(threads).contexts(|_| Ok(checking()));
    module
        .run_passes(&ssa::catalog(Standard), passes, &runner)
        .unwrap();
    module.verify().unwrap();
}

/// The faults of a text that reads.
#[track_caller]
fn faults(text: &str) -> String {
    format!("{:#}", Module::parse(text).unwrap().verify().unwrap_err())
}
