//! Reads BGV's records, versions 1 to 8.

use std::fmt::Write;
use std::io::BufRead;
use std::sync::Arc;

use super::pool_read::Input;
use super::{record, tag};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::node::{DumpNode, Slot};
use crate::snapshot::{FileBlock, Group, RawEdge, Record, Snapshot};
use crate::source::Source;
use crate::value::{Properties, Repr, Value};

pub struct Parser<'a> {
    input: Input<'a>,
    pub major: u8,
    groups: Vec<Arc<Group>>,
    graph_depth: usize,
    warnings: Vec<Error>,
}

impl<'a> Parser<'a> {
    pub fn new(source: Source<'a>) -> Result<Self> {
        let mut parser = Parser {
            input: Input::new(source),
            major: 0,
            groups: Vec::new(),
            graph_depth: 0,
            warnings: Vec::new(),
        };
        parser
            .header::<{ super::HEADER_LEN }>()
            .map_err(|error| error.at("byte 4"))?;
        Ok(parser)
    }

    /// Reads the last `N` bytes of a header.
    fn header<const N: usize>(&mut self) -> Result<()> {
        let bytes = self.input.array::<N>()?;
        let (major, minor) = (bytes[N - 2], bytes[N - 1]);
        if !super::MAGIC.ends_with(&bytes[..N - 2]) {
            return Err(Error::malformed("unknown record 66"));
        }
        if !(1..=8).contains(&major) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("this is BGV {major}.{minor}; versions 1 to 8 can be read"),
            ));
        }
        (self.major, self.input.major) = (major, major);
        Ok(())
    }

    pub fn next(&mut self, warnings: &mut Vec<Error>) -> Result<Option<Record>> {
        let record = self
            .record()
            .map_err(|error| error.at(format_args!("byte {}", self.input.source.offset())));
        warnings.append(&mut self.warnings);
        record
    }

    fn record(&mut self) -> Result<Option<Record>> {
        loop {
            self.input.source.start_graph();
            if self.input.source.fill_buf()?.is_empty() {
                let open = Error::new(
                    ErrorKind::CutShort,
                    "the file ends inside a group, so it may be cut short",
                );
                return if self.groups.is_empty() {
                    Ok(None)
                } else {
                    Err(open)
                };
            }
            return Ok(Some(match self.input.u8()? {
                record::OPEN_GROUP => Record::Open(self.group()?),
                record::GRAPH => Record::Graph(Box::new(self.graph()?)),
                record::CLOSE_GROUP if self.groups.pop().is_some() => Record::Close,
                record::CLOSE_GROUP => continue,
                record::DOCUMENT if self.major >= 7 => Record::Document(self.properties()?),
                // Dumps that were joined end to end.
                b'B' => {
                    self.header::<5>()?;
                    continue;
                }
                other => return Err(Error::malformed(format!("unknown record {other}"))),
            }));
        }
    }

    fn group(&mut self) -> Result<Arc<Group>> {
        let input = &mut self.input;
        let (name, origin) = (
            input.reference()?.part_name().to_owned(),
            (input.reference()?, input.reference()?, input.i32()?),
        );
        let group = Arc::new(Group {
            name,
            properties: self.properties()?,
            origin: Some(origin),
            extras: Vec::new(),
        });
        self.groups.push(group.clone());
        limits::NESTING.check(self.groups.len()).map(|()| group)
    }

    fn graph(&mut self) -> Result<Snapshot> {
        let (name, title) = if self.major < 3 {
            (self.input.reference()?.part_name().to_owned(), None)
        } else {
            let (id, format) = (self.input.i32()?, self.input.string()?);
            let arguments = (0..self.input.count(limits::ITEMS)?)
                .map(|_| self.value())
                .collect::<Result<Vec<_>>>()?;
            (fill_in(&format, &arguments)?, Some((id, format, arguments)))
        };
        let mut snapshot = self.body()?;
        (snapshot.name, snapshot.title, snapshot.groups) = (name, title, self.groups.clone());
        Ok(snapshot)
    }

    fn body(&mut self) -> Result<Snapshot> {
        let properties = self.properties()?;
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for _ in 0..self.input.count(limits::NODES)? {
            nodes.push(self.node(&mut edges)?);
        }
        nodes.sort_by_key(|node| node.id);
        if let Some(twins) = nodes.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(Error::malformed(format!(
                "two nodes have the id {}",
                twins[0].id
            )));
        }
        let count = self.input.count(limits::ITEMS)?;
        let blocks = self.input.list(count, |input| {
            let ids = |input: &mut Input<'a>| {
                input
                    .count(limits::ITEMS)
                    .and_then(|count| input.list(count, Input::i32))
            };
            let (name, nodes) = (input.i32()?.to_string(), ids(input)?);
            Ok(FileBlock {
                name,
                nodes,
                successors: ids(input)?.iter().map(i32::to_string).collect(),
                extras: Vec::new(),
            })
        })?;
        let mut snapshot = Snapshot::assemble(nodes, edges, &mut self.warnings);
        (snapshot.properties, snapshot.blocks) = (properties, blocks);
        Ok(snapshot)
    }

    fn node(&mut self, edges: &mut Vec<RawEdge>) -> Result<DumpNode> {
        let (id, class, has_predecessor) = (
            self.input.i32()?,
            self.input.reference()?,
            self.input.u8()? != 0,
        );
        let ports = class
            .node_class()
            .ok_or_else(|| Error::malformed(format!("node {id} has no node class")))?;
        let properties = self.properties()?;
        for (ports, is_successor) in [(&ports.inputs, false), (&ports.successors, true)] {
            let first = edges.len();
            for (port, number) in ports.iter().zip(0..) {
                for _ in 0..if port.is_list { self.input.u16()? } else { 1 } {
                    let slot = Slot {
                        index: (edges.len() - first) as i32,
                        port: number,
                        label: None,
                    };
                    edges.push(RawEdge {
                        holder: id,
                        target: Some(self.input.i32()?).filter(|&id| id >= 0),
                        is_successor,
                        slot,
                    });
                }
                limits::EDGES.check(edges.len())?;
            }
        }
        Ok(DumpNode {
            has_predecessor,
            ..DumpNode::new(id, properties, class)
        })
    }

    fn properties(&mut self) -> Result<Properties> {
        let count = match self.input.u16()? {
            0xffff if self.major >= 8 => self.input.count(limits::ITEMS)?,
            count => count,
        };
        let mut pairs = Vec::with_capacity(count.min(64));
        for _ in 0..count {
            let Repr::Text(name) = self.input.reference()?.0 else {
                return Err(Error::malformed("a property's name is no string"));
            };
            pairs.push((name, self.value()?));
        }
        Ok(Properties::take(&mut pairs))
    }

    fn value(&mut self) -> Result<Value> {
        match self.input.u8()? {
            tag::ARRAY => {
                let (element, count) = (self.input.u8()?, self.input.count(limits::ITEMS)?);
                if !matches!(element, tag::POOLED | tag::INT | tag::DOUBLE) {
                    return Err(Error::malformed(format!("unknown type of array {element}")));
                }
                Ok(Value(Repr::Array(
                    element,
                    self.input
                        .list(count, |input| scalar(input, element))?
                        .into(),
                )))
            }
            tag::GRAPH => {
                self.graph_depth += 1;
                limits::NESTED_GRAPHS.check(self.graph_depth)?;
                let graph = self.body()?;
                self.graph_depth -= 1;
                Ok(Value(Repr::Graph(graph.into())))
            }
            other => scalar(&mut self.input, other),
        }
    }
}

fn scalar(input: &mut Input<'_>, tag: u8) -> Result<Value> {
    Ok(Value(match tag {
        tag::POOLED => return input.reference(),
        tag::INT => Repr::Int(input.i32()?),
        tag::LONG => Repr::Long(i64::from_be_bytes(input.array()?)),
        tag::DOUBLE => Repr::Double(f64::from_be_bytes(input.array()?)),
        tag::FLOAT => Repr::Float(f32::from_be_bytes(input.array()?)),
        tag::TRUE | tag::FALSE => Repr::Bool(tag == tag::TRUE),
        _ => return Err(Error::malformed(format!("unknown type of value {tag}"))),
    }))
}

/// Java's `String.format`, for the conversions that dumps use. Surplus arguments are ignored.
fn fill_in(format: &str, arguments: &[Value]) -> Result<String> {
    let (mut title, mut arguments, mut characters) = (
        Title(String::new()),
        arguments.iter(),
        format.chars().peekable(),
    );
    while let Some(character) = characters.next() {
        let conversion =
            characters.next_if(|next| character == '%' && matches!(next, 's' | 'd' | '%'));
        _ = match conversion
            .filter(|&it| it != '%')
            .map(|it| (it, arguments.next()))
        {
            Some((_, Some(argument))) => write!(title, "{argument}"),
            Some((conversion, None)) => write!(title, "%{conversion}"),
            None => title.write_char(character),
        };
        limits::TOKEN_BYTES.check(title.0.len())?;
    }
    Ok(title.0)
}

/// Stops growing past the limit, since a short reference can stand for a long text.
struct Title(String);

impl Write for Title {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        limits::TOKEN_BYTES
            .check(self.0.len())
            .map_err(|_| std::fmt::Error)
    }
}
