//! The Java entities that BGV keeps in its pool.

use std::fmt;

use crate::value::{Repr, Value};

/// A part is a `Value` that is null, text or another object. A file may put any of those anywhere.
pub struct Object {
    pub entity: Entity,
    /// The longest chain of objects from this one, which bounds every recursion over them.
    pub height: u32,
}

pub enum Entity {
    Class {
        name: String,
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
    /// The line, and the first and last offset.
    pub numbers: [i32; 3],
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
    /// An input's type, such as `Value` or `Memory`. For a successor port, `Child` if it stands for child edges.
    pub kind: Value,
}

impl Entity {
    pub fn into_value(self) -> Value {
        let height = |value: &Value| {
            if let Repr::Object(object) = &value.0 {
                object.height
            } else {
                0
            }
        };
        let highest = match &self {
            Entity::Class { constants, .. } => constants.iter().flatten().map(height).max(),
            Entity::Constant { class, .. } | Entity::Node { class, .. } => Some(height(class)),
            Entity::Method {
                class,
                name,
                signature: third,
                ..
            }
            | Entity::Field {
                class,
                name,
                type_name: third,
                ..
            } => [class, name, third].into_iter().map(height).max(),
            Entity::Signature { parameters, result } => {
                parameters.iter().chain([result]).map(height).max()
            }
            Entity::Position {
                method,
                locations,
                caller,
                ..
            } => locations
                .iter()
                .map(|it| &it.uri)
                .chain([method, caller])
                .map(height)
                .max(),
            Entity::NodeClass(NodeClass {
                class,
                inputs,
                successors,
                ..
            }) => inputs
                .iter()
                .chain(successors)
                .flat_map(|port| [&port.name, &port.kind])
                .chain([class])
                .map(height)
                .max(),
        };
        Value(Repr::Object(
            Object {
                entity: self,
                height: highest.unwrap_or(0) + 1,
            }
            .into(),
        ))
    }

    pub fn class(name: impl Into<String>) -> Value {
        Entity::Class {
            name: name.into(),
            constants: None,
        }
        .into_value()
    }
}

impl Value {
    pub(crate) fn entity(&self) -> Option<&Entity> {
        if let Repr::Object(object) = &self.0 {
            Some(&object.entity)
        } else {
            None
        }
    }

    pub(crate) fn node_class(&self) -> Option<&NodeClass> {
        if let Entity::NodeClass(class) = self.entity()? {
            Some(class)
        } else {
            None
        }
    }

    /// The text of a part that should be a string or a class. It never recurses.
    pub(crate) fn part_name(&self) -> &str {
        if let Some(Entity::Class { name, .. }) = self.entity() {
            name
        } else {
            self.as_str().unwrap_or("?")
        }
    }
}

impl NodeClass {
    /// Graal's short name: without the package and the ending `Node`.
    pub fn short_name(&self) -> &str {
        let name = self.class.part_name();
        let simple = name.rsplit(['.', '$']).next().unwrap_or(name);
        simple
            .strip_suffix("Node")
            .filter(|rest| !rest.is_empty())
            .unwrap_or(simple)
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
        if let Repr::Text(name) = &constants.as_ref()?.get(usize::try_from(*ordinal).ok()?)?.0 {
            Some(name)
        } else {
            None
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
                parameters
                    .iter()
                    .try_for_each(|parameter| f.write_str(parameter.part_name()))?;
                write!(f, "){}", result.part_name())
            }
            Entity::Position { .. } => write_frames(f, &self.entity),
            Entity::Node { id, class } => write!(
                f,
                "{id}|{}",
                class.node_class().map_or("?", NodeClass::short_name)
            ),
            Entity::NodeClass(class) => f.write_str(class.class.part_name()),
        }
    }
}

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
        locations
            .iter()
            .try_for_each(|range| write!(f, " ({}:{})", range.uri.part_name(), range.numbers[0]))?;
        frame = caller.entity();
        write!(f, " [bci {bci}]{}", if frame.is_some() { "\n" } else { "" })?;
    }
    Ok(())
}

/// The type of a plain input. Viewers expect a constant of an enum here.
pub fn value_input() -> Value {
    static VALUE: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| {
        let class = Entity::Class {
            name: "InputType".into(),
            constants: Some(vec![Value::text("Value")]),
        }
        .into_value();
        Entity::Constant { class, ordinal: 0 }.into_value()
    });
    VALUE.clone()
}
