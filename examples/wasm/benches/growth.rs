//! How the time from text or bytes to the result grows with one function, for wasm-optimizer and for
//! the example with regions: `cargo bench -p wasm-optimizer`.
//!
//! It fails if ten times the size takes more than 25 times the time.

#[path = "../../structured/tests/regions/shapes.rs"]
mod regions;
mod shapes;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

const SIZES: [usize; 2] = [3_000, 30_000];
const MAX_RATIO: f64 = 25.0;

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("there is room for files");
    let input = folder.path().join("in.wasm");
    let output = folder.path().join("out.wasm");
    println!(
        "| shape | {} | {} | ratio |\n|---|---|---|---|",
        SIZES[0], SIZES[1]
    );
    let mut is_near_linear = true;
    for (name, code) in shapes::SHAPES {
        is_near_linear &= measure(name, |size| {
            std::fs::write(&input, shapes::module(&code(size))).expect("there is room for files");
            time(&input, &output)
        });
    }
    for (name, text) in regions::SHAPES {
        is_near_linear &= measure(name, |size| time_with_regions(&text(size)));
    }
    if is_near_linear {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Prints a row, and returns whether its ratio is within the limit.
fn measure(name: &str, time_at: impl Fn(usize) -> Duration) -> bool {
    let [small, large] = SIZES.map(|size| (0..3).map(|_| time_at(size)).min().expect("it has run"));
    let ratio = large.div_duration_f64(small);
    println!("| {name} | {small:.0?} | {large:.0?} | {ratio:.1} |");
    ratio <= MAX_RATIO
}

fn time_with_regions(text: &str) -> Duration {
    let start = Instant::now();
    let mut module = node_runtime::ssa::Module::parse(text).expect("it reads");
    module.verify().expect("it is sound");
    regions::compile(&mut module);
    start.elapsed()
}

fn time(input: &Path, output: &Path) -> Duration {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wasm-optimizer"));
    command.arg(input).arg("-o").arg(output).arg("--stats");
    let start = Instant::now();
    // Its output is held back, as it warns of the labels' names at each run.
    let run = command.output().expect("it starts");
    let time = start.elapsed();
    assert!(run.status.success(), "{run:?}");
    let stats = String::from_utf8_lossy(&run.stdout);
    let has_line = |words: [&str; 2]| stats.lines().any(|it| it.split_whitespace().eq(words));
    assert!(
        has_line(["wasm.kept.too_costly", "0"]),
        "it skipped the work:\n{stats}"
    );
    time
}
