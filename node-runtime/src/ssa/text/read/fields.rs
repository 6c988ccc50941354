//! Reading the fields of an instruction or a constant.

use std::any::TypeId;

use super::function::{FunctionReader, What, is_structure};
use super::holds;
use crate::persist::codec::Value;
use crate::persist::contents::{Contents, Entry};
use crate::persist::names::saved_fields;
use crate::persist::text::fields::read_variant;
use crate::persist::text::nesting::ReadsNesting;
use crate::persist::text::scanner::Scanner;
use crate::persist::{MAX_DEPTH, too_deep};
use crate::schema::{EdgesType, Error, Field, FieldKind, NodeClass, NodeId, Result, Type};
use crate::ssa::Target;
use crate::ssa::text::spelling::{argument_list, bare_list, class_name, positional};

impl<'a> FunctionReader<'a, '_> {
    /// A constant may have its parentheses here too, as in `%one = int(1)`.
    pub fn instruction_fields(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        let input = &self.input;
        if class.is_constant() && input.is_at('(') && input.is_attached() {
            return self.fields_in_parentheses(class, first);
        }
        self.node_fields(class, first, true)
    }

    fn fields_in_parentheses(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        self.input.expect('(')?;
        self.node_fields(class, first, false)?;
        self.input.eat(',');
        self.input.expect(')')
    }

    /// `is_bare` if no parentheses are around them, so that the line ends them.
    fn node_fields(
        &mut self,
        class: &'static NodeClass,
        first: usize,
        is_bare: bool,
    ) -> Result<()> {
        let arguments = argument_list(class);
        for (position, field) in positional(class).enumerate() {
            let entry = if Some(field) == arguments {
                self.input.expect('(')?;
                self.edges_until(')', field)?
            } else if Some(field) == bare_list(class) && !self.input.is_at('[') {
                self.bare_operands(field)?
            } else {
                let has_ended = is_bare && self.is_at_end_of_instruction();
                if (position == 0 && has_ended) || (position > 0 && !self.input.eat(',')) {
                    return Err(self.missing(class, field));
                }
                if Some(field.index()) == class.meaning.callee_field {
                    self.callee(first, field)?
                } else {
                    self.content(first, field)?
                }
            };
            self.contents.set(first, field, entry);
        }
        match class.meaning.result_field {
            Some(index) => self.result_types(class, first, &class.fields()[index]),
            None if self.input.is_at(':') => {
                let input = &self.input;
                let message = format!("`{}` has no field for a type", class_name(class));
                Err(input.mismatch(input.offset(), message))
            }
            None => Ok(()),
        }
    }

    #[cold]
    fn missing(&self, class: &NodeClass, field: &Field) -> Error {
        let names: Vec<_> = positional(class).map(Field::name).collect();
        let class = class_name(class);
        let message = format!(
            "expected `{}`, as in `{class} {}`",
            field.name(),
            names.join(", ")
        );
        let input = &self.input;
        input.mismatch(input.end_of_last(), message)
    }

    fn content(&mut self, first: usize, field: &Field) -> Result<Entry<'a>> {
        let offset = self.input.offset();
        if field.kind() == FieldKind::Child {
            let message = format!(
                "`{}` is a child; in an instruction, write `#[child(region)]`",
                field.name()
            );
            Err(self.input.mismatch(offset, message))
        } else if field.is_edge() {
            self.edges(field)
        } else if let Some(nesting) = field.nesting() {
            self.nested(nesting)
        } else if holds::<Type>(field) {
            self.type_field(first, field)
        } else {
            let span = self.input.value_in_line("a value")?;
            Ok(Entry::Value(Value::Ron(&self.input.text()[span])))
        }
    }

    fn bare_operands(&mut self, field: &Field) -> Result<Entry<'a>> {
        let first = self.contents.targets.len();
        let is_at_rest = self.input.is_at(':') || self.input.is_at('{');
        let mut has_more = !self.is_at_end_of_instruction() && !is_at_rest;
        while has_more {
            self.edge(field)?;
            has_more = self.input.eat(',');
        }
        Ok(Entry::Targets(first..self.contents.targets.len()))
    }

    /// `None` if the name is not defined yet.
    fn reference(&mut self, sigil: char, what: &str) -> Result<Option<NodeId>> {
        let name = self.name(sigil, what)?;
        let target = self.defined.get(&(sigil, name.text.clone())).copied();
        if target.is_none() {
            self.forward.push((self.contents.targets.len(), name));
        }
        Ok(target)
    }

    fn constant(&mut self) -> Result<NodeId> {
        const WANTED: &str = "a value such as `%x`, or a constant such as `int(1)`";

        let start = *self.input;
        let offset = start.offset();
        let rest = &start.text()[offset..];
        if rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            return Err(start.expected(WANTED));
        }
        let class = self.source.class(self.input, WANTED)?;
        if class.may_have_edges() || is_structure(class) {
            let class = class_name(class);
            let message = format!("`{class}` is no constant; give it a line and a name of its own");
            return Err(start.mismatch(offset, message));
        }
        let first = self.contents.reserve(class.fields());
        if self.input.is_at('(') || saved_fields(class.fields()).next().is_some() {
            self.fields_in_parentheses(class, first)?;
        }

        let text = &start.text()[offset..self.input.end_of_last()];
        if let Some(&twin) = self.constants.get(text) {
            self.contents.entries.truncate(first);
            self.respelled.split_off(&first);
            return Ok(twin);
        }
        let id = self.add(What::Loaded { class, first }, offset, None);
        self.constants.insert(text, id);
        Ok(id)
    }

    fn target(&mut self, ty: &EdgesType) -> Result<Entry<'a>> {
        let variant = &ty.variants()[0];
        let first = self.contents.reserve(variant.fields());
        let block = self.edges(Target::BLOCK)?;
        let mut arguments = Entry::Targets(0..0);
        if !self.input.is_on_new_line() && self.input.eat('(') {
            arguments = self.edges_until(')', Target::ARGUMENTS)?;
        }
        self.contents.set(first, Target::BLOCK, block);
        self.contents.set(first, Target::ARGUMENTS, arguments);
        Ok(Entry::Fields { variant, first })
    }
}

impl<'a> ReadsNesting<'a> for FunctionReader<'a, '_> {
    fn input(&mut self) -> &mut Scanner<'a> {
        self.input
    }

    fn contents(&mut self) -> &mut Contents<'a> {
        &mut self.contents
    }

    fn edge(&mut self, field: &Field) -> Result<()> {
        let is_block = field.kind() == FieldKind::Successor || self.input.is_at('^');
        let target = if field.is_optional() && self.input.eat_word("_") {
            None
        } else if is_block {
            self.reference('^', "a block such as `^exit`")?
        } else if self.input.is_at('%') {
            self.reference('%', "a value")?
        } else {
            Some(self.constant()?)
        };
        self.contents.targets.push(target);
        Ok(())
    }

    fn record(&mut self, ty: &EdgesType) -> Result<Entry<'a>> {
        if ty.type_id == TypeId::of::<Target>() {
            return self.target(ty);
        }
        if self.depth == MAX_DEPTH {
            return Err(self.input.malformed(self.input.offset(), too_deep()));
        }
        let variant = read_variant(self.input, ty)?;
        let first = self.contents.reserve(variant.fields());
        let mut has_fields = false;
        self.depth += 1;
        for field in saved_fields(variant.fields()) {
            self.input.expect(if has_fields { ',' } else { '(' })?;
            let entry = self.content(first, field)?;
            self.contents.set(first, field, entry);
            has_fields = true;
        }
        self.depth -= 1;
        if has_fields {
            self.input.eat(',');
            self.input.expect(')')?;
        }
        Ok(Entry::Fields { variant, first })
    }
}
