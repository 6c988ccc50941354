//! How the whole command's time grows with one function: `cargo bench -p wasm-optimizer`.
//!
//! It fails if ten times the size takes more than 25 times the time.

mod shapes;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

const SIZES: [usize; 2] = [3_000, 30_000];
const MAX_RATIO: f64 = 25.0;

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("there is room for files");
    let input = folder.path().join("in.wasm");
    let mut exit = ExitCode::SUCCESS;
    println!(
        "| shape | {} | {} | ratio |\n|---|---|---|---|",
        SIZES[0], SIZES[1]
    );
    for (name, code) in shapes::SHAPES {
        let [small, large] = SIZES.map(|size| {
            std::fs::write(&input, shapes::module(&code(size))).expect("there is room for files");
            let runs = (0..3).map(|_| time(&input, &folder.path().join("out.wasm")));
            runs.min().expect("it has run")
        });
        let ratio = large.div_duration_f64(small);
        println!("| {name} | {small:.0?} | {large:.0?} | {ratio:.1} |");
        if ratio > MAX_RATIO {
            exit = ExitCode::FAILURE;
        }
    }
    exit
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
