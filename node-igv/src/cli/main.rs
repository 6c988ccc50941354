//! The `node-igv` command.

mod arguments;
mod commands;
mod input;
mod json;
mod neighbours;
mod text;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;
use crate::text::Plain;

/// An error that reached `main`. One from writing to standard output stays an `io::Error`.
type Failure = Box<dyn std::error::Error>;

/// An error about the file of this name.
fn named(name: impl Display, error: impl Display) -> Failure {
    format!("{name}: {error}").into()
}

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let ran = commands::run(Arguments::parse().command, &mut out);
    let flushed = out.flush().map_err(Failure::from);
    match ran.and(flushed) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "node-igv: {}", Plain(error));
            ExitCode::FAILURE
        }
    }
}

/// As after `node-igv list dump.xml | head`.
fn is_closed_pipe(error: &Failure) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}
