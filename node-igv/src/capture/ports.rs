//! Sorts a node's edges into ports, which are all that the dump formats know.
//!
//! A field of the node's own is a port. Inside an `#[edges]` field, each edge field of each value
//! is one, named by its path, so nodes of one class can differ in their ports:
//!
//! ```text
//! Switch { on, cases: [Target { block, values: [a, b] }, Target { block, values: [] }] }
//!
//! inputs      on, cases[0].values (a list)
//! successors  cases[0].block, cases[1].block
//! ```

use std::borrow::Cow;

use node_runtime::{Arity, Field, FieldKind, Graph, InputKind, NodeId};
use rustc_hash::FxHashMap;

use crate::model::{CHILD_TYPE, Entity, Port, SUCCESSOR_TYPE, Value, top_field};

/// BGV counts ports, and their names in its pool, in 16 bits. A node that would have more gets a
/// list for each path without its indexes, such as `cases[].block`.
const MOST_PORTS: usize = 10_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PortShape {
    name: Cow<'static, str>,
    pub kind: FieldKind,
    input_kind: Option<InputKind>,
    is_list: bool,
}

pub struct FilledPort {
    pub shape: PortShape,
    pub targets: Vec<Option<NodeId>>,
}

impl PortShape {
    fn new(name: impl Into<Cow<'static, str>>, field: &Field) -> Self {
        PortShape {
            name: name.into(),
            kind: field.kind(),
            input_kind: field.input_kind(),
            is_list: !matches!(field.arity(), Arity::One | Arity::Optional),
        }
    }

    pub fn to_port(&self) -> Port {
        let kind = match self.input_kind {
            Some(input_kind) => Entity::input_type(&type_name(input_kind)),
            None if self.kind == FieldKind::Child => Value::text(CHILD_TYPE),
            None => Value::default(),
        };
        Port {
            is_list: self.is_list,
            name: Value::text(&*self.name),
            kind,
        }
    }
}

/// The standard kinds go by Graal's names, which its viewers colour by.
fn type_name(kind: InputKind) -> Cow<'static, str> {
    match kind {
        InputKind::VALUE => "Value".into(),
        InputKind::MEMORY => "Memory".into(),
        InputKind::GUARD => "Guard".into(),
        // In XML these two mark an edge that is no input.
        _ if [SUCCESSOR_TYPE, CHILD_TYPE].contains(&kind.name()) => format!("{kind} input").into(),
        _ => kind.name().into(),
    }
}

/// The inputs, then the successors, then the children, each in declaration order.
pub fn ports_of(graph: &Graph, id: NodeId) -> Vec<FilledPort> {
    let fields = graph.class_of(id).fields();
    let has_nested = fields.iter().any(|it| it.kind() == FieldKind::Nested);
    let mut nested = if has_nested {
        nested_ports(graph, id, fields)
    } else {
        Vec::new()
    };
    if nested.len() > MOST_PORTS {
        nested = merged_by_path(nested);
    }

    let mut nested = nested.into_iter().peekable();
    let mut ports = Vec::new();
    for field in fields {
        match field.kind() {
            FieldKind::Input | FieldKind::Successor | FieldKind::Child => ports.push(FilledPort {
                shape: PortShape::new(field.name(), field),
                targets: graph.targets(id, field).collect(),
            }),
            FieldKind::Nested => {
                let is_inside = |port: &FilledPort| top_field(&port.shape.name) == field.name();
                while let Some(port) = nested.next_if(is_inside) {
                    ports.push(port);
                }
            }
            _ => {}
        }
    }
    ports.sort_by_key(|port| port.shape.kind);
    ports
}

fn nested_ports(graph: &Graph, id: NodeId, own_fields: &[Field]) -> Vec<FilledPort> {
    let mut ports: Vec<FilledPort> = Vec::new();
    for (edge, path) in graph.edges_with_paths(id) {
        if own_fields.get(edge.field.index()) == Some(edge.field) {
            continue;
        }
        let mut shape = PortShape::new(path, edge.field);
        let mut position = 0;
        if shape.is_list {
            position = take_last_index(shape.name.to_mut());
        }
        if ports.last().is_none_or(|last| last.shape != shape) {
            let targets = Vec::new();
            ports.push(FilledPort { shape, targets });
        }
        let targets = &mut ports.last_mut().expect("there is one now").targets;
        targets.resize(position, None);
        targets.push(Some(edge.target));
    }
    ports
}

/// Leaves `cases[2].values` of `cases[2].values[1]`.
fn take_last_index(path: &mut String) -> usize {
    let bracket = path.rfind('[').expect("a slot of a list has an index");
    let index = path[bracket + 1..path.len() - 1].parse();
    path.truncate(bracket);
    index.expect("an index is a number")
}

fn merged_by_path(ports: Vec<FilledPort>) -> Vec<FilledPort> {
    let mut positions = FxHashMap::default();
    let mut merged = Vec::new();
    for FilledPort { mut shape, targets } in ports {
        shape.name = without_indexes(&shape.name).into();
        shape.is_list = true;
        let position = *positions.entry(shape.clone()).or_insert(merged.len());
        if position == merged.len() {
            merged.push(FilledPort { shape, targets });
        } else {
            merged[position].targets.extend(targets);
        }
    }
    merged
}

fn without_indexes(path: &str) -> String {
    let mut parts = path.split('[');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        plain.push('[');
        plain.push_str(part.trim_start_matches(|c: char| c.is_ascii_digit()));
    }
    plain
}
