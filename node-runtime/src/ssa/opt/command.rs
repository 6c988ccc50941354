//! The command line of an `opt` tool.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::printing::{PrintAfterEach, PrintChanges};
use super::test_file::TestFile;
use super::{Opt, checking, in_file, read, verify_output};
use crate::persist::text::read::decode;
use crate::phase::{Context, PhaseResult, Runner};
use crate::ssa::{Module, Text};

/// Reads functions as text, runs passes on them, and writes them on standard output.
#[derive(Parser)]
struct Arguments {
    /// The text, or a pass test. With `-` it is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The passes to run, in order [default: those of the text's `// passes:` line]
    #[arg(long, value_name = "LIST")]
    passes: Option<String>,
    /// Print the function after each pass, on standard error
    #[arg(long)]
    print_after_each: bool,
    /// Print a diff after each pass that changed the function, on standard error
    #[arg(long)]
    print_changes: bool,
    /// Print each pass's time and counters on standard error
    #[arg(long)]
    stats: bool,
    /// Check the IR after each pass, and not only at the start and the end
    #[arg(long)]
    verify_each: bool,
}

pub fn main(opt: &Opt<'_>) -> ExitCode {
    let Err(error) = run(opt, &arguments(opt)) else {
        return ExitCode::SUCCESS;
    };
    _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::FAILURE
}

/// It ends the process after `--help` or a mistake.
fn arguments(opt: &Opt<'_>) -> Arguments {
    let passes: BTreeSet<_> = opt.catalog.names().chain(["inline"]).collect();
    let passes = Vec::from_iter(passes).join(", ");
    let command = Arguments::command().after_help(format!("Passes: {passes}"));
    Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

fn run(opt: &Opt<'_>, arguments: &Arguments) -> PhaseResult {
    let start = Instant::now();
    let (mut module, own_passes) = read_module(&arguments.file)?;
    let reading = start.elapsed();

    let passes = arguments.passes.as_deref().or(own_passes.as_deref());
    let mut runner = Runner::new().contexts(|_| Ok(context(arguments)));
    if arguments.print_after_each || arguments.print_changes {
        // What is printed then has one order.
        runner = runner.threads(1);
    }
    let report = module.run_passes(&opt.catalog, passes.unwrap_or_default(), &runner)?;

    let start = Instant::now();
    verify_output(&module)?;
    write_output(&module)?;
    let writing = start.elapsed();
    if arguments.stats {
        let [reading, writing] = [reading, writing].map(|time| time.as_secs_f64() * 1e3);
        let mut out = io::stderr();
        writeln!(out, "reading and verifying: {reading:.3} ms")?;
        writeln!(out, "verifying and printing: {writing:.3} ms\n\n{report}")?;
    }
    Ok(())
}

/// Gives the passes of a test file too.
fn read_module(path: &Path) -> PhaseResult<(Module, Option<String>)> {
    let (name, bytes) = read_input(path)?;
    let text = decode(&bytes).map_err(|error| in_file(&name, &error))?;
    let file = TestFile::split(&text);
    Ok((read(&name, file.input)?, file.passes))
}

/// Gives the name for errors too.
fn read_input(path: &Path) -> PhaseResult<(String, Vec<u8>)> {
    if path == Path::new("-") {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        return Ok(("<stdin>".to_owned(), bytes));
    }
    let name = path.display().to_string();
    let bytes = fs::read(path).map_err(|error| format!("{name}: {error}"))?;
    Ok((name, bytes))
}

/// The module has been verified, so there are no faults to mark.
fn write_output(module: &Module) -> io::Result<()> {
    let texts = module
        .functions()
        .iter()
        .filter_map(|graph| Text::marking(graph, &[]));
    let mut out = io::stdout().lock();
    let written = texts.enumerate().try_for_each(|(position, text)| {
        let gap = if position > 0 { "\n" } else { "" };
        out.write_all(format!("{gap}{text}").as_bytes())
    });
    match written {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn context(arguments: &Arguments) -> Context {
    let mut cx = if arguments.verify_each {
        checking()
    } else {
        Context::new()
    };
    if arguments.print_after_each {
        cx = cx.observe(PrintAfterEach);
    }
    if arguments.print_changes {
        cx = cx.observe(PrintChanges::default());
    }
    cx
}
