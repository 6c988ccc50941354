//! Making a graph of a function that has been read.

use std::collections::BTreeMap;
use std::convert::Infallible;

use super::function::{FunctionReader, Name, Pending, What};
use super::values::Respelled;
use crate::graph::{Graph, Spot};
use crate::persist::codec::Value;
use crate::persist::contents::{Contents, Entry};
use crate::persist::names::codec_of;
use crate::persist::text::scanner::Scanner;
use crate::phase::spelling::nearest;
use crate::schema::{Error, ErrorKind, Location, Node, NodeClass, NodeId, Result, typed};
use crate::ssa::text::names::is_inline;
use crate::ssa::text::spelling::{class_name, type_text, with_sigil};
use crate::ssa::{Block, Function, Parameter, Pick};

impl FunctionReader<'_, '_> {
    /// `location` is that of the function itself.
    pub fn build(mut self, location: Location) -> Result<Graph> {
        for (slot, name) in std::mem::take(&mut self.forward) {
            self.contents.targets[slot] = Some(self.resolve(&name)?);
        }
        self.function.names = self.names.into_iter().collect();
        let mut contents: Contents<'_> = self.contents;
        for (&entry, value) in &self.respelled {
            contents.entries[entry] = Entry::Value(Value::Ron(&value.text));
        }
        let mut maker = Maker {
            input: *self.input,
            contents: &contents,
            respelled: &self.respelled,
            nodes: &self.nodes,
            graph: self.graph,
        };
        maker.add_nodes()?;
        maker.check_result_types()?;
        maker.arrange(self.function, location)?;
        maker.tidy_constants()?;
        Ok(maker.graph)
    }

    fn resolve(&self, name: &Name<'_>) -> Result<NodeId> {
        let Name {
            sigil,
            text,
            offset,
        } = name;
        if let Some(&id) = self.defined.get(&(*sigil, text.clone())) {
            return Ok(id);
        }
        let alike = self.defined.keys().filter(|(other, _)| other == sigil);
        let mut known: Vec<&str> = alike.map(|(_, text)| text.as_ref()).collect();
        known.sort_unstable();
        let noun = if *sigil == '^' { "block" } else { "value" };
        let mut message = format!("no {noun} is named `{}`", with_sigil(*sigil, text));
        if let Some(near) = nearest(text, known.into_iter()) {
            message += &format!("; did you mean `{}`?", with_sigil(*sigil, near));
        }
        Err(self.input.error_at(*offset, ErrorKind::DeadNode, message))
    }
}

struct Maker<'a> {
    input: Scanner<'a>,
    contents: &'a Contents<'a>,
    respelled: &'a BTreeMap<usize, Respelled>,
    nodes: &'a [Pending],
    graph: Graph,
}

impl Maker<'_> {
    fn add_nodes(&mut self) -> Result<()> {
        for node in self.nodes {
            match node.what {
                What::Block | What::BlockOfRegion => self.push(Block::default()),
                What::Parameter(Parameter { ty }) => self.push(Parameter { ty }),
                What::Pick(Pick { of, index }) => self.push(Pick { of, index }),
                What::Loaded { class, first } => self.load(class, first)?,
            }
        }
        self.graph.link_loaded().map_err(|error| {
            let holder = &self.nodes[error.nodes()[0].index()];
            let message = format!("an operand does not suit its field: {}", cause_of(&error));
            self.input.error_at(holder.offset, error.kind(), message)
        })
    }

    fn push<T: Node>(&mut self, node: T) {
        let pushed = self.graph.push_loaded(T::__CLASS, |column| {
            column.push(node);
            Ok::<(), Infallible>(())
        });
        let Ok(_) = pushed;
    }

    fn load(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        let record = self.contents.node(class.fields(), first);
        let codec = codec_of(class)?;
        let pushed = self
            .graph
            .push_loaded(class, |column| (codec.load)(column, &record));
        let Err((entry, cause)) = pushed else {
            return Ok(());
        };
        let respelled = self.respelled.get(&entry);
        let offset = match (respelled, &self.contents.entries[entry]) {
            (Some(value), _) => value.offset,
            (None, Entry::Value(Value::Ron(value))) => self.input.offset_of(value),
            _ => unreachable!("only a value can fail to load"),
        };
        let path = self.contents.path_to(entry, class.fields(), first);
        let message = format!("in `{path}` of `{}`: {cause}", class_name(class));
        Err(self.input.mismatch(offset, message))
    }

    /// A field of one kind of type would take another kind's value that is spelled alike.
    fn check_result_types(&self) -> Result<()> {
        for (id, node) in self.graph.nodes().zip(self.nodes) {
            if let What::Loaded { class, first } = node.what
                && let Some(field) = class.meaning.result_field
                && let Some(value) = self.respelled.get(&(first + field))
                && let Some(written) = value.result_type
                && self.graph.type_within(id, 0) != Some(written)
            {
                let class = class_name(class);
                let message = format!("`{class}` cannot give the type `{}`", type_text(written));
                return Err(self.input.mismatch(value.offset, message));
            }
        }
        Ok(())
    }

    /// Puts each node in its place.
    fn arrange(&mut self, function: Function, location: Location) -> Result<()> {
        let graph = &mut self.graph;
        let ids: Vec<_> = graph.nodes().collect();
        let function = graph.add(function)?;
        graph.set_location(function, location)?;
        for (&id, node) in ids.iter().zip(self.nodes) {
            graph.set_location(id, node.location.clone())?;
            match (&node.what, node.home) {
                (What::Block, _) => graph.push(function, Function::BLOCKS, typed::<Block>(id))?,
                (What::Parameter(_), Some(block)) => {
                    graph.move_to(id, Spot::end_of(block, Block::PARAMETERS))?
                }
                (_, Some(block)) => graph.move_to(id, Spot::end_of(block, Block::CODE))?,
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// Shares those that are equal, and drops those that the text would not print.
    fn tidy_constants(&mut self) -> Result<()> {
        let graph = &mut self.graph;
        let constants: Vec<_> = graph.nodes().filter(|&id| is_inline(graph, id)).collect();
        // From the last, so that each goes straight to the first of its like.
        for id in constants.into_iter().rev() {
            if graph.use_count(id) == 0 {
                graph.remove(id)?;
            } else if let Some(twin) = graph.find_equal(id) {
                graph.merge_twins(id, twin)?;
            }
        }
        Ok(())
    }
}

/// The message of a refused edge, without the ids that it starts with.
fn cause_of(error: &Error) -> String {
    let message = error.to_string();
    message
        .split_once("): ")
        .map_or(message.clone(), |(_, cause)| cause.to_owned())
}
