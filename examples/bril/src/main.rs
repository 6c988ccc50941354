use std::io::{self, Read, Write};
use std::process::ExitCode;

use bril_optimizer::{Program, default_passes};
use clap::Parser;
use node_runtime::PhaseResult;

/// Optimises a Bril program. It reads JSON on standard input, and writes it on standard output.
#[derive(Parser)]
struct Arguments {
    /// The passes to run, in order
    #[arg(long, value_name = "LIST", default_value_t = default_passes())]
    passes: String,
    /// Print each pass's time and counters on standard error
    #[arg(long)]
    stats: bool,
    /// Check the IR after each pass
    #[arg(long)]
    verify_each: bool,
    /// Write the IR as text, in place of JSON
    #[arg(long)]
    print_ir: bool,
}

fn run(arguments: &Arguments) -> PhaseResult {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let mut program = Program::from_json(&input)?;
    let report = program.optimize(&arguments.passes, arguments.verify_each)?;
    let output = match arguments.print_ir {
        true => program.module.to_string(),
        false => program.into_json()?,
    };
    io::stdout().write_all(output.as_bytes())?;
    if arguments.stats {
        writeln!(io::stderr(), "{report}")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else {
        return ExitCode::SUCCESS;
    };
    _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::FAILURE
}
