//! The readable form of a graph.

use std::fmt::{self, Write};

use super::Graph;
use crate::schema::{
    EdgesVariant, Field, Form, NodeId, Part, Parts, Port, port_slots, without_noting_ids,
};

/// # Printing
///
/// A graph prints one node a line. See also [`display_tree`](Self::display_tree).
impl Graph {
    /// One node as the graph prints it: `%2 = Add(x: %0, y: %1)`.
    ///
    /// # Panics
    /// If the node is dead.
    #[track_caller]
    pub fn display(&self, id: impl Into<NodeId>) -> impl fmt::Display {
        let id = id.into();
        self.assert_live(id);
        NodeLine { graph: self, id }
    }

    /// One field of a node as the graph prints it: `[%0, _]`, or for an `#[edges]` field
    /// `Target(block: %1, arguments: [Value(%2), Immediate(3)])`. A `skip` field is empty.
    ///
    /// # Panics
    /// If the node is dead, or the field is not one of its class's own.
    #[track_caller]
    pub fn display_field(&self, id: impl Into<NodeId>, field: &Field) -> impl fmt::Display {
        let node = self.node(id.into());
        let own = node.class().fields().iter().find(|own| *own == field);
        let Some(field) = own else {
            panic!("`{}` is no field of {}", field.name(), self.label(node.id))
        };
        let holder = node.parts();
        FieldText { holder, field }
    }

    /// Writes `(x: %0, value: 3)`, with data as it debugs.
    pub(crate) fn write_debug_fields(
        &self,
        out: &mut dyn Write,
        id: NodeId,
        is_shown: fn(&Field) -> bool,
    ) -> fmt::Result {
        let mut writer = FieldWriter::debugging(out);
        writer.is_shown = is_shown;
        writer.node(self.node(id).parts())
    }
}

struct NodeLine<'a> {
    graph: &'a Graph,
    id: NodeId,
}

impl fmt::Display for NodeLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NodeLine { graph, id } = *self;
        without_noting_ids(|| {
            write!(f, "{id} = {}", graph.class_of(id))?;
            graph.write_debug_fields(f, id, |_| true)
        })
    }
}

struct FieldText<'a> {
    holder: &'a dyn Parts,
    field: &'static Field,
}

impl fmt::Display for FieldText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        FieldWriter::debugging(f).field(self.holder, self.field)
    }
}

/// Writes the fields of a struct. The text form of a saved graph has the same syntax.
pub struct FieldWriter<'a> {
    pub out: &'a mut dyn Write,
    pub is_shown: fn(&Field) -> bool,
    pub write_target: &'a dyn Fn(&mut dyn Write, NodeId) -> fmt::Result,
    pub write_data: &'a WriteData<'a>,
}

/// Is given the struct or variant that has the data field.
type WriteData<'a> = dyn Fn(&mut dyn Write, &dyn Parts, &'static Field) -> fmt::Result + 'a;

impl<'a> FieldWriter<'a> {
    fn debugging(out: &'a mut dyn Write) -> Self {
        FieldWriter {
            out,
            is_shown: |_| true,
            write_target: &|out, target| write!(out, "{target}"),
            write_data: &|out, holder, field| match holder.__part(field.index()) {
                Part::Data(value) => write!(out, "{value:?}"),
                _ => Ok(()),
            },
        }
    }

    /// Writes `(x: %0, args: [%1, _], value: 3)`, or nothing if there are no fields to show.
    pub fn node(&mut self, node: &dyn Parts) -> fmt::Result {
        match node.__form() {
            Form::Record(record) => self.fields(node, record, true),
            _ => unreachable!("a node is a struct"),
        }
    }

    fn fields(
        &mut self,
        holder: &dyn Parts,
        record: &EdgesVariant,
        has_names: bool,
    ) -> fmt::Result {
        let mut separator = "(";
        for field in record.fields() {
            if field.is_skipped() || !(self.is_shown)(field) {
                continue;
            }
            self.out.write_str(separator)?;
            separator = ", ";
            if has_names {
                self.out.write_str(field.name())?;
                self.out.write_str(": ")?;
            }
            self.field(holder, field)?;
        }
        if separator == "(" {
            return Ok(());
        }
        self.out.write_char(')')
    }

    pub fn field(&mut self, holder: &dyn Parts, field: &'static Field) -> fmt::Result {
        match holder.__part(field.index()) {
            Part::Port(port) if field.is_bracketed() => {
                self.out.write_char('[')?;
                self.slots(port)?;
                self.out.write_char(']')
            }
            Part::Port(port) => self.slots(port),
            Part::Nested(value) => self.nested(value),
            Part::Data(_) => (self.write_data)(self.out, holder, field),
            Part::Hidden => Ok(()),
        }
    }

    fn slots(&mut self, port: &dyn Port) -> fmt::Result {
        for (position, (_, target)) in port_slots(port).enumerate() {
            if position > 0 {
                self.out.write_str(", ")?;
            }
            match target {
                Some(target) => (self.write_target)(self.out, target)?,
                None => self.out.write_char('_')?,
            }
        }
        Ok(())
    }

    fn nested(&mut self, value: &dyn Parts) -> fmt::Result {
        let element = |index| match value.__part(index) {
            Part::Nested(element) => element,
            _ => unreachable!("an element has parts"),
        };
        match value.__form() {
            Form::Record(record) => {
                self.out.write_str(record.name())?;
                self.fields(value, record, !record.is_tuple())
            }
            Form::Optional { is_some: false } => self.out.write_char('_'),
            // Only an `Option` in an `Option` needs to say that the outer one is filled.
            Form::Optional { .. } if matches!(element(0).__form(), Form::Optional { .. }) => {
                self.out.write_str("Some(")?;
                self.nested(element(0))?;
                self.out.write_char(')')
            }
            Form::Optional { .. } => self.nested(element(0)),
            Form::List { len } => {
                self.out.write_char('[')?;
                for index in 0..len {
                    if index > 0 {
                        self.out.write_str(", ")?;
                    }
                    self.nested(element(index))?;
                }
                self.out.write_char(']')
            }
        }
    }
}

/// One node a line, in id order. The alternate form, `{:#}`, adds source locations.
impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for id in self.nodes() {
            write!(f, "{}", self.display(id))?;
            if f.alternate()
                && let Some(location) = self.location(id)
            {
                write!(f, " @ {location}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for id in self.nodes() {
            list.entry(&format_args!("{}", self.display(id)));
        }
        list.finish()
    }
}
