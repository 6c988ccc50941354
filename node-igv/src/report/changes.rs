//! What a step changed, as the page tells it: a diff, with moves and replacements worked out.

use std::collections::BTreeMap;

use node_runtime::FieldKind;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::Packed;
use super::node_table::Numbering;
use crate::diff::{Diff, NODE_CLASS, NodeChange};
use crate::model::{DumpNode, Link, Snapshot};

pub fn pack(diff: Diff, previous: &Packed, new: &Snapshot, strings: &mut Numbering) -> Value {
    let old = &previous.snapshot;
    let replacements = replacements(&diff, old, new);
    let mut changes = without_shifts(&diff.changes, old, new);
    changes.extend(moves(old, new));

    let mut packed_changes = Vec::new();
    for change in changes {
        let mentions = Mentions::of(&change, old, new) as u8;
        let what = strings.number(&change.what);
        let before = change.before.map(|text| strings.number(&text));
        let after = change.after.map(|text| strings.number(&text));
        packed_changes.push(json!([change.node, what, before, after, mentions]));
    }
    let packed_replacements = replacements
        .iter()
        .map(|(pair, uses)| json!([pair.removed, pair.successor, uses]));
    json!({
        "previous": previous.number,
        "added": diff.added,
        "removed": diff.removed,
        "changes": packed_changes,
        "replacements": packed_replacements.collect::<Value>(),
    })
}

/// Where the values of a change name nodes. `page/changes.js` knows these by their order.
enum Mentions {
    Nowhere,
    /// Each number is an id.
    Numbers,
    /// As `%12`, in the text of an `#[edges]` field.
    Marked,
}

impl Mentions {
    fn of(change: &NodeChange, old: &Snapshot, new: &Snapshot) -> Self {
        let states = [node(old, change.node), node(new, change.node)];
        let has_property = |node: &&DumpNode| node.properties.get(&change.what).is_some();
        let has_edges = |node: &&DumpNode| node.has_edges_in(&change.what);
        if change.what != NODE_CLASS && !states.iter().any(has_property) {
            Mentions::Numbers
        } else if new.is_captured && states.iter().any(has_edges) {
            Mentions::Marked
        } else {
            Mentions::Nowhere
        }
    }
}

/// # Panics
/// If the snapshot has no such node.
fn node(snapshot: &Snapshot, file_id: i32) -> &DumpNode {
    snapshot.at(snapshot.node(file_id).expect("a changed node is in both"))
}

fn links(node: &DumpNode, kind: FieldKind) -> impl Iterator<Item = Link<'_>> {
    node.links().filter(move |link| link.kind() == kind)
}

/// One instruction less shifts all after it, and says nothing new of the block. So of the changes
/// in a node's lists of children, only another order is told.
fn without_shifts(all: &[NodeChange], old: &Snapshot, new: &Snapshot) -> Vec<NodeChange> {
    let child_edge = format!("{} ", FieldKind::Child);
    let is_in_list = |it: &&NodeChange| it.what.starts_with(&child_edge) && it.what.contains('[');
    let mut changes = Vec::new();
    for own in all.chunk_by(|a, b| a.node == b.node) {
        let id = own[0].node;
        changes.extend(own.iter().filter(|it| !is_in_list(it)).cloned());
        changes.extend(reordering(node(old, id), node(new, id)));
    }
    changes
}

/// The first place at which the children that the node has kept are in another order.
fn reordering(before: &DumpNode, after: &DumpNode) -> Option<NodeChange> {
    let children = |node| links(node, FieldKind::Child).map(|link| link.slot.target_id);
    let old_children: FxHashSet<_> = children(before).collect();
    let new_children: FxHashSet<_> = children(after).collect();
    let old_order = children(before).filter(|id| new_children.contains(id));
    let new_order = children(after).filter(|id| old_children.contains(id));
    let (first, second) = old_order.zip(new_order).find(|(old, new)| old != new)?;
    Some(NodeChange {
        node: after.id,
        what: "order of children".to_owned(),
        before: Some(format!("{first} before {second}")),
        after: Some(format!("{second} before {first}")),
    })
}

/// From the file id of each child to that of its parent.
fn parents(snapshot: &Snapshot) -> FxHashMap<i32, i32> {
    let mut parents = FxHashMap::default();
    for (_, parent) in snapshot.nodes() {
        for link in links(parent, FieldKind::Child) {
            parents.insert(link.slot.target_id, parent.id);
        }
    }
    parents
}

/// A change for each node that has another parent now, such as a hoisted instruction.
fn moves(old: &Snapshot, new: &Snapshot) -> Vec<NodeChange> {
    let old_parents = parents(old);
    let new_parents = parents(new);
    let mut moves = Vec::new();
    for (_, node) in new.nodes() {
        let before = old_parents.get(&node.id);
        let after = new_parents.get(&node.id);
        if before != after && old.node(node.id).is_some() {
            moves.push(NodeChange {
                node: node.id,
                what: "parent".to_owned(),
                before: before.map(ToString::to_string),
                after: after.map(ToString::to_string),
            });
        }
    }
    moves
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Replacement {
    removed: i32,
    successor: i32,
}

/// Counts the edges that pointed at a removed node and now point at another. No dump says what
/// replaced a node, so this is all that can be known.
fn replacements(diff: &Diff, old: &Snapshot, new: &Snapshot) -> BTreeMap<Replacement, usize> {
    let mut counts = BTreeMap::new();
    for changes in diff.changes.chunk_by(|a, b| a.node == b.node) {
        let before = node(old, changes[0].node);
        let after = node(new, changes[0].node);
        for kind in [FieldKind::Input, FieldKind::Successor, FieldKind::Child] {
            for pair in retargeted(before, after, kind) {
                // An edge that now leads to an older successor or child only skips the removed one.
                let is_in_place = kind == FieldKind::Input || old.node(pair.successor).is_none();
                if is_in_place && new.node(pair.removed).is_none() {
                    *counts.entry(pair).or_default() += 1;
                }
            }
        }
    }
    counts
}

/// Pairs each target that the node lost with one that it gained: the one under the same label, or
/// else the only one. Targets that merely moved, as in a list that shrank, are neither.
fn retargeted(before: &DumpNode, after: &DumpNode, kind: FieldKind) -> Vec<Replacement> {
    let mut gains: FxHashMap<i32, isize> = FxHashMap::default();
    let mut new_targets = FxHashMap::default();
    for link in links(after, kind) {
        *gains.entry(link.slot.target_id).or_default() += 1;
        new_targets.insert(link.label(), link.slot.target_id);
    }
    for link in links(before, kind) {
        *gains.entry(link.slot.target_id).or_default() -= 1;
    }
    gains.retain(|_, gain| *gain != 0);
    let is_gained = |target: &i32| gains.get(target).is_some_and(|&gain| gain > 0);
    let is_lost = |target: &i32| gains.get(target).is_some_and(|&gain| gain < 0);

    let is_same_length = gains.values().sum::<isize>() == 0;
    let is_one_for_one = is_same_length && gains.len() == 2;
    let only_gained = gains
        .keys()
        .copied()
        .find(is_gained)
        .filter(|_| is_one_for_one);
    let mut pairs = Vec::new();
    for link in links(before, kind).filter(|link| is_lost(&link.slot.target_id)) {
        let has_shifted = link.list_index.is_some() && !is_same_length;
        let in_same_place = new_targets.get(&link.label()).copied();
        let in_same_place = in_same_place.filter(|target| is_gained(target) && !has_shifted);
        if let Some(successor) = in_same_place.or(only_gained) {
            let removed = link.slot.target_id;
            pairs.push(Replacement { removed, successor });
        }
    }
    pairs
}
