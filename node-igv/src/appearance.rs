//! How nodes and edges look in DOT, in the report and in other viewers.

use node_runtime::{FieldKind, Id, NodeSet};

use crate::model::{DumpNode, Link, Snapshot};

/// How an edge is drawn. `report/page/model.js` knows these by their order.
#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Data,
    Control,
    Child,
    Memory,
    Guard,
    /// An input of any other kind: Graal's frame states, or a kind of the user's own.
    Other,
}

/// Graal's categories for the nodes on its chain of control.
pub const GRAAL_CONTROL: [&str; 6] = [
    "begin",
    "merge",
    "end",
    "fixed",
    "controlSplit",
    "controlSink",
];

/// The properties of a captured node that are not its data. The last three are only in files.
pub const NOT_DATA: [&str; 5] = ["name", "location", "idx", "category", "label"];

/// Knows which nodes of a snapshot are control, and from that how to draw each edge.
pub struct Appearance<'a> {
    snapshot: &'a Snapshot,
    control: NodeSet,
}

impl<'a> Appearance<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut control = NodeSet::new();
        for (id, node) in snapshot.nodes() {
            if is_marked_as_control(snapshot, node) {
                control.insert(id);
            }
            for link in node
                .links()
                .filter(|link| link.kind() == FieldKind::Successor)
            {
                control.extend([id, link.target]);
            }
        }
        Appearance { snapshot, control }
    }

    pub fn is_control(&self, id: Id<DumpNode>) -> bool {
        self.control.contains(id)
    }

    pub fn stroke(&self, holder: Id<DumpNode>, link: &Link<'_>) -> Stroke {
        match link.kind() {
            FieldKind::Input => self.input_stroke(holder, link),
            FieldKind::Child => Stroke::Child,
            _ => Stroke::Control,
        }
    }

    fn input_stroke(&self, holder: Id<DumpNode>, link: &Link<'_>) -> Stroke {
        let input = self.snapshot.at(link.target);
        let category = input.properties.text("category");
        // C2 has no successor edges: there, control is an input from one control node to another.
        // In Graal that holds only for the ends that a merge lists.
        let is_c2 =
            !self.snapshot.is_captured && input.stems_from_xml() && input.successors.is_empty();
        let joins_control = self.is_control(holder) && self.is_control(link.target);
        if joins_control && (is_c2 || category == Some("end")) {
            return Stroke::Control;
        }
        match link.type_name {
            "" if category == Some("memory") => Stroke::Memory,
            // BGV needs a type, so there all of C2's inputs have this one.
            "Value" if is_c2 && category == Some("memory") => Stroke::Memory,
            "" | "Value" | "Condition" => Stroke::Data,
            "Memory" => Stroke::Memory,
            "Guard" | "Anchor" => Stroke::Guard,
            _ => Stroke::Other,
        }
    }
}

fn is_marked_as_control(snapshot: &Snapshot, node: &DumpNode) -> bool {
    let properties = &node.properties;
    let category = properties.text("category").unwrap_or_default();
    if matches!(category, "control" | "mixed") || GRAAL_CONTROL.contains(&category) {
        return true;
    }
    if snapshot.is_captured {
        return false;
    }
    // C2 gives these the category `other`, or in old dumps none.
    matches!(properties.text("name"), Some("Halt" | "Return" | "Rethrow"))
        || properties.get("is_block_start").is_some()
        || properties.get("is_block_proj").is_some()
}

impl Snapshot {
    /// The node's name, with what tells it from its like, in at most `limit` characters.
    pub(crate) fn caption(&self, node: &DumpNode, limit: usize) -> String {
        let is_telling = |key: &str| {
            if self.is_captured {
                !NOT_DATA.contains(&key) && !node.has_edges_in(key)
            } else {
                key == "short_name"
            }
        };
        let mut caption = clipped(&node.name(), limit);
        let details = node.properties.iter().filter(|(key, _)| is_telling(key));
        for (key, value) in details.take(limit) {
            let detail = match value.as_str().unwrap_or_default() {
                // The second is an empty `#[edges]` field.
                "false" | "_" => continue,
                "true" => key,
                text => text,
            };
            caption.push(' ');
            caption.push_str(&clipped(detail, limit));
        }
        clipped(&caption, limit)
    }
}

/// `3` gives `B3`. Any other name stays.
pub fn block_title(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_digit()) {
        format!("B{name}")
    } else {
        name.to_owned()
    }
}

/// At most `limit` characters, of which the last is an ellipsis if some are missing.
pub fn clipped(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit - 1).chain(['…']).collect()
}
