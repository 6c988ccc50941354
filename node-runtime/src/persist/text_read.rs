//! Reads the text form, which docs/file-formats.md describes.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::{codec_of, find_class, nearest};
use super::scanner::Scanner;
use super::{Loaded, VERSION, is_binary};
use crate::graph::Graph;
use crate::persist::codec::{Record, Value};
use crate::registry::class_map::ClassMap;
use crate::schema::{Arity, Error, ErrorKind, Field, Location, NodeClass, NodeId, Result};

/// Loads a graph from text: UTF-8, or UTF-16 with a byte order mark. Its classes are looked up in `classes`.
///
/// Nodes may have any names and refer forwards. Fields may come in any order, and the first and last lines may be
/// left out together.
///
/// # Errors
/// As [`from_bytes`](super::from_bytes), each with its [line and column](Error::line_and_column).
pub fn from_text(text: impl AsRef<[u8]>, classes: &ClassMap) -> Result<Loaded> {
    read(text.as_ref(), classes)
}

fn read(bytes: &[u8], classes: &ClassMap) -> Result<Loaded> {
    if is_binary(bytes) {
        return Err(Error::new(
            ErrorKind::Malformed,
            "this is the binary form; read it with `from_bytes`",
        )
        .at(1, 1));
    }
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    let mut input = Scanner::new(&text);
    if is_garbled {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(input.error_at(
            offset,
            ErrorKind::Malformed,
            "this character is not UTF-8; save the text as UTF-8",
        ));
    }
    let has_header = read_header(&mut input)?;
    let mut parser = Parser {
        input,
        classes,
        known: FxHashMap::default(),
        syntax: Syntax::default(),
    };
    parser.body()?;
    let Parser {
        mut input, syntax, ..
    } = parser;
    let has_end = input.eat_word("end");
    if has_header && !has_end && input.rest().is_empty() {
        return Err(input.error_at(
            input.offset,
            ErrorKind::Malformed,
            "the text is cut short: expected `end`",
        ));
    }
    if !input.rest().is_empty() {
        return Err(input.expected(if has_end {
            "nothing after `end`"
        } else {
            "a node such as `%name = Class(..)`, or `roots`"
        }));
    }
    syntax.build(&input)
}

fn read_header(input: &mut Scanner<'_>) -> Result<bool> {
    if !input.eat_word("graph") {
        return Ok(false);
    }
    let start = *input;
    match input
        .word("a version")?
        .strip_prefix('v')
        .and_then(|number| number.parse::<u64>().ok())
    {
        Some(VERSION) => Ok(true),
        Some(version) if version > VERSION => {
            let message = format!(
                "the text is of format version {version}, and this release reads up to {VERSION}"
            );
            Err(input.error_at(start.offset, ErrorKind::NewerVersion, message))
        }
        _ => Err(start.expected("a version such as `v1`")),
    }
}

/// A node's name, and where it stands.
#[derive(Clone, Copy)]
struct Name<'a>(&'a str, usize);

enum Content<'a> {
    /// A range of `Syntax::slots`.
    Edges(std::ops::Range<usize>),
    Data(&'a str, usize),
}

struct NodeSyntax<'a> {
    name: Name<'a>,
    class: &'static NodeClass,
    /// A range of `Syntax::fields`.
    fields: std::ops::Range<usize>,
    location: Option<Location>,
}

/// The whole text, parsed, with its names not yet resolved.
#[derive(Default)]
struct Syntax<'a> {
    nodes: Vec<NodeSyntax<'a>>,
    fields: Vec<(&'static Field, Content<'a>)>,
    slots: Vec<Option<Name<'a>>>,
    roots: Vec<Name<'a>>,
    ids: FxHashMap<&'a str, NodeId>,
}

struct Parser<'a> {
    input: Scanner<'a>,
    classes: &'a ClassMap,
    known: FxHashMap<Cow<'a, str>, &'static NodeClass>,
    syntax: Syntax<'a>,
}

impl<'a> Parser<'a> {
    fn body(&mut self) -> Result<()> {
        loop {
            if self.input.eat_word("roots") {
                self.roots()?;
            } else if self.input.rest().starts_with('%') {
                self.node()?;
            } else {
                return Ok(());
            }
        }
    }

    fn roots(&mut self) -> Result<()> {
        loop {
            // After a trailing comma, a name that is followed by `=` starts the next node.
            let mut ahead = self.input;
            if !ahead.eat('%') || (ahead.word("").is_ok() && ahead.eat('=')) {
                return Ok(());
            }
            let root = self.name()?;
            self.syntax.roots.push(root);
            self.input.eat(',');
        }
    }

    fn name(&mut self) -> Result<Name<'a>> {
        let offset = self.input.offset;
        if !self.input.eat('%') {
            return Err(self.input.expected("a node such as `%name`"));
        }
        Ok(Name(self.input.word("a name after `%`")?, offset))
    }

    fn node(&mut self) -> Result<()> {
        let name = self.name()?;
        if self
            .syntax
            .ids
            .insert(name.0, NodeId::from_index(self.syntax.nodes.len()))
            .is_some()
        {
            return Err(self.input.error_at(
                name.1,
                ErrorKind::Malformed,
                format!("`%{}` is defined twice", name.0),
            ));
        }
        self.input.expect('=')?;
        let (class_offset, class, first) =
            (self.input.offset, self.class()?, self.syntax.fields.len());
        if self.input.eat('(') {
            self.separated(')', |parser| parser.field(class, first))?;
        }
        let given = &self.syntax.fields[first..];
        if let Some(missing) = class
            .fields()
            .iter()
            .find(|&field| !field.is_skipped() && given.iter().all(|it| it.0 != field))
        {
            let message = format!("expected the field `{}` of `{class}`", missing.name());
            return Err(self
                .input
                .error_at(class_offset, ErrorKind::ClassChanged, message));
        }
        let location = if self.input.eat('@') {
            Some(self.location()?)
        } else {
            None
        };
        self.syntax.nodes.push(NodeSyntax {
            name,
            class,
            fields: first..self.syntax.fields.len(),
            location,
        });
        Ok(())
    }

    fn separated(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while !self.input.eat(close) {
            item(self)?;
            if !self.input.eat(',') && !self.input.rest().starts_with(close) {
                return Err(self.input.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    fn class(&mut self) -> Result<&'static NodeClass> {
        let (offset, is_quoted) = (self.input.offset, self.input.rest().starts_with('"'));
        let name: Cow<_> = if is_quoted {
            self.input.string("a class")?.into()
        } else {
            self.input.word("a class")?.into()
        };
        if let Some(class) = self.known.get(&name) {
            return Ok(class);
        }
        let class =
            find_class(self.classes, &name).and_then(|class| codec_of(class).map(|_| class));
        let class =
            class.map_err(|error| self.input.error_at(offset, error.kind(), error.to_string()))?;
        self.known.insert(name, class);
        Ok(class)
    }

    fn field(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        let (offset, name) = (self.input.offset, self.input.word("a field's name")?);
        let saved = class.fields().iter().filter(|field| !field.is_skipped());
        let Some(field) = saved.clone().find(|field| field.name() == name) else {
            let names: Vec<_> = saved
                .clone()
                .map(|field| format!("`{}`", field.name()))
                .collect();
            let hint = match nearest(name, saved.map(Field::name)) {
                Some(other) => format!("did you mean `{other}`?"),
                None if names.is_empty() => "it has none".to_owned(),
                None => format!("it has {}", names.join(", ")),
            };
            return Err(self.input.error_at(
                offset,
                ErrorKind::ClassChanged,
                format!("`{class}` has no field `{name}`; {hint}"),
            ));
        };
        if self.syntax.fields[first..]
            .iter()
            .any(|given| given.0 == field)
        {
            return Err(self.input.error_at(
                offset,
                ErrorKind::Malformed,
                format!("the field `{name}` is given twice"),
            ));
        }
        self.input.expect(':')?;
        let offset = self.input.offset;
        let content = if field.is_edge() {
            self.edges(field)
        } else {
            self.input.value().map(|text| Content::Data(text, offset))
        };
        self.syntax.fields.push((
            field,
            content.map_err(|error| error.within(&format!("in `{name}` of `{class}`")))?,
        ));
        Ok(())
    }

    fn edges(&mut self, field: &Field) -> Result<Content<'a>> {
        let (offset, first) = (self.input.offset, self.syntax.slots.len());
        let slot = |parser: &mut Self| {
            let is_empty = field.is_optional() && parser.input.eat_word("_");
            let name = if is_empty { None } else { Some(parser.name()?) };
            parser.syntax.slots.push(name);
            Ok(())
        };
        if field.is_indexed() {
            self.input.expect('[')?;
            self.separated(']', slot)?;
        } else {
            slot(self)?;
        }
        let slots = first..self.syntax.slots.len();
        match field.arity() {
            Arity::Array(len) if len != slots.len() => Err(self.input.error_at(
                offset,
                ErrorKind::ClassChanged,
                format!("expected {len} edges, found {}", slots.len()),
            )),
            _ => Ok(Content::Edges(slots)),
        }
    }

    fn location(&mut self) -> Result<Location> {
        let file = self.input.string("a file's name in quotes")?;
        let previous = self
            .syntax
            .nodes
            .last()
            .and_then(|node| node.location.as_ref());
        let file = previous
            .map(|it| &it.file)
            .filter(|it| ***it == *file)
            .map_or_else(|| Arc::from(&*file), Arc::clone);
        let mut coordinate = |what| {
            self.input
                .expect(':')
                .and_then(|()| self.input.number(what))
        };
        Ok(Location::new(
            file,
            coordinate("a line")?,
            coordinate("a column")?,
        ))
    }
}

impl Syntax<'_> {
    fn build(&self, input: &Scanner<'_>) -> Result<Loaded> {
        let resolve = |Name(name, offset)| {
            self.ids.get(name).copied().ok_or_else(|| {
                input.error_at(
                    offset,
                    ErrorKind::DeadNode,
                    format!("no node is named `%{name}`"),
                )
            })
        };
        let (mut graph, mut record) = (Graph::new(), Record::default());
        for (
            index,
            NodeSyntax {
                class,
                fields,
                location,
                ..
            },
        ) in self.nodes.iter().enumerate()
        {
            record.reset(class);
            let fields = &self.fields[fields.clone()];
            for (field, content) in fields {
                match content {
                    Content::Data(text, _) => record.values[field.index()] = Value::Ron(text),
                    Content::Edges(slots) => {
                        let start = record.edges.targets.len();
                        for slot in &self.slots[slots.clone()] {
                            record.edges.targets.push(slot.map(resolve).transpose()?);
                        }
                        record.edges.close_field(field, start);
                    }
                }
            }
            graph
                .push_loaded(class, codec_of(class)?, &record)
                .map_err(|(bad, cause)| {
                    let offset = fields.iter().find_map(|it| {
                        if let (field, Content::Data(_, at)) = it {
                            (field.index() == bad).then_some(*at)
                        } else {
                            None
                        }
                    });
                    let message =
                        format!("in `{}` of `{class}`: {cause}", class.fields()[bad].name());
                    input.error_at(offset.unwrap_or(0), ErrorKind::ClassChanged, message)
                })?;
            graph.set_location(NodeId::from_index(index), location.clone())?;
        }
        graph.link_loaded().map_err(|error| {
            input.error_at(
                self.nodes[error.nodes()[0].index()].name.1,
                error.kind(),
                self.with_names(&error.to_string()),
            )
        })?;
        let roots = self
            .roots
            .iter()
            .copied()
            .map(resolve)
            .collect::<Result<_>>()?;
        Ok(Loaded {
            graph,
            roots,
            names: self
                .ids
                .iter()
                .map(|(&name, &id)| (name.to_owned(), id))
                .collect(),
        })
    }

    /// Puts the text's own names in place of the ids in a message.
    fn with_names(&self, message: &str) -> String {
        let rename = |(position, part): (usize, &str)| {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
            let node = part[..part.len() - rest.len()]
                .parse()
                .ok()
                .and_then(|index: usize| self.nodes.get(index));
            node.filter(|_| position > 0)
                .map_or_else(|| part.to_owned(), |node| format!("{}{rest}", node.name.0))
        };
        message
            .split('%')
            .enumerate()
            .map(rename)
            .collect::<Vec<_>>()
            .join("%")
    }
}
