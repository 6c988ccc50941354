//! Writes BGV's records.

use node_runtime::Id;
use rustc_hash::FxHashMap;

use super::pool_write::{Pool, Put};
use super::{MAGIC, record, tag};
use crate::error::{Error, ErrorKind, Result};
use crate::node::DumpNode;
use crate::object::{Entity, NodeClass, Port, value_input};
use crate::snapshot::{FileBlock, Record, Snapshot};
use crate::value::{Properties, Repr, Value};

/// Some viewers read a list's length as signed. A longer list is split over several ports of one name.
const MAX_LIST: usize = i16::MAX as usize;

type Targets = Vec<Option<Id<DumpNode>>>;

#[derive(Default)]
pub struct Encoder {
    pool: Pool,
    has_started: bool,
    is_version_8: bool,
    graphs: i32,
    /// The classes made for nodes from XML, by name.
    classes: FxHashMap<String, Value>,
}

impl Encoder {
    pub fn allow_many_properties(&mut self) {
        self.is_version_8 |= !self.has_started;
    }

    pub fn start(&mut self, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.has_started, true) {
            out.extend(MAGIC);
            out.extend([if self.is_version_8 { 8 } else { 7 }, 0]);
        }
    }

    pub fn structure(&mut self, out: &mut Vec<u8>, record: &Record) -> Result<()> {
        self.start(out);
        match record {
            Record::Document(properties) => {
                out.push(record::DOCUMENT);
                self.properties(out, properties)?;
            }
            Record::Open(group) => {
                let name = Value::text(group.name.as_str());
                let (short_name, method, bci) =
                    group
                        .origin
                        .clone()
                        .unwrap_or((name.clone(), Value::default(), 0));
                out.push(record::OPEN_GROUP);
                [name, short_name, method]
                    .iter()
                    .try_for_each(|value| self.pool.reference(out, value))?;
                out.i32(bci);
                self.properties(out, &group.properties)?;
            }
            Record::Close => out.push(record::CLOSE_GROUP),
            Record::Addendum(_) => {}
            Record::Graph(snapshot) => self.graph(out, snapshot)?,
        }
        Ok(())
    }

    pub fn graph(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot) -> Result<()> {
        // As an argument, a name is safe from being read as a format.
        let own_title = (
            self.graphs,
            "%s".to_owned(),
            vec![Value::text(snapshot.name())],
        );
        let (id, format, arguments) = snapshot.title.as_ref().unwrap_or(&own_title);
        self.graphs += 1;
        self.classes.clear();
        out.push(record::GRAPH);
        out.i32(*id);
        out.bytes(format);
        out.i32(arguments.len() as i32);
        arguments
            .iter()
            .try_for_each(|argument| self.value(out, argument))?;
        self.body(out, snapshot)
            .map_err(|error| error.at(format_args!("graph `{}`", snapshot.name())))
    }

    fn body(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot) -> Result<()> {
        self.properties(out, &snapshot.properties)?;
        out.i32(snapshot.graph().len() as i32);
        snapshot
            .nodes()
            .try_for_each(|(id, _)| self.node(out, snapshot, id))?;
        write_blocks(out, &snapshot.blocks);
        Ok(())
    }

    fn node(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot, id: Id<DumpNode>) -> Result<()> {
        let (graph, node) = (snapshot.graph(), &snapshot.graph()[id]);
        if node.id < 0 {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("BGV cannot hold the negative id {}", node.id),
            ));
        }
        let (mut class, mut lists) = match node.class.node_class() {
            Some(class) => (node.class.clone(), by_port(node, class)),
            None => (
                self.class_named(&node.name()),
                vec![by_slot(node), node.successors.clone()],
            ),
        };
        if lists.iter().any(|list| list.len() > MAX_LIST) {
            (class, lists) = split_long_lists(&class, &lists);
        }
        out.i32(node.id);
        self.pool.reference(out, &class)?;
        out.push((node.has_predecessor || graph.predecessors(id).next().is_some()).into());
        self.properties(out, &node.properties)?;
        for (port, list) in class
            .node_class()
            .iter()
            .flat_map(|it| it.inputs.iter().chain(&it.successors))
            .zip(lists)
        {
            if port.is_list {
                out.u16(list.len(), "edges in a list")?;
            }
            list.iter()
                .for_each(|target| out.i32(target.map_or(-1, |target| graph[target].id)));
        }
        Ok(())
    }

    fn class_named(&mut self, name: &str) -> Value {
        let port = |name: &str, kind| {
            vec![Port {
                is_list: true,
                name: Value::text(name),
                kind,
            }]
        };
        let make = || {
            let (inputs, successors) = (
                port("inputs", value_input()),
                port("successors", Value::default()),
            );
            Entity::NodeClass(NodeClass {
                class: Entity::class(name),
                template: "{p#name}".into(),
                inputs,
                successors,
            })
            .into_value()
        };
        self.classes.get(name).cloned().unwrap_or_else(|| {
            self.classes
                .entry(name.to_owned())
                .or_insert_with(make)
                .clone()
        })
    }

    fn properties(&mut self, out: &mut Vec<u8>, properties: &Properties) -> Result<()> {
        let pairs = properties.pairs();
        if self.is_version_8 && pairs.len() >= 0xffff {
            out.extend([0xff, 0xff]);
            out.i32(pairs.len() as i32);
        } else {
            out.u16(pairs.len(), "properties in version 7")?;
        }
        pairs.iter().try_for_each(|(name, value)| {
            self.pool
                .reference(out, &Value::text(name.clone()))
                .and_then(|()| self.value(out, value))
        })
    }

    fn value(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        out.push(match value.0 {
            Repr::Null | Repr::Text(_) | Repr::Object(_) => tag::POOLED,
            Repr::Bool(true) => tag::TRUE,
            Repr::Bool(false) => tag::FALSE,
            Repr::Int(_) => tag::INT,
            Repr::Long(_) => tag::LONG,
            Repr::Float(_) => tag::FLOAT,
            Repr::Double(_) => tag::DOUBLE,
            Repr::Array(..) => tag::ARRAY,
            Repr::Graph(_) => tag::GRAPH,
        });
        self.untagged(out, value)
    }

    fn untagged(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        match &value.0 {
            Repr::Null | Repr::Text(_) | Repr::Object(_) => self.pool.reference(out, value)?,
            Repr::Bool(_) => {}
            Repr::Int(number) => out.i32(*number),
            Repr::Long(number) => out.extend(number.to_be_bytes()),
            Repr::Float(number) => out.extend(number.to_be_bytes()),
            Repr::Double(number) => out.extend(number.to_be_bytes()),
            Repr::Array(element, items) => {
                out.push(*element);
                out.i32(items.len() as i32);
                items.iter().try_for_each(|item| self.untagged(out, item))?;
            }
            Repr::Graph(graph) => self.body(out, graph)?,
        }
        Ok(())
    }
}

fn by_port(node: &DumpNode, class: &NodeClass) -> Vec<Targets> {
    let mut lists = vec![Vec::new(); class.inputs.len() + class.successors.len()];
    for (position, (&target, slot)) in node
        .inputs
        .iter()
        .chain(&node.successors)
        .zip(&node.slots)
        .enumerate()
    {
        lists[slot.port as usize
            + if position < node.inputs.len() {
                0
            } else {
                class.inputs.len()
            }]
        .push(target);
    }
    lists
}

/// XML's inputs at the positions of their slots, as far as those are distinct and small.
fn by_slot(node: &DumpNode) -> Targets {
    let mut list = Vec::new();
    for (&target, slot) in node.inputs.iter().zip(&node.slots) {
        let index = usize::try_from(slot.index)
            .ok()
            .filter(|&index| index < list.len() + 256);
        list.resize(list.len().max(index.unwrap_or(0)), None);
        list.push(target);
    }
    list
}

fn split_long_lists(class: &Value, lists: &[Targets]) -> (Value, Vec<Targets>) {
    let mut class = class
        .node_class()
        .expect("every node is given a class")
        .clone();
    let (mut lists, mut pieces) = (lists.iter(), Vec::new());
    for ports in [&mut class.inputs, &mut class.successors] {
        for (port, list) in std::mem::take(ports).into_iter().zip(&mut lists) {
            for piece in list
                .chunks(MAX_LIST)
                .chain(list.is_empty().then_some(&[][..]))
            {
                ports.push(port.clone());
                pieces.push(piece.to_vec());
            }
        }
    }
    (Entity::NodeClass(class).into_value(), pieces)
}

/// BGV names blocks by number. If any name is no plain number, all are numbered in order.
fn write_blocks(out: &mut Vec<u8>, blocks: &[FileBlock]) {
    let as_number = |name: &str| {
        name.parse::<i32>()
            .ok()
            .filter(|number| number.to_string() == name)
    };
    let are_numbers = blocks.iter().all(|block| as_number(&block.name).is_some());
    let positions: FxHashMap<_, _> = blocks
        .iter()
        .map(|block| block.name.as_str())
        .zip(0..)
        .collect();
    let number = |name: &str| {
        if are_numbers {
            as_number(name)
        } else {
            positions.get(name).copied()
        }
    };
    out.i32(blocks.len() as i32);
    for block in blocks {
        out.i32(number(&block.name).unwrap_or_default());
        for ids in [
            &block.nodes,
            &block
                .successors
                .iter()
                .filter_map(|name| number(name))
                .collect(),
        ] {
            out.i32(ids.len() as i32);
            ids.iter().for_each(|&id| out.i32(id));
        }
    }
}
