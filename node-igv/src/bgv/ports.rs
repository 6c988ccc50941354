//! Sorts a node's edges into the ports of a BGV node class.

use node_runtime::Id;
use rustc_hash::FxHashMap;

use crate::model::{DumpNode, Entity, NodeClass, Port, Value, XML_INPUTS, XML_SUCCESSORS};

/// Some viewers read a list's length as signed. A longer list is split over several ports of one
/// name.
const LONGEST_LIST: usize = i16::MAX as usize;
/// XML's slot numbers can be anything, and a gap takes four bytes for each slot.
const WIDEST_GAP: usize = 256;

type Targets = Vec<Option<Id<DumpNode>>>;

/// A node class, and what is on each of its ports.
pub struct FilledPorts {
    pub class: Value,
    /// For the input ports, then the successor ports.
    pub lists: Vec<Targets>,
}

/// The classes made for nodes from XML, by name.
#[derive(Default)]
pub struct MadeClasses(FxHashMap<String, Value>);

impl MadeClasses {
    fn named(&mut self, name: &str) -> Value {
        if let Some(class) = self.0.get(name) {
            return class.clone();
        }
        let inputs = vec![list_port(XML_INPUTS, Entity::input_type("Value"))];
        let successors = vec![list_port(XML_SUCCESSORS, Value::default())];
        let class = NodeClass::named(name, inputs, successors).into_value();
        self.0.insert(name.to_owned(), class.clone());
        class
    }
}

fn list_port(name: &str, kind: Value) -> Port {
    Port {
        is_list: true,
        name: Value::text(name),
        kind,
    }
}

impl FilledPorts {
    pub fn of(node: &DumpNode, made: &mut MadeClasses) -> Self {
        let filled = match node.class.node_class() {
            Some(class) => FilledPorts {
                class: node.class.clone(),
                lists: by_port(node, class),
            },
            None => FilledPorts {
                class: made.named(&node.name()),
                lists: vec![inputs_by_slot(node), node.successors.clone()],
            },
        };
        if filled.lists.iter().any(|list| list.len() > LONGEST_LIST) {
            return filled.with_long_lists_split();
        }
        filled
    }

    pub fn node_class(&self) -> &NodeClass {
        self.class
            .node_class()
            .expect("every node is given a class")
    }

    fn with_long_lists_split(&self) -> Self {
        let mut class = self.node_class().clone();
        let (input_lists, successor_lists) = self.lists.split_at(class.inputs.len());
        let mut lists = Vec::new();
        class.inputs = split(&class.inputs, input_lists, &mut lists);
        class.successors = split(&class.successors, successor_lists, &mut lists);
        FilledPorts {
            class: class.into_value(),
            lists,
        }
    }
}

/// Appends the pieces of each list, at least one, and returns a port for each piece.
fn split(ports: &[Port], lists: &[Targets], pieces: &mut Vec<Targets>) -> Vec<Port> {
    let mut new_ports = Vec::new();
    for (port, list) in ports.iter().zip(lists) {
        if list.is_empty() {
            new_ports.push(port.clone());
            pieces.push(Vec::new());
        }
        for piece in list.chunks(LONGEST_LIST) {
            new_ports.push(port.clone());
            pieces.push(piece.to_vec());
        }
    }
    new_ports
}

fn by_port(node: &DumpNode, class: &NodeClass) -> Vec<Targets> {
    debug_assert_eq!(node.slots.len(), node.inputs.len() + node.successors.len());
    let mut lists = vec![Vec::new(); class.inputs.len() + class.successors.len()];
    let (input_slots, successor_slots) = node.slots.split_at(node.inputs.len());
    for (&target, slot) in node.inputs.iter().zip(input_slots) {
        lists[slot.port as usize].push(target);
    }
    for (&target, slot) in node.successors.iter().zip(successor_slots) {
        lists[class.inputs.len() + slot.port as usize].push(target);
    }
    lists
}

/// XML's inputs at the positions of their slots, as far as those are distinct and near each other.
fn inputs_by_slot(node: &DumpNode) -> Targets {
    let mut list = Vec::new();
    for (&target, slot) in node.inputs.iter().zip(&node.slots) {
        if let Ok(index) = usize::try_from(slot.index)
            && (list.len()..list.len() + WIDEST_GAP).contains(&index)
        {
            list.resize(index, None);
        }
        list.push(target);
    }
    list
}
