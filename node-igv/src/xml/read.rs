//! Reads the records of IGV's XML: the document, its groups, and where each graph is.

use std::sync::Arc;

use super::contents::Contents;
use super::element::Element;
use super::read_graph::GraphReader;
use super::tokens::Tokens;
use crate::budget::cost;
use crate::error::{Error, Result};
use crate::model::{Group, Record};
use crate::source::Stream;

pub struct Parser<'a> {
    reader: GraphReader<'a>,
    groups: Vec<OpenGroup>,
    is_in_document: bool,
    /// Whether anything so far shows that this XML is a dump.
    is_dump: bool,
    /// What was found after a group's own parts, while the record of those was still to be given.
    waiting: Option<Found>,
}

/// What comes next inside an element.
enum Found {
    Child(Element),
    End,
}

struct OpenGroup {
    group: Arc<Group>,
    /// In a difference group, the nodes and edges of the last graph.
    previous: Option<Contents>,
    /// The memory that `group` holds.
    bytes: usize,
}

impl OpenGroup {
    fn held_bytes(&self) -> usize {
        self.bytes + self.previous.as_ref().map_or(0, Contents::bytes)
    }
}

impl<'a> Parser<'a> {
    /// `start` is a copy of the stream's first bytes.
    pub fn new(start: &[u8], stream: Stream<'a>) -> Result<Self> {
        Ok(Parser {
            reader: GraphReader::new(Tokens::new(start, stream)?),
            groups: Vec::new(),
            is_in_document: false,
            is_dump: false,
            waiting: None,
        })
    }

    pub fn watch_attributes(&mut self) {
        self.reader.tokens.watches_attributes = true;
    }

    pub fn first_omission(&self) -> Option<&Error> {
        self.reader.tokens.omission.0.as_ref()
    }

    pub fn next(&mut self, warnings: &mut Vec<Error>) -> Result<Option<Record>> {
        let result = self.record(warnings);
        let source = self.reader.tokens.source();
        warnings.extend(source.stream().take_warning());
        result.map_err(|error| error.at(format_args!("line {}", source.line())))
    }

    fn find(&mut self) -> Result<Found> {
        if let Some(found) = self.waiting.take() {
            return Ok(found);
        }
        let child = self.reader.tokens.child(Element::of)?;
        Ok(child.map_or(Found::End, Found::Child))
    }

    fn record(&mut self, warnings: &mut Vec<Error>) -> Result<Option<Record>> {
        loop {
            let group_bytes = self.groups.iter().map(OpenGroup::held_bytes).sum();
            self.reader.start_record(group_bytes);
            let found = self.find()?;
            self.check_is_dump(&found)?;
            let is_in_group = !self.groups.is_empty();
            let is_outside = !is_in_group && !self.is_in_document;
            match found {
                Found::End if is_in_group => {
                    self.groups.pop();
                    return Ok(Some(Record::Close));
                }
                Found::End if is_outside => return Ok(None),
                Found::End => self.is_in_document = false,
                Found::Child(Element::Document) if is_outside => self.is_in_document = true,
                Found::Child(Element::Graph { name }) => {
                    return self.graph(name, warnings).map(Some);
                }
                Found::Child(Element::Group { is_difference }) => {
                    return self.open_group(is_difference).map(Some);
                }
                Found::Child(Element::Properties | Element::Carried { .. }) if is_in_group => {
                    self.waiting = Some(found);
                    return Ok(Some(Record::Addendum(self.group_parts()?)));
                }
                Found::Child(Element::Properties) => {
                    let mut list = Vec::new();
                    self.reader.properties(&mut list)?;
                    let properties = self.reader.take_properties(&mut list);
                    return Ok(Some(Record::Document(properties)));
                }
                Found::Child(_) => self.reader.tokens.skip()?,
            }
        }
    }

    /// C2 in a debugger writes bare graphs, so the first element need not be the document.
    fn check_is_dump(&mut self, found: &Found) -> Result<()> {
        self.is_dump |= matches!(
            found,
            Found::Child(Element::Document | Element::Group { .. } | Element::Graph { .. })
        );
        if !self.is_dump {
            return Err(Error::malformed(
                "this XML is no IGV dump: expected <graphDocument>",
            ));
        }
        Ok(())
    }

    fn open_group(&mut self, is_difference: bool) -> Result<Record> {
        let bytes_before = self.reader.budget.bytes();
        let group = Arc::new(self.group_parts()?);
        self.reader.budget.spend(cost::text(group.name.len()))?;
        self.groups.push(OpenGroup {
            group: group.clone(),
            previous: is_difference.then(Contents::default),
            bytes: self.reader.budget.bytes() - bytes_before,
        });
        Ok(Record::Open(group))
    }

    /// Reads the group's own parts, up to its next graph or group or its end.
    fn group_parts(&mut self) -> Result<Group> {
        let mut list = Vec::new();
        let mut extras = Vec::new();
        loop {
            let found = self.find()?;
            match found {
                Found::Child(Element::Properties) => self.reader.properties(&mut list)?,
                Found::Child(Element::Carried { opening }) => {
                    self.reader.carry(opening, &mut extras)?;
                }
                Found::Child(Element::Graph { .. } | Element::Group { .. }) | Found::End => {
                    self.waiting = Some(found);
                    break;
                }
                Found::Child(_) => self.reader.tokens.skip()?,
            }
        }
        let properties = self.reader.take_properties(&mut list);
        Ok(Group {
            name: properties.text("name").unwrap_or_default().to_owned(),
            properties,
            origin: None,
            extras,
        })
    }

    fn graph(&mut self, name: Option<String>, warnings: &mut Vec<Error>) -> Result<Record> {
        let previous = self
            .groups
            .last_mut()
            .and_then(|open| open.previous.as_mut());
        let mut snapshot = self.reader.graph(name, previous, warnings)?;
        snapshot.groups = self.groups.iter().map(|open| open.group.clone()).collect();
        Ok(Record::Graph(Box::new(snapshot)))
    }
}
