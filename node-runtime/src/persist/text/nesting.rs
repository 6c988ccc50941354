//! The lists and options of a field, which the text of a graph and that of a function spell alike.

use super::scanner::Scanner;
use crate::persist::contents::{Contents, Entry};
use crate::schema::{Arity, EdgesType, Field, Nesting, Result};

/// A text says how it spells one edge and one struct, and gets what lies around them.
pub trait ReadsNesting<'a> {
    fn input(&mut self) -> &mut Scanner<'a>;

    fn contents(&mut self) -> &mut Contents<'a>;

    /// Appends one target.
    fn edge(&mut self, field: &Field) -> Result<()>;

    /// A struct, or a variant of an enum.
    fn record(&mut self, ty: &EdgesType) -> Result<Entry<'a>>;

    /// The element of a list with this index.
    fn element(&mut self, nesting: &Nesting, _index: usize) -> Result<Entry<'a>> {
        self.nested(nesting)
    }

    fn edges(&mut self, field: &Field) -> Result<Entry<'a>> {
        let offset = self.input().offset();
        let first = self.contents().targets.len();
        if !field.is_bracketed() {
            self.edge(field)?;
            return Ok(Entry::Targets(first..first + 1));
        }
        self.input().expect('[')?;
        let entry = self.edges_until(']', field)?;
        let count = self.contents().targets.len() - first;
        if let Arity::Array(len) = field.arity()
            && len != count
        {
            let message = format!("expected {len} edges, found {count}");
            return Err(self.input().mismatch(offset, message));
        }
        Ok(entry)
    }

    fn edges_until(&mut self, close: char, field: &Field) -> Result<Entry<'a>> {
        let first = self.contents().targets.len();
        while !self.input().eat(close) {
            self.edge(field)?;
            self.input().end_item(close)?;
        }
        Ok(Entry::Targets(first..self.contents().targets.len()))
    }

    fn nested(&mut self, nesting: &Nesting) -> Result<Entry<'a>> {
        match *nesting {
            Nesting::Type(ty) => self.record(ty),
            Nesting::Optional(inner) => self.optional(inner),
            Nesting::List(inner) => self.list(inner, None),
            Nesting::Array(inner, len) => self.list(inner, Some(len)),
        }
    }

    fn optional(&mut self, inner: &Nesting) -> Result<Entry<'a>> {
        let input = self.input();
        if input.eat_word("_") {
            return Ok(Entry::Optional(None));
        }
        // Only an `Option` in an `Option` says that the outer one is filled.
        let is_marked = matches!(inner, Nesting::Optional(_));
        if is_marked && !(input.eat_word("Some") && input.eat('(')) {
            return Err(input.expected("`_` or `Some(..)`"));
        }
        let element = self.nested(inner)?;
        if is_marked {
            self.input().eat(',');
            self.input().expect(')')?;
        }
        Ok(self.contents().some(element))
    }

    /// An array has a fixed `len`.
    fn list(&mut self, inner: &Nesting, len: Option<usize>) -> Result<Entry<'a>> {
        let offset = self.input().offset();
        self.input().expect('[')?;
        let mut elements = Vec::new();
        while !self.input().eat(']') {
            elements.push(self.element(inner, elements.len())?);
            self.input().end_item(']')?;
        }
        if let Some(len) = len.filter(|&len| len != elements.len()) {
            let message = format!("expected {len} elements, found {}", elements.len());
            return Err(self.input().mismatch(offset, message));
        }
        Ok(self.contents().list(elements))
    }
}
