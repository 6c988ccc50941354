//! Writes the text form, one node a line.

use std::fmt::Write;

use super::node_writer::{NodeWriter, write_roots};
use super::numbering::Numbering;
use crate::graph::Graph;
use crate::persist::LATEST_VERSION;
use crate::schema::{NodeId, Result};

/// Saves all nodes of the graph as text, one a line, and which of them are `roots`.
///
/// The numbering follows the structure, from the roots on, so the text does not change when ids do.
/// The exceptions are those of [`Graph::structurally_eq`], and only among nodes that no root
/// reaches.
///
/// # Errors
/// As [`to_bytes`](crate::persist::to_bytes).
pub fn to_text(graph: &Graph, roots: &[NodeId]) -> Result<String> {
    let writer = NodeWriter::new(graph, roots)?;
    let numbering = Numbering::of(graph, roots);
    let write_name = |out: &mut dyn Write, id| write!(out, "%{}", numbering.number(id));
    let mut text = format!("graph v{LATEST_VERSION}\n");
    for &id in numbering.order() {
        // Writing to a `String` cannot fail.
        _ = write_name(&mut text, id);
        text.push_str(" = ");
        writer.write(id, |_| true, &write_name, &mut text)?;
        text.push('\n');
    }
    write_roots(roots, &write_name, &mut text);
    Ok(text + "end\n")
}
