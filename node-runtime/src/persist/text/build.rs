//! Makes a graph of a parsed text.

use super::name_table::Name;
use super::scanner::Scanner;
use super::syntax::{ClaimedChild, NodeSyntax, Syntax};
use crate::graph::Graph;
use crate::persist::Loaded;
use crate::persist::codec::Value;
use crate::persist::contents::Entry;
use crate::persist::names::codec_of;
use crate::schema::{Error, ErrorKind, NodeId, Result};

/// `input` is the text that was parsed.
pub fn build<'a>(mut syntax: Syntax<'a>, input: Scanner<'a>) -> Result<Loaded> {
    let locations = std::mem::take(&mut syntax.locations);
    let mut builder = Builder { syntax, input };
    builder.resolve_forward()?;
    let mut graph = builder.graph()?;
    builder.check_parents(&graph)?;
    for (id, location) in locations {
        graph.set_location(id, location)?;
    }
    let mut roots = builder.roots()?;
    let mut names = builder.syntax.names.into_map();
    for id in roots.iter_mut().chain(names.values_mut()) {
        *id = graph.stamped(*id);
    }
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

impl Builder<'_> {
    fn resolve_forward(&mut self) -> Result<()> {
        for (slot, name) in std::mem::take(&mut self.syntax.forward) {
            self.syntax.contents.targets[slot] = Some(self.resolve(name)?);
        }
        Ok(())
    }

    fn graph(&mut self) -> Result<Graph> {
        let mut graph = Graph::new();
        self.syntax.contents.stamp_targets(&graph);
        for &node in &self.syntax.nodes {
            let record = self.syntax.contents.node(node.class.fields(), node.first);
            let codec = codec_of(node.class)?;
            graph
                .push_loaded(node.class, |column| (codec.load)(column, &record))
                .map_err(|(entry, cause)| self.bad_value(node, entry, &cause))?;
        }
        graph.link_loaded().map_err(|error| self.bad_edge(&error))?;
        Ok(graph)
    }

    /// A node may not seem to be a child that it is not.
    fn check_parents(&self, graph: &Graph) -> Result<()> {
        for &ClaimedChild {
            child,
            parent,
            field,
        } in &self.syntax.claimed_parents
        {
            if graph.holder_of(child) != Some((parent, field)) {
                let name = field.name();
                let message =
                    format!("`{name}` of the node around this one does not name it as a child");
                return Err(self.input.malformed(self.offset_of(child), message));
            }
        }
        Ok(())
    }

    fn offset_of(&self, id: NodeId) -> usize {
        let name = self.syntax.names.get(id.index());
        name.map_or(0, |name| name.offset)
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

    /// Places an error at the value that is this entry of the node.
    fn bad_value(
        &self,
        NodeSyntax { class, first }: NodeSyntax,
        entry: usize,
        cause: &str,
    ) -> Error {
        let contents = &self.syntax.contents;
        let Entry::Value(Value::Ron(value)) = contents.entries[entry] else {
            unreachable!("only a value can fail to load")
        };
        let path = contents.path_to(entry, class.fields(), first);
        let message = format!("in `{path}` of `{class}`: {cause}");
        self.input.mismatch(self.input.offset_of(value), message)
    }

    /// Places an error of the graph's at the node that holds the edge.
    fn bad_edge(&self, error: &Error) -> Error {
        let offset = self.offset_of(error.nodes()[0]);
        let message = self.with_names(&error.to_string());
        self.input.error_at(offset, error.kind(), message)
    }

    /// Puts the text's own names in place of the ids in a message, and `%_` where there is none.
    fn with_names(&self, message: &str) -> String {
        let mut renamed = String::new();
        let mut rest = message;
        while let Some((before, after)) = rest.split_once('%') {
            rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &after[..after.len() - rest.len()];
            let index = digits.parse().ok();
            let name = index.and_then(|index| self.syntax.names.get(index));
            let shown = match name.map(|name| name.text) {
                Some("") => "_",
                Some(text) => text,
                None => digits,
            };
            renamed.extend([before, "%", shown]);
        }
        renamed + rest
    }
}
