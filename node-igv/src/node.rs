//! The one node class of loaded graphs.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use node_runtime::{FieldKind, Id, Node};

use crate::object::NodeClass;
use crate::value::{Properties, Text, Value};

/// A node of a dump. Its own class there is data: see [`name`](Self::name) and [`properties`](Self::properties).
#[derive(Node, Debug)]
#[node(name = "igv.node")]
pub struct DumpNode {
    pub(crate) id: i32,
    #[input]
    pub(crate) inputs: Vec<Option<Id<DumpNode>>>,
    #[successor]
    pub(crate) successors: Vec<Option<Id<DumpNode>>>,
    pub(crate) properties: Properties,
    /// One for each input, then one for each successor.
    pub(crate) slots: Vec<Slot>,
    /// BGV's node class, or null.
    pub(crate) class: Value,
    pub(crate) has_predecessor: bool,
}

/// What a file says of an edge besides its ends.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// XML's input slot. In BGV, the position among all the node's inputs, or all its successors.
    pub index: i32,
    /// XML's output port. In BGV, the index of the class's port.
    pub port: i32,
    /// XML's `label` and `type`.
    pub label: Option<Arc<(Text, Text)>>,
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
    pub is_successor: bool,
    pub name: &'a str,
    pub type_name: &'a str,
    pub list_index: Option<usize>,
}

pub const SUCCESSOR_TYPE: &str = "Successor";
pub const CHILD_TYPE: &str = "Child";

impl<'a> Link<'a> {
    pub fn label(&self) -> Cow<'a, str> {
        match self.list_index {
            Some(index) => format!("{}[{index}]", self.name).into(),
            None => self.name.into(),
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

    /// What a viewer calls the node: its class's name template filled in, its `name` property, or its class's name.
    pub fn name(&self) -> Cow<'_, str> {
        match (self.class.node_class(), self.properties.text("name")) {
            (Some(class), _) if !class.template.is_empty() => self.fill_in(class).into(),
            (Some(class), _) => class.short_name().into(),
            (None, name) => name.unwrap_or("?").into(),
        }
    }

    /// `{p#key}` stands for a property. `{i#port}` stands for inputs, which the edges show anyway.
    fn fill_in(&self, class: &NodeClass) -> String {
        const MAX_NAME: usize = 1000;
        let (mut name, mut rest) = (String::new(), class.template.as_str());
        while let Some((before, after)) = rest.split_once('{').filter(|_| name.len() < MAX_NAME) {
            let Some((placeholder, after)) = after.split_once('}') else {
                break;
            };
            name.push_str(before);
            let key = placeholder
                .strip_prefix("p#")
                .and_then(|key| key.split('/').next());
            if let Some(value) = key.and_then(|key| self.properties.get(key)) {
                _ = write!(name, "{value}");
            }
            rest = if key.is_some() {
                after
            } else {
                after.strip_prefix(", ").unwrap_or(after)
            };
        }
        name.push_str(rest);
        if name.trim().is_empty() {
            class.short_name().to_owned()
        } else {
            name
        }
    }

    /// The inputs and then the successors, without empty slots.
    pub fn edges(&self) -> impl Iterator<Item = DumpEdge<'_>> {
        self.links().map(|link| {
            let kind = match (link.is_successor, link.type_name) {
                (false, _) => FieldKind::Input,
                (true, CHILD_TYPE) => FieldKind::Child,
                (true, _) => FieldKind::Successor,
            };
            let label = if link.name.is_empty() {
                link.slot.index.to_string().into()
            } else {
                link.label()
            };
            DumpEdge {
                target: link.target,
                kind,
                label,
            }
        })
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let class = self.class.node_class();
        let mut run = (None, 0);
        self.inputs
            .iter()
            .chain(&self.successors)
            .zip(&self.slots)
            .enumerate()
            .filter_map(move |(position, (target, slot))| {
                let is_successor = position >= self.inputs.len();
                let port_key = Some((is_successor, slot.port));
                run = (port_key, if run.0 == port_key { run.1 + 1 } else { 0 });
                let port = class.map(|class| {
                    &(if is_successor {
                        &class.successors
                    } else {
                        &class.inputs
                    })[slot.port as usize]
                });
                let (name, type_name) = match (port, &slot.label) {
                    (Some(port), _) => (port.name.part_name(), port.kind.as_str().unwrap_or("")),
                    (None, Some(label)) => (&*label.0, &*label.1),
                    (None, None) => ("", ""),
                };
                let list_index = port.filter(|port| port.is_list).map(|_| run.1);
                Some(Link {
                    target: (*target)?,
                    slot,
                    is_successor,
                    name,
                    type_name,
                    list_index,
                })
            })
    }

    pub(crate) fn successor_type(&self, index: usize) -> &str {
        let slot = &self.slots[self.inputs.len() + index];
        match self.class.node_class() {
            Some(class) => class.successors[slot.port as usize].kind.as_str(),
            None => slot.label.as_ref().map(|label| &*label.1),
        }
        .unwrap_or_default()
    }

    /// Whether the dump marks the node as control, or it has successor edges.
    pub(crate) fn is_control(&self) -> bool {
        let is_marked = matches!(
            self.properties.text("category"),
            Some(
                "control"
                    | "mixed"
                    | "begin"
                    | "merge"
                    | "end"
                    | "fixed"
                    | "controlSplit"
                    | "controlSink"
            )
        );
        let is_c2_exit = self.class.node_class().is_none()
            && matches!(
                self.properties.text("name"),
                Some("Halt" | "Return" | "Rethrow")
            );
        is_marked
            || is_c2_exit
            || self.properties.get("is_block_start").is_some()
            || self
                .links()
                .any(|it| it.is_successor && it.type_name != CHILD_TYPE)
    }
}
