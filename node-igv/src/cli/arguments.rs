//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use node_igv::BlockSource;

const EXAMPLES: &str = "\
Examples:
  node-igv list dump.bgv.gz
  node-igv show dump.xml --graph 3 --node 42
  node-igv show dump.xml --graph 3 --dot | dot -Tsvg > graph.svg
  node-igv schedule dump.xml --graph 3 --recompute
  node-igv diff dump.bgv 0 1
  node-igv convert dump.bgv dump.xml
  node-igv report dump.xml -o report.html
  zcat dump.xml.gz | node-igv list - --json";

const SHOW_EXAMPLES: &str = "\
Examples:
  node-igv show dump.xml --graph 3
  node-igv show dump.xml --graph 3 --node 42";

/// Reads compiler graph dumps: IGV XML from HotSpot's C2, and BGV from Graal.
///
/// The format, and gzip, are told from the content. A file that is cut short gives its complete
/// graphs and a warning.
#[derive(Parser)]
#[command(name = "node-igv", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the graphs, with their indexes and sizes
    #[command(after_help = "Example:\n  node-igv list dump.bgv.gz")]
    List(Common),
    /// Print one graph, or one node with its properties, inputs and uses
    #[command(after_help = SHOW_EXAMPLES)]
    Show(Show),
    /// Print graphs block by block, with dominators
    #[command(after_help = "Example:\n  node-igv schedule dump.xml --graph 3 --recompute")]
    Schedule(Schedule),
    /// Print the nodes that were added, removed and changed between two graphs
    #[command(after_help = "Example:\n  node-igv diff dump.bgv 0 1")]
    Diff(Diff),
    /// Write all graphs in the format of OUT's ending, .xml or .bgv
    #[command(after_help = "Example:\n  node-igv convert dump.bgv.gz dump.xml")]
    Convert(Convert),
    /// Write one HTML file that shows each graph and what changed
    #[command(after_help = "Example:\n  node-igv report dump.xml -o report.html")]
    Report(Report),
}

#[derive(Args)]
pub struct Common {
    /// The dump, or - for standard input
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Blocks {
    /// Ignore the file's own blocks
    #[arg(long)]
    recompute: bool,
}

impl Blocks {
    pub fn source(&self) -> BlockSource {
        if self.recompute {
            BlockSource::Computed
        } else {
            BlockSource::FileOrComputed
        }
    }
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub common: Common,
    /// The graph's index, as `list` gives it
    #[arg(long, value_name = "INDEX", default_value_t = 0)]
    pub graph: usize,
    /// The node's id in the file
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    pub node: Option<i32>,
    /// Print the graph as Graphviz DOT, with blocks as clusters
    #[arg(long, conflicts_with_all = ["json", "node"])]
    pub dot: bool,
}

#[derive(Args)]
pub struct Schedule {
    #[command(flatten)]
    pub common: Common,
    /// Only the graph with this index
    #[arg(long, value_name = "INDEX")]
    pub graph: Option<usize>,
    #[command(flatten)]
    pub blocks: Blocks,
}

#[derive(Args)]
pub struct Diff {
    #[command(flatten)]
    pub common: Common,
    /// The index of the earlier graph
    pub before: usize,
    /// The index of the later graph
    pub after: usize,
}

#[derive(Args)]
pub struct Convert {
    /// The dump, or - for standard input
    #[arg(value_name = "IN")]
    pub file: PathBuf,
    /// The new file, which appears only if all goes well, or - for XML on standard output
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Report {
    /// The dump, or - for standard input
    pub file: PathBuf,
    /// The HTML file, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub blocks: Blocks,
}
