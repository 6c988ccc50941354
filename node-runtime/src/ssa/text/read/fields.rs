//! Reading the fields of an instruction or a constant.

use std::any::TypeId;

use super::function::{FunctionReader, What, is_structure};
use super::holds;
use crate::persist::codec::Value;
use crate::persist::contents::Entry;
use crate::persist::names::saved_fields;
use crate::persist::text::fields::read_variant;
use crate::persist::{MAX_DEPTH, too_deep};
use crate::schema::{
    Arity, EdgesType, Error, Field, FieldKind, Nesting, NodeClass, NodeId, Result, Type,
};
use crate::ssa::Target;
use crate::ssa::text::spelling::{argument_list, bare_list, class_name, positional};

impl<'a> FunctionReader<'a, '_> {
    /// A constant may have its parentheses here too, as in `%one = int(1)`.
    pub fn instruction_fields(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        let input = &self.source.input;
        if class.is_constant() && input.is_at('(') && input.is_attached() {
            return self.fields_in_parentheses(class, first);
        }
        self.node_fields(class, first, true)
    }

    fn fields_in_parentheses(&mut self, class: &'static NodeClass, first: usize) -> Result<()> {
        self.source.input.expect('(')?;
        self.node_fields(class, first, false)?;
        self.source.input.eat(',');
        self.source.input.expect(')')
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
            let offset = self.source.input.offset();
            let entry = if Some(field) == arguments {
                self.source.input.expect('(')?;
                self.operands_until(')', field)?
            } else if Some(field) == bare_list(class) && !self.source.input.is_at('[') {
                self.bare_operands(field)?
            } else {
                let has_ended = is_bare && self.is_at_end_of_instruction();
                if (position == 0 && has_ended) || (position > 0 && !self.source.input.eat(',')) {
                    return Err(self.missing(class, field));
                }
                if Some(field.index()) == class.meaning.callee_field {
                    let callee = self.callee(field)?;
                    self.respell(first, field, callee, offset)
                } else {
                    self.content(first, field, 0)?
                }
            };
            self.contents.set(first, field, entry);
        }
        match class.meaning.result_field {
            Some(index) => self.result_types(class, first, &class.fields()[index]),
            None if self.source.input.is_at(':') => {
                let input = &self.source.input;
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
        let input = &self.source.input;
        input.mismatch(input.end_of_last(), message)
    }

    /// Gives the loader `text` for a value that is spelled otherwise here.
    fn respell(&mut self, first: usize, field: &Field, text: String, offset: usize) -> Entry<'a> {
        self.respelled.push((first + field.index(), text, offset));
        Entry::Value(Value::Ron(""))
    }

    fn callee(&mut self, field: &Field) -> Result<String> {
        let type_name = field.type_name();
        if is_optional(field) && self.source.input.eat_word("_") {
            return Ok("None".to_owned());
        }
        let name = self.name('@', "a function such as `@main`")?.text;
        let is_name = type_name.contains("str");
        let value = if is_name {
            format!("{name:?}")
        } else {
            name.into_owned()
        };
        Ok(if is_optional(field) {
            format!("Some({value})")
        } else {
            value
        })
    }

    fn result_types(&mut self, class: &NodeClass, first: usize, field: &Field) -> Result<()> {
        let has_any = self.source.input.eat(':');
        let offset = self.source.input.offset();
        let text = if class.meaning.has_result_list {
            let types = if has_any { self.types()? } else { Vec::new() };
            let list = self.saved(&types, offset)?;
            // To serde an array is a tuple.
            match field.type_name().starts_with('[') {
                true => format!("({})", &list[1..list.len() - 1]),
                false => list,
            }
        } else if has_any {
            let ty = self.ty()?;
            let value = if holds::<Type>(field) || holds::<Option<Type>>(field) {
                self.saved(&ty, offset)?
            } else {
                let written = crate::persist::types::value_of(ty);
                written.map_err(|cause| self.source.input.malformed(offset, cause))?
            };
            if is_optional(field) {
                format!("Some({value})")
            } else {
                value
            }
        } else if is_optional(field) {
            "None".to_owned()
        } else {
            let input = &self.source.input;
            let message = format!("expected `:` and the type of `{}`", class_name(class));
            return Err(input.mismatch(input.end_of_last(), message));
        };
        let entry = self.respell(first, field, text, offset);
        self.contents.set(first, field, entry);
        Ok(())
    }

    fn saved(&self, value: &impl serde::Serialize, offset: usize) -> Result<String> {
        let text = ron::to_string(value);
        text.map_err(|error| self.source.input.malformed(offset, error.to_string()))
    }

    /// `depth` is how many structs and enums the field is in.
    fn content(&mut self, first: usize, field: &Field, depth: usize) -> Result<Entry<'a>> {
        let offset = self.source.input.offset();
        if field.kind() == FieldKind::Child {
            let message = format!(
                "`{}` is a child, which an instruction cannot have",
                field.name()
            );
            Err(self.source.input.mismatch(offset, message))
        } else if field.is_edge() {
            self.edges(field)
        } else if let Some(nesting) = field.nesting() {
            self.nested(nesting, depth)
        } else if holds::<Type>(field) {
            let ty = self.ty()?;
            let text = self.saved(&ty, offset)?;
            Ok(self.respell(first, field, text, offset))
        } else {
            let input = &mut self.source.input;
            let span = input.value_in_line("a value")?;
            Ok(Entry::Value(Value::Ron(&input.text()[span])))
        }
    }

    fn edges(&mut self, field: &Field) -> Result<Entry<'a>> {
        let offset = self.source.input.offset();
        let first = self.contents.targets.len();
        if !field.is_bracketed() {
            self.operand(field)?;
            return Ok(Entry::Targets(first..first + 1));
        }
        self.source.input.expect('[')?;
        let entry = self.operands_until(']', field)?;
        let count = self.contents.targets.len() - first;
        match field.arity() {
            Arity::Array(len) if len != count => {
                let message = format!("expected {len} operands, found {count}");
                Err(self.source.input.mismatch(offset, message))
            }
            _ => Ok(entry),
        }
    }

    fn operands_until(&mut self, close: char, field: &Field) -> Result<Entry<'a>> {
        let first = self.contents.targets.len();
        while !self.source.input.eat(close) {
            self.operand(field)?;
            self.source.input.end_item(close)?;
        }
        Ok(Entry::Targets(first..self.contents.targets.len()))
    }

    fn bare_operands(&mut self, field: &Field) -> Result<Entry<'a>> {
        let first = self.contents.targets.len();
        let mut has_more = !self.is_at_end_of_instruction() && !self.source.input.is_at(':');
        while has_more {
            self.operand(field)?;
            has_more = self.source.input.eat(',');
        }
        Ok(Entry::Targets(first..self.contents.targets.len()))
    }

    /// Appends one target.
    fn operand(&mut self, field: &Field) -> Result<()> {
        let input = &mut self.source.input;
        let is_block = field.kind() == FieldKind::Successor || input.is_at('^');
        let target = if field.is_optional() && input.eat_word("_") {
            None
        } else if is_block {
            self.reference('^', "a block such as `^exit`")?
        } else if input.is_at('%') {
            self.reference('%', "a value")?
        } else {
            Some(self.constant()?)
        };
        self.contents.targets.push(target);
        Ok(())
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

        let start = self.source.input;
        let offset = start.offset();
        let rest = &start.text()[offset..];
        if rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            return Err(start.expected(WANTED));
        }
        let class = self.source.class(WANTED)?;
        if class.may_have_edges() || is_structure(class) {
            let class = class_name(class);
            let message = format!("`{class}` is no constant; give it a line and a name of its own");
            return Err(start.mismatch(offset, message));
        }
        let first = self.contents.reserve(class.fields());
        let respelled_count = self.respelled.len();
        if self.source.input.is_at('(') || saved_fields(class.fields()).next().is_some() {
            self.fields_in_parentheses(class, first)?;
        }

        let text = &start.text()[offset..self.source.input.end_of_last()];
        if let Some(&twin) = self.constants.get(text) {
            self.contents.entries.truncate(first);
            self.respelled.truncate(respelled_count);
            return Ok(twin);
        }
        let id = self.add(What::Loaded { class, first }, offset, None);
        self.constants.insert(text, id);
        Ok(id)
    }

    fn nested(&mut self, nesting: &Nesting, depth: usize) -> Result<Entry<'a>> {
        match *nesting {
            Nesting::Type(ty) if ty.type_id == TypeId::of::<Target>() => self.target(ty),
            Nesting::Type(ty) => self.record(ty, depth),
            Nesting::Optional(inner) => self.optional(inner, depth),
            Nesting::List(inner) => self.list(inner, None, depth),
            Nesting::Array(inner, len) => self.list(inner, Some(len), depth),
        }
    }

    fn target(&mut self, ty: &EdgesType) -> Result<Entry<'a>> {
        let variant = &ty.variants()[0];
        let first = self.contents.reserve(variant.fields());
        let block = self.edges(Target::BLOCK)?;
        let mut arguments = Entry::Targets(0..0);
        if !self.source.input.is_on_new_line() && self.source.input.eat('(') {
            arguments = self.operands_until(')', Target::ARGUMENTS)?;
        }
        self.contents.set(first, Target::BLOCK, block);
        self.contents.set(first, Target::ARGUMENTS, arguments);
        Ok(Entry::Fields { variant, first })
    }

    fn record(&mut self, ty: &EdgesType, depth: usize) -> Result<Entry<'a>> {
        let input = &mut self.source.input;
        if depth == MAX_DEPTH {
            return Err(input.malformed(input.offset(), too_deep()));
        }
        let variant = read_variant(input, ty)?;
        let first = self.contents.reserve(variant.fields());
        let mut has_fields = false;
        for field in saved_fields(variant.fields()) {
            self.source
                .input
                .expect(if has_fields { ',' } else { '(' })?;
            let entry = self.content(first, field, depth + 1)?;
            self.contents.set(first, field, entry);
            has_fields = true;
        }
        if has_fields {
            self.source.input.eat(',');
            self.source.input.expect(')')?;
        }
        Ok(Entry::Fields { variant, first })
    }

    fn optional(&mut self, inner: &Nesting, depth: usize) -> Result<Entry<'a>> {
        let input = &mut self.source.input;
        if input.eat_word("_") {
            return Ok(Entry::Optional(None));
        }
        let is_marked = matches!(inner, Nesting::Optional(_));
        if is_marked && !(input.eat_word("Some") && input.eat('(')) {
            return Err(input.expected("`_` or `Some(..)`"));
        }
        let element = self.nested(inner, depth)?;
        if is_marked {
            self.source.input.expect(')')?;
        }
        Ok(self.contents.some(element))
    }

    /// An array has a fixed `len`.
    fn list(&mut self, inner: &Nesting, len: Option<usize>, depth: usize) -> Result<Entry<'a>> {
        let offset = self.source.input.offset();
        self.source.input.expect('[')?;
        let mut elements = Vec::new();
        while !self.source.input.eat(']') {
            elements.push(self.nested(inner, depth)?);
            self.source.input.end_item(']')?;
        }
        if let Some(len) = len.filter(|&len| len != elements.len()) {
            let message = format!("expected {len} elements, found {}", elements.len());
            return Err(self.source.input.mismatch(offset, message));
        }
        Ok(self.contents.list(elements))
    }
}

fn is_optional(field: &Field) -> bool {
    field.type_name().starts_with("core::option::Option<")
}
