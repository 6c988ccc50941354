//! The `node-igv` command.

mod arguments;
mod commands;
mod input;
mod listing;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;

/// An error that reached `main`. One from writing to standard output stays an `io::Error`.
type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let result = commands::run(Arguments::parse().command, &mut out);
    match result.and(out.flush().map_err(Into::into)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            _ = writeln!(io::stderr(), "node-igv: {}", listing::Plain(error));
            ExitCode::FAILURE
        }
    }
}
