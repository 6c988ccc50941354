//! The Java entities that BGV keeps in its pool.

use std::fmt;
use std::sync::Arc;

use super::value::{Repr, Value};

/// An entity's parts are `Value`s that are null, text or other objects. A file may put any of those
/// anywhere.
pub struct Object {
    pub entity: Entity,
    /// The longest chain of objects from this one, which bounds every recursion over them.
    pub height: u32,
}

pub enum Entity {
    Class {
        name: String,
        /// The names of an enum's constants.
        constants: Option<Vec<Value>>,
    },
    Constant {
        class: Value,
        ordinal: i32,
    },
    Method {
        class: Value,
        name: Value,
        signature: Value,
        modifiers: i32,
        code: Option<Vec<u8>>,
    },
    Field {
        class: Value,
        name: Value,
        type_name: Value,
        modifiers: i32,
    },
    Signature {
        parameters: Vec<Value>,
        result: Value,
    },
    Position {
        method: Value,
        bci: i32,
        locations: Vec<SourceRange>,
        caller: Value,
    },
    Node {
        id: i32,
        class: Value,
    },
    NodeClass(NodeClass),
}

pub struct SourceRange {
    pub uri: Value,
    pub language: String,
    pub line: i32,
    pub start: i32,
    pub end: i32,
}

#[derive(Clone)]
pub struct NodeClass {
    pub class: Value,
    pub template: String,
    pub inputs: Vec<Port>,
    pub successors: Vec<Port>,
}

#[derive(Clone)]
pub struct Port {
    pub is_list: bool,
    pub name: Value,
    /// An input's type, such as `Value` or `Memory`. For a successor port, `Child` if it stands for
    /// child edges.
    pub kind: Value,
}

impl Entity {
    pub fn into_value(self) -> Value {
        let highest_part = self.parts().into_iter().map(Value::height).max();
        let object = Object {
            entity: self,
            height: highest_part.unwrap_or(0) + 1,
        };
        Value(Repr::Object(Arc::new(object)))
    }

    pub fn parts(&self) -> Vec<&Value> {
        match self {
            Entity::Class { constants, .. } => constants.iter().flatten().collect(),
            Entity::Constant { class, .. } | Entity::Node { class, .. } => vec![class],
            Entity::Method {
                class,
                name,
                signature,
                ..
            } => vec![class, name, signature],
            Entity::Field {
                class,
                name,
                type_name,
                ..
            } => vec![class, name, type_name],
            Entity::Signature { parameters, result } => parameters.iter().chain([result]).collect(),
            Entity::Position {
                method,
                locations,
                caller,
                ..
            } => {
                let uris = locations.iter().map(|range| &range.uri);
                uris.chain([method, caller]).collect()
            }
            Entity::NodeClass(node_class) => {
                let mut parts = vec![&node_class.class];
                for port in node_class.ports() {
                    parts.extend([&port.name, &port.kind]);
                }
                parts
            }
        }
    }

    pub fn class(name: impl Into<String>) -> Value {
        let class = Entity::Class {
            name: name.into(),
            constants: None,
        };
        class.into_value()
    }

    /// The type of an input, such as `Value`. Viewers expect a constant of an enum there.
    pub fn input_type(name: &str) -> Value {
        let class = Entity::Class {
            name: "InputType".into(),
            constants: Some(vec![Value::text(name)]),
        };
        let class = class.into_value();
        Entity::Constant { class, ordinal: 0 }.into_value()
    }
}

impl Value {
    fn height(&self) -> u32 {
        match &self.0 {
            Repr::Object(object) => object.height,
            _ => 0,
        }
    }

    pub(crate) fn entity(&self) -> Option<&Entity> {
        match &self.0 {
            Repr::Object(object) => Some(&object.entity),
            _ => None,
        }
    }

    pub(crate) fn node_class(&self) -> Option<&NodeClass> {
        match self.entity()? {
            Entity::NodeClass(class) => Some(class),
            _ => None,
        }
    }

    /// The text of a part that should be a string or a class. It never recurses.
    pub(crate) fn part_name(&self) -> &str {
        match self.entity() {
            Some(Entity::Class { name, .. }) => name,
            _ => self.as_str().unwrap_or("?"),
        }
    }
}

impl NodeClass {
    /// A class that viewers caption with `name`.
    pub fn named(name: &str, inputs: Vec<Port>, successors: Vec<Port>) -> Self {
        // Graal's IGV hides a node's own `name` property from templates, so the template is the
        // name itself. It has no escapes, but without one viewers show the class.
        let could_be_template = name.contains("{p#") || name.contains("{i#");
        let template = if could_be_template { "" } else { name };
        NodeClass {
            class: Entity::class(name),
            template: template.to_owned(),
            inputs,
            successors,
        }
    }

    pub fn into_value(self) -> Value {
        Entity::NodeClass(self).into_value()
    }

    /// The input ports, then the successor ports.
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.inputs.iter().chain(&self.successors)
    }

    /// Graal's short name: without the package and the ending `Node`.
    pub fn short_name(&self) -> &str {
        let name = self.class.part_name();
        let simple = name.rsplit(['.', '$']).next().unwrap_or(name);
        match simple.strip_suffix("Node") {
            Some(stem) if !stem.is_empty() => stem,
            _ => simple,
        }
    }
}

impl Object {
    pub fn constant_name(&self) -> Option<&str> {
        let Entity::Constant { class, ordinal } = &self.entity else {
            return None;
        };
        let Entity::Class { constants, .. } = class.entity()? else {
            return None;
        };
        let ordinal = usize::try_from(*ordinal).ok()?;
        match &constants.as_ref()?.get(ordinal)?.0 {
            Repr::Text(name) => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.entity {
            Entity::Class { name, .. } => f.write_str(name),
            Entity::Constant { .. } => f.write_str(self.constant_name().unwrap_or("?")),
            Entity::Method { class, name, .. } | Entity::Field { class, name, .. } => {
                write!(f, "{}.{}", class.part_name(), name.part_name())
            }
            Entity::Signature { parameters, result } => {
                f.write_str("(")?;
                for parameter in parameters {
                    f.write_str(parameter.part_name())?;
                }
                write!(f, "){}", result.part_name())
            }
            Entity::Position { .. } => write_frames(f, &self.entity),
            Entity::Node { id, class } => {
                let name = class.node_class().map_or("?", NodeClass::short_name);
                write!(f, "{id}|{name}")
            }
            Entity::NodeClass(node_class) => f.write_str(node_class.class.part_name()),
        }
    }
}

/// A position and its callers, one to a line.
fn write_frames(f: &mut fmt::Formatter<'_>, position: &Entity) -> fmt::Result {
    let mut frame = Some(position);
    while let Some(Entity::Position {
        method,
        bci,
        locations,
        caller,
    }) = frame
    {
        if let Some(Entity::Method { class, name, .. }) = method.entity() {
            write!(f, "{}.{}", class.part_name(), name.part_name())?;
        }
        for range in locations {
            write!(f, " ({}:{})", range.uri.part_name(), range.line)?;
        }
        write!(f, " [bci {bci}]")?;
        frame = caller.entity();
        if frame.is_some() {
            f.write_str("\n")?;
        }
    }
    Ok(())
}
