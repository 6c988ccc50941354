//! The one node class of loaded graphs.
//!
//! ```text
//! inputs      [ a | - | b ]
//! successors                [ c | d ]
//! slots       [ . | . | . ] [ . | . ]     what the file says of each
//! ```
//!
//! Invariants: there is one slot for each input and each successor, empty ones too. If the node has
//! a class, each slot names one of its ports, and the slots of one port are adjacent.

use std::borrow::Cow;
use std::sync::Arc;

use node_runtime::{FieldKind, Id, Node};

use super::object::{NodeClass, Port};
use super::properties::Properties;
use super::value::{Text, Value};

/// The types of edge that XML, which has only inputs, uses for the other two kinds.
pub const SUCCESSOR_TYPE: &str = "Successor";
pub const CHILD_TYPE: &str = "Child";

/// The two ports that a node from XML gets in BGV.
pub const XML_INPUTS: &str = "inputs";
pub const XML_SUCCESSORS: &str = "successors";

/// A node of a dump. Its own class there is data: see [`name`](Self::name) and
/// [`properties`](Self::properties).
#[derive(Node, Debug)]
// It is only shown, never run, so the scheduler may put it anywhere.
#[node(name = "igv.node", effects())]
pub struct DumpNode {
    pub(crate) id: i32,
    #[input]
    pub(crate) inputs: Vec<Option<Id<DumpNode>>>,
    #[successor]
    pub(crate) successors: Vec<Option<Id<DumpNode>>>,
    pub(crate) properties: Properties,
    pub(crate) slots: Vec<Slot>,
    /// BGV's node class, or null.
    pub(crate) class: Value,
    pub(crate) has_predecessor: bool,
}

/// What a file says of an edge.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// The file's id for the input or successor, if the slot is filled.
    pub target_id: i32,
    /// XML's input slot. In BGV, the position among all the node's inputs, or all its successors.
    pub index: i32,
    /// XML's output port. In BGV, the index of the class's port.
    pub port: i32,
    pub label: Option<Arc<EdgeLabel>>,
}

/// XML's `label` and `type`. Either may be empty.
#[derive(Debug, PartialEq)]
pub struct EdgeLabel {
    pub name: Text,
    pub type_name: Text,
}

/// One edge of a [`DumpNode`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DumpEdge<'a> {
    /// The input, successor or child.
    pub target: Id<DumpNode>,
    /// Which of those it is. In the snapshot's graph, a child is a successor.
    pub kind: FieldKind,
    /// The name of the field or port, with an index in a list; else the number of the slot.
    pub label: Cow<'a, str>,
}

/// A filled slot, with what its file or class says of it.
pub struct Link<'a> {
    pub target: Id<DumpNode>,
    pub slot: &'a Slot,
    /// Also true for a child.
    pub is_successor: bool,
    pub name: &'a str,
    pub type_name: &'a str,
    pub list_index: Option<usize>,
}

/// `cases[2].block` gives `cases`.
pub fn top_field(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

impl<'a> Link<'a> {
    pub fn kind(&self) -> FieldKind {
        match (self.is_successor, self.type_name) {
            (false, _) => FieldKind::Input,
            (true, CHILD_TYPE) => FieldKind::Child,
            (true, _) => FieldKind::Successor,
        }
    }

    /// The name, with the index if it is a list's. It is empty if the file gives none.
    pub fn indexed_name(&self) -> Cow<'a, str> {
        match self.list_index {
            Some(index) => format!("{}[{index}]", self.name).into(),
            None => self.name.into(),
        }
    }

    /// See [`DumpEdge::label`].
    pub fn label(&self) -> Cow<'a, str> {
        if self.name.is_empty() {
            self.slot.index.to_string().into()
        } else {
            self.indexed_name()
        }
    }
}

impl DumpNode {
    pub(crate) fn new(id: i32, properties: Properties, class: Value) -> Self {
        DumpNode {
            id,
            inputs: Vec::new(),
            successors: Vec::new(),
            properties,
            slots: Vec::new(),
            class,
            has_predecessor: false,
        }
    }

    /// The node's id in the file.
    pub fn id(&self) -> i32 {
        self.id
    }

    /// The node's properties.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// What a viewer calls the node: its class's name template filled in, its `name` property, or
    /// its class's name.
    pub fn name(&self) -> Cow<'_, str> {
        let Some(class) = self.class.node_class() else {
            return self.properties.text("name").unwrap_or("?").into();
        };
        if class.template.trim().is_empty() {
            class.short_name().into()
        } else if class.template.contains('{') {
            class.name_of(self).into()
        } else {
            class.template.as_str().into()
        }
    }

    /// The full name of the node's class, which in XML is a property.
    pub fn class_name(&self) -> Option<&str> {
        match self.class.node_class() {
            Some(node_class) => Some(node_class.class.part_name()),
            None => self
                .properties
                .text("class")
                .or_else(|| self.properties.text("name")),
        }
    }

    /// The inputs and then the successors, without empty slots.
    pub fn edges(&self) -> impl Iterator<Item = DumpEdge<'_>> {
        self.links().map(|link| DumpEdge {
            target: link.target,
            kind: link.kind(),
            label: link.label(),
        })
    }

    /// Whether it was read from XML, or from BGV that was converted from XML.
    pub(crate) fn stems_from_xml(&self) -> bool {
        let Some(class) = self.class.node_class() else {
            return true;
        };
        let starts_with = |ports: &[Port], name: &str| {
            let first = ports.first();
            first.is_some_and(|port| port.is_list && port.name.part_name() == name)
        };
        starts_with(&class.inputs, XML_INPUTS) && starts_with(&class.successors, XML_SUCCESSORS)
    }

    /// Whether the property is the text of an `#[edges]` field that has edges.
    pub(crate) fn has_edges_in(&self, property: &str) -> bool {
        let field = property.strip_prefix("data.").unwrap_or(property);
        self.links().any(|link| top_field(link.name) == field)
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let class = self.class.node_class();
        let input_count = self.inputs.len().min(self.slots.len());
        let (input_slots, successor_slots) = self.slots.split_at(input_count);
        let inputs = links_of(&self.inputs, input_slots, class, false);
        inputs.chain(links_of(&self.successors, successor_slots, class, true))
    }
}

/// The filled ones among a node's inputs, or among its successors.
fn links_of<'a>(
    targets: &'a [Option<Id<DumpNode>>],
    slots: &'a [Slot],
    class: Option<&'a NodeClass>,
    is_successor: bool,
) -> impl Iterator<Item = Link<'a>> {
    let ports: &[Port] = match class {
        Some(class) if is_successor => &class.successors,
        Some(class) => &class.inputs,
        None => &[],
    };
    let mut list_start = 0;
    let filled_or_not = targets.iter().zip(slots).enumerate();
    filled_or_not.filter_map(move |(position, (&target, slot))| {
        if !are_one_list(ports, slots[list_start].port, slot.port) {
            list_start = position;
        }
        let mut link = Link {
            target: target?,
            slot,
            is_successor,
            name: "",
            type_name: "",
            list_index: None,
        };
        if class.is_some() {
            let port = &ports[slot.port as usize];
            link.name = port.name.part_name();
            link.type_name = port.kind.as_str().unwrap_or("");
            link.list_index = port.is_list.then_some(position - list_start);
        } else if let Some(label) = &slot.label {
            link.name = &label.name;
            link.type_name = &label.type_name;
        }
        Some(link)
    })
}

/// In BGV a long list is split over several ports of one name.
fn are_one_list(ports: &[Port], first: i32, later: i32) -> bool {
    if first == later {
        return true;
    }
    let (Some(first), Some(later)) = (ports.get(first as usize), ports.get(later as usize)) else {
        return false;
    };
    first.is_list && later.is_list && first.name.part_name() == later.name.part_name()
}
