//! Each check, proved by the corruption that it must find.

use FaultKind::*;

use crate::storage::Storage;
use crate::storage::links::{LinkTable, NONE};
use crate::{FaultKind, FieldKind, Graph, Id, Node, NodeId};

#[derive(Node)]
#[node(crate = crate)]
struct Leaf;

#[derive(Node)]
#[node(crate = crate)]
struct User {
    #[input]
    x: Id<Leaf>,
    #[successor]
    next: Option<NodeId>,
    #[child]
    body: Option<NodeId>,
}

const X: u32 = 0;
const BODY: u32 = 2;

fn id(index: usize) -> NodeId {
    NodeId::from_index(index)
}

/// The node, kind and field of each fault.
///
/// Nodes 0 and 1 are leaves. Users 2, 3 and 4 use leaf 0 through slots 0, 1 and 2, and each owns
/// and leads to the one before.
fn faults_after(corrupt: impl FnOnce(&mut Storage)) -> Vec<(usize, FaultKind, &'static str)> {
    let mut graph = Graph::new();
    let x = graph.add(Leaf).unwrap();
    graph.add(Leaf).unwrap();
    for last in [None, Some(id(2)), Some(id(3))] {
        let user = User {
            x,
            next: last,
            body: last,
        };
        graph.add(user).unwrap();
    }
    graph.verify().unwrap();
    graph.write(corrupt);
    let mut faults = Vec::new();
    for fault in graph.verify().unwrap_err() {
        let field = fault.field.map_or("", |field| field.name());
        faults.push((fault.node.index(), fault.kind, field));
    }
    faults
}

fn inputs(storage: &mut Storage) -> &mut LinkTable {
    storage.tables.links_mut(FieldKind::Input)
}

/// Writes the struct and the tables, as an edit that forgot its checks would.
fn set_unchecked(storage: &mut Storage, node: usize, leaf: u32, target: usize) {
    let slot = storage.node(id(node)).slot(leaf, 0);
    storage.set_slot(slot, Some(id(target)));
}

#[test]
fn a_wrong_use_count() {
    let faults = faults_after(|storage| inputs(storage).heads[0].count += 1);
    assert_eq!(faults, [(0, ReverseEdge, "")]);
}

#[test]
fn a_use_missing_from_its_list() {
    let faults = faults_after(|storage| {
        inputs(storage).links[2].next = 0;
        inputs(storage).links[0].previous = 2;
    });
    assert_eq!(faults, [(0, ReverseEdge, ""), (3, ReverseEdge, "x")]);
}

#[test]
fn a_use_that_names_the_wrong_user() {
    let faults = faults_after(|storage| inputs(storage).links[1].source = id(2));
    assert_eq!(faults, [(3, ReverseEdge, "x")]);
}

#[test]
fn uses_that_form_a_ring_of_their_own() {
    let faults = faults_after(|storage| {
        let links = &mut inputs(storage).links;
        links[2].next = NONE;
        links[1].previous = 0;
        links[0].next = 1;
    });
    assert_eq!(faults, [(0, ReverseEdge, "")]);
}

#[test]
fn a_reverse_edge_with_no_edge() {
    let faults = faults_after(|storage| {
        let slot = inputs(storage).allocate(id(2), 1);
        inputs(storage).incoming_lists().link(slot, id(0));
    });
    assert_eq!(faults, [(0, ReverseEdge, "")]);
}

#[test]
fn a_lost_predecessor() {
    let faults = faults_after(|storage| {
        storage.tables.links_mut(FieldKind::Successor).heads[2].first = NONE;
    });
    assert_eq!(faults, [(2, ReverseEdge, ""), (3, ReverseEdge, "next")]);
}

#[test]
fn a_struct_that_differs_from_the_table() {
    let faults = faults_after(|storage| {
        storage.struct_mut::<User>(id(3)).x = crate::schema::typed(id(1));
    });
    assert_eq!(faults, [(3, StructMismatch, "x")]);
}

#[test]
fn a_dead_target() {
    let faults = faults_after(|storage| storage.remove_unlinked(id(0)));
    let dead_inputs = [2, 3, 4].map(|user| (user, DeadTarget, "x"));
    assert_eq!(faults[0], (0, ReverseEdge, ""));
    assert_eq!(faults[1..], dead_inputs);
}

#[test]
fn a_target_of_the_wrong_class() {
    let faults = faults_after(|storage| set_unchecked(storage, 2, X, 4));
    assert_eq!(faults, [(2, WrongClass, "x")]);
}

#[test]
fn a_child_with_two_parents() {
    let faults = faults_after(|storage| set_unchecked(storage, 4, BODY, 2));
    assert_eq!(faults, [(3, ReverseEdge, "body")]);
}

#[test]
fn a_parent_that_does_not_hold_its_child() {
    let faults = faults_after(|storage| storage.tables.adopt(id(1), id(2), BODY, 0));
    assert_eq!(faults, [(1, ReverseEdge, "")]);
}

#[test]
fn a_cycle_of_owners() {
    let faults = faults_after(|storage| set_unchecked(storage, 2, BODY, 4));
    assert_eq!(faults, [(2, OwnershipCycle, "")]);
}
