//! Reads the elements of IGV's XML.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::NO_BLOCK;
use super::tokens::{Tag, Tokens};
use crate::error::{Error, Result};
use crate::limits;
use crate::node::{CHILD_TYPE, DumpNode, SUCCESSOR_TYPE, Slot};
use crate::snapshot::{FileBlock, Group, Markup, RawEdge, Record, Snapshot, keep_last_of_each};
use crate::source::Stream;
use crate::value::{Interner, Properties, Text, Value};

pub struct Parser<'a> {
    tokens: Tokens<'a>,
    names: Names,
    groups: Vec<OpenGroup>,
    is_in_document: bool,
    has_document: bool,
    /// An element that was found while its group's record was still to be given.
    waiting: Option<Option<Element>>,
    text: String,
    pairs: Vec<(Text, Value)>,
}

struct OpenGroup {
    group: Arc<Group>,
    /// In a difference group, the nodes and edges of the last graph.
    previous: Option<Contents>,
}

/// Additions and removals, in document order. The last word on a node or an edge counts.
#[derive(Clone, Default)]
struct Contents {
    nodes: Vec<(i32, Option<Properties>)>,
    edges: Vec<(XmlEdge, bool)>,
}

#[derive(Clone)]
struct XmlEdge {
    from: i32,
    to: i32,
    slot: Slot,
}

enum Element {
    Document,
    Group { is_difference: bool },
    Graph { name: Option<String> },
    Properties,
    Nodes,
    Edges,
    ControlFlow,
    Block { name: String },
    Successors,
    Carried(Markup),
    Unknown,
}

fn element(tag: Tag<'_>) -> Result<Element> {
    Ok(match tag.name() {
        "graphDocument" => Element::Document,
        "group" => Element::Group {
            is_difference: matches!(tag.optional("difference")?.as_deref(), Some("true" | "1")),
        },
        "graph" => Element::Graph {
            name: tag.optional("name")?.map(Into::into),
        },
        "properties" => Element::Properties,
        "nodes" => Element::Nodes,
        "edges" => Element::Edges,
        "controlFlow" => Element::ControlFlow,
        "block" => Element::Block {
            name: tag.required("name")?.into(),
        },
        "successors" => Element::Successors,
        "method" | "liveRanges" | "liveOut" | "graphStates" => Element::Carried(tag.opening()?),
        _ => Element::Unknown,
    })
}

#[derive(Default)]
struct Names {
    texts: Interner,
    /// Ids that are no integers. They are numbered down from the largest, away from the real ones.
    ids: FxHashMap<Text, i32>,
    spellings: Vec<Text>,
}

impl Names {
    #[inline]
    fn id(&mut self, text: &str) -> Result<i32> {
        text.parse().or_else(|_| text.trim().parse()).or_else(|_| {
            limits::NODES.check(self.ids.len())?;
            Ok(*self.ids.entry(text.into()).or_insert_with_key(|spelling| {
                self.spellings.push(spelling.clone());
                i32::MAX - (self.spellings.len() as i32 - 1)
            }))
        })
    }

    fn edge(&mut self, tag: &Tag<'_>) -> Result<XmlEdge> {
        let (mut from, mut to, mut to_index, mut index, mut port) = (None, None, None, None, 0);
        let (mut label, mut type_name) = (None, None);
        tag.each_attribute(|key, value| {
            let number = || {
                value.trim().parse::<i32>().map_err(|_| {
                    Error::malformed(format!("`{key}` is `{value}`, which is no integer"))
                })
            };
            match key {
                "from" => from = Some(self.id(&value)?),
                "to" => to = Some(self.id(&value)?),
                "toIndex" => to_index = Some(number()?),
                "index" => index = Some(number()?),
                "fromIndex" => port = number()?,
                "label" if !value.is_empty() => label = Some(self.texts.intern(&value)),
                "type" if !value.is_empty() => type_name = Some(self.texts.intern(&value)),
                _ => {}
            }
            Ok(())
        })?;
        let label = (label.is_some() || type_name.is_some())
            .then(|| Arc::new((label.unwrap_or_default(), type_name.unwrap_or_default())));
        let slot = Slot {
            index: to_index.or(index).unwrap_or(0),
            port,
            label,
        };
        Ok(XmlEdge {
            from: from.ok_or_else(|| tag.missing("from"))?,
            to: to.ok_or_else(|| tag.missing("to"))?,
            slot,
        })
    }
}

impl<'a> Parser<'a> {
    pub fn new(start: &[u8], stream: Stream<'a>) -> Result<Self> {
        let (names, groups, text, pairs) = Default::default();
        let tokens = Tokens::new(start, stream)?;
        Ok(Parser {
            tokens,
            names,
            groups,
            is_in_document: false,
            has_document: false,
            waiting: None,
            text,
            pairs,
        })
    }

    pub fn next(&mut self, warnings: &mut Vec<Error>) -> Result<Option<Record>> {
        self.record(warnings)
            .map_err(|error| error.at(format_args!("line {}", self.tokens.source().line())))
    }

    fn record(&mut self, warnings: &mut Vec<Error>) -> Result<Option<Record>> {
        loop {
            self.tokens.source().start_graph();
            let is_outside = !self.is_in_document && self.groups.is_empty();
            let found = self
                .waiting
                .take()
                .map_or_else(|| self.tokens.child(element), Ok)?;
            self.has_document |= matches!(
                found,
                Some(Element::Document | Element::Group { .. } | Element::Graph { .. })
            );
            if !self.has_document {
                return Err(Error::malformed(
                    "this XML is no IGV dump: expected <graphDocument>",
                ));
            }
            match found {
                None if self.groups.pop().is_some() => return Ok(Some(Record::Close)),
                None if is_outside => return Ok(None),
                None => self.is_in_document = false,
                Some(Element::Document) if is_outside => self.is_in_document = true,
                Some(Element::Graph { name }) => {
                    return Ok(Some(Record::Graph(Box::new(self.graph(name, warnings)?))));
                }
                Some(Element::Group { is_difference }) => {
                    let group = Arc::new(self.group_parts()?);
                    self.groups.push(OpenGroup {
                        group: group.clone(),
                        previous: is_difference.then(Contents::default),
                    });
                    return Ok(Some(Record::Open(group)));
                }
                Some(Element::Properties) if self.groups.is_empty() => {
                    self.properties()?;
                    return Ok(Some(Record::Document(Properties::take(&mut self.pairs))));
                }
                Some(part @ (Element::Properties | Element::Carried(_)))
                    if !self.groups.is_empty() =>
                {
                    self.waiting = Some(Some(part));
                    return self
                        .group_parts()
                        .map(|parts| Some(Record::Addendum(parts)));
                }
                Some(_) => self.tokens.skip()?,
            }
        }
    }

    /// Reads the group's own parts, up to its next graph or group or its end.
    fn group_parts(&mut self) -> Result<Group> {
        let mut extras = Vec::new();
        while self.waiting.is_none()
            || matches!(
                self.waiting,
                Some(Some(Element::Properties | Element::Carried(_)))
            )
        {
            match self
                .waiting
                .take()
                .map_or_else(|| self.tokens.child(element), Ok)?
            {
                Some(Element::Properties) => self.properties()?,
                Some(Element::Carried(opening)) => extras.push(self.tokens.markup(opening)?),
                other @ (None | Some(Element::Graph { .. } | Element::Group { .. })) => {
                    self.waiting = Some(other)
                }
                Some(_) => self.tokens.skip()?,
            }
        }
        let properties = Properties::take(&mut self.pairs);
        Ok(Group {
            name: properties.text("name").unwrap_or_default().to_owned(),
            properties,
            origin: None,
            extras,
        })
    }

    /// Appends to `pairs`.
    fn properties(&mut self) -> Result<()> {
        let texts = &mut self.names.texts;
        while let Some(name) = self.tokens.child(|tag| {
            (tag.name() == "p")
                .then(|| Ok(texts.intern(&tag.required("name")?)))
                .transpose()
        })? {
            self.tokens.text(&mut self.text)?;
            if let Some(name) = name {
                self.pairs
                    .push((name, Value::text(texts.intern(self.text.trim_ascii()))));
            }
        }
        Ok(())
    }

    fn graph(&mut self, name: Option<String>, warnings: &mut Vec<Error>) -> Result<Snapshot> {
        self.names.texts.trim();
        let previous = self
            .groups
            .last_mut()
            .and_then(|group| group.previous.take());
        let (is_difference, mut contents) = (previous.is_some(), previous.unwrap_or_default());
        let (mut pairs, mut blocks, mut extras) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(child) = self.tokens.child(element)? {
            match child {
                Element::Properties => self.properties().map(|()| pairs.append(&mut self.pairs))?,
                Element::Nodes => self.nodes(&mut contents.nodes)?,
                Element::Edges => self.edges(&mut contents.edges)?,
                Element::ControlFlow => self.blocks(&mut blocks)?,
                Element::Carried(opening) => extras.push(self.tokens.markup(opening)?),
                _ => self.tokens.skip()?,
            }
        }
        keep_last_of_each(&mut contents.nodes, |(id, _)| *id);
        keep_last_of_each(&mut contents.edges, |(edge, _)| {
            (edge.to, edge.slot.index, edge.from, edge.slot.port)
        });
        contents
            .nodes
            .retain(|(_, properties)| properties.is_some());
        contents.edges.retain(|&(_, is_present)| is_present);
        if let Some(group) = self.groups.last_mut().filter(|_| is_difference) {
            group.previous = Some(contents.clone());
        }

        let nodes = contents
            .nodes
            .into_iter()
            .filter_map(|(id, properties)| Some(DumpNode::new(id, properties?, Value::default())));
        let mut edges: Vec<_> = contents
            .edges
            .into_iter()
            .map(|(edge, _)| raw_edge(edge))
            .collect();
        if edges.iter().any(|edge| edge.is_successor) {
            edges.sort_by_key(|edge| if edge.is_successor { edge.slot.port } else { 0 });
        }
        let mut snapshot = Snapshot::assemble(nodes.collect(), edges, warnings);
        snapshot.properties = Properties::take(&mut pairs);
        snapshot.name = snapshot
            .properties
            .text("name")
            .map(str::to_owned)
            .or(name)
            .unwrap_or_default();
        snapshot.groups = self.groups.iter().map(|open| open.group.clone()).collect();
        (snapshot.blocks, snapshot.extras) = (blocks, extras);
        Ok(snapshot)
    }

    /// The id of the next `node` or `removeNode`, and whether it is a `node`.
    fn next_node(&mut self) -> Result<Option<(i32, bool)>> {
        let names = &mut self.names;
        loop {
            let read = |tag: Tag<'_>| match tag.name() {
                name @ ("node" | "removeNode") => {
                    Ok(Some((names.id(&tag.required("id")?)?, name == "node")))
                }
                _ => Ok(None),
            };
            match self.tokens.child(read)? {
                Some(None) => self.tokens.skip()?,
                found => return Ok(found.flatten()),
            }
        }
    }

    fn nodes(&mut self, nodes: &mut Vec<(i32, Option<Properties>)>) -> Result<()> {
        while let Some((id, is_present)) = self.next_node()? {
            while let Some(is_properties) =
                self.tokens.child(|tag| Ok(tag.name() == "properties"))?
            {
                if is_properties {
                    self.properties()?
                } else {
                    self.tokens.skip()?
                }
            }
            if let Some(spelling) = self.names.spellings.get(i32::MAX.abs_diff(id) as usize) {
                self.pairs
                    .push(("xmlId".into(), Value::text(spelling.clone())));
            }
            nodes.push((
                id,
                Some(Properties::take(&mut self.pairs)).filter(|_| is_present),
            ));
            limits::NODES.check(nodes.len())?;
        }
        Ok(())
    }

    fn edges(&mut self, edges: &mut Vec<(XmlEdge, bool)>) -> Result<()> {
        let names = &mut self.names;
        let mut read = |tag: Tag<'_>| match tag.name() {
            name @ ("edge" | "removeEdge") => Ok(Some((names.edge(&tag)?, name == "edge"))),
            _ => Ok(None),
        };
        while let Some(edge) = self.tokens.child(&mut read)? {
            edges.extend(edge);
            limits::EDGES.check(edges.len())?;
            self.tokens.skip()?;
        }
        Ok(())
    }

    fn blocks(&mut self, blocks: &mut Vec<FileBlock>) -> Result<()> {
        while let Some(child) = self.tokens.child(element)? {
            match child {
                Element::Block { name } if name != NO_BLOCK => blocks.push(self.block(name)?),
                _ => self.tokens.skip()?,
            }
            limits::ITEMS.check(blocks.len())?;
        }
        Ok(())
    }

    fn block(&mut self, name: String) -> Result<FileBlock> {
        let mut block = FileBlock {
            name,
            ..FileBlock::default()
        };
        while let Some(child) = self.tokens.child(element)? {
            match child {
                Element::Nodes => {
                    while let Some((id, is_present)) = self.next_node()? {
                        block.nodes.extend(is_present.then_some(id));
                        self.tokens.skip()?;
                    }
                }
                Element::Successors => {
                    let read = |tag: Tag<'_>| {
                        (tag.name() == "successor")
                            .then(|| tag.required("name").map(String::from))
                            .transpose()
                    };
                    while let Some(successor) = self.tokens.child(read)? {
                        block.successors.extend(successor);
                        self.tokens.skip()?;
                    }
                }
                Element::Carried(opening) => block.extras.push(self.tokens.markup(opening)?),
                _ => self.tokens.skip()?,
            }
        }
        Ok(block)
    }
}

/// XML has only inputs. An edge whose type says otherwise, as those that we write do, becomes a successor again.
fn raw_edge(XmlEdge { from, to, slot }: XmlEdge) -> RawEdge {
    let is_successor = slot
        .label
        .as_ref()
        .is_some_and(|label| matches!(&*label.1, SUCCESSOR_TYPE | CHILD_TYPE));
    let (holder, target) = if is_successor { (from, to) } else { (to, from) };
    RawEdge {
        holder,
        target: Some(target),
        is_successor,
        slot,
    }
}
