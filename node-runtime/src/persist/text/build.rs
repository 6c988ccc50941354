//! Makes a graph of a parsed text.

use super::name_table::Name;
use super::scanner::Scanner;
use super::syntax::{FieldSyntax, Slot, Syntax};
use crate::graph::Graph;
use crate::persist::Loaded;
use crate::persist::codec::{Record, Value};
use crate::persist::names::codec_of;
use crate::schema::{Error, ErrorKind, NodeClass, NodeId, Result};

/// `input` is the text that was parsed.
pub fn build<'a>(mut syntax: Syntax<'a>, input: Scanner<'a>) -> Result<Loaded> {
    let locations = std::mem::take(&mut syntax.locations);
    let builder = Builder { syntax, input };
    let mut graph = builder.graph()?;
    for (id, location) in locations {
        graph.set_location(id, location)?;
    }
    let roots = builder.roots()?;
    let names = builder.syntax.names.into_map();
    Ok(Loaded {
        graph,
        roots,
        names,
    })
}

struct Builder<'a> {
    syntax: Syntax<'a>,
    input: Scanner<'a>,
}

impl<'a> Builder<'a> {
    fn graph(&self) -> Result<Graph> {
        let mut graph = Graph::new();
        let mut record = Record::default();
        let mut later_fields = self.syntax.fields.as_slice();
        for node in &self.syntax.nodes {
            let (fields, rest) = later_fields.split_at(node.field_count);
            later_fields = rest;
            record.reset(node.class);
            for field in fields {
                self.fill(&mut record, field)?;
            }
            let codec = codec_of(node.class)?;
            graph
                .push_loaded(node.class, |column| (codec.load)(column, &record))
                .map_err(|(field, cause)| self.bad_value(node.class, fields, field, &cause))?;
        }
        debug_assert!(later_fields.is_empty());
        graph.link_loaded().map_err(|error| self.bad_edge(&error))?;
        Ok(graph)
    }

    fn fill(&self, record: &mut Record<'a>, given: &FieldSyntax) -> Result<()> {
        let span = given.span.clone();
        if given.field.is_edge() {
            let slots = &self.syntax.slots[span];
            record.set_targets(given.field, slots.len(), |index| self.target(slots[index]))
        } else {
            record.set_value(given.field, Value::Ron(&self.input.text()[span]));
            Ok(())
        }
    }

    fn target(&self, slot: Slot) -> Result<Option<NodeId>> {
        match slot {
            Slot::Empty => Ok(None),
            Slot::Known(target) => Ok(Some(target)),
            Slot::Forward(index) => self.resolve(self.syntax.forward[index]).map(Some),
        }
    }

    fn roots(&self) -> Result<Vec<NodeId>> {
        let names = self.syntax.roots.iter();
        names.map(|&name| self.resolve(name)).collect()
    }

    fn resolve(&self, name: Name<'_>) -> Result<NodeId> {
        let Some(id) = self.syntax.names.find(name.text) else {
            let message = format!("no node is named `%{}`", name.text);
            return Err(self
                .input
                .error_at(name.offset, ErrorKind::DeadNode, message));
        };
        Ok(id)
    }

    /// Places an error at the value of the class's field with this `index`.
    fn bad_value(
        &self,
        class: &NodeClass,
        fields: &[FieldSyntax],
        index: usize,
        cause: &str,
    ) -> Error {
        let given = fields.iter().find(|given| given.field.index() == index);
        let offset = given.map_or(0, |given| given.span.start);
        let name = class.fields()[index].name();
        let message = format!("in `{name}` of `{class}`: {cause}");
        self.input.mismatch(offset, message)
    }

    /// Places an error of the graph's at the node that holds the edge.
    fn bad_edge(&self, error: &Error) -> Error {
        let source = self.syntax.names.get(error.nodes()[0].index());
        let offset = source.map_or(0, |name| name.offset);
        let message = self.with_names(&error.to_string());
        self.input.error_at(offset, error.kind(), message)
    }

    /// Puts the text's own names in place of the ids in a message.
    fn with_names(&self, message: &str) -> String {
        let mut renamed = String::new();
        let mut rest = message;
        while let Some((before, after)) = rest.split_once('%') {
            rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &after[..after.len() - rest.len()];
            let index = digits.parse().ok();
            let name = index.and_then(|index| self.syntax.names.get(index));
            renamed.extend([before, "%", name.map_or(digits, |name| name.text)]);
        }
        renamed + rest
    }
}
