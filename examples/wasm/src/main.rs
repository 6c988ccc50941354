//! The command: `wasm-optimizer IN.wasm -o OUT.wasm`.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use node_igv::OutputFile;
use node_runtime::PhaseResult;
use wasm_optimizer::{DEFAULT_PASSES, DumpRequest, Options, check_passes, optimize};

/// Below this size the work is over before a bar could be read.
const LONG_INPUT: usize = 1 << 20;

/// Optimises a WebAssembly module.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The module, in the binary format
    #[arg(value_name = "IN.wasm")]
    input: PathBuf,
    /// Where to write the result, which appears whole or not at all
    #[arg(short, long, value_name = "OUT.wasm")]
    output: PathBuf,
    /// The passes, in order: cleanup, dce, gvn, inline, licm, sccp, simplify or split-edges
    #[arg(long, value_name = "LIST", default_value = DEFAULT_PASSES, value_parser = parse_passes)]
    passes: String,
    /// How many functions to work on at once; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Print each phase's time and nodes, and the counters
    #[arg(long)]
    stats: bool,
    /// Record one function after each phase: a page (.html), or a dump for IGV (.xml or .bgv)
    #[arg(long, value_name = "FILE", requires = "function")]
    report: Option<PathBuf>,
    /// The function to record: its name, its export name or its index
    #[arg(long, value_name = "NAME", requires = "report")]
    function: Option<String>,
    /// Check the graph after each phase
    #[arg(long)]
    verify_each: bool,
}

fn parse_passes(text: &str) -> PhaseResult<String> {
    check_passes(text)?;
    Ok(text.to_owned())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> PhaseResult {
    let input = &arguments.input;
    let output = &arguments.output;
    let bytes = fs::read(input).map_err(about(input))?;
    // Made first, so that a folder that cannot be written to is told of at once.
    let mut file = OutputFile::create(output).map_err(about(output))?;
    let wanted = arguments.function.zip(arguments.report);
    let options = Options {
        passes: arguments.passes,
        threads: arguments.threads,
        verify_each: arguments.verify_each,
        may_grow: false,
        dump: wanted.map(|(function, path)| DumpRequest { function, path }),
        progress: progress_bar(bytes.len())?,
    };
    let optimized = optimize(&bytes, &options).map_err(about(input))?;
    drop(options);

    file.write_all(&optimized.bytes).map_err(about(output))?;
    file.commit().map_err(about(output))?;
    for warning in &optimized.warnings {
        eprintln!("warning: {}: {warning}", input.display());
    }
    if arguments.stats {
        writeln!(io::stdout(), "{}", optimized.report)?;
    }
    Ok(())
}

/// Puts a file's name before an error.
fn about<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

/// It draws only on a terminal.
fn progress_bar(input_size: usize) -> PhaseResult<ProgressBar> {
    if input_size < LONG_INPUT {
        return Ok(ProgressBar::hidden());
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} of code")?;
    let bar = ProgressBar::no_length().with_style(style);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
