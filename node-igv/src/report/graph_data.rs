//! One graph as the page reads it; `model.js` is the other end.

use node_runtime::FieldKind;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::layout::{Arrow, lay_out};
use crate::appearance::{Appearance, Stroke, block_title};
use crate::diff::Diff;
use crate::model::Snapshot;
use crate::schedule::BlockSource;

/// The most characters in a node's box.
const CAPTION: usize = 28;

/// The texts of all graphs, each once. Graphs refer to them by number.
#[derive(Default)]
pub struct Strings(FxHashMap<String, usize>);

impl Strings {
    fn number(&mut self, text: &str) -> usize {
        let next = self.0.len();
        self.0
            .get(text)
            .copied()
            .unwrap_or_else(|| *self.0.entry(text.to_owned()).or_insert(next))
    }

    pub fn list(&self) -> Vec<&str> {
        let mut list = vec![""; self.0.len()];
        self.0
            .iter()
            .for_each(|(text, &number)| list[number] = text);
        list
    }
}

pub fn graph_data(
    snapshot: &Snapshot,
    blocks: BlockSource,
    diff: Option<&Diff>,
    strings: &mut Strings,
) -> Value {
    let appearance = Appearance::new(snapshot);
    let (mut nodes, mut widths, mut edges, mut arrows) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (id, node) in snapshot.nodes() {
        let caption = snapshot.caption(node, CAPTION);
        widths.push(
            format!("{} {caption}", node.id)
                .chars()
                .map(|c| if c < '\u{1100}' { 1 } else { 2 })
                .sum(),
        );
        let properties = node
            .properties
            .iter()
            .flat_map(|(key, value)| [strings.number(key), strings.number(&value.to_string())]);
        let properties: Value = properties.collect();
        nodes.push(json!([
            node.id,
            strings.number(&caption),
            u8::from(appearance.is_control(id)),
            properties
        ]));
        for edge in node.links() {
            let (stroke, is_input) = (
                appearance.stroke(id, &edge),
                edge.kind() == FieldKind::Input,
            );
            let (holder, target) = (id.index(), edge.target.index());
            edges.extend([
                holder,
                target,
                edge.kind() as usize,
                stroke as usize,
                strings.number(&edge.label()),
            ]);
            let (from, to) = if is_input {
                (target, holder)
            } else {
                (holder, target)
            };
            arrows.push(Arrow {
                from,
                to,
                is_control: stroke == Stroke::Control,
            });
        }
    }

    let schedule = snapshot.schedule(blocks);
    let indexes = |ids: &[node_runtime::Id<_>]| ids.iter().map(|id| id.index()).collect::<Value>();
    let blocks: Value = schedule
        .blocks
        .iter()
        .map(|it| json!([block_title(&it.name), it.successors, indexes(&it.nodes)]))
        .collect();
    let changes = diff.iter().flat_map(|diff| &diff.changes).map(|change| {
        let [before, after] = [&change.before, &change.after]
            .map(|text| text.as_ref().map(|text| strings.number(text)));
        json!([change.node, strings.number(&change.what), before, after])
    });
    json!({
        "nodes": nodes, "edges": edges, "blocks": blocks, "unplaced": indexes(&schedule.unplaced),
        "drawing": lay_out(&widths, &arrows, &schedule),
        "added": diff.map(|it| &it.added), "removed": diff.map(|it| &it.removed), "changes": changes.collect::<Value>(),
    })
}
