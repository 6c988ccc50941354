//! Writes BGV's records.

use node_runtime::Id;
use rustc_hash::FxHashMap;

use super::pool_write::{Pool, Put};
use super::ports::{FilledPorts, MadeClasses};
use super::{LONG_COUNT, MAGIC, record, tag};
use crate::error::{Error, Result};
use crate::hints::NodeHints;
use crate::model::{
    DumpNode, FileBlock, Group, Origin, Properties, Property, Record, Repr, Snapshot, Title, Value,
};

#[derive(Default)]
pub struct Encoder {
    pool: Pool,
    has_started: bool,
    is_version_8: bool,
    graphs: i32,
    classes: MadeClasses,
}

impl Encoder {
    /// Chooses version 8, unless the header has been written.
    pub fn allow_many_properties(&mut self) {
        if !self.has_started {
            self.is_version_8 = true;
        }
    }

    pub fn start(&mut self, out: &mut Vec<u8>) {
        if !self.has_started {
            self.has_started = true;
            let major_version = if self.is_version_8 { 8 } else { 7 };
            out.extend(MAGIC);
            out.extend([major_version, 0]);
        }
    }

    pub fn record(&mut self, out: &mut Vec<u8>, record: &Record) -> Result<()> {
        self.start(out);
        match record {
            Record::Document(properties) => {
                out.push(record::DOCUMENT);
                self.properties(out, properties, &[])?;
            }
            Record::Open(group) => self.open_group(out, group)?,
            Record::Close => out.push(record::CLOSE_GROUP),
            Record::Addendum(_) => {}
            Record::Graph(snapshot) => self.graph(out, snapshot)?,
        }
        Ok(())
    }

    fn open_group(&mut self, out: &mut Vec<u8>, group: &Group) -> Result<()> {
        let name = Value::text(group.name.as_str());
        let origin = group.origin.clone().unwrap_or_else(|| Origin {
            short_name: name.clone(),
            method: Value::default(),
            bci: 0,
        });
        out.push(record::OPEN_GROUP);
        self.pool.reference(out, &name)?;
        self.pool.reference(out, &origin.short_name)?;
        self.pool.reference(out, &origin.method)?;
        out.put_i32(origin.bci);
        self.properties(out, &group.properties, &[])
    }

    pub fn graph(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot) -> Result<()> {
        let title = match &snapshot.title {
            Some(title) => title,
            None => &Title::of_name(snapshot.name(), self.graphs),
        };
        self.graphs += 1;
        // So that memory follows the graph and not the file.
        self.classes = MadeClasses::default();

        out.push(record::GRAPH);
        out.put_i32(title.dump_id);
        out.put_bytes(&title.format);
        out.put_count(title.arguments.len());
        for argument in &title.arguments {
            self.value(out, argument)?;
        }
        self.body(out, snapshot)
            .map_err(|error| error.at(format_args!("graph `{}`", snapshot.name())))
    }

    fn body(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot) -> Result<()> {
        self.properties(out, &snapshot.properties, &snapshot.hints_for_bgv())?;
        let hints = NodeHints::new(snapshot);
        out.put_count(snapshot.graph().len());
        for (id, _) in snapshot.nodes() {
            self.node(out, snapshot, id, &hints.for_bgv(id))?;
        }
        put_blocks(out, &snapshot.blocks);
        Ok(())
    }

    fn node(
        &mut self,
        out: &mut Vec<u8>,
        snapshot: &Snapshot,
        id: Id<DumpNode>,
        hints: &[Property],
    ) -> Result<()> {
        let node = snapshot.at(id);
        if node.id < 0 {
            let message = format!("BGV cannot hold the negative id {}", node.id);
            return Err(Error::unsupported(message));
        }
        let filled = FilledPorts::of(node, &mut self.classes);
        let is_successor = snapshot.graph().predecessors(id).next().is_some();

        out.put_i32(node.id);
        self.pool.reference(out, &filled.class)?;
        out.push((node.has_predecessor || is_successor).into());
        self.properties(out, &node.properties, hints)?;
        for (port, list) in filled.node_class().ports().zip(&filled.lists) {
            if port.is_list {
                out.put_u16(list.len(), "edges in a list")?;
            }
            for target in list {
                out.put_i32(target.map_or(-1, |target| snapshot.at(target).id));
            }
        }
        Ok(())
    }

    fn properties(
        &mut self,
        out: &mut Vec<u8>,
        own: &Properties,
        hints: &[Property],
    ) -> Result<()> {
        let count = own.as_slice().len() + hints.len();
        if self.is_version_8 && count >= LONG_COUNT {
            out.put_u16(LONG_COUNT, "properties")?;
            out.put_count(count);
        } else {
            out.put_u16(count, "properties in version 7")?;
        }
        for property in own.as_slice().iter().chain(hints) {
            self.pool
                .reference(out, &Value::text(property.name.clone()))?;
            self.value(out, &property.value)?;
        }
        Ok(())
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
            Repr::Array { .. } => tag::ARRAY,
            Repr::Graph(_) => tag::GRAPH,
        });
        self.untagged_value(out, value)
    }

    fn untagged_value(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        match &value.0 {
            Repr::Null | Repr::Text(_) | Repr::Object(_) => self.pool.reference(out, value)?,
            Repr::Bool(_) => {}
            Repr::Int(number) => out.put_i32(*number),
            Repr::Long(number) => out.extend(number.to_be_bytes()),
            Repr::Float(number) => out.extend(number.to_be_bytes()),
            Repr::Double(number) => out.extend(number.to_be_bytes()),
            Repr::Array { item_tag, items } => {
                out.push(*item_tag);
                out.put_count(items.len());
                for item in items.iter() {
                    self.untagged_value(out, item)?;
                }
            }
            Repr::Graph(graph) => self.body(out, graph)?,
        }
        Ok(())
    }
}

/// BGV names blocks by number. If any name is no plain number, all are numbered in order.
fn put_blocks(out: &mut Vec<u8>, blocks: &[FileBlock]) {
    let are_numbers = blocks
        .iter()
        .all(|block| plain_number(&block.name).is_some());
    let names = blocks.iter().map(|block| block.name.as_str());
    let positions: FxHashMap<&str, i32> = names.zip(0..).collect();
    let number_of = |name: &str| {
        if are_numbers {
            plain_number(name)
        } else {
            positions.get(name).copied()
        }
    };
    out.put_count(blocks.len());
    for block in blocks {
        let successors = block.successors.iter().filter_map(|name| number_of(name));
        out.put_i32(number_of(&block.name).unwrap_or_default());
        put_numbers(out, &block.nodes);
        put_numbers(out, &successors.collect::<Vec<_>>());
    }
}

/// The number that prints as exactly `name`.
fn plain_number(name: &str) -> Option<i32> {
    let number: i32 = name.parse().ok()?;
    (number.to_string() == name).then_some(number)
}

fn put_numbers(out: &mut Vec<u8>, numbers: &[i32]) {
    out.put_count(numbers.len());
    for &number in numbers {
        out.put_i32(number);
    }
}
