//! Reads one `graph` element: its properties, nodes, edges and blocks.

use super::contents::{Contents, XmlEdge, XmlNode, property_bytes};
use super::element::Element;
use super::ids::Ids;
use super::tag::Tag;
use super::tokens::Tokens;
use crate::budget::{Budget, cost};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{FileBlock, Interner, Markup, Properties, Property, Snapshot};

/// The block in which IGV gathers unlisted nodes. It is no real block.
const NO_BLOCK: &str = "(no block)";

pub struct GraphReader<'a> {
    pub tokens: Tokens<'a>,
    pub budget: Budget,
    texts: Interner,
    ids: Ids,
    /// What all graphs so far have taken over from those before them.
    inherited_bytes: u64,
    /// For the text of each property in turn.
    text: String,
}

/// The start of a `node` or `removeNode`.
struct NodeTag {
    id: i32,
    is_removal: bool,
}

impl<'a> GraphReader<'a> {
    pub fn new(tokens: Tokens<'a>) -> Self {
        GraphReader {
            tokens,
            budget: Budget::default(),
            texts: Interner::default(),
            ids: Ids::default(),
            inherited_bytes: 0,
            text: String::new(),
        }
    }

    /// Starts the count towards the limits again, from the ids and `group_bytes`.
    pub fn start_record(&mut self, group_bytes: usize) {
        self.tokens.source().start_graph();
        self.budget = Budget::holding(self.ids.bytes + group_bytes);
    }

    /// In a difference group the graph builds on `previous`, and then takes its place there.
    pub fn graph(
        &mut self,
        name: Option<String>,
        mut previous: Option<&mut Contents>,
        warnings: &mut Vec<Error>,
    ) -> Result<Snapshot> {
        let mut contents = previous
            .as_deref_mut()
            .map(std::mem::take)
            .unwrap_or_default();
        self.inherit(&contents)?;
        let inherited_nodes = contents.nodes.len();
        let inherited_edges = contents.edges.len();
        let mut properties = Vec::new();
        let mut blocks = Vec::new();
        let mut extras = Vec::new();
        while let Some(child) = self.tokens.child(Element::of)? {
            match child {
                Element::Properties => self.properties(&mut properties)?,
                Element::Nodes => self.nodes(&mut contents.nodes)?,
                Element::Edges => self.edges(&mut contents.edges)?,
                Element::ControlFlow => self.blocks(&mut blocks)?,
                Element::Carried { opening } => self.carry(opening, &mut extras)?,
                _ => self.tokens.skip()?,
            }
        }
        if self.tokens.watches_attributes {
            // To override the graph before is what a difference group is for, and no loss.
            self.note_overridden_node(&mut contents.nodes[inherited_nodes..]);
            self.note_overridden_edge(&mut contents.edges[inherited_edges..]);
        }
        contents.settle();
        if let Some(previous) = previous {
            *previous = contents.kept();
        }

        let mut snapshot = contents.into_snapshot(warnings);
        snapshot.properties = self.take_properties(&mut properties);
        snapshot.blocks = blocks;
        snapshot.extras = extras;
        snapshot.name = match snapshot.properties.text("name") {
            Some(overriding) => {
                if name.is_some_and(|name| name != overriding) {
                    self.tokens.omit("a graph's name that a property overrides");
                }
                overriding.to_owned()
            }
            None => name.unwrap_or_default(),
        };
        Ok(snapshot)
    }

    fn inherit(&mut self, contents: &Contents) -> Result<()> {
        self.budget
            .inherit(contents.nodes.len(), contents.edges.len());
        self.inherited_bytes += contents.bytes() as u64;
        limits::INHERITED.check(self.inherited_bytes / self.tokens.source().offset())
    }

    /// Appends the open element, whose start tag was `opening`, to `extras`.
    pub fn carry(&mut self, opening: Markup, extras: &mut Vec<Markup>) -> Result<()> {
        let markup = self.tokens.markup(opening, &mut self.budget)?;
        self.budget.push(extras, markup, cost::ITEM)
    }

    /// The sort is stable, so the last word on each node stays the last.
    fn note_overridden_node(&mut self, nodes: &mut [XmlNode]) {
        nodes.sort_by_key(|node| node.id);
        let lost = nodes.windows(2).find(|pair| pair[0].is_lost_to(&pair[1]));
        if let Some([node, _]) = lost {
            self.tokens.omit(&format!("an overridden node {}", node.id));
        }
    }

    fn note_overridden_edge(&mut self, edges: &mut [XmlEdge]) {
        edges.sort_by_key(XmlEdge::key);
        let lost = edges.windows(2).find(|pair| pair[0].is_lost_to(&pair[1]));
        if let Some([XmlEdge { from, to, .. }, _]) = lost {
            let what = format!("an overridden edge from {from} to {to}");
            self.tokens.omit(&what);
        }
    }

    /// As [`Properties::take`], and notes a value that is lost by it.
    pub fn take_properties(&mut self, list: &mut Vec<Property>) -> Properties {
        if self.tokens.watches_attributes
            && let Some(name) = Properties::first_overridden(list)
        {
            let what = format!("an overridden value of the property `{name}`");
            self.tokens.omit(&what);
        }
        Properties::take(list)
    }

    /// Appends the properties in the open element to `list`.
    pub fn properties(&mut self, list: &mut Vec<Property>) -> Result<()> {
        loop {
            let child = self.tokens.child(|tag| match tag.name() {
                "p" => Ok(Some(self.texts.intern(&tag.required("name")?))),
                _ => Ok(None),
            })?;
            match child {
                Some(Some(name)) => {
                    self.tokens.text(&mut self.text)?;
                    let text = self.texts.intern(self.text.trim_ascii());
                    let bytes = property_bytes(&name, &text);
                    self.budget.push(list, Property::text(name, text), bytes)?;
                }
                Some(None) => self.tokens.skip()?,
                None => return Ok(()),
            }
        }
    }

    /// Opens the next `node` or `removeNode`.
    fn next_node(&mut self) -> Result<Option<NodeTag>> {
        loop {
            let child = self.tokens.child(|tag| {
                let is_removal = match tag.name() {
                    "node" => false,
                    "removeNode" => true,
                    _ => return Ok(None),
                };
                let id = self.ids.number(&tag.required("id")?, &mut self.budget)?;
                Ok(Some(NodeTag { id, is_removal }))
            })?;
            match child {
                Some(Some(node)) => return Ok(Some(node)),
                Some(None) => self.tokens.skip()?,
                None => return Ok(None),
            }
        }
    }

    fn nodes(&mut self, nodes: &mut Vec<XmlNode>) -> Result<()> {
        let mut list = Vec::new();
        while let Some(NodeTag { id, is_removal }) = self.next_node()? {
            let is_properties = |tag: Tag<'_>| Ok(tag.name() == "properties");
            while let Some(found_properties) = self.tokens.child(is_properties)? {
                if found_properties {
                    self.properties(&mut list)?;
                } else {
                    self.tokens.skip()?;
                }
            }
            if let Some(spelling) = self.ids.spelling(id) {
                let property = Property::text("xmlId", spelling.clone());
                self.budget.push(&mut list, property, 2 * cost::ITEM)?;
            }
            let properties = self.take_properties(&mut list);
            nodes.push(XmlNode {
                id,
                is_removal,
                properties,
            });
            self.budget.add_nodes(1)?;
        }
        Ok(())
    }

    fn edges(&mut self, edges: &mut Vec<XmlEdge>) -> Result<()> {
        let mut read = |tag: Tag<'_>| match tag.name() {
            "edge" | "removeEdge" => {
                let number = |id: &str| self.ids.number(id, &mut self.budget);
                let edge = XmlEdge::of(&tag, number, &mut self.texts)?;
                self.budget.add_edges(1)?;
                self.budget.spend(edge.label_bytes())?;
                Ok(Some(edge))
            }
            _ => Ok(None),
        };
        while let Some(child) = self.tokens.child(&mut read)? {
            let Some(edge) = child else {
                self.tokens.skip()?;
                continue;
            };
            edges.push(edge);
            self.tokens.close()?;
        }
        Ok(())
    }

    fn blocks(&mut self, blocks: &mut Vec<FileBlock>) -> Result<()> {
        while let Some(child) = self.tokens.child(Element::of)? {
            let Element::Block { name } = child else {
                self.tokens.skip()?;
                continue;
            };
            let block = self.block(name)?;
            if block.name != NO_BLOCK {
                let bytes = cost::BLOCK + block.name.len();
                self.budget.push(blocks, block, bytes)?;
            }
        }
        Ok(())
    }

    fn block(&mut self, name: String) -> Result<FileBlock> {
        let mut block = FileBlock {
            name,
            ..FileBlock::default()
        };
        while let Some(child) = self.tokens.child(Element::of)? {
            match child {
                Element::Nodes => self.members(&mut block.nodes)?,
                Element::Successors => self.successors(&mut block.successors)?,
                Element::Carried { opening } => self.carry(opening, &mut block.extras)?,
                _ => self.tokens.skip()?,
            }
        }
        Ok(block)
    }

    fn members(&mut self, members: &mut Vec<i32>) -> Result<()> {
        while let Some(node) = self.next_node()? {
            if node.is_removal {
                self.tokens.skip()?;
            } else {
                self.budget.push(members, node.id, cost::ITEM)?;
                self.tokens.close()?;
            }
        }
        Ok(())
    }

    fn successors(&mut self, successors: &mut Vec<String>) -> Result<()> {
        let read = |tag: Tag<'_>| match tag.name() {
            "successor" => Ok(Some(tag.required("name")?.into_owned())),
            _ => Ok(None),
        };
        while let Some(child) = self.tokens.child(read)? {
            if let Some(name) = child {
                let bytes = cost::ITEM + cost::text(name.len());
                self.budget.push(successors, name, bytes)?;
                self.tokens.close()?;
            } else {
                self.tokens.skip()?;
            }
        }
        Ok(())
    }
}
