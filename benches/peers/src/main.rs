//! `peers floor|petgraph|pliron [WORD..]` prints the rows of `cargo bench --bench workloads` for
//! that library.

#[path = "../../workloads/block_recipes.rs"]
mod block_recipes;
mod floor;
#[path = "../../workloads/harness.rs"]
mod harness;
mod on_petgraph;
mod on_pliron;
#[path = "../../workloads/recipes.rs"]
mod recipes;

use std::process::ExitCode;

fn main() -> ExitCode {
    let run = match std::env::args().nth(1).as_deref() {
        Some("floor") => recipes::run::<floor::Arena>,
        Some("petgraph") => recipes::run::<on_petgraph::Stable>,
        Some("pliron") => on_pliron::run,
        _ => {
            eprintln!("usage: peers floor|petgraph|pliron [WORD..]");
            return ExitCode::FAILURE;
        }
    };
    let words = std::env::args().skip(2).collect();
    harness::with_warm_memory(|| run(&harness::Bench { words }))
}
