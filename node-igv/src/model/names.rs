//! The names of BGV's nodes and graphs, made as Graal's IGV makes them (its `ModelBuilder`).

use std::fmt::{self, Write};

use super::node::DumpNode;
use super::object::{Entity, NodeClass};
use super::value::Value;
use crate::error::Result;
use crate::limits;

/// A short reference can stand for a long text, so a template stops being filled in past these.
const LONGEST_NAME: usize = 1000;
const MOST_PLACEHOLDERS: usize = 100;

/// `{p#key}` stands for a property and `{i#port}` for the ids of inputs. Either may end in `/s`,
/// `/m` or `/l`.
struct Placeholder<'a> {
    is_property: bool,
    name: &'a str,
    length: Length,
    /// The template after the closing brace.
    rest: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Short,
    Medium,
    Long,
}

impl<'a> Placeholder<'a> {
    /// The placeholder that starts `text`, which is what follows an opening brace.
    fn parse(text: &'a str) -> Option<Self> {
        let (source, text) = text.split_at_checked(2)?;
        let is_property = match source {
            "p#" => true,
            "i#" => false,
            _ => return None,
        };
        let ends_name = |c: char| !c.is_ascii_alphanumeric() && c != '$' && c != '_';
        let name_len = text.find(ends_name).filter(|&len| len > 0)?;
        let (name, text) = text.split_at(name_len);
        let (length, text) = match text.split_at_checked(2) {
            Some(("/s", text)) => (Length::Short, text),
            Some(("/m", text)) => (Length::Medium, text),
            Some(("/l", text)) => (Length::Long, text),
            _ => (Length::Long, text),
        };
        let rest = text.strip_prefix('}')?;
        Some(Placeholder {
            is_property,
            name,
            length,
            rest,
        })
    }

    fn fill_in(&self, node: &DumpNode, out: &mut impl Write) -> fmt::Result {
        if self.is_property {
            return match node.properties.get(self.name) {
                Some(value) if !value.is_null() => write_as_java(out, value, self.length),
                _ => out.write_str("?"),
            };
        }
        let inputs = node
            .links()
            .filter(|link| !link.is_successor && link.name == self.name);
        for (index, link) in inputs.enumerate() {
            let separator = if index > 0 { ", " } else { "" };
            write!(out, "{separator}{}", link.slot.target_id)?;
        }
        Ok(())
    }
}

impl NodeClass {
    /// The name template, filled in for `node`. Text that is no placeholder stays as it is.
    pub fn name_of(&self, node: &DumpNode) -> String {
        let mut name = Bounded::new(LONGEST_NAME);
        if fill_template(&self.template, node, &mut name).is_err() {
            name.text.push('…');
        }
        if name.text.trim().is_empty() {
            return self.short_name().to_owned();
        }
        name.text
    }
}

fn fill_template(template: &str, node: &DumpNode, out: &mut impl Write) -> fmt::Result {
    let mut rest = template;
    for _ in 0..MOST_PLACEHOLDERS {
        let Some((before, after)) = rest.split_once('{') else {
            break;
        };
        out.write_str(before)?;
        match Placeholder::parse(after) {
            Some(placeholder) => {
                placeholder.fill_in(node, out)?;
                rest = placeholder.rest;
            }
            None => {
                out.write_str("{")?;
                rest = after;
            }
        }
    }
    out.write_str(rest)
}

fn without_package(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

fn write_as_java(out: &mut impl Write, value: &Value, length: Length) -> fmt::Result {
    let write_class = |out: &mut dyn Write, class: &Value| match length {
        Length::Short => out.write_str(without_package(class.part_name())),
        Length::Medium | Length::Long => out.write_str(class.part_name()),
    };
    match value.entity() {
        Some(Entity::Class { .. }) => write_class(out, value),
        Some(Entity::Constant { class, .. }) if length != Length::Short => {
            write!(out, "{}.{value}", without_package(class.part_name()))
        }
        Some(Entity::Field { class, name, .. }) => {
            write_class(out, class)?;
            write!(out, ".{}", name.part_name())
        }
        Some(Entity::Method {
            class,
            name,
            signature,
            ..
        }) => {
            write_class(out, class)?;
            write!(out, ".{}", name.part_name())?;
            if length == Length::Long {
                write_parameters(out, signature)?;
            }
            Ok(())
        }
        Some(Entity::Node { id, class }) => {
            let name = class.node_class().map_or("?", NodeClass::short_name);
            write!(out, "{id} : {name}")
        }
        _ => write!(out, "{value}"),
    }
}

fn write_parameters(out: &mut impl Write, signature: &Value) -> fmt::Result {
    out.write_str("(")?;
    if let Some(Entity::Signature { parameters, .. }) = signature.entity() {
        for (index, parameter) in parameters.iter().enumerate() {
            let separator = if index > 0 { ", " } else { "" };
            write!(out, "{separator}{}", parameter.part_name())?;
        }
    }
    out.write_str(")")
}

/// What a BGV graph's name is made from, since version 3.
#[derive(Clone)]
pub struct Title {
    /// Viewers put it before the name, unless it is negative.
    pub dump_id: i32,
    /// As for Java's `String.format`.
    pub format: String,
    pub arguments: Vec<Value>,
}

impl Title {
    /// The title under which viewers show a graph that has only a name.
    pub fn of_name(name: &str, position: i32) -> Self {
        // Before version 3, and in the XML that Graal's IGV saves, the name starts with its id.
        let has_id = name
            .split_once(':')
            .is_some_and(|(id, _)| id.parse::<u32>().is_ok());
        Title {
            dump_id: if has_id { -1 } else { position },
            // As an argument, the name is safe from being read as a format.
            format: "%s".to_owned(),
            arguments: vec![Value::text(name)],
        }
    }

    /// The format with its arguments in full.
    pub fn name(&self) -> Result<String> {
        let mut name = Bounded::new(limits::TOKEN_BYTES.most());
        match self.fill_in(&mut name, |out, argument| write!(out, "{argument}")) {
            Ok(()) => Ok(name.text),
            Err(fmt::Error) => Err(limits::TOKEN_BYTES.exceeded()),
        }
    }

    /// As viewers show it: after the dump id, and with a phase's class cut down to its name.
    pub fn as_shown(&self) -> String {
        let mut shown = Bounded::new(LONGEST_NAME);
        if self.dump_id >= 0 {
            shown.text = format!("{}: ", self.dump_id);
        }
        let filled = self.fill_in(&mut shown, |out, argument| match argument.entity() {
            Some(Entity::Class { name, .. }) => out.write_str(phase_name(name)),
            _ => write_as_java(out, argument, Length::Long),
        });
        if filled.is_err() {
            shown.text.push('…');
        }
        shown.text
    }

    /// Knows the conversions that dumps use. Surplus arguments are ignored.
    fn fill_in(
        &self,
        out: &mut Bounded,
        write_argument: impl Fn(&mut Bounded, &Value) -> fmt::Result,
    ) -> fmt::Result {
        let mut arguments = self.arguments.iter();
        let mut rest = self.format.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            out.write_str(before)?;
            if after.starts_with(['s', 'd'])
                && let Some(argument) = arguments.next()
            {
                write_argument(out, argument)?;
                rest = &after[1..];
            } else {
                out.write_str("%")?;
                rest = after.strip_prefix('%').unwrap_or(after);
            }
        }
        out.write_str(rest)
    }
}

/// `a.b.LoweringPhase$Round` gives `Lowering`.
fn phase_name(class: &str) -> &str {
    let simple = without_package(class);
    let outer = match simple.split_once('$') {
        Some((outer, _)) if !outer.is_empty() => outer,
        _ => simple,
    };
    outer.strip_suffix("Phase").unwrap_or(outer)
}

/// Text that takes what fits in `most` bytes, and then fails.
struct Bounded {
    text: String,
    most: usize,
}

impl Bounded {
    fn new(most: usize) -> Self {
        let text = String::new();
        Bounded { text, most }
    }
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.most.saturating_sub(self.text.len());
        let fitting = text.floor_char_boundary(room);
        self.text.push_str(&text[..fitting]);
        if fitting < text.len() {
            return Err(fmt::Error);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Port, Properties, Property, RawEdge, Slot, Snapshot};

    fn method() -> Value {
        let signature = Entity::Signature {
            parameters: vec![Value::text("I"), Value::text("J")],
            result: Value::text("V"),
        };
        let method = Entity::Method {
            class: Entity::class("java.util.Map$Entry"),
            name: Value::text("get"),
            signature: signature.into_value(),
            modifiers: 0,
            code: None,
        };
        method.into_value()
    }

    /// The name of a node with the property `key`, and the inputs 7 and 8 on the port `values`.
    fn name(template: &str, value: Value) -> String {
        let port = Port {
            is_list: true,
            name: Value::text("values"),
            kind: Value::default(),
        };
        let mut class = NodeClass::named("a.b.PhiNode", vec![port], Vec::new());
        class.template = template.to_owned();
        let class = class.into_value();
        let name = "key".into();
        let properties = Properties::take(&mut vec![Property { name, value }]);
        let nodes = [1, 7, 8].map(|id| DumpNode::new(id, properties.clone(), class.clone()));
        let edges = [7, 8].map(|target_id| RawEdge {
            holder: 1,
            is_filled: true,
            is_successor: false,
            slot: Slot {
                target_id,
                ..Slot::default()
            },
        });
        let snapshot = Snapshot::assemble(nodes.into(), edges.into(), &mut Vec::new());
        snapshot.graph()[snapshot.node(1).unwrap()]
            .name()
            .into_owned()
    }

    #[test]
    fn a_property_is_shown_at_the_length_asked_for() {
        assert_eq!(name("{p#key/s}", method()), "Map$Entry.get");
        assert_eq!(name("{p#key/m}", method()), "java.util.Map$Entry.get");
        assert_eq!(name("{p#key/l}", method()), "java.util.Map$Entry.get(I, J)");
        assert_eq!(name("{p#key}", method()), "java.util.Map$Entry.get(I, J)");
        assert_eq!(name("New {p#key/s}", Entity::class("a.B")), "New B");
        assert_eq!(name("{p#key/s}", Entity::input_type("Guard")), "Guard");
        assert_eq!(
            name("{p#key}", Entity::input_type("Guard")),
            "InputType.Guard"
        );
        assert_eq!(name("{p#key/s}", Value::text("a.b")), "a.b");
    }

    #[test]
    fn inputs_are_shown_by_id_and_what_is_no_placeholder_stays() {
        assert_eq!(
            name("Phi({i#values}, {p#key})", Value::text("i32")),
            "Phi(7, 8, i32)"
        );
        assert_eq!(name("{p#absent} {p#key}", Value::default()), "? ?");
        assert_eq!(
            name("{x#key} {{p#key}} {p#", Value::text("v")),
            "{x#key} {v} {p#"
        );
        assert_eq!(name("", Value::default()), "Phi");
    }

    #[test]
    fn a_long_name_is_cut() {
        let long = name("{p#key}{p#key}", Value::text("é".repeat(400)));
        assert_eq!(long, "é".repeat(500) + "…");
    }

    #[test]
    fn a_title_has_its_arguments_in_full_or_as_viewers_show_them() {
        let title = Title {
            dump_id: 3,
            format: "After %s, 100%% of %d %s".to_owned(),
            arguments: vec![Entity::class("a.LoweringPhase$Round"), Value::text("7")],
        };
        assert_eq!(
            title.name().unwrap(),
            "After a.LoweringPhase$Round, 100% of 7 %s"
        );
        assert_eq!(title.as_shown(), "3: After Lowering, 100% of 7 %s");
    }

    #[test]
    fn a_name_that_starts_with_its_id_gets_no_second_one() {
        assert_eq!(Title::of_name("7: After X", 0).as_shown(), "7: After X");
        assert_eq!(Title::of_name("After: X", 2).as_shown(), "2: After: X");
    }
}
