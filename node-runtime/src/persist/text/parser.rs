//! Parses the text form. Each method reads one rule of the grammar in docs/file-formats.md.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::name_table::Name;
use super::scanner::Scanner;
use super::syntax::{FieldSyntax, NodeSyntax, Slot, Syntax};
use crate::persist::VERSION;
use crate::persist::names::{codec_of, find_class, nearest, saved_fields};
use crate::registry::class_map::ClassMap;
use crate::schema::{Arity, ErrorKind, Field, Location, NodeClass, Result};

pub fn parse<'a>(input: Scanner<'a>, classes: &'a ClassMap) -> Result<Syntax<'a>> {
    let mut parser = Parser {
        input,
        classes,
        known_classes: FxHashMap::default(),
        syntax: Syntax::default(),
    };
    let has_header = parser.header()?;
    parser.body()?;
    parser.end(has_header)?;
    Ok(parser.syntax)
}

struct Parser<'a> {
    input: Scanner<'a>,
    classes: &'a ClassMap,
    /// The names that have been looked up in `classes`, which is slow.
    known_classes: FxHashMap<Cow<'a, str>, &'static NodeClass>,
    syntax: Syntax<'a>,
}

impl<'a> Parser<'a> {
    /// Returns whether there is one.
    fn header(&mut self) -> Result<bool> {
        if !self.input.eat_word("graph") {
            return Ok(false);
        }
        let start = self.input;
        let digits = self.input.word("a version")?.strip_prefix('v');
        match digits.and_then(|digits| digits.parse::<u64>().ok()) {
            Some(VERSION) => Ok(true),
            Some(newer) if newer > VERSION => {
                let message = format!(
                    "the text is of format version {newer}, and this release reads up to {VERSION}"
                );
                Err(start.error_at(start.offset(), ErrorKind::NewerVersion, message))
            }
            _ => Err(start.expected("a version such as `v1`")),
        }
    }

    fn body(&mut self) -> Result<()> {
        loop {
            if self.input.is_at('%') {
                self.node()?;
            } else if self.input.eat_word("roots") {
                self.roots()?;
            } else {
                return Ok(());
            }
        }
    }

    fn end(&mut self, has_header: bool) -> Result<()> {
        let input = &mut self.input;
        if input.eat_word("end") {
            if !input.is_at_end() {
                return Err(input.expected("nothing after `end`"));
            }
        } else if !input.is_at_end() {
            return Err(input.expected("a node such as `%name = Class(..)`, or `roots`"));
        } else if has_header {
            return Err(input.malformed(input.offset(), "the text is cut short: expected `end`"));
        }
        Ok(())
    }

    fn roots(&mut self) -> Result<()> {
        while self.input.is_at('%') && !self.is_at_definition() {
            let root = self.name()?;
            self.syntax.roots.push(root);
            self.input.eat(',');
        }
        Ok(())
    }

    /// Whether `%name =` follows, which starts a node.
    fn is_at_definition(&self) -> bool {
        let mut ahead = self.input;
        ahead.eat('%') && ahead.word("a name").is_ok() && ahead.is_at('=')
    }

    fn name(&mut self) -> Result<Name<'a>> {
        let offset = self.input.offset();
        if !self.input.eat('%') {
            return Err(self.input.expected("a node such as `%name`"));
        }
        let text = self.input.word("a name after `%`")?;
        Ok(Name { text, offset })
    }

    fn node(&mut self) -> Result<()> {
        let name = self.name()?;
        let Some(id) = self.syntax.names.define(name) else {
            let message = format!("`%{}` is defined twice", name.text);
            return Err(self.input.malformed(name.offset, message));
        };
        self.input.expect('=')?;
        let class_offset = self.input.offset();
        let class = self.class()?;
        let field_count = self.fields(class, class_offset)?;
        if self.input.eat('@') {
            let location = self.location()?;
            self.syntax.locations.push((id, location));
        }
        debug_assert_eq!(id.index(), self.syntax.nodes.len());
        self.syntax.nodes.push(NodeSyntax { class, field_count });
        Ok(())
    }

    fn class(&mut self) -> Result<&'static NodeClass> {
        let offset = self.input.offset();
        let name = if self.input.is_at('"') {
            Cow::Owned(self.input.string("a class")?)
        } else {
            Cow::Borrowed(self.input.word("a class")?)
        };
        if let Some(class) = self.known_classes.get(&name) {
            return Ok(class);
        }
        let class = self
            .loadable_class(&name)
            .map_err(|error| self.input.error_at(offset, error.kind(), error.to_string()))?;
        self.known_classes.insert(name, class);
        Ok(class)
    }

    fn loadable_class(&self, name: &str) -> Result<&'static NodeClass> {
        let class = find_class(self.classes, name)?;
        codec_of(class)?;
        Ok(class)
    }

    /// Reads all fields of a node, and returns their number.
    fn fields(&mut self, class: &'static NodeClass, class_offset: usize) -> Result<usize> {
        let first = self.syntax.fields.len();
        if self.input.eat('(') {
            self.list(')', |parser| parser.field(class, first))?;
        }
        if let Some(missing) = saved_fields(class).find(|field| !self.is_given(field, first)) {
            let message = format!("expected the field `{}` of `{class}`", missing.name());
            return Err(self.input.mismatch(class_offset, message));
        }
        Ok(self.syntax.fields.len() - first)
    }

    /// Whether the present node, whose fields start at `first`, has this one yet.
    fn is_given(&self, field: &Field, first: usize) -> bool {
        let given = &self.syntax.fields[first..];
        given.iter().any(|given| given.field == field)
    }

    fn field(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        let offset = self.input.offset();
        let name = self.input.word("a field's name")?;
        let Some(field) = saved_fields(class).find(|field| field.name() == name) else {
            return Err(self.input.mismatch(offset, no_such_field(class, name)));
        };
        if self.is_given(field, first) {
            let message = format!("the field `{name}` is given twice");
            return Err(self.input.malformed(offset, message));
        }
        self.input.expect(':')?;
        let span = if field.is_edge() {
            self.edges(field)
        } else {
            self.input.value()
        };
        let span = span.map_err(|error| error.within(&format!("in `{name}` of `{class}`")))?;
        self.syntax.fields.push(FieldSyntax { field, span });
        Ok(())
    }

    /// Reads an edge field's content, and returns its part of the slots.
    fn edges(&mut self, field: &Field) -> Result<Range<usize>> {
        let offset = self.input.offset();
        let first = self.syntax.slots.len();
        if field.is_indexed() {
            self.input.expect('[')?;
            self.list(']', |parser| parser.edge(field))?;
        } else {
            self.edge(field)?;
        }
        let slots = first..self.syntax.slots.len();
        if let Arity::Array(len) = field.arity()
            && len != slots.len()
        {
            let message = format!("expected {len} edges, found {}", slots.len());
            return Err(self.input.mismatch(offset, message));
        }
        Ok(slots)
    }

    fn edge(&mut self, field: &Field) -> Result<()> {
        if field.is_optional() && self.input.eat_word("_") {
            self.syntax.slots.push(Slot::Empty);
            return Ok(());
        }
        let name = self.name()?;
        let syntax = &mut self.syntax;
        if let Some(target) = syntax.names.find(name.text) {
            syntax.slots.push(Slot::Known(target));
        } else {
            syntax.slots.push(Slot::Forward(syntax.forward.len()));
            syntax.forward.push(name);
        }
        Ok(())
    }

    fn location(&mut self) -> Result<Location> {
        let name = self.input.string("a file's name in quotes")?;
        // Neighbours mostly come from one file, and then share its name.
        let file = match self.syntax.locations.last() {
            Some((_, previous)) if *previous.file == *name => Arc::clone(&previous.file),
            _ => Arc::from(name),
        };
        self.input.expect(':')?;
        let line = self.input.number("a line")?;
        self.input.expect(':')?;
        let column = self.input.number("a column")?;
        Ok(Location::new(file, line, column))
    }

    /// Reads items with commas between them, and then `close`.
    fn list(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.input.eat(close) {
            item(self)?;
            if !self.input.eat(',') && !self.input.is_at(close) {
                return Err(self.input.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }
}

fn no_such_field(class: &'static NodeClass, name: &str) -> String {
    let names: Vec<_> = saved_fields(class).map(Field::name).collect();
    let hint = match nearest(name, names.iter().copied()) {
        Some(other) => format!("did you mean `{other}`?"),
        None if names.is_empty() => "it has none".to_owned(),
        None => format!("it has `{}`", names.join("`, `")),
    };
    format!("`{class}` has no field `{name}`; {hint}")
}
