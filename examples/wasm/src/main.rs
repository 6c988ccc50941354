//! The command: `wasm-optimizer IN.wasm -o OUT.wasm`.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Write};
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
    /// The module, in the binary format, or - for standard input
    #[arg(value_name = "IN.wasm")]
    input: PathBuf,
    /// Where to write the result, which appears whole or not at all; - is standard output
    #[arg(short, long, value_name = "OUT.wasm")]
    #[arg(
        required = false,
        required_unless_present = "print_ir",
        default_value_if("print_ir", "true", "-")
    )]
    output: PathBuf,
    /// The passes, in order: cleanup, dce, dse, gvn, inline, licm, rotate, sccp, simplify, split-edges or thread
    #[arg(long, value_name = "LIST", default_value = DEFAULT_PASSES, value_parser = parse_passes)]
    passes: String,
    /// Keep the body of each function, even if nothing calls it
    #[arg(long)]
    keep_functions: bool,
    /// How many functions to work on at once; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Print each phase's time and nodes, the counters, and how many functions were kept and why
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
    /// Write the IR as text, in place of the module; to standard output unless there is an -o
    #[arg(long)]
    print_ir: bool,
}

fn parse_passes(text: &str) -> PhaseResult<String> {
    check_passes(text)?;
    Ok(text.to_owned())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> PhaseResult {
    check_distinct(&arguments)?;
    let input = &arguments.input;
    let output = &arguments.output;
    let bytes = read(input).map_err(about(input))?;
    // Made first, so that a folder that cannot be written to is told of at once.
    let mut file = OutputFile::create(output).map_err(about(output))?;
    let is_stdout_taken = OutputFile::is_standard_output(output)
        || arguments.report.iter().any(OutputFile::is_standard_output);
    let wanted = arguments.function.zip(arguments.report);
    let options = Options {
        passes: arguments.passes,
        threads: arguments.threads,
        verify_each: arguments.verify_each,
        may_grow: false,
        keep_functions: arguments.keep_functions,
        keep_ir: arguments.print_ir,
        dump: wanted.map(|(function, path)| DumpRequest { function, path }),
        progress: progress_bar(bytes.len())?,
    };
    let optimized = optimize(&bytes, &options).map_err(about(input))?;
    drop(options);

    let written = match &optimized.ir {
        Some(ir) => write!(file, "{ir}"),
        None => file.write_all(&optimized.bytes),
    };
    written.map_err(about(output))?;
    file.commit().map_err(about(output))?;
    for warning in &optimized.warnings {
        tell(format_args!("warning: {}: {warning}", input.display()));
    }
    if arguments.stats && is_stdout_taken {
        tell(&optimized.report);
    } else if arguments.stats {
        print(&optimized.report).map_err(|error| format!("standard output: {error}"))?;
    }
    Ok(())
}

/// The new module may replace the old one, but not be appended to it. Text may not replace it, and a
/// report may replace neither.
fn check_distinct(arguments: &Arguments) -> io::Result<()> {
    let Arguments {
        input,
        output,
        report,
        ..
    } = arguments;
    OutputFile::check_distinct([input], report)?;
    let may_replace = !arguments.print_ir && !OutputFile::is_standard_output(output);
    let spared = Some(input).filter(|_| !may_replace);
    OutputFile::check_distinct(spared, [output].into_iter().chain(report))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path != "-" {
        return fs::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Unlike `println!`, it is content if the reader has left.
fn print(text: impl Display) -> io::Result<()> {
    let mut out = OutputFile::create("-")?;
    writeln!(out, "{text}")?;
    out.commit()
}

/// Unlike `eprintln!`, it does not panic if standard error is closed.
fn tell(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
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
