//! Writing one line: a function's header, a label or an instruction.

use std::ops::Range;

use super::holder::Holder;
use super::names::{Names, is_inline};
use super::spelling::{argument_list, bare_list, class_name, positional, type_text, with_sigil};
use super::ways::Ways;
use crate::graph::{Graph, PrintedLine};
use crate::schema::{
    Callee, EdgesVariant, Field, FieldKind, Form, Id, NodeId, Part, Parts, Port, Results, Type,
    port_slots,
};
use crate::ssa::{Block, Function, Parameter, Target};

pub struct LineWriter<'a> {
    graph: &'a Graph,
    names: &'a Names,
    out: String,
    mentions: Vec<(Range<usize>, NodeId)>,
    ways: Ways,
}

impl<'a> LineWriter<'a> {
    pub fn new(graph: &'a Graph, names: &'a Names) -> Self {
        LineWriter {
            graph,
            names,
            out: String::with_capacity(48),
            mentions: Vec::new(),
            ways: Ways::default(),
        }
    }

    pub fn after(mut self, text: &str) -> Self {
        self.out.push_str(text);
        self
    }

    pub fn finish(self, subject: Option<NodeId>) -> PrintedLine {
        PrintedLine {
            subject,
            code: self.out,
            mentions: self.mentions,
            ways: self.ways.finish(),
            ..PrintedLine::default()
        }
    }

    pub fn header(mut self, id: Id<Function>, has_body: bool) -> PrintedLine {
        let graph = self.graph;
        let function = &graph[id];
        let name = with_sigil('@', &function.name);
        self.out.extend(["function ", &name, "("]);
        match function.blocks.first() {
            Some(entry) => self.parameters(&graph[entry].parameters),
            None => self.types(&function.parameters),
        }
        self.out.push(')');
        if !function.results.is_empty() {
            self.out.push_str(" -> ");
            self.types(&function.results);
        }
        if has_body {
            self.out.push_str(" {");
        }
        self.finish(Some(id.into()))
    }

    pub fn label(mut self, block: Id<Block>, parameters: &[Id<Parameter>]) -> PrintedLine {
        self.operand(Some(block.into()));
        if !parameters.is_empty() {
            self.out.push('(');
            self.parameters(parameters);
            self.out.push(')');
        }
        self.after(":").finish(Some(block.into()))
    }

    pub fn value(mut self, id: NodeId) -> String {
        self.operand(Some(id));
        self.out
    }

    /// Without its regions.
    pub fn instruction(mut self, id: NodeId) -> Self {
        self.results(id);
        self.out.push_str(&class_name(self.graph.class_of(id)));
        self.out.push(' ');
        self.node_fields(id);
        self.out.truncate(self.out.trim_end().len());
        self
    }

    /// What stands before the class, if anything does.
    fn results(&mut self, id: NodeId) {
        let picks = self.names.picks_of(id);
        if self.names.by_node.get(id).is_some() {
            self.operand(Some(id));
        } else if picks.is_empty() {
            return;
        } else {
            let mut results = vec![None; self.graph.results(id).count()];
            for &pick in picks {
                results[self.graph[pick].index as usize] = Some(pick.into());
            }
            self.separated(results, Self::operand);
        }
        self.out.push_str(" = ");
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

    /// A control character is escaped, since it could break the line.
    fn data(&mut self, text: &str) {
        for c in text.chars() {
            if c.is_control() {
                self.out.extend(c.escape_default());
            } else {
                self.out.push(c);
            }
        }
    }

    fn types(&mut self, types: &[Type]) {
        self.separated(types, |line, &ty| line.data(&type_text(ty)));
    }

    fn parameters(&mut self, parameters: &[Id<Parameter>]) {
        self.separated(parameters, |line, &parameter| {
            line.operand(Some(parameter.into()));
            line.out.push_str(": ");
            line.types(&[line.graph[parameter].ty]);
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
        let start = self.out.len();
        let Names {
            by_node, constants, ..
        } = self.names;
        match by_node.get(id).or_else(|| constants.get(&id)) {
            Some(name) => self.out.push_str(name),
            None => self.constant(id),
        }
        self.mentions.push((start..self.out.len(), id));
    }

    fn constant(&mut self, id: NodeId) {
        let class = self.graph.class_of(id);
        self.out.push_str(&class_name(class));
        let has_fields = class.fields().iter().any(|field| !field.is_skipped());
        if has_fields && is_inline(self.graph, id) {
            self.out.push('(');
            self.node_fields(id);
            self.out.push(')');
        }
    }

    /// It recurses on an `#[edges]` value, as `Drop` does.
    fn part(&mut self, holder: Holder<'_>, index: usize) {
        let field = holder.parts.__form().field(index);
        let way_count = self.ways.count();
        let mut is_list = false;
        match holder.parts.__part(index) {
            Part::Port(port) => {
                is_list = field.is_none_or(Field::is_bracketed);
                self.port(port, is_list);
                if field.is_some_and(|field| field.kind() == FieldKind::Successor) {
                    let successors = port_slots(port).filter_map(|(_, target)| target);
                    successors.for_each(|successor| self.ways.push(successor));
                }
            }
            Part::Nested(inner) => {
                is_list = matches!(inner.__form(), Form::List { .. });
                self.nested(holder.inside(index, inner));
            }
            Part::Data(value) => self.data(&holder.data(index, value)),
            Part::Hidden => {}
        }
        // The fields of a tuple have only numbers.
        let is_word = |name: &&str| !name.starts_with(|c: char| c.is_ascii_digit());
        let has_new_way = self.ways.count() > way_count;
        if has_new_way
            && !is_list
            && let Some(name) = field.map(Field::name).filter(is_word)
        {
            self.ways.label_only_since(way_count, || name.to_owned());
        }
    }

    fn port(&mut self, port: &dyn Port, is_list: bool) {
        let [open, close] = if is_list { ["[", "]"] } else { ["", ""] };
        self.out.push_str(open);
        self.operands(port);
        self.out.push_str(close);
    }

    fn nested(&mut self, holder: Holder<'_>) {
        if let Some(target) = holder.parts.__as_any().downcast_ref::<Target>() {
            return self.target(target);
        }
        let form = holder.parts.__form();
        let [open, close] = match form {
            Form::Record(variant) => return self.record(holder, variant),
            Form::List { .. } => ["[", "]"],
            Form::Optional { is_some: false } => ["_", ""],
            Form::Optional { .. } if holds_option(holder.parts) => ["Some(", ")"],
            Form::Optional { .. } => ["", ""],
        };
        self.out.push_str(open);
        self.separated(0..form.part_count(), |line, index| line.part(holder, index));
        self.out.push_str(close);
    }

    fn record(&mut self, holder: Holder<'_>, variant: &EdgesVariant) {
        self.out.push_str(variant.name());
        let mut fields = variant
            .fields()
            .iter()
            .filter(|it| !it.is_skipped())
            .peekable();
        if fields.peek().is_none() {
            return;
        }
        let way_count = self.ways.count();
        let mut data = Vec::new();
        self.out.push('(');
        self.separated(fields, |line, field| {
            let start = line.out.len();
            line.part(holder, field.index());
            if matches!(holder.parts.__part(field.index()), Part::Data(_)) {
                data.push(start..line.out.len());
            }
        });
        self.out.push(')');

        self.ways.label_only_since(way_count, || {
            let data: Vec<_> = data.into_iter().map(|span| &self.out[span]).collect();
            if data.is_empty() {
                return variant.name().to_owned();
            }
            format!("{}({})", variant.name(), data.join(", "))
        });
    }

    fn target(&mut self, target: &Target) {
        self.operand(Some(target.block.into()));
        self.ways.push(target.block.into());
        if !target.arguments.is_empty() {
            self.out.push('(');
            self.separated(&target.arguments, |line, &it| line.operand(Some(it)));
            self.out.push(')');
        }
    }
}

/// Only an `Option` in an `Option` needs to say that the outer one is filled.
fn holds_option(filled: &dyn Parts) -> bool {
    let Part::Nested(inner) = filled.__part(0) else {
        return false;
    };
    matches!(inner.__form(), Form::Optional { .. })
}
