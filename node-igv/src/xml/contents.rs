//! The nodes and edges that a `graph` element lists, before they are linked.

use std::sync::Arc;

use super::tag::Tag;
use crate::budget::cost;
use crate::error::{Error, Result};
use crate::model::{
    CHILD_TYPE, DumpNode, EdgeLabel, Interner, Properties, RawEdge, SUCCESSOR_TYPE, Slot, Snapshot,
    Value, keep_last_of_each,
};

/// Additions and removals, in document order. The last word on a node or an edge counts.
#[derive(Clone, Default)]
pub struct Contents {
    pub nodes: Vec<XmlNode>,
    pub edges: Vec<XmlEdge>,
    /// The memory that they take, once they are kept for the next graph.
    bytes: usize,
}

#[derive(Clone)]
pub struct XmlNode {
    pub id: i32,
    pub is_removal: bool,
    pub properties: Properties,
}

#[derive(Clone)]
pub struct XmlEdge {
    pub from: i32,
    pub to: i32,
    from_index: i32,
    to_index: i32,
    label: Option<Arc<EdgeLabel>>,
    is_removal: bool,
}

pub fn property_bytes(name: &str, value: &str) -> usize {
    cost::ITEM + name.len() + cost::text(value.len())
}

impl Contents {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// A copy for the next graph of a difference group to build on.
    pub fn kept(&self) -> Contents {
        let mut bytes = self.nodes.len() * cost::NODE + self.edges.len() * cost::EDGE;
        for (name, value) in self.nodes.iter().flat_map(XmlNode::texts) {
            bytes += property_bytes(name, value.unwrap_or_default());
        }
        bytes += self.edges.iter().map(XmlEdge::label_bytes).sum::<usize>();
        Contents {
            bytes,
            ..self.clone()
        }
    }

    /// Leaves each node and edge that is present once, and the inputs of a node in slot order.
    pub fn settle(&mut self) {
        keep_last_of_each(&mut self.nodes, |node| node.id);
        self.nodes.retain(|node| !node.is_removal);
        keep_last_of_each(&mut self.edges, XmlEdge::key);
        self.edges.retain(|edge| !edge.is_removal);
    }

    pub fn into_snapshot(self, warnings: &mut Vec<Error>) -> Snapshot {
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
    pub fn is_lost_to(&self, later: &XmlNode) -> bool {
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
    pub fn key(&self) -> (i32, i32, i32, i32) {
        (self.to, self.to_index, self.from, self.from_index)
    }

    pub fn is_lost_to(&self, later: &XmlEdge) -> bool {
        if self.key() != later.key() || self.is_removal {
            return false;
        }
        later.is_removal || self.label != later.label
    }

    pub fn label_bytes(&self) -> usize {
        let bytes = |label: &EdgeLabel| cost::EDGE_LABEL + label.name.len() + label.type_name.len();
        self.label.as_deref().map_or(0, bytes)
    }

    pub fn of(
        tag: &Tag<'_>,
        mut number: impl FnMut(&str) -> Result<i32>,
        texts: &mut Interner,
    ) -> Result<XmlEdge> {
        let mut from = None;
        let mut to = None;
        let mut from_index = None;
        let mut to_index = None;
        let mut c2_index = None;
        let mut name = None;
        let mut type_name = None;
        tag.each_attribute(|key, value| {
            match key {
                "from" => from = Some(number(&value)?),
                "to" => to = Some(number(&value)?),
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
