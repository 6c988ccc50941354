//! Saving and loading graphs, in a compact binary form and as text. Needs the `persist` feature.
//!
//! A class opts in with `#[node(persist)]`, a type inside it with `#[edges(persist)]`, and data
//! goes through serde. Whatever a release saved, every later release loads.
//!
//! Loading never panics, and gives either an error or a graph whose edges are consistent;
//! `required` edges and classes' own rules are left to [`Graph::verify`]. Time and memory are in
//! proportion to the input.
//!
//! ```
//! use node_runtime::{ClassMap, persist, prelude::*};
//!
//! #[derive(Node)]
//! #[node(persist, name = "number")]
//! struct Const { value: i64 }
//! #[derive(Node)]
//! #[node(persist, name = "neg")]
//! struct Neg { #[input] x: NodeId }
//!
//! let classes = ClassMap::from_registry();
//! let source = "%minus = neg(x: %one)\n%one = number(value: 1)\nroots %minus";
//! let typed = persist::from_text(source, &classes)?;
//! let bytes = persist::to_bytes(&typed.graph, &typed.roots)?;
//! let loaded = persist::from_bytes(&bytes, &classes)?;
//! let text = persist::to_text(&loaded.graph, &loaded.roots)?;
//! assert_eq!(text, "graph v2\n%0 = number(value: 1)\n%1 = neg(x: %0)\nroots %1\nend\n");
//! # Ok::<(), node_runtime::Error>(())
//! ```

mod binary;
pub(crate) mod codec;
pub(crate) mod contents;
mod locations;
pub(crate) mod names;
mod path;
mod saving;
mod shape;
pub(crate) mod text;
pub(crate) mod types;
mod value;

use std::collections::BTreeMap;

pub use self::binary::read::{from_bytes, is_binary, many_from_bytes};
pub use self::binary::write::{many_to_bytes, to_bytes};
pub use self::text::outline::{to_named_outline, to_outline};
pub use self::text::read::from_text;
pub use self::text::write::to_text;
use crate::graph::Graph;
use crate::schema::NodeId;

/// A version of both forms. Each is read, and only the latest is written.
#[derive(Clone, Copy)]
enum Version {
    One = 1,
    /// Adds `#[edges]` fields, and locations that are no points.
    Two = 2,
}

const LATEST_VERSION: u64 = Version::Two as u64;

/// How many `#[edges]` structs and enums may lie within each other. Saving and loading recurse on
/// them.
pub(crate) const MAX_DEPTH: usize = 128;

fn too_new(form: &str, version: u64) -> String {
    format!(
        "the {form} is of format version {version}, and this release reads up to {LATEST_VERSION}"
    )
}

pub(crate) fn too_deep() -> String {
    format!("`#[edges]` values nest at most {MAX_DEPTH} deep")
}

/// A graph that was read back. Its nodes are numbered from 0 in the file's order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// The roots that it was saved with, in that order.
    pub roots: Vec<NodeId>,
    /// From text, the node that each name stands for, without the `%`. From binary, nothing.
    pub names: BTreeMap<String, NodeId>,
}
