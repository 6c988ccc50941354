//! A graph with no reverse edges. It makes any edit, and then looks at everything to see whether
//! that was allowed.

use std::collections::BTreeMap;

use node_runtime::prelude::*;
use node_runtime::{ErrorKind, FieldKind, Location, NodeClass};

use crate::classes::{Add, Struct, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One,
    Optional,
    Array,
    List,
    OptionalList,
}

/// One edge field.
#[derive(Clone, Debug, PartialEq)]
pub struct NaivePort {
    pub path: String,
    pub kind: FieldKind,
    pub shape: Shape,
    pub takes_only_values: bool,
    pub slots: Vec<Option<NodeId>>,
}

impl NaivePort {
    pub fn is_optional(&self) -> bool {
        matches!(self.shape, Shape::Optional | Shape::OptionalList)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.shape, Shape::List | Shape::OptionalList)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NaiveNode {
    pub class: &'static NodeClass,
    pub data: String,
    pub ports: Vec<NaivePort>,
}

impl NaiveNode {
    pub fn new(class: &'static NodeClass) -> Self {
        NaiveNode {
            class,
            data: String::new(),
            ports: Vec::new(),
        }
    }

    pub fn same_value(&self, other: &NaiveNode) -> bool {
        let mut swapped = self.clone();
        if self.class.is::<Add>() {
            swapped.ports[0].slots = self.ports[1].slots.clone();
            swapped.ports[1].slots = self.ports[0].slots.clone();
        }
        self.class.is_value_numbered() && (self == other || swapped == *other)
    }

    pub fn targets(&self, kind: FieldKind) -> Vec<NodeId> {
        let ports = self.ports.iter().filter(|port| port.kind == kind);
        ports
            .flat_map(|port| &port.slots)
            .flatten()
            .copied()
            .collect()
    }
}

/// A slot, whether filled or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub node: NodeId,
    pub port: usize,
    pub position: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct NaiveEdge {
    pub slot: Slot,
    pub kind: FieldKind,
    pub target: NodeId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Naive {
    pub nodes: BTreeMap<NodeId, NaiveNode>,
    pub locations: BTreeMap<NodeId, Location>,
    pub id_bound: usize,
}

impl Naive {
    /// From the structs alone.
    pub fn read(graph: &Graph) -> Self {
        let mut model = Naive::default();
        for id in graph.nodes() {
            model.nodes.insert(id, Struct::read(graph, id).naive());
            if let Some(location) = graph.location(id) {
                model.locations.insert(id, location.clone());
            }
        }
        model.id_bound = graph.id_bound();
        model
    }

    pub fn contains(&self, id: NodeId) -> bool {
        self.nodes.contains_key(&id)
    }

    pub fn next_id(&self) -> NodeId {
        NodeId::from_index(self.id_bound)
    }

    pub fn add(&mut self, node: NaiveNode) -> NodeId {
        let id = self.next_id();
        self.id_bound += 1;
        self.nodes.insert(id, node);
        id
    }

    pub fn remove(&mut self, id: NodeId) {
        self.nodes.remove(&id);
        self.locations.remove(&id);
    }

    pub fn port(&self, slot: Slot) -> &NaivePort {
        &self.nodes[&slot.node].ports[slot.port]
    }

    pub fn slots_mut(&mut self, slot: Slot) -> &mut Vec<Option<NodeId>> {
        &mut self.nodes.get_mut(&slot.node).unwrap().ports[slot.port].slots
    }

    pub fn set(&mut self, slot: Slot, target: Option<NodeId>) {
        self.slots_mut(slot)[slot.position] = target;
    }

    /// The node's slots in field order.
    pub fn slots_of(&self, node: NodeId) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (port, own) in self.nodes[&node].ports.iter().enumerate() {
            let positions = 0..own.slots.len();
            slots.extend(positions.map(|position| Slot {
                node,
                port,
                position,
            }));
        }
        slots
    }

    pub fn edges_of(&self, node: NodeId) -> Vec<NaiveEdge> {
        let edge = |slot: Slot| {
            let port = self.port(slot);
            let target = port.slots[slot.position]?;
            let kind = port.kind;
            Some(NaiveEdge { slot, kind, target })
        };
        self.slots_of(node).into_iter().filter_map(edge).collect()
    }

    pub fn edges(&self) -> Vec<NaiveEdge> {
        self.nodes
            .keys()
            .flat_map(|&id| self.edges_of(id))
            .collect()
    }

    /// As `Edge::path` gives it.
    pub fn path(&self, slot: Slot) -> String {
        let port = self.port(slot);
        match port.shape {
            Shape::One | Shape::Optional => port.path.clone(),
            _ => format!("{}[{}]", port.path, slot.position),
        }
    }

    pub fn incoming(&self, id: NodeId, kind: FieldKind) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (&node, own) in &self.nodes {
            for (port, own) in own.ports.iter().enumerate().filter(|it| it.1.kind == kind) {
                let positions = (0..own.slots.len()).filter(|&at| own.slots[at] == Some(id));
                slots.extend(positions.map(|position| Slot {
                    node,
                    port,
                    position,
                }));
            }
        }
        slots
    }

    pub fn place(&self, id: NodeId) -> Option<Slot> {
        self.incoming(id, FieldKind::Child).first().copied()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.place(id).map(|slot| slot.node)
    }

    /// The nearest first. The model must be sound.
    pub fn ancestors(&self, id: NodeId) -> Vec<NodeId> {
        std::iter::successors(self.parent(id), |&id| self.parent(id)).collect()
    }

    /// In pre-order.
    pub fn subtree(&self, root: NodeId) -> Vec<NodeId> {
        let children = self.nodes[&root].targets(FieldKind::Child).into_iter();
        let below = children.flat_map(|child| self.subtree(child));
        [root].into_iter().chain(below).collect()
    }

    /// Points the edges that pass `test` at `new`.
    pub fn redirect(&mut self, new: NodeId, test: impl Fn(NaiveEdge) -> bool) {
        for edge in self.edges().into_iter().filter(|&edge| test(edge)) {
            self.set(edge.slot, Some(new));
        }
    }

    /// The kinds of error that would be right for an edit that led from `before` to this.
    pub fn faults(&self, before: &Naive) -> Vec<ErrorKind> {
        let mut faults = Vec::new();
        let mut parents: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
        for NaiveEdge { slot, kind, target } in self.edges() {
            match self.nodes.get(&target) {
                None if before.contains(target) => faults.push(ErrorKind::InUse),
                None => faults.push(ErrorKind::DeadNode),
                Some(node)
                    if self.port(slot).takes_only_values && !node.class.is::<dyn Value>() =>
                {
                    faults.push(ErrorKind::WrongClass);
                }
                Some(_) => {}
            }
            if kind == FieldKind::Child {
                parents.entry(target).or_default().push(slot.node);
            }
        }
        if parents.values().any(|all| all.len() > 1) {
            faults.push(ErrorKind::HasParent);
        }
        if has_cycle(parents) {
            faults.push(ErrorKind::Cycle);
        }
        faults
    }
}

/// Drops the nodes with no parent among the rest, until only cycles and what is below them remain.
fn has_cycle(mut parents: BTreeMap<NodeId, Vec<NodeId>>) -> bool {
    loop {
        let owned: Vec<_> = parents.keys().copied().collect();
        parents.retain(|_, above| above.iter().any(|parent| owned.contains(parent)));
        if parents.len() == owned.len() {
            return !parents.is_empty();
        }
    }
}
