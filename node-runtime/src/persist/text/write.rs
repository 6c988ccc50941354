//! Writes the text form. Writing to a `String` cannot fail, so those results are dropped.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::numbering::Numbering;
use super::scanner::is_word;
use crate::graph::{FieldWriter, Graph};
use crate::persist::VERSION;
use crate::persist::codec::{ClassCodec, ValueWriter};
use crate::persist::names::{codec_of, unambiguous_name};
use crate::schema::{Field, NodeClass, NodeId, Parts, Result};

/// Saves all nodes of the graph as text, one a line, and which of them are `roots`.
///
/// The numbering follows the structure, from the roots on, so the text does not change when ids do.
/// The exceptions are those of [`Graph::structurally_eq`], and only among nodes that no root
/// reaches.
///
/// # Errors
/// As [`to_bytes`](crate::persist::to_bytes).
pub fn to_text(graph: &Graph, roots: &[NodeId]) -> Result<String> {
    if let Some(&dead) = roots.iter().find(|&&root| !graph.contains(root)) {
        return Err(graph.dead_node(dead));
    }
    let mut classes = FxHashMap::default();
    for class in graph.classes() {
        classes.insert(class, SavedClass::of(class)?);
    }
    let numbering = Numbering::of(graph, roots);
    let mut writer = Writer {
        graph,
        numbering: &numbering,
        text: format!("graph v{VERSION}\n"),
        value: RefCell::default(),
    };
    for &id in numbering.order() {
        writer.node(id, &classes[graph.class_of(id)])?;
    }
    writer.roots(roots);
    Ok(writer.text + "end\n")
}

struct SavedClass {
    /// In quotes if it is no word.
    name: String,
    codec: ClassCodec,
}

impl SavedClass {
    fn of(class: &NodeClass) -> Result<Self> {
        let name = unambiguous_name(class);
        let name = if name.chars().all(is_word) {
            name.to_owned()
        } else {
            format!("{name:?}")
        };
        let codec = codec_of(class)?;
        Ok(SavedClass { name, codec })
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    numbering: &'a Numbering<'a>,
    text: String,
    /// A value waits here to be escaped.
    value: RefCell<String>,
}

impl Writer<'_> {
    fn node(&mut self, id: NodeId, class: &SavedClass) -> Result<()> {
        _ = write!(self.text, "%{} = {}", self.numbering.number(id), class.name);
        self.fields(id, class.codec)?;
        self.location(id);
        self.text.push('\n');
        Ok(())
    }

    fn fields(&mut self, id: NodeId, codec: ClassCodec) -> Result<()> {
        // A `fmt::Error` can stop the writing, but cannot say why.
        let refusal = Cell::new(None);
        let write_value = |out: &mut dyn Write, _: &dyn Parts, field: &'static Field| {
            let mut value = self.value.borrow_mut();
            value.clear();
            let saved = codec.save_value(self.graph, id, field, ValueWriter::Ron(&mut value));
            if let Err(error) = saved {
                refusal.set(Some(error));
                return Err(fmt::Error);
            }
            write_escaped(out, &value)
        };
        let mut writer = FieldWriter {
            out: &mut self.text,
            is_shown: |_| true,
            write_target: &|out, target| write!(out, "%{}", self.numbering.number(target)),
            write_data: &write_value,
        };
        _ = writer.node(self.graph.node(id).parts());
        refusal.take().map_or(Ok(()), Err)
    }

    fn location(&mut self, id: NodeId) {
        if let Some(at) = self.graph.location(id) {
            _ = write!(self.text, " @ {:?}:{}:{}", at.file, at.line, at.column);
        }
    }

    fn roots(&mut self, roots: &[NodeId]) {
        if roots.is_empty() {
            return;
        }
        let mut before = "roots ";
        for &root in roots {
            _ = write!(self.text, "{before}%{}", self.numbering.number(root));
            before = ", ";
        }
        self.text.push('\n');
    }
}

/// RON leaves a control character raw in a `char`, where it could break the line.
fn write_escaped(out: &mut dyn Write, value: &str) -> fmt::Result {
    let mut rest = value;
    while let Some(offset) = rest.find(char::is_control) {
        let (before, from_control) = rest.split_at(offset);
        let mut characters = from_control.chars();
        let escaped = characters.next().unwrap_or_default().escape_default();
        write!(out, "{before}{escaped}")?;
        rest = characters.as_str();
    }
    out.write_str(rest)
}
