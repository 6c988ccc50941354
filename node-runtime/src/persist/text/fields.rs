//! Parses what stands in the parentheses of a node: edges, data and `#[edges]` values.

use super::nesting::ReadsNesting;
use super::scanner::Scanner;
use super::syntax::{NodeSyntax, Syntax};
use crate::persist::codec::Value;
use crate::persist::contents::{Contents, Entry};
use crate::persist::names::saved_fields;
use crate::persist::path::Path;
use crate::persist::{MAX_DEPTH, too_deep};
use crate::phase::spelling::nearest;
use crate::schema::{EdgesType, EdgesVariant, Error, Field, Nesting, Result};

pub struct FieldParser<'a, 'b> {
    pub input: &'b mut Scanner<'a>,
    pub syntax: &'b mut Syntax<'a>,
    /// The part that is being read. After an error it is the part at fault.
    pub path: &'b mut Path,
    /// How many structs and enums that part is in.
    pub depth: usize,
}

/// A node, or a struct or variant inside it, whose fields are being read.
#[derive(Clone, Copy)]
pub struct Owner {
    name: &'static str,
    fields: &'static [Field],
    /// `None` for a node.
    variant: Option<&'static EdgesVariant>,
    /// The entry of its first field.
    first: usize,
}

impl Owner {
    pub fn of(NodeSyntax { class, first }: NodeSyntax) -> Self {
        Owner {
            name: class.name(),
            fields: class.fields(),
            variant: None,
            first,
        }
    }

    /// Reads the name of one of its fields.
    pub fn field(self, input: &mut Scanner<'_>) -> Result<&'static Field> {
        let offset = input.offset();
        let name = input.word("a field's name")?;
        saved_fields(self.fields)
            .find(|field| field.name() == name)
            .ok_or_else(|| {
                let hint = hint(name, saved_fields(self.fields).map(Field::name).collect());
                input.mismatch(
                    offset,
                    format!("`{}` has no field `{name}`; {hint}", self.name),
                )
            })
    }

    /// An error is placed at `offset`.
    pub fn check_complete(
        self,
        syntax: &Syntax<'_>,
        input: &Scanner<'_>,
        offset: usize,
    ) -> Result<()> {
        let is_missing = |field: &&Field| !syntax.contents.has(self.first, field);
        let Some(missing) = saved_fields(self.fields).find(is_missing) else {
            return Ok(());
        };
        let message = format!("expected the field `{}` of `{}`", missing.name(), self.name);
        Err(input.mismatch(offset, message))
    }
}

impl<'a> FieldParser<'a, '_> {
    /// Reads the parentheses after a class, if there are any.
    pub fn node(mut self, node: NodeSyntax) -> Result<()> {
        self.fields(Owner::of(node)).map_err(|error| {
            if self.path.is_empty() {
                return error;
            }
            error.within(&format!("in `{}` of `{}`", self.path, node.class))
        })
    }

    fn fields(&mut self, owner: Owner) -> Result<()> {
        if !self.input.eat('(') {
            return Ok(());
        }
        let mut unnamed = saved_fields(owner.fields);
        while !self.input.eat(')') {
            let field = if owner.variant.is_some_and(EdgesVariant::is_tuple) {
                unnamed.next().ok_or_else(|| self.surplus(owner))?
            } else {
                self.label(owner)?
            };
            self.path.push_field(field, owner.variant);
            let entry = self.content(field)?;
            self.path.pop();
            self.syntax.contents.set(owner.first, field, entry);
            self.input.end_item(')')?;
        }
        Ok(())
    }

    #[cold]
    fn surplus(&self, owner: Owner) -> Error {
        let message = format!("`{}` has no more fields; expected `)`", owner.name);
        self.input.mismatch(self.input.offset(), message)
    }

    fn label(&mut self, owner: Owner) -> Result<&'static Field> {
        let offset = self.input.offset();
        let field = owner.field(self.input)?;
        if self.syntax.contents.has(owner.first, field) {
            return Err(given_twice(self.input, offset, field));
        }
        self.input.expect(':')?;
        Ok(field)
    }

    fn content(&mut self, field: &Field) -> Result<Entry<'a>> {
        if field.is_edge() {
            return self.edges(field);
        }
        if let Some(nesting) = field.nesting() {
            return self.nested(nesting);
        }
        let span = self.input.value()?;
        Ok(Entry::Value(Value::Ron(&self.input.text()[span])))
    }
}

impl<'a> ReadsNesting<'a> for FieldParser<'a, '_> {
    fn input(&mut self) -> &mut Scanner<'a> {
        self.input
    }

    fn contents(&mut self) -> &mut Contents<'a> {
        &mut self.syntax.contents
    }

    fn element(&mut self, nesting: &Nesting, index: usize) -> Result<Entry<'a>> {
        self.path.push_index(index);
        let element = self.nested(nesting)?;
        self.path.pop();
        Ok(element)
    }

    fn record(&mut self, ty: &EdgesType) -> Result<Entry<'a>> {
        let offset = self.input.offset();
        if self.depth == MAX_DEPTH {
            return Err(self.input.malformed(offset, too_deep()));
        }
        let variant = read_variant(self.input, ty)?;
        let first = self.syntax.contents.reserve(variant.fields());
        let owner = Owner {
            name: variant.name(),
            fields: variant.fields(),
            variant: Some(variant),
            first,
        };
        self.depth += 1;
        self.fields(owner)?;
        self.depth -= 1;
        owner.check_complete(self.syntax, self.input, offset)?;
        Ok(Entry::Fields { variant, first })
    }

    fn edge(&mut self, field: &Field) -> Result<()> {
        let targets = &mut self.syntax.contents.targets;
        if field.is_optional() && self.input.eat_word("_") {
            targets.push(None);
            return Ok(());
        }
        let name = self.input.name()?;
        let target = self.syntax.names.find(name.text);
        if target.is_none() {
            self.syntax.forward.push((targets.len(), name));
        }
        targets.push(target);
        Ok(())
    }
}

pub fn read_variant(input: &mut Scanner<'_>, ty: &EdgesType) -> Result<&'static EdgesVariant> {
    let start = *input;
    let word = input.eat_any_word();
    if let Some(variant) = ty.variants().iter().find(|it| Some(it.name()) == word) {
        return Ok(variant);
    }
    let type_name = ty.name();
    let message = match word {
        Some(name) if ty.is_enum() => {
            let hint = hint(name, ty.variants().iter().map(EdgesVariant::name).collect());
            format!("`{type_name}` has no variant `{name}`; {hint}")
        }
        Some(name) => format!("expected `{type_name}`, found `{name}`"),
        None if ty.is_enum() => {
            return Err(start.expected(&format!("a variant of `{type_name}`")));
        }
        None => return Err(start.expected(&format!("`{type_name}`"))),
    };
    Err(start.mismatch(start.offset(), message))
}

pub fn given_twice(input: &Scanner<'_>, offset: usize, field: &Field) -> Error {
    input.malformed(
        offset,
        format!("the field `{}` is given twice", field.name()),
    )
}

/// Says what there is in place of `name`.
fn hint(name: &str, names: Vec<&str>) -> String {
    match nearest(name, names.iter().copied()) {
        Some(other) => format!("did you mean `{other}`?"),
        None if names.is_empty() => "it has none".to_owned(),
        None => format!("it has `{}`", names.join("`, `")),
    }
}
