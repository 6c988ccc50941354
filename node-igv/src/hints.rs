//! The properties that we add to a dump for those who read it: other viewers, and ourselves.
//!
//! OpenJDK's IGV captions a node `[idx] [name]`, and colours and filters by `category`. seafoam
//! captions it with `label`. A property that the node already has is never replaced.

use std::collections::BTreeSet;
use std::sync::Arc;

use node_runtime::{Id, NodeSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::appearance::{Appearance, Stroke};
use crate::model::{CHILD_TYPE, DumpNode, NodeClass, Port, Property, Repr, Snapshot, Value};

/// A graph's property that marks it as captured.
const GENERATOR: &str = "generator";
const OUR_NAME: &str = "node-igv";
/// A graph's property that lists, a line each, the successor ports that stand for child edges.
/// BGV gives such a port no type. Where one path is a child in one variant and a successor in
/// another, the line starts with the id of the node that it is about, and a tab.
const CHILD_PORTS: &str = "childPorts";

const LONGEST_LABEL: usize = 80;

/// Makes the hints for the nodes of one snapshot.
pub struct NodeHints<'a> {
    snapshot: &'a Snapshot,
    /// Only a captured graph gets categories. A compiler's own mean more than ours would.
    categories: Option<Categories<'a>>,
}

struct Categories<'a> {
    appearance: Appearance<'a>,
    /// The nodes that others take as their memory.
    memory: NodeSet,
}

impl<'a> Categories<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let appearance = Appearance::new(snapshot);
        let mut memory = NodeSet::new();
        for (id, node) in snapshot.nodes() {
            for link in node.links() {
                if appearance.stroke(id, &link) == Stroke::Memory {
                    memory.insert(link.target);
                }
            }
        }
        Categories { appearance, memory }
    }

    fn of(&self, id: Id<DumpNode>) -> &'static str {
        match (self.appearance.is_control(id), self.memory.contains(id)) {
            (true, true) => "mixed",
            (true, false) => "control",
            (false, true) => "memory",
            (false, false) => "data",
        }
    }
}

impl<'a> NodeHints<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let categories = snapshot.is_captured.then(|| Categories::new(snapshot));
        NodeHints {
            snapshot,
            categories,
        }
    }

    /// For a node that was captured or read from BGV. One from XML is written as it was.
    pub fn for_xml(&self, id: Id<DumpNode>) -> Vec<Property> {
        let node = self.snapshot.at(id);
        let Some(node_class) = node.class.node_class() else {
            return Vec::new();
        };
        let mut hints = vec![Property::text("idx", node.id.to_string())];
        match &self.categories {
            Some(categories) => hints.push(Property::text("category", categories.of(id))),
            None => hints.push(Property::text("class", node_class.class.part_name())),
        }
        without_present(hints, node)
    }

    /// For a node that was captured or read from XML. One from a compiler's BGV is written as it
    /// was. Graal's IGV makes its own `idx`.
    pub fn for_bgv(&self, id: Id<DumpNode>) -> Vec<Property> {
        let node = self.snapshot.at(id);
        if !self.snapshot.is_captured && node.class.node_class().is_some() {
            return Vec::new();
        }
        let caption = self.snapshot.caption(node, LONGEST_LABEL);
        let mut hints = vec![Property::text("label", caption)];
        if let Some(categories) = &self.categories {
            hints.push(Property::text("category", categories.of(id)));
        }
        without_present(hints, node)
    }
}

fn without_present(mut hints: Vec<Property>, node: &DumpNode) -> Vec<Property> {
    hints.retain(|hint| node.properties.get(&hint.name).is_none());
    hints
}

impl Snapshot {
    pub(crate) fn hints_for_xml(&self) -> Vec<Property> {
        if self.is_captured && self.properties.get(GENERATOR).is_none() {
            vec![Property::text(GENERATOR, OUR_NAME)]
        } else {
            Vec::new()
        }
    }

    pub(crate) fn hints_for_bgv(&self) -> Vec<Property> {
        let mut hints = self.hints_for_xml();
        if !self.is_captured || self.properties.get(CHILD_PORTS).is_some() {
            return hints;
        }
        let mut children = Vec::new();
        let mut successors = FxHashSet::default();
        for (_, node) in self.nodes() {
            let Some(class) = node.class.node_class() else {
                continue;
            };
            for port in &class.successors {
                if port.kind.as_str() == Some(CHILD_TYPE) {
                    children.push((node.id, port_key(class, port)));
                } else {
                    successors.insert(port_key(class, port));
                }
            }
        }
        let mut ports = BTreeSet::new();
        for (id, key) in children {
            let is_ambiguous = successors.contains(&key);
            ports.insert(if is_ambiguous {
                format!("{id}\t{key}")
            } else {
                key
            });
        }
        if !ports.is_empty() {
            let lines = Vec::from_iter(ports).join("\n");
            hints.push(Property::text(CHILD_PORTS, lines));
        }
        hints
    }

    /// Restores what the hints say of a graph that has just been read.
    pub(crate) fn follow_hints(&mut self) {
        self.is_captured = self.properties.text(GENERATOR) == Some(OUR_NAME);
        let properties = self.properties.clone();
        let Some(lines) = properties.text(CHILD_PORTS).filter(|_| self.is_captured) else {
            return;
        };
        let child_ports: FxHashSet<&str> = lines.lines().collect();
        let own_lines = lines.lines().filter_map(|line| line.split_once('\t'));
        let exceptions: FxHashSet<i32> = own_lines.filter_map(|(id, _)| id.parse().ok()).collect();
        // By address: every old class was made before any is dropped here, so none share one.
        let mut changed = FxHashMap::default();
        self.change_classes(|id, old| {
            let (Repr::Object(object), Some(class)) = (&old.0, old.node_class()) else {
                return old.clone();
            };
            let is_child = |key: &str| child_ports.contains(key);
            if exceptions.contains(&id) {
                let is_child_here = |key: &str| is_child(key) || is_child(&format!("{id}\t{key}"));
                return with_children(class, is_child_here);
            }
            let entry = changed.entry(Arc::as_ptr(object));
            entry
                .or_insert_with(|| with_children(class, is_child))
                .clone()
        });
    }
}

fn port_key(class: &NodeClass, port: &Port) -> String {
    let key = format!("{} {}", class.class.part_name(), port.name.part_name());
    key.escape_debug().to_string()
}

fn with_children(class: &NodeClass, is_child: impl Fn(&str) -> bool) -> Value {
    let mut changed = class.clone();
    for port in &mut changed.successors {
        if is_child(&port_key(class, port)) {
            port.kind = Value::text(CHILD_TYPE);
        }
    }
    changed.into_value()
}
