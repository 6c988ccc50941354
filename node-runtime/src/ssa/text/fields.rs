//! Writing one line: a function's header, a label or an instruction.

use std::fmt::Debug;

use super::names::{Names, is_inline};
use super::spelling::{argument_list, bare_list, class_name, positional, type_text, with_sigil};
use crate::graph::Graph;
use crate::schema::{
    Callee, Field, Form, Id, NodeId, Part, Parts, Port, Results, Type, port_slots,
};
use crate::ssa::{Block, Function, Target};

/// A node, or a struct or variant inside it.
#[derive(Clone, Copy)]
struct Holder<'a> {
    parts: &'a dyn Parts,
    /// `None` if its class lacks `persist`.
    #[cfg(feature = "persist")]
    codec: Option<crate::persist::codec::Codec>,
}

impl<'a> Holder<'a> {
    fn of(graph: &'a Graph, id: NodeId) -> Self {
        let node = graph.node(id);
        Holder {
            parts: node.parts(),
            #[cfg(feature = "persist")]
            codec: crate::persist::codec::ClassCodec::of(node.class()).map(|codec| codec.fields),
        }
    }

    /// For the part with this index.
    fn inside(self, index: usize, parts: &'a dyn Parts) -> Self {
        _ = index;
        Holder {
            parts,
            #[cfg(feature = "persist")]
            codec: match self.parts.__form() {
                Form::Record(variant) => self.codec.map(|it| it.inside(variant.index(), index)),
                _ => self.codec,
            },
        }
    }

    /// The field's value through serde, if that reads back.
    #[cfg(feature = "persist")]
    fn saved(self, field: &Field) -> Option<String> {
        let mut text = String::new();
        let out = crate::persist::codec::ValueWriter::Ron(&mut text);
        (self.codec?.save)(self.parts, field.index(), out).ok()?;
        if super::read::holds::<Type>(field) {
            return ron::from_str(&text).ok().map(type_text);
        }
        Some(text)
    }

    #[cfg(not(feature = "persist"))]
    fn saved(self, _: &Field) -> Option<String> {
        None
    }
}

pub struct LineWriter<'a> {
    graph: &'a Graph,
    names: &'a Names,
    out: String,
}

impl<'a> LineWriter<'a> {
    pub fn new(graph: &'a Graph, names: &'a Names) -> Self {
        let out = String::new();
        LineWriter { graph, names, out }
    }

    pub fn header(mut self, function: &Function, entry: Option<Id<Block>>) -> String {
        self.out
            .extend(["function ", &with_sigil('@', &function.name), "("]);
        match entry {
            Some(entry) => self.parameters(entry),
            None => self.types(&function.parameters),
        }
        self.out.push(')');
        if !function.results.is_empty() {
            self.out.push_str(" -> ");
            self.types(&function.results);
        }
        if entry.is_some() {
            self.out.push_str(" {");
        }
        self.out
    }

    /// The entry's parameters are in the header.
    pub fn label(mut self, block: Id<Block>, is_entry: bool) -> String {
        self.operand(Some(block.into()));
        if !is_entry && !self.graph[block].parameters.is_empty() {
            self.out.push('(');
            self.parameters(block);
            self.out.push(')');
        }
        self.out + ":"
    }

    pub fn value(mut self, id: NodeId) -> String {
        self.operand(Some(id));
        self.out
    }

    pub fn instruction(mut self, id: NodeId) -> String {
        let names = self.names;
        let results = 0..self.graph.results(id).count();
        let picked = results.map(|index| names.of_result(id, index));
        if let Some(name) = names.get(id) {
            self.out.extend([name, " = "]);
        } else if picked.clone().any(|name| name.is_some()) {
            self.separated(picked, |line, name| line.out.push_str(name.unwrap_or("_")));
            self.out.push_str(" = ");
        }
        self.out.push_str(&class_name(self.graph.class_of(id)));
        self.out.push(' ');
        self.node_fields(id);
        self.out.truncate(self.out.trim_end().len());
        self.out
    }

    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.out.push_str(", ");
            }
            write(self, item);
        }
    }

    fn types(&mut self, types: &[Type]) {
        self.separated(types, |line, &ty| line.out.push_str(&type_text(ty)));
    }

    fn parameters(&mut self, block: Id<Block>) {
        let graph = self.graph;
        self.separated(&graph[block].parameters, |line, &parameter| {
            line.operand(Some(parameter.into()));
            line.out.extend([": ", &type_text(graph[parameter].ty)]);
        });
    }

    fn node_fields(&mut self, id: NodeId) {
        let class = self.graph.class_of(id);
        let holder = Holder::of(self.graph, id);
        let arguments = argument_list(class);
        let fields = positional(class).filter(|&field| Some(field) != arguments);
        self.separated(fields, |line, field| {
            match holder.parts.__part(field.index()) {
                Part::Port(list) if Some(field) == bare_list(class) => line.operands(list),
                _ if Some(field.index()) == class.meaning.callee_field => line.call(id, arguments),
                _ => line.part(holder, field.index()),
            }
        });
        if let Some(index) = class.meaning.result_field {
            self.result_types(id, holder, index);
        }
    }

    fn call(&mut self, id: NodeId, arguments: Option<&Field>) {
        self.out.push_str(&match self.graph.callee(id) {
            Some(Callee::Name(name)) => with_sigil('@', name),
            Some(Callee::Number(number)) => format!("@{number}"),
            None => "_".to_owned(),
        });
        if let Some(arguments) = arguments {
            self.out.push('(');
            self.operands(self.graph.own_port(id, arguments));
            self.out.push(')');
        }
    }

    fn result_types(&mut self, id: NodeId, holder: Holder<'_>, field: usize) {
        let results = self.graph.results(id);
        if results.count() == 0 {
            return;
        }
        if !self.out.ends_with([' ', '(']) {
            self.out.push(' ');
        }
        self.out.push_str(": ");
        match (results, self.graph.type_within(id, 0)) {
            (Results::List(types), _) => self.types(types),
            (_, Some(ty)) => self.types(&[ty]),
            // The field holds an id.
            (_, None) => self.part(holder, field),
        }
    }

    fn operands(&mut self, list: &dyn Port) {
        self.separated(port_slots(list), |line, (_, target)| line.operand(target));
    }

    fn operand(&mut self, target: Option<NodeId>) {
        let Some(id) = target else {
            return self.out.push('_');
        };
        if let Some(name) = self.names.get(id) {
            return self.out.push_str(name);
        }
        let class = self.graph.class_of(id);
        self.out.push_str(&class_name(class));
        if is_inline(self.graph, id) && class.fields().iter().any(|field| !field.is_skipped()) {
            self.out.push('(');
            self.node_fields(id);
            self.out.push(')');
        }
    }

    /// It recurses on an `#[edges]` value, as `Drop` does.
    fn part(&mut self, holder: Holder<'_>, index: usize) {
        let field = holder.parts.__form().field(index);
        match (holder.parts.__part(index), field) {
            (Part::Port(port), Some(field)) if !field.is_bracketed() => {
                self.operands(port);
            }
            (Part::Port(list), _) => {
                self.out.push('[');
                self.operands(list);
                self.out.push(']');
            }
            (Part::Nested(inner), _) => self.nested(holder.inside(index, inner)),
            (Part::Data(value), _) => self.data(field.and_then(|it| holder.saved(it)), value),
            (Part::Hidden, _) => {}
        }
    }

    /// A control character is escaped, since it could break the line.
    fn data(&mut self, saved: Option<String>, value: &dyn Debug) {
        for c in saved.unwrap_or_else(|| format!("{value:?}")).chars() {
            if c.is_control() {
                self.out.extend(c.escape_default());
            } else {
                self.out.push(c);
            }
        }
    }

    fn nested(&mut self, holder: Holder<'_>) {
        if let Some(target) = holder.parts.__as_any().downcast_ref::<Target>() {
            return self.target(target);
        }
        let form = holder.parts.__form();
        let is_shown = |&index: &usize| form.field(index).is_none_or(|it| !it.is_skipped());
        let parts = (0..form.part_count()).filter(is_shown);
        let [open, close] = match form {
            Form::List { .. } => ["[", "]"],
            Form::Optional { is_some: false } => ["_", ""],
            Form::Optional { .. } if holds_option(holder.parts) => ["Some(", ")"],
            Form::Optional { .. } => ["", ""],
            Form::Record(variant) => {
                self.out.push_str(variant.name());
                if parts.clone().next().is_some() {
                    ["(", ")"]
                } else {
                    ["", ""]
                }
            }
        };
        self.out.push_str(open);
        self.separated(parts, |line, index| line.part(holder, index));
        self.out.push_str(close);
    }

    fn target(&mut self, target: &Target) {
        self.operand(Some(target.block.into()));
        if !target.arguments.is_empty() {
            self.out.push('(');
            self.separated(&target.arguments, |line, &it| line.operand(Some(it)));
            self.out.push(')');
        }
    }
}

/// Only an `Option` in an `Option` needs to say that the outer one is filled.
fn holds_option(filled: &dyn Parts) -> bool {
    matches!(filled.__part(0), Part::Nested(inner) if matches!(inner.__form(), Form::Optional { .. }))
}
