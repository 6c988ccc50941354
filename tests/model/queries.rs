//! Holds the graph's answers against the model's.

use std::collections::BTreeSet;

use node_runtime::FieldKind::{self, Child, Input, Successor};
use node_runtime::prelude::*;
use node_runtime::{Change, Edge};

use crate::classes::{Add, Value};
use crate::naive::Naive;

pub fn check_all(graph: &mut Graph, model: &Naive) {
    graph.verify().unwrap();
    assert_eq!(Naive::read(graph), *model);
    let values = model
        .nodes
        .iter()
        .filter(|(_, it)| it.class.is::<dyn Value>());
    let found = graph.nodes_of::<dyn Value>().map(NodeId::from);
    assert!(found.eq(values.map(|(&id, _)| id)));
    assert!(graph.nodes_of::<Add>().is_sorted());
    for &id in model.nodes.keys() {
        check_outgoing(graph, model, id);
        check_incoming(graph, model, id);
        check_siblings(graph, model, id);
        check_numbering(graph, model, id);
    }
}

fn check_outgoing(graph: &Graph, model: &Naive, id: NodeId) {
    let expected = model.edges_of(id).into_iter();
    let expected: Vec<_> = expected
        .map(|it| (model.path(it.slot), it.kind, it.target))
        .collect();
    let describe = |edge: Edge| (edge.path(graph), edge.field.kind(), edge.target);
    assert_eq!(Vec::from_iter(graph.edges(id).map(describe)), expected);
    let with_paths = graph.edges(id).map(|edge| (edge, edge.path(graph)));
    assert!(graph.edges_with_paths(id).eq(with_paths));
    let input_edges = graph.edges(id).filter(|edge| edge.field.kind() == Input);
    assert!(graph.input_edges(id).eq(input_edges));

    let by_kind = [
        (Input, graph.inputs(id)),
        (Successor, graph.successors(id)),
        (Child, graph.children(id)),
    ];
    for (kind, targets) in by_kind {
        check_from_both_ends(targets, model.nodes[&id].targets(kind));
    }
    for field in graph.class_of(id).fields() {
        let ports = model.nodes[&id].ports.iter();
        let own = ports.filter(|port| port.path.split(['.', '[']).next() == Some(field.name()));
        let slots: Vec<_> = own.flat_map(|port| port.slots.clone()).collect();
        assert_eq!(graph.targets(id, field).len(), slots.len());
        assert_eq!(graph.targets(id, field).nth(2), slots.get(2).copied());
        check_from_both_ends(graph.targets(id, field), slots);
    }
    assert!(graph.subtree(id).eq(model.subtree(id)));
}

fn check_from_both_ends<T: PartialEq + std::fmt::Debug>(
    items: impl DoubleEndedIterator<Item = T> + Clone,
    expected: Vec<T>,
) {
    assert_eq!(Vec::from_iter(items.clone()), expected);
    assert_eq!(items.clone().fold(0, |count, _| count + 1), expected.len());
    let mut items = items;
    let mut expected = expected.into_iter();
    for _ in 0..=expected.len() {
        assert_eq!(items.next_back(), expected.next_back());
        assert_eq!(items.next(), expected.next());
    }
}

fn check_incoming(graph: &Graph, model: &Naive, id: NodeId) {
    let by_kind: [(FieldKind, Vec<Edge>); 3] = [
        (Input, graph.uses(id).collect()),
        (Successor, graph.predecessors(id).collect()),
        (Child, graph.parent_edge(id).into_iter().collect()),
    ];
    for (kind, edges) in by_kind {
        let slots = model.incoming(id, kind);
        assert_eq!(edges.len(), slots.len());
        let found = edges.iter().map(|edge| (edge.source, edge.path(graph)));
        let expected = slots.iter().map(|&slot| (slot.node, model.path(slot)));
        assert_eq!(BTreeSet::from_iter(found), BTreeSet::from_iter(expected));
    }
}

fn check_siblings(graph: &Graph, model: &Naive, id: NodeId) {
    let (earlier, later) = match model.place(id) {
        Some(slot) => {
            let slots = &model.port(slot).slots;
            (&slots[..slot.position], &slots[slot.position + 1..])
        }
        None => Default::default(),
    };
    assert_eq!(
        graph.previous_sibling(id),
        earlier.iter().flatten().last().copied()
    );
    assert_eq!(
        graph.next_sibling(id),
        later.iter().flatten().next().copied()
    );
    for other in graph.nodes() {
        assert_eq!(graph.comes_before(id, other), later.contains(&Some(other)));
    }
}

fn check_numbering(graph: &mut Graph, model: &Naive, id: NodeId) {
    let node = &model.nodes[&id];
    let mut twins = Vec::new();
    for (&other, theirs) in &model.nodes {
        let is_same = node.class == theirs.class && node.same_value(theirs);
        assert_eq!(graph.same_value(id, other), is_same);
        assert!(!is_same || graph.value_hash(id) == graph.value_hash(other));
        if is_same && other != id && graph.parent(other).is_none() {
            twins.push(other);
        }
    }
    match graph.find_equal(id) {
        Some(found) => assert!(twins.contains(&found)),
        None => assert!(twins.is_empty()),
    }
}

/// Every difference that one edit made must have been reported.
pub fn check_changes(changes: &[Change], before: &Naive, after: &Naive) {
    if changes.contains(&Change::Compacted) {
        return;
    }
    let is_used = |model: &Naive, id| !model.incoming(id, Input).is_empty();
    for &id in BTreeSet::from_iter(before.nodes.keys().chain(after.nodes.keys())) {
        let [old, new] = [before, after].map(|model| model.nodes.get(&id));
        assert_eq!(changes.contains(&Change::Added(id)), old.is_none());
        assert_eq!(changes.contains(&Change::Removed(id)), new.is_none());
        let Some(new) = new else { continue };
        let has_lost_uses = is_used(before, id) && !is_used(after, id);
        let is_unused = changes.contains(&Change::Unused(id));
        // An edit of several steps may give a node uses, and take them again.
        assert!(is_unused == has_lost_uses || (is_unused && !is_used(after, id)));

        let mut morphs = changes.iter();
        if let Some(old) = old
            && !morphs.any(|change| matches!(change, Change::Replaced(it) if it.old == id))
        {
            let kinds = [Input, Successor, Child];
            let has_same_edges = kinds.iter().all(|&it| old.targets(it) == new.targets(it));
            assert!(has_same_edges || changes.contains(&Change::EdgeChanged(id)));
            let reports = [Change::EdgeChanged(id), Change::DataChanged(id)];
            assert!(old == new || reports.iter().any(|it| changes.contains(it)));
        }
    }
}

/// All that a rollback must bring back, the unspecified orders too.
pub fn fingerprint(graph: &mut Graph) -> String {
    let mut text = format!(
        "{:?} {:?}\n{graph:#}",
        graph.version(),
        graph.control_version()
    );
    for id in Vec::from_iter(graph.nodes()) {
        let incoming = graph.uses(id).chain(graph.predecessors(id));
        for edge in incoming.chain(graph.parent_edge(id)) {
            text += &format!("{} {} {}, ", edge.source, edge.path(graph), edge.index);
        }
        text += &format!("twin {:?}\n", graph.find_equal(id));
    }
    text
}

/// What `Graph::control_version` stands for.
pub fn control_flow(model: &Naive) -> Vec<(NodeId, Option<NodeId>, Vec<NodeId>)> {
    let nodes = model.nodes.iter();
    let all = nodes.map(|(&id, node)| (id, model.parent(id), node.targets(Successor)));
    all.filter(|(.., successors)| !successors.is_empty())
        .collect()
}
