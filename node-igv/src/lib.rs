//! Compiler graph dumps: IGV's XML, which HotSpot's C2 writes, and Graal's BGV.
//!
//! A [`Reader`] gives each graph of a file as a [`Snapshot`], around an ordinary [`Graph`](node_runtime::Graph) of
//! [`DumpNode`]s. [`Snapshot::capture`] makes one from a graph of your own classes. A snapshot can be scheduled,
//! compared, drawn and written by a [`Writer`]. [`Dump`] does that after each phase of a compilation.
//!
//! ```
//! use node_igv::{Format, Reader, Snapshot, Writer};
//! use node_runtime::prelude::*;
//!
//! #[derive(Node)]
//! struct Const { value: i64 }
//!
//! let mut graph = Graph::new();
//! graph.add(Const { value: 7 })?;
//!
//! let mut writer = Writer::new(Vec::new(), Format::Bgv);
//! writer.write(&Snapshot::capture("parsed", &graph, None))?;
//! let bytes = writer.finish()?;
//!
//! let snapshot = Reader::new(bytes.as_slice())?.next().unwrap()?;
//! let node = &snapshot.graph()[snapshot.node(0).unwrap()];
//! assert_eq!(node.name(), "Const");
//! assert_eq!(node.properties().get("value").unwrap().to_string(), "7");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

// Imports run one way, down this list.
mod error;
mod limits;
mod object;
mod value;

mod node;
mod snapshot;
mod source;

mod bgv;
mod capture;
mod diff;
mod dot;
mod schedule;
mod xml;

mod reader;
mod report;
mod writer;

mod dump;
mod output_file;

pub use crate::diff::{Diff, NodeChange};
pub use crate::dump::Dump;
pub use crate::error::{Error, ErrorKind};
pub use crate::node::{DumpEdge, DumpNode};
pub use crate::output_file::OutputFile;
pub use crate::reader::Reader;
pub use crate::report::HtmlReport;
pub use crate::schedule::{BlockSource, DumpSchedule, ScheduledBlock};
pub use crate::snapshot::Snapshot;
pub use crate::value::{Properties, Value};
pub use crate::writer::{Format, Writer};
