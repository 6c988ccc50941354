//! Where a part sits in its node, spelled as an edge's path is: `cases[2].arguments[0]`.

use std::fmt;

use crate::schema::{EdgesVariant, Field, Form, Nesting, Part, Parts};

#[derive(Default)]
pub struct Path {
    steps: Vec<Step>,
}

enum Step {
    Field(&'static str),
    Index(usize),
    /// Any element of a list.
    AnyIndex,
    /// The only field of a tuple variant, or what an `Option` holds.
    Unnamed,
}

impl Path {
    /// The way to a field of `holder`, which is the node or a part of it.
    #[cold]
    pub fn to_field(node: &dyn Parts, holder: &dyn Parts, field: &Field) -> Path {
        let mut path = Path::default();
        path.search(node, holder, field);
        path
    }

    fn search(&mut self, value: &dyn Parts, holder: &dyn Parts, wanted: &Field) -> bool {
        let form = value.__form();
        for index in 0..form.part_count() {
            match form {
                Form::Record(variant) => self.push_field(&variant.fields()[index], Some(variant)),
                Form::List { .. } => self.push_index(index),
                Form::Optional { .. } => self.steps.push(Step::Unnamed),
            }
            let is_found = match value.__part(index) {
                Part::Nested(inner) => self.search(inner, holder, wanted),
                _ => std::ptr::addr_eq(value, holder) && form.field(index) == Some(wanted),
            };
            if is_found {
                return true;
            }
            self.pop();
        }
        false
    }

    /// `holder` is `None` for a field of the node itself.
    #[inline]
    pub fn push_field(&mut self, field: &Field, holder: Option<&EdgesVariant>) {
        let is_wrapper = |holder: &EdgesVariant| holder.is_tuple() && holder.fields().len() == 1;
        if !self.steps.is_empty() && holder.is_some_and(is_wrapper) {
            self.steps.push(Step::Unnamed);
        } else {
            self.steps.push(Step::Field(field.name()));
        }
    }

    pub fn push_index(&mut self, index: usize) {
        self.steps.push(Step::Index(index));
    }

    /// Goes through all lists around a type, to any one of their elements.
    pub fn push_any_element(&mut self, mut nesting: &Nesting) {
        loop {
            nesting = match *nesting {
                Nesting::Type(_) => return,
                Nesting::Optional(inner) => inner,
                Nesting::List(inner) | Nesting::Array(inner, _) => {
                    self.steps.push(Step::AnyIndex);
                    inner
                }
            };
        }
    }

    #[inline]
    pub fn pop(&mut self) {
        self.steps.pop();
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps.iter().enumerate() {
            match step {
                Step::Field(name) if position == 0 => f.write_str(name)?,
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::AnyIndex => f.write_str("[_]")?,
                Step::Unnamed => {}
            }
        }
        Ok(())
    }
}
