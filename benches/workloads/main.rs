//! Prints `workload, n, best ns per operation (or bytes), checksum`, tab-separated.
//!
//! `cargo bench --bench workloads -- WORD..` runs only the rows whose names contain a word.

mod compilers;
mod graphs;
mod harness;
mod recipes;
mod trees;

use std::process::ExitCode;
use std::time::Instant;

use node_runtime::Graph;

use crate::harness::Bench;
use crate::recipes::{SIZES, State};

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--cold") {
        cold_build();
        return ExitCode::SUCCESS;
    }
    harness::with_warm_memory(|| {
        let bench = Bench(
            std::env::args()
                .skip(1)
                .filter(|argument| !argument.starts_with('-'))
                .collect(),
        );
        if bench.wants("build_cold") {
            assert!(
                harness::this_program()
                    .arg("--cold")
                    .status()
                    .expect("a new process")
                    .success()
            );
        }
        graphs::run(&bench);
        trees::run(&bench);
        compilers::run(&bench);
    })
}

/// One build in a new process with the allocator's defaults, so that every page is touched for the first time.
fn cold_build() {
    let (n, clock) = (SIZES[1], Instant::now());
    let state = State::<Graph>::made(n, State::dag);
    harness::print_row(
        "build_cold",
        n,
        clock.elapsed().as_nanos() as f64 / n as f64,
        state.shape(),
    );
}
