//! Prints `workload, n, best ns per operation (or bytes), checksum`, tab-separated.
//!
//! `cargo bench --bench workloads -- WORD..` runs only the rows whose names contain a word.
//!
//! `recipes`, `graphs`, `trees`, `block_recipes`, `blocks`, `dispatch` and `interpreter` are the
//! rows of workloads.md, most of which the peers run too. The other modules are what real compilers
//! do beyond that. Their checksums only show that work was done.

mod block_recipes;
mod blocks;
mod control_flow;
mod dispatch;
mod graphs;
mod harness;
mod interpreter;
mod passes;
mod recipes;
mod threads;
mod trees;

use std::process::ExitCode;
use std::time::Instant;

use node_runtime::Graph;

use crate::harness::Bench;
use crate::recipes::{LARGE, SIZES, State};

/// Asks a new process for the row `build_cold`.
const COLD_FLAG: &str = "--cold";

fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args().skip(1).collect();
    if words.iter().any(|word| word == COLD_FLAG) {
        cold_build();
        return ExitCode::SUCCESS;
    }
    // Cargo adds `--bench`.
    words.retain(|word| !word.starts_with('-'));
    harness::with_warm_memory(|| run(&Bench { words }))
}

fn run(bench: &Bench) {
    if bench.wants("build_cold") {
        let status = harness::this_program().arg(COLD_FLAG).status();
        assert!(status.expect("a new process").success());
    }
    graphs::run(bench);
    trees::run(bench);
    blocks::run(bench);
    dispatch::run(bench);
    interpreter::run(bench);
    threads::small_graphs(bench);
    for n in SIZES {
        passes::whole_graph(bench, n);
    }
    control_flow::run(bench);
    passes::empty_phase(bench);
    threads::class_maps(bench);
}

/// One build with the allocator's defaults, so that every page is touched for the first time.
fn cold_build() {
    let clock = Instant::now();
    let state = State::<Graph>::made(LARGE, State::dag);
    let nanos_per_node = clock.elapsed().as_nanos() as f64 / LARGE as f64;
    harness::print_row("build_cold", LARGE, nanos_per_node, state.shape());
}
