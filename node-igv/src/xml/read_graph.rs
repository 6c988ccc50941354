//! Reads one `graph` element: its properties, nodes, edges and blocks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::element::Element;
use super::tag::Tag;
use super::tokens::Tokens;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{
    CHILD_TYPE, DumpNode, EdgeLabel, FileBlock, Interner, Properties, Property, RawEdge,
    SUCCESSOR_TYPE, Slot, Snapshot, Text, Value, keep_last_of_each,
};

/// The block in which IGV gathers unlisted nodes. It is no real block.
const NO_BLOCK: &str = "(no block)";

pub struct GraphReader<'a> {
    pub tokens: Tokens<'a>,
    texts: Interner,
    ids: Ids,
    /// For the text of each property in turn.
    text: String,
}

/// Additions and removals, in document order. The last word on a node or an edge counts.
#[derive(Clone, Default)]
pub struct Contents {
    nodes: Vec<XmlNode>,
    edges: Vec<XmlEdge>,
}

#[derive(Clone)]
struct XmlNode {
    id: i32,
    is_removal: bool,
    properties: Properties,
}

#[derive(Clone)]
struct XmlEdge {
    from: i32,
    to: i32,
    from_index: i32,
    to_index: i32,
    label: Option<Arc<EdgeLabel>>,
    is_removal: bool,
}

/// The start of a `node` or `removeNode`.
struct NodeTag {
    id: i32,
    is_removal: bool,
}

/// Numbers the ids that are no integers, down from the largest and so away from the real ones.
#[derive(Default)]
struct Ids {
    numbers: FxHashMap<Text, i32>,
    /// Of `i32::MAX`, `i32::MAX - 1` and so on.
    spellings: Vec<Text>,
}

impl Ids {
    #[inline]
    fn number(&mut self, text: &str) -> Result<i32> {
        if let Ok(number) = text.parse().or_else(|_| text.trim().parse()) {
            return Ok(number);
        }
        if let Some(&number) = self.numbers.get(text) {
            return Ok(number);
        }
        limits::NODES.check(self.spellings.len())?;
        let number = i32::MAX - self.spellings.len() as i32;
        let spelling = Text::from(text);
        self.numbers.insert(spelling.clone(), number);
        self.spellings.push(spelling);
        Ok(number)
    }

    fn spelling(&self, number: i32) -> Option<&Text> {
        self.spellings.get(i32::MAX.abs_diff(number) as usize)
    }
}

impl<'a> GraphReader<'a> {
    pub fn new(tokens: Tokens<'a>) -> Self {
        GraphReader {
            tokens,
            texts: Interner::default(),
            ids: Ids::default(),
            text: String::new(),
        }
    }

    /// In a difference group the graph builds on `previous`, and then takes its place there.
    pub fn graph(
        &mut self,
        name: Option<String>,
        mut previous: Option<&mut Contents>,
        warnings: &mut Vec<Error>,
    ) -> Result<Snapshot> {
        self.texts.trim();
        let mut contents = previous
            .as_deref_mut()
            .map(std::mem::take)
            .unwrap_or_default();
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
                Element::Carried { opening } => extras.push(self.tokens.markup(opening)?),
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
            previous.clone_from(&contents);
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
                    list.push(Property::text(name, text));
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
                let id = self.ids.number(&tag.required("id")?)?;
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
                list.push(Property::text("xmlId", spelling.clone()));
            }
            let properties = self.take_properties(&mut list);
            nodes.push(XmlNode {
                id,
                is_removal,
                properties,
            });
            limits::NODES.check(nodes.len())?;
        }
        Ok(())
    }

    fn edges(&mut self, edges: &mut Vec<XmlEdge>) -> Result<()> {
        let mut read = |tag: Tag<'_>| match tag.name() {
            "edge" | "removeEdge" => XmlEdge::of(&tag, &mut self.ids, &mut self.texts).map(Some),
            _ => Ok(None),
        };
        while let Some(child) = self.tokens.child(&mut read)? {
            let Some(edge) = child else {
                self.tokens.skip()?;
                continue;
            };
            edges.push(edge);
            limits::EDGES.check(edges.len())?;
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
                blocks.push(block);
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
        while let Some(child) = self.tokens.child(Element::of)? {
            match child {
                Element::Nodes => self.members(&mut block.nodes)?,
                Element::Successors => self.successors(&mut block.successors)?,
                Element::Carried { opening } => block.extras.push(self.tokens.markup(opening)?),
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
                members.push(node.id);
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
                successors.push(name);
                self.tokens.close()?;
            } else {
                self.tokens.skip()?;
            }
        }
        Ok(())
    }
}

impl Contents {
    /// Leaves each node and edge that is present once, and the inputs of a node in slot order.
    fn settle(&mut self) {
        keep_last_of_each(&mut self.nodes, |node| node.id);
        self.nodes.retain(|node| !node.is_removal);
        keep_last_of_each(&mut self.edges, XmlEdge::key);
        self.edges.retain(|edge| !edge.is_removal);
    }

    fn into_snapshot(self, warnings: &mut Vec<Error>) -> Snapshot {
        let dump_node = |node: XmlNode| DumpNode::new(node.id, node.properties, Value::default());
        let nodes = self.nodes.into_iter().map(dump_node).collect();
        let mut edges: Vec<_> = self.edges.into_iter().map(XmlEdge::into_raw).collect();
        if edges.iter().any(|edge| edge.is_successor) {
            // A node's successors are in the order of its output ports.
            edges.sort_by_key(|edge| if edge.is_successor { edge.slot.port } else { 0 });
        }
        Snapshot::assemble(nodes, edges, warnings)
    }
}

impl XmlNode {
    fn is_lost_to(&self, later: &XmlNode) -> bool {
        if self.id != later.id || self.is_removal {
            return false;
        }
        later.is_removal || !self.texts().eq(later.texts())
    }

    fn texts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let properties = self.properties.iter();
        properties.map(|(name, value)| (name, value.as_str()))
    }
}

impl XmlEdge {
    /// Edges that agree in this count as one.
    fn key(&self) -> (i32, i32, i32, i32) {
        (self.to, self.to_index, self.from, self.from_index)
    }

    fn is_lost_to(&self, later: &XmlEdge) -> bool {
        if self.key() != later.key() || self.is_removal {
            return false;
        }
        later.is_removal || self.label != later.label
    }

    fn of(tag: &Tag<'_>, ids: &mut Ids, texts: &mut Interner) -> Result<XmlEdge> {
        let mut from = None;
        let mut to = None;
        let mut from_index = None;
        let mut to_index = None;
        let mut c2_index = None;
        let mut name = None;
        let mut type_name = None;
        tag.each_attribute(|key, value| {
            match key {
                "from" => from = Some(ids.number(&value)?),
                "to" => to = Some(ids.number(&value)?),
                "fromIndex" => from_index = Some(integer(key, &value)?),
                "toIndex" => to_index = Some(integer(key, &value)?),
                "index" => c2_index = Some(integer(key, &value)?),
                "label" if !value.is_empty() => name = Some(texts.intern(&value)),
                "type" if !value.is_empty() => type_name = Some(texts.intern(&value)),
                _ => {}
            }
            Ok(())
        })?;
        let has_label = name.is_some() || type_name.is_some();
        let label = has_label.then(|| EdgeLabel {
            name: name.unwrap_or_default(),
            type_name: type_name.unwrap_or_default(),
        });
        Ok(XmlEdge {
            from: from.ok_or_else(|| tag.missing("from"))?,
            to: to.ok_or_else(|| tag.missing("to"))?,
            from_index: from_index.unwrap_or(0),
            to_index: to_index.or(c2_index).unwrap_or(0),
            label: label.map(Arc::new),
            is_removal: tag.name() == "removeEdge",
        })
    }

    /// XML has only inputs. An edge whose type says otherwise, as those that we write do, becomes
    /// a successor again.
    fn into_raw(self) -> RawEdge {
        let type_name = self.label.as_ref().map(|label| &*label.type_name);
        let is_successor = matches!(type_name, Some(SUCCESSOR_TYPE | CHILD_TYPE));
        let slot = Slot {
            target_id: if is_successor { self.to } else { self.from },
            index: self.to_index,
            port: self.from_index,
            label: self.label,
        };
        RawEdge {
            holder: if is_successor { self.from } else { self.to },
            is_filled: true,
            is_successor,
            slot,
        }
    }
}

#[inline]
fn integer(key: &str, value: &str) -> Result<i32> {
    let number = value.trim().parse();
    number.map_err(|_| Error::malformed(format!("`{key}` is `{value}`, which is no integer")))
}
