//! Writes a node's class, fields and location. Writing to a `String` cannot fail, so those results
//! are dropped.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::locations::write_location;
use super::scanner::is_word;
use crate::graph::{FieldWriter, Graph};
use crate::persist::codec::{Codec, ValueWriter};
use crate::persist::names::{codec_of, saved_fields, unambiguous_name};
use crate::persist::saving::{Holder, check_depths};
use crate::schema::{Field, NodeClass, NodeId, Parts, Result};

/// Writes a node's name, with its `%`.
pub type WriteName<'a> = dyn Fn(&mut dyn Write, NodeId) -> fmt::Result + 'a;

pub struct NodeWriter<'a> {
    graph: &'a Graph,
    /// In quotes unless it is a plain word.
    class_names: FxHashMap<&'static NodeClass, String>,
    /// For each class and `#[edges]` type that has fields.
    codecs: FxHashMap<TypeId, Codec>,
    /// A value waits here to be escaped.
    value: RefCell<String>,
}

impl<'a> NodeWriter<'a> {
    /// Refuses a dead root, a class that did not opt in, and a node that nests too deep.
    pub fn new(graph: &'a Graph, roots: &[NodeId]) -> Result<Self> {
        if let Some(&dead) = roots.iter().find(|&&root| !graph.contains(root)) {
            return Err(graph.dead_node(dead));
        }
        let mut writer = NodeWriter {
            graph,
            class_names: FxHashMap::default(),
            codecs: FxHashMap::default(),
            value: RefCell::default(),
        };
        for class in graph.classes() {
            writer.add_codecs(class.fields(), codec_of(class)?.fields, 0);
            writer.class_names.insert(class, class_name(class));
        }
        check_depths(graph)?;
        Ok(writer)
    }

    /// `fields` are those of one variant of the codec's type.
    fn add_codecs(&mut self, fields: &'static [Field], codec: Codec, variant: usize) {
        for field in fields {
            self.codecs.insert(field.owner, codec);
            let Some(ty) = field.nesting().map(|nesting| nesting.innermost()) else {
                continue;
            };
            if self.codecs.contains_key(&ty.type_id) {
                continue;
            }
            let inside = codec.inside(variant, field.index());
            for variant in ty.variants() {
                self.add_codecs(variant.fields(), inside, variant.index());
            }
        }
    }

    pub fn class_name(&self, id: NodeId) -> &str {
        &self.class_names[self.graph.class_of(id)]
    }

    /// Writes `Add(x: %0, y: %1) @ "file":3:7`, with those fields for which `is_shown` holds.
    pub fn write(
        &self,
        id: NodeId,
        is_shown: impl Fn(&Field) -> bool,
        write_name: &WriteName<'_>,
        text: &mut String,
    ) -> Result<()> {
        text.push_str(self.class_name(id));
        let mut before = "(";
        let fields = saved_fields(self.graph.class_of(id).fields());
        for field in fields.filter(|field| is_shown(field)) {
            text.extend([before, field.name(), ": "]);
            self.field(id, field, write_name, text)?;
            before = ", ";
        }
        if before != "(" {
            text.push(')');
        }
        if let Some(location) = self.graph.location(id) {
            text.push_str(" @ ");
            write_location(location, text);
        }
        Ok(())
    }

    fn field(
        &self,
        id: NodeId,
        field: &'static Field,
        write_name: &WriteName<'_>,
        text: &mut String,
    ) -> Result<()> {
        // A `fmt::Error` can stop the writing, but cannot say why.
        let refusal = Cell::new(None);
        let write_value = |out: &mut dyn Write, parts: &dyn Parts, field: &'static Field| {
            let holder = Holder {
                graph: self.graph,
                node: id,
                parts,
                codec: self.codecs[&field.owner],
            };
            let mut value = self.value.borrow_mut();
            value.clear();
            if let Err(error) = holder.save(field, ValueWriter::Ron(&mut value)) {
                refusal.set(Some(error));
                return Err(fmt::Error);
            }
            write_escaped(out, &value)
        };
        let mut writer = FieldWriter {
            out: text,
            is_shown: |_| true,
            write_target: write_name,
            write_data: &write_value,
        };
        _ = writer.field(self.graph.node(id).parts(), field);
        refusal.take().map_or(Ok(()), Err)
    }
}

fn class_name(class: &NodeClass) -> String {
    let name = unambiguous_name(class);
    if name.chars().all(is_word) {
        name.to_owned()
    } else {
        format!("{name:?}")
    }
}

/// Writes the line of the roots, unless there are none.
pub fn write_roots(roots: &[NodeId], write_name: &WriteName<'_>, text: &mut String) {
    let mut before = "roots ";
    for &root in roots {
        text.push_str(before);
        _ = write_name(text, root);
        before = ", ";
    }
    if !roots.is_empty() {
        text.push('\n');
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
