//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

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

/// Reads compiler graph dumps: IGV XML from HotSpot's C2, and BGV from Graal.
///
/// The format, and gzip, are told from the content. A file that is cut short gives its complete graphs and a warning.
#[derive(Parser)]
#[command(name = "node-igv", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
pub struct Common {
    /// The dump, or - for standard input
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the graphs, with their indexes and sizes
    #[command(after_help = "Example:\n  node-igv list dump.bgv.gz")]
    List(Common),
    /// Print one graph, or one node with its properties, inputs and uses
    #[command(
        after_help = "Examples:\n  node-igv show dump.xml --graph 3\n  node-igv show dump.xml --graph 3 --node 42"
    )]
    Show {
        #[command(flatten)]
        common: Common,
        /// The graph's index, as `list` gives it
        #[arg(long, value_name = "INDEX", default_value_t = 0)]
        graph: usize,
        /// The node's id in the file
        #[arg(long, value_name = "ID", allow_negative_numbers = true)]
        node: Option<i32>,
        /// Print the graph as Graphviz DOT, with blocks as clusters
        #[arg(long, conflicts_with_all = ["json", "node"])]
        dot: bool,
    },
    /// Print graphs block by block, with dominators
    #[command(after_help = "Example:\n  node-igv schedule dump.xml --graph 3 --recompute")]
    Schedule {
        #[command(flatten)]
        common: Common,
        /// Only the graph with this index
        #[arg(long, value_name = "INDEX")]
        graph: Option<usize>,
        /// Ignore the file's own blocks
        #[arg(long)]
        recompute: bool,
    },
    /// Print the nodes that were added, removed and changed between two graphs
    #[command(after_help = "Example:\n  node-igv diff dump.bgv 0 1")]
    Diff {
        #[command(flatten)]
        common: Common,
        /// The index of the earlier graph
        before: usize,
        /// The index of the later graph
        after: usize,
    },
    /// Write all graphs in the format of OUT's ending, .xml or .bgv
    #[command(after_help = "Example:\n  node-igv convert dump.bgv.gz dump.xml")]
    Convert {
        /// The dump, or - for standard input
        #[arg(value_name = "IN")]
        file: PathBuf,
        /// The new file; it appears only if all goes well
        #[arg(value_name = "OUT")]
        output: PathBuf,
    },
    /// Write one HTML file that shows each graph and what changed
    #[command(after_help = "Example:\n  node-igv report dump.xml -o report.html")]
    Report {
        /// The dump, or - for standard input
        file: PathBuf,
        /// The HTML file
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Ignore the file's own blocks
        #[arg(long)]
        recompute: bool,
    },
}
