//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use node_runtime::flow::Placement;

/// Compiles and runs a program, or with no FILE a sample. Code may nest 1,000 deep.
#[derive(Parser)]
pub struct Options {
    /// The source file, or - for standard input
    pub file: Option<PathBuf>,
    /// Run the program on this input; may be repeated
    #[arg(long = "arg", value_name = "INTEGER", allow_negative_numbers = true)]
    pub arguments: Vec<i64>,
    /// Print only the results, one a line
    #[arg(long)]
    pub quiet: bool,
    /// Write the graph after each phase, as .xml or .bgv
    #[arg(long, value_name = "FILE")]
    pub dump: Option<PathBuf>,
    /// Write a report of the phases, as .html
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Save the optimised graph: as text if FILE ends in .txt, else in the binary form.
    /// With - it goes to standard output, and all else to standard error
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Start from a saved graph instead of source
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    pub load: Option<PathBuf>,
    /// Where floating nodes go
    #[arg(long, value_enum, default_value_t = Where::OutOfLoops)]
    placement: Where,
    /// Never run the phase of this name; may be repeated
    #[arg(long, value_name = "PHASE")]
    pub skip: Vec<String>,
    /// Stop optimising after this many phase runs
    #[arg(long, value_name = "RUNS")]
    pub stop_after: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Where {
    Earliest,
    Latest,
    OutOfLoops,
}

impl Options {
    /// The files that record the phases.
    pub fn dumps(&self) -> impl Iterator<Item = &PathBuf> {
        self.dump.iter().chain(&self.report)
    }

    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.dumps().chain(&self.save)
    }

    pub fn placement(&self) -> Placement {
        match self.placement {
            Where::Earliest => Placement::Earliest,
            Where::Latest => Placement::Latest,
            Where::OutOfLoops => Placement::OutOfLoops,
        }
    }
}
