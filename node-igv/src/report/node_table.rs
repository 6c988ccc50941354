//! The nodes and texts of all graphs, each once. Most nodes outlast a phase unchanged, so a graph
//! costs the report little more than a number for each.

use node_runtime::{FieldKind, Id};
use rustc_hash::FxHashMap;
use serde_json::{Value, to_string};

use super::printed::PrintedNodes;
use crate::appearance::Appearance;
use crate::model::{DumpNode, Snapshot};

const LONGEST_CAPTION: usize = 1000;

/// Numbers texts from 0, in the order in which they first come.
#[derive(Default)]
pub struct Numbering(FxHashMap<String, usize>);

impl Numbering {
    pub fn number(&mut self, text: &str) -> usize {
        if let Some(&number) = self.0.get(text) {
            return number;
        }
        let number = self.0.len();
        self.0.insert(text.to_owned(), number);
        number
    }

    pub fn in_order(&self) -> Vec<&str> {
        let mut texts = vec![""; self.0.len()];
        for (text, &number) in &self.0 {
            texts[number] = text;
        }
        texts
    }
}

#[derive(Default)]
pub struct NodeTable {
    pub strings: Numbering,
    /// The JSON of each `PackedNode`.
    pub packed: Numbering,
}

impl NodeTable {
    /// The number of each of the snapshot's nodes.
    pub fn add_all(&mut self, snapshot: &Snapshot) -> Vec<usize> {
        let appearance = Appearance::new(snapshot);
        let mut numbers = Vec::new();
        let mut printed = snapshot.printed.as_deref().map(PrintedNodes::new);
        for (id, node) in snapshot.nodes() {
            let text = printed.as_mut().map(|printed| printed.take(node.id));
            let packed = self.pack(snapshot, &appearance, id, text);
            numbers.push(self.packed.number(&packed));
        }
        numbers
    }

    fn pack(
        &mut self,
        snapshot: &Snapshot,
        appearance: &Appearance<'_>,
        id: Id<DumpNode>,
        text: Option<Value>,
    ) -> String {
        let strings = &mut self.strings;
        let node = snapshot.at(id);
        let caption = strings.number(&snapshot.caption(node, LONGEST_CAPTION));
        let class = strings.number(node.class_name().unwrap_or_default());
        let is_control = u8::from(appearance.is_control(id));

        let mut properties = Vec::new();
        for (name, value) in node.properties.iter() {
            properties.push((strings.number(name), strings.number(&value.to_string())));
        }
        let mut edges = Vec::new();
        for link in node.links() {
            let target = link.slot.target_id;
            let kind = match link.kind() {
                FieldKind::Input => 0,
                FieldKind::Child => 2,
                _ => 1,
            };
            let stroke = appearance.stroke(id, &link) as u8;
            let label = strings.number(&link.label());
            let type_name = strings.number(link.type_name);
            edges.push((target, kind, stroke, label, type_name));
        }
        let id = node.id;
        let packed = match text {
            Some(text) => to_string(&(id, caption, class, is_control, properties, edges, text)),
            None => to_string(&(id, caption, class, is_control, properties, edges)),
        };
        packed.expect("it holds only numbers and JSON")
    }
}
