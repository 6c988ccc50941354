//! Types and callees, which the text spells otherwise than serde does.

use serde::Serialize;

use super::function::FunctionReader;
use super::holds;
use crate::persist::codec::Value;
use crate::persist::contents::Entry;
use crate::persist::types;
use crate::schema::{Field, NodeClass, Result, Type};
use crate::ssa::text::spelling::class_name;

/// A value as the loader is to see it.
pub struct Respelled {
    /// In RON.
    pub text: String,
    /// Where the value stands in the function's text.
    pub offset: usize,
    /// The one type after `:`, if the value is that.
    pub result_type: Option<Type>,
}

impl<'a> FunctionReader<'a, '_> {
    pub fn ty(&mut self) -> Result<Type> {
        let span = self.input.value_in_line("a type")?;
        let read = types::read(&self.input.text()[span.clone()]);
        read.map_err(|cause| self.input.malformed(span.start, cause))
    }

    /// One or more.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        let mut types = vec![self.ty()?];
        while self.input.eat(',') {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    /// Here and below, `first` is the entry of the first field of the struct that has `field`.
    pub fn type_field(&mut self, first: usize, field: &Field) -> Result<Entry<'a>> {
        let offset = self.input.offset();
        let ty = self.ty()?;
        let text = self.saved(&ty, offset)?;
        Ok(self.respell(first, field, text, offset, None))
    }

    pub fn callee(&mut self, first: usize, field: &Field) -> Result<Entry<'a>> {
        let offset = self.input.offset();
        if is_optional(field) && self.input.eat_word("_") {
            return Ok(self.respell(first, field, "None".to_owned(), offset, None));
        }
        let name = self.name('@', "a function such as `@main`")?.text;
        // `calls` takes only the standard strings and integers.
        let holds_name = field.type_name().contains("str");
        let value = if holds_name {
            self.saved(&name, offset)?
        } else if name.parse::<u64>().is_ok() {
            name.into_owned()
        } else {
            let message = "expected the number of a function, such as `@0`".to_owned();
            return Err(self.input.mismatch(offset, message));
        };
        Ok(self.respell(first, field, filled(field, value), offset, None))
    }

    /// Reads `: T`, or `: T, U`, if it is there.
    pub fn result_types(&mut self, class: &NodeClass, first: usize, field: &Field) -> Result<()> {
        let has_any = self.input.eat(':');
        let offset = self.input.offset();
        let mut only = None;
        let text = if class.meaning.has_result_list {
            let types = if has_any { self.types()? } else { Vec::new() };
            self.saved_list(field, &types, offset)?
        } else if has_any {
            let ty = *only.insert(self.ty()?);
            filled(field, self.saved_type(field, ty, offset)?)
        } else if is_optional(field) {
            "None".to_owned()
        } else {
            let message = format!("expected `:` and the type of `{}`", class_name(class));
            return Err(self.input.mismatch(self.input.end_of_last(), message));
        };
        let entry = self.respell(first, field, text, offset, only);
        self.contents.set(first, field, entry);
        Ok(())
    }

    fn saved_list(&self, field: &Field, types: &[Type], offset: usize) -> Result<String> {
        let list = self.saved(&types, offset)?;
        let is_array = field.type_name().starts_with('[');
        if is_array {
            // To serde it is a tuple.
            return Ok(format!("({})", &list[1..list.len() - 1]));
        }
        Ok(list)
    }

    /// The field holds any type, or the values of one kind.
    fn saved_type(&self, field: &Field, ty: Type, offset: usize) -> Result<String> {
        if holds::<Type>(field) || holds::<Option<Type>>(field) {
            return self.saved(&ty, offset);
        }
        types::value_of(ty).map_err(|cause| self.input.malformed(offset, cause))
    }

    fn saved(&self, value: &impl Serialize, offset: usize) -> Result<String> {
        ron::to_string(value).map_err(|error| self.input.malformed(offset, error.to_string()))
    }

    /// Gives a stand-in, as an entry can only borrow its text.
    fn respell(
        &mut self,
        first: usize,
        field: &Field,
        text: String,
        offset: usize,
        result_type: Option<Type>,
    ) -> Entry<'a> {
        let value = Respelled {
            text,
            offset,
            result_type,
        };
        self.respelled.insert(first + field.index(), value);
        Entry::Value(Value::Ron(""))
    }
}

fn is_optional(field: &Field) -> bool {
    field.type_name().starts_with("core::option::Option<")
}

fn filled(field: &Field, value: String) -> String {
    if is_optional(field) {
        return format!("Some({value})");
    }
    value
}
