//! Reads BGV's records, versions 1 to 8.

use std::io::BufRead;
use std::sync::Arc;

use super::pool_read::{Input, unknown};
use super::{LONG_COUNT, MAGIC, record, tag};
use crate::budget::cost;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::model::{
    DumpNode, FileBlock, Group, Origin, Port, Properties, Property, RawEdge, Record, Repr, Slot,
    Snapshot, Title, Value,
};
use crate::source::Stream;

pub struct Parser<'a> {
    input: Input<'a>,
    groups: Vec<OpenGroup>,
    /// Whether a later header has ended the open groups, whose `Close` records are still to come.
    are_groups_ended: bool,
    /// How many graphs are being read as the values of properties, one inside the other.
    graph_depth: usize,
    warnings: Vec<Error>,
    /// The first thing in the file that a copy would lack.
    omission: Option<Error>,
}

struct OpenGroup {
    group: Arc<Group>,
    /// The memory that it holds, with the groups around it.
    bytes: usize,
}

impl<'a> Parser<'a> {
    /// The stream must start with the magic.
    pub fn new(stream: Stream<'a>) -> Result<Self> {
        let mut parser = Parser {
            input: Input::new(stream),
            groups: Vec::new(),
            are_groups_ended: false,
            graph_depth: 0,
            warnings: Vec::new(),
            omission: None,
        };
        parser.input.array::<{ MAGIC.len() }>()?;
        parser.version().map_err(|error| error.at("byte 4"))?;
        Ok(parser)
    }

    pub fn major_version(&self) -> u8 {
        self.input.major_version
    }

    pub fn first_omission(&self) -> Option<&Error> {
        self.omission.as_ref()
    }

    fn version(&mut self) -> Result<()> {
        let [major, minor] = self.input.array()?;
        if !(1..=8).contains(&major) {
            let message = format!("this is BGV {major}.{minor}; versions 1 to 8 can be read");
            return Err(Error::unsupported(message));
        }
        self.input.major_version = major;
        Ok(())
    }

    pub fn next(&mut self, warnings: &mut Vec<Error>) -> Result<Option<Record>> {
        let result = self.record();
        warnings.append(&mut self.warnings);
        warnings.extend(self.input.take_warning());
        result.map_err(|error| error.at(format_args!("byte {}", self.input.source.offset())))
    }

    fn record(&mut self) -> Result<Option<Record>> {
        loop {
            if self.are_groups_ended && self.groups.pop().is_some() {
                return Ok(Some(Record::Close));
            }
            self.are_groups_ended = false;
            self.input.start_record(self.group_bytes());
            if self.input.source.fill_buf()?.is_empty() {
                if self.groups.is_empty() {
                    return Ok(None);
                }
                let message = "the file ends inside a group, so it may be cut short";
                return Err(Error::new(ErrorKind::CutShort, message));
            }
            match self.input.u8()? {
                record::OPEN_GROUP => return Ok(Some(Record::Open(self.group()?))),
                record::GRAPH => return Ok(Some(Record::Graph(Box::new(self.graph()?)))),
                record::CLOSE_GROUP if self.groups.is_empty() => {}
                record::CLOSE_GROUP => {
                    self.groups.pop();
                    return Ok(Some(Record::Close));
                }
                record::DOCUMENT if self.major_version() >= 7 => {
                    return Ok(Some(Record::Document(self.properties()?)));
                }
                first if first == MAGIC[0] => self.later_header()?,
                other => return Err(unknown("record", other)),
            }
        }
    }

    fn group_bytes(&self) -> usize {
        self.groups.last().map_or(0, |open| open.bytes)
    }

    /// Dumps can be joined end to end, and the earlier one may leave groups open. The first byte of
    /// this header has been read.
    fn later_header(&mut self) -> Result<()> {
        let rest: [u8; MAGIC.len() - 1] = self.input.array()?;
        if rest != MAGIC[1..] {
            return Err(unknown("record", MAGIC[0]));
        }
        self.are_groups_ended = true;
        self.version()
    }

    fn group(&mut self) -> Result<Arc<Group>> {
        let bytes_before = self.input.budget.bytes();
        let name = self.input.reference()?.part_name().to_owned();
        self.input.budget.spend(cost::text(name.len()))?;
        let origin = Origin {
            short_name: self.input.reference()?,
            method: self.input.reference()?,
            bci: self.input.i32()?,
        };
        let group = Arc::new(Group {
            name,
            properties: self.properties()?,
            origin: Some(origin),
            extras: Vec::new(),
        });
        let own_bytes = self.input.budget.bytes() - bytes_before;
        self.groups.push(OpenGroup {
            group: group.clone(),
            bytes: self.group_bytes() + own_bytes,
        });
        limits::NESTING.check(self.groups.len())?;
        Ok(group)
    }

    fn graph(&mut self) -> Result<Snapshot> {
        let title = if self.major_version() >= 3 {
            Some(self.title()?)
        } else {
            None
        };
        let name = match &title {
            Some(title) => title.name()?,
            None => self.input.reference()?.part_name().to_owned(),
        };
        let mut snapshot = self.body()?;
        snapshot.name = name;
        snapshot.title = title;
        snapshot.groups = self.groups.iter().map(|open| open.group.clone()).collect();
        Ok(snapshot)
    }

    fn title(&mut self) -> Result<Title> {
        let dump_id = self.input.i32()?;
        let format = self.input.string()?;
        let mut arguments = Vec::new();
        for _ in 0..self.input.count(limits::ITEMS)? {
            let argument = self.value()?;
            self.input
                .budget
                .push(&mut arguments, argument, cost::ITEM)?;
        }
        Ok(Title {
            dump_id,
            format,
            arguments,
        })
    }

    fn body(&mut self) -> Result<Snapshot> {
        let properties = self.properties()?;
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        let node_count = self.input.count(limits::NODES)?;
        self.input.budget.add_nodes(node_count)?;
        for _ in 0..node_count {
            nodes.push(self.node(&mut edges)?);
        }
        nodes.sort_by_key(|node| node.id);
        if let Some(twins) = nodes.windows(2).find(|pair| pair[0].id == pair[1].id) {
            let id = twins[0].id;
            return Err(Error::malformed(format!("two nodes have the id {id}")));
        }
        let blocks = self.input.counted_list(block)?;

        let mut snapshot = Snapshot::assemble(nodes, edges, &mut self.warnings);
        snapshot.properties = properties;
        snapshot.blocks = blocks;
        Ok(snapshot)
    }

    fn node(&mut self, edges: &mut Vec<RawEdge>) -> Result<DumpNode> {
        let id = self.input.i32()?;
        let class = self.input.reference()?;
        let has_predecessor = self.input.bool()?;
        let Some(node_class) = class.node_class() else {
            return Err(Error::malformed(format!("node {id} has no node class")));
        };
        let properties = self.properties()?;
        self.edges(id, &node_class.inputs, false, edges)?;
        self.edges(id, &node_class.successors, true, edges)?;

        let mut node = DumpNode::new(id, properties, class);
        node.has_predecessor = has_predecessor;
        Ok(node)
    }

    /// Appends a node's inputs, or its successors.
    fn edges(
        &mut self,
        holder: i32,
        ports: &[Port],
        is_successor: bool,
        edges: &mut Vec<RawEdge>,
    ) -> Result<()> {
        let mut index = 0;
        for (number, port) in (0..).zip(ports) {
            let count = if port.is_list { self.input.u16()? } else { 1 };
            self.input.budget.add_edges(count)?;
            for _ in 0..count {
                let target_id = self.input.i32()?;
                let slot = Slot {
                    target_id,
                    index,
                    port: number,
                    label: None,
                };
                edges.push(RawEdge {
                    holder,
                    is_filled: target_id >= 0,
                    is_successor,
                    slot,
                });
                index += 1;
            }
        }
        Ok(())
    }

    fn properties(&mut self) -> Result<Properties> {
        let mut count = self.input.u16()?;
        if count == LONG_COUNT && self.major_version() >= 8 {
            count = self.input.count(limits::ITEMS)?;
        }
        self.input.budget.spend(count * cost::ITEM)?;
        let mut list = Vec::with_capacity(count.min(64));
        for _ in 0..count {
            let Repr::Text(name) = self.input.reference()?.0 else {
                return Err(Error::malformed("a property's name is no string"));
            };
            let value = self.value()?;
            list.push(Property { name, value });
        }
        let properties = Properties::take(&mut list);
        if properties.as_slice().len() < count && self.omission.is_none() {
            let offset = self.input.source.offset();
            let message = format!("byte {offset}: an overridden value of a property is not copied");
            self.omission = Some(Error::unsupported(message));
        }
        Ok(properties)
    }

    fn value(&mut self) -> Result<Value> {
        match self.input.u8()? {
            tag::ARRAY => array(&mut self.input),
            tag::GRAPH => self.nested_graph(),
            other => scalar(&mut self.input, other),
        }
    }

    fn nested_graph(&mut self) -> Result<Value> {
        self.graph_depth += 1;
        limits::NESTED_GRAPHS.check(self.graph_depth)?;
        self.input.budget.spend(cost::NESTED_GRAPH)?;
        let graph = self.body()?;
        self.graph_depth -= 1;
        Ok(Value(Repr::Graph(Arc::new(graph))))
    }
}

fn block(input: &mut Input<'_>) -> Result<FileBlock> {
    input.budget.spend(cost::BLOCK)?;
    let name = input.i32()?.to_string();
    let nodes = input.counted_list(Input::i32)?;
    let successors = input.counted_list(|input| Ok(input.i32()?.to_string()))?;
    Ok(FileBlock {
        name,
        nodes,
        successors,
        extras: Vec::new(),
    })
}

fn array(input: &mut Input<'_>) -> Result<Value> {
    let item_tag = input.u8()?;
    let count = input.count(limits::ITEMS)?;
    if !matches!(item_tag, tag::POOLED | tag::INT | tag::DOUBLE) {
        return Err(unknown("type of array", item_tag));
    }
    let items = input.list(count, |input| scalar(input, item_tag))?.into();
    Ok(Value(Repr::Array { item_tag, items }))
}

fn scalar(input: &mut Input<'_>, tag: u8) -> Result<Value> {
    let repr = match tag {
        tag::POOLED => return input.reference(),
        tag::INT => Repr::Int(input.i32()?),
        tag::LONG => Repr::Long(i64::from_be_bytes(input.array()?)),
        tag::DOUBLE => Repr::Double(f64::from_be_bytes(input.array()?)),
        tag::FLOAT => Repr::Float(f32::from_be_bytes(input.array()?)),
        tag::TRUE => Repr::Bool(true),
        tag::FALSE => Repr::Bool(false),
        other => return Err(unknown("type of value", other)),
    };
    Ok(Value(repr))
}
