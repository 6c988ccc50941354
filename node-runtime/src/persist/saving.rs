//! What both forms ask of a graph that they save.

use super::codec::{Codec, ValueWriter};
use super::path::Path;
use super::{MAX_DEPTH, too_deep};
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind, Field, Form, NodeClass, NodeId, Part, Parts, Result};

/// Refuses a node that loading would refuse for its depth. Writers may then recurse on it.
pub fn check_depths(graph: &Graph) -> Result<()> {
    if !graph.classes().any(NodeClass::is_nested) {
        return Ok(());
    }
    for id in graph.nodes() {
        let node = graph.node(id);
        for field in node.class().fields() {
            if let Part::Nested(value) = node.parts().__part(field.index())
                && !is_within(value, MAX_DEPTH)
            {
                return Err(refusal(graph, id, field.name(), &too_deep()));
            }
        }
    }
    Ok(())
}

/// Whether at most `depth` structs and enums lie within each other.
fn is_within(value: &dyn Parts, depth: usize) -> bool {
    let form = value.__form();
    let own = usize::from(matches!(form, Form::Record(_)));
    let Some(left) = depth.checked_sub(own) else {
        return false;
    };
    (0..form.part_count()).all(|index| match value.__part(index) {
        Part::Nested(inner) => is_within(inner, left),
        _ => true,
    })
}

/// A node, or a struct or variant inside it.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub graph: &'a Graph,
    pub node: NodeId,
    pub parts: &'a dyn Parts,
    pub codec: Codec,
}

impl Holder<'_> {
    /// Saves one of its data fields.
    #[inline]
    pub fn save(self, field: &Field, out: ValueWriter<'_>) -> Result<()> {
        (self.codec.save)(self.parts, field.index(), out).map_err(|cause| {
            let path = Path::to_field(self.graph.node(self.node).parts(), self.parts, field);
            refusal(self.graph, self.node, &path.to_string(), &cause)
        })
    }
}

#[cold]
fn refusal(graph: &Graph, id: NodeId, place: &str, cause: &str) -> Error {
    let message = format!("cannot save `{place}` of {}: {cause}", graph.label(id));
    Error::new(ErrorKind::NotPersistent, message).about([id])
}
