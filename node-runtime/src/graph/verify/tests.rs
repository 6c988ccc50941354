//! Each check, proved by the corruption that it must find.

use FaultKind::*;

use crate::storage::{NONE, SlotEdit, Table};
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

fn id(index: usize) -> NodeId {
    NodeId::from_index(index)
}

/// Leaves 0 and 1. Users 2, 3 and 4 use leaf 0 through slots 0, 1 and 2; each owns and leads to the one before.
fn faults_after(corrupt: impl FnOnce(&mut Graph)) -> Vec<(usize, FaultKind, &'static str)> {
    let mut graph = Graph::new();
    let (x, _) = (graph.add(Leaf).unwrap(), graph.add(Leaf).unwrap());
    (0..3).fold(None, |last, _| {
        Some(
            graph
                .add(User {
                    x,
                    next: last,
                    body: last,
                })
                .unwrap()
                .into(),
        )
    });
    graph.verify().unwrap();
    corrupt(&mut graph);
    let faults = graph.verify().unwrap_err();
    faults
        .iter()
        .map(|fault| {
            (
                fault.node.index(),
                fault.kind,
                fault.field.map_or("", |field| field.name()),
            )
        })
        .collect()
}

fn inputs(graph: &mut Graph) -> &mut Table {
    &mut graph.tables[FieldKind::Input]
}

fn write_struct(graph: &mut Graph, node: usize, field: usize, target: usize) {
    let header = graph.headers[node];
    graph.store_mut(header).column.write_slot(
        header.row as usize,
        field,
        0,
        SlotEdit::Set(Some(id(target))),
    );
}

#[test]
fn a_wrong_use_count() {
    assert_eq!(
        faults_after(|graph| inputs(graph).heads[0].count += 1),
        [(0, ReverseEdge, "")]
    );
}

#[test]
fn a_use_missing_from_its_list() {
    let skip_the_middle =
        |graph: &mut Graph| (inputs(graph).links[2].next, inputs(graph).links[0].previous) = (0, 2);
    assert_eq!(
        faults_after(skip_the_middle),
        [(0, ReverseEdge, ""), (3, ReverseEdge, "x")]
    );
}

#[test]
fn a_use_that_names_the_wrong_user() {
    assert_eq!(
        faults_after(|graph| inputs(graph).links[1].source = id(2)),
        [(3, ReverseEdge, "x")]
    );
}

#[test]
fn uses_that_form_a_ring_of_their_own() {
    let faults = faults_after(|graph| {
        let links = &mut inputs(graph).links;
        (links[2].next, links[1].previous, links[0].next) = (NONE, 0, 1);
    });
    assert_eq!(faults, [(0, ReverseEdge, "")]);
}

#[test]
fn a_reverse_edge_with_no_edge() {
    let faults = faults_after(|graph| {
        let slot = inputs(graph).allocate(id(2), 1);
        inputs(graph).link(slot as usize, id(2), id(0));
    });
    assert_eq!(faults, [(0, ReverseEdge, "")]);
}

#[test]
fn a_lost_predecessor() {
    let faults = faults_after(|graph| graph.tables[FieldKind::Successor].heads[2].first = NONE);
    assert_eq!(faults, [(2, ReverseEdge, ""), (3, ReverseEdge, "next")]);
}

#[test]
fn a_struct_that_differs_from_the_table() {
    assert_eq!(
        faults_after(|graph| write_struct(graph, 3, 0, 1)),
        [(3, StructMismatch, "x")]
    );
}

#[test]
fn a_dead_target() {
    let faults = faults_after(|graph| graph.bury(id(0), graph.headers[0]));
    assert_eq!(
        faults,
        [
            (0, ReverseEdge, ""),
            (2, DeadTarget, "x"),
            (3, DeadTarget, "x"),
            (4, DeadTarget, "x")
        ]
    );
}

#[test]
fn a_target_of_the_wrong_class() {
    let faults =
        faults_after(|graph| _ = graph.write_edge(graph.edges(id(2)).next().unwrap(), Some(id(4))));
    assert_eq!(faults, [(2, WrongClass, "x")]);
}

#[test]
fn a_child_with_two_parents() {
    let faults =
        faults_after(|graph| _ = graph.write_edge(graph.parent_edge(id(3)).unwrap(), Some(id(2))));
    assert_eq!(faults, [(3, ReverseEdge, "body")]);
}

#[test]
fn a_parent_that_does_not_hold_its_child() {
    let faults =
        faults_after(|graph| graph.tables[FieldKind::Child].set_parent(id(1), Some((0, id(2)))));
    assert_eq!(faults, [(1, ReverseEdge, "")]);
}

#[test]
fn a_cycle_of_owners() {
    let faults = faults_after(|graph| {
        graph.relink(FieldKind::Child, 0, id(2), Some(id(4)));
        write_struct(graph, 2, 2, 4);
    });
    assert_eq!(faults, [(2, OwnershipCycle, "")]);
}
