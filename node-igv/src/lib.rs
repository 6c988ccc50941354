//! Compiler graph dumps: IGV's XML, which HotSpot's C2 writes, and Graal's BGV.
//!
//! A [`Reader`] gives each graph of a file as a [`Snapshot`], around an ordinary
//! [`Graph`](node_runtime::Graph) of [`DumpNode`]s. [`Snapshot::capture`] makes one from a graph of
//! your own classes. A snapshot can be scheduled, compared, drawn and written by a [`Writer`].
//! [`Dump`] does that after each phase of a compilation.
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

// Imports run one way: a module uses only those above it.
mod error;
mod limits;

mod budget;
mod gzip;

mod format;
mod model;
mod output;
mod source;

mod appearance;
mod capture;
mod diff;

mod hints;
mod schedule;

mod bgv;
mod dot;
mod report;
mod xml;

mod reader;

mod writer;

mod dump;

pub use crate::diff::{Diff, NodeChange};
pub use crate::dump::Dump;
pub use crate::error::{Error, ErrorKind};
pub use crate::format::Format;
pub use crate::model::{DumpEdge, DumpNode, Properties, Snapshot, Value};
pub use crate::output::OutputFile;
pub use crate::reader::Reader;
pub use crate::report::HtmlReport;
pub use crate::schedule::{BlockSource, DumpSchedule, ScheduledBlock};
pub use crate::writer::Writer;
