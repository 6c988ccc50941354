//! Ids inside data that the compiler cannot see. tests/ui/rustc/hidden-id.rs has those that it can.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::{Edges, FaultKind};

#[derive(Node)]
struct Const(i64);

#[derive(Clone, Debug)]
struct Case {
    value: NodeId,
}

#[derive(Node)]
struct Literal<T>(T);

/// The messages about a graph of a constant, and of the node that `make` builds from that.
fn faults_of<N: Node>(make: impl FnOnce(NodeId) -> N) -> Vec<String> {
    let mut graph = Graph::new();
    let value = graph.add(Const(1)).unwrap().into();
    graph.add(make(value)).unwrap();
    let faults = Vec::from_iter(graph.verify().err().into_iter().flatten());
    assert!(faults.iter().all(|fault| fault.kind == FaultKind::HiddenId));
    faults.into_iter().map(|fault| fault.message).collect()
}

fn fault_in(place: &str) -> String {
    format!(
        "data `{place}` holds %0, which is no edge; derive `Edges` for its type, or mark it `#[data]`"
    )
}

#[test]
fn the_verifier_sees_behind_a_pointer() {
    #[derive(Node)]
    struct Switch {
        first: Box<Case>,
        by_key: BTreeMap<i64, Case>,
        erased: Arc<dyn Debug + Send + Sync>,
        leaked: &'static Case,
        empty: Option<Box<Case>>,
    }
    let faults = faults_of(|value| Switch {
        first: Box::new(Case { value }),
        by_key: [(7, Case { value })].into(),
        erased: Arc::new(value),
        leaked: Box::leak(Box::new(Case { value })),
        empty: None,
    });
    let places = ["first", "by_key", "erased", "leaked"];
    assert_eq!(faults, places.map(fault_in));
}

#[test]
fn the_verifier_sees_into_a_type_parameter() {
    assert_eq!(faults_of(Literal), [fault_in("0")]);
    assert_eq!(faults_of(|value| Literal(Case { value })), [fault_in("0")]);
}

#[test]
fn the_verifier_sees_into_the_data_of_an_edges_field() {
    #[derive(Edges)]
    struct Arm {
        #[input]
        guard: NodeId,
        case: Option<Box<Case>>,
    }
    #[derive(Node)]
    struct Match {
        #[edges]
        arms: Vec<Arm>,
    }
    let faults = faults_of(|guard| {
        let cases = [None, Some(Box::new(Case { value: guard }))];
        let arms = cases.map(|case| Arm { guard, case }).into();
        Match { arms }
    });
    assert_eq!(faults, [fault_in("arms[1].case")]);
}

#[test]
fn marked_data_and_what_only_looks_like_an_id_pass() -> PhaseResult {
    #[derive(Node)]
    struct Note {
        #[data]
        hint: Box<Case>,
        #[data(no_compare)]
        origin: Case,
        text: Result<String, fmt::Error>,
        marker: PhantomData<Case>,
        body: Graph,
    }
    let mut body = Graph::new();
    body.add(Const(2))?;
    let faults = faults_of(|value| Note {
        hint: Box::new(Case { value }),
        origin: Case { value },
        text: Ok(value.to_string()),
        marker: PhantomData,
        body,
    });
    assert_eq!(faults, [""; 0]);
    Ok(())
}

#[test]
fn a_value_that_prints_without_end_does_not_stop_the_verifier() {
    #[derive(Clone)]
    struct Endless(Case);
    impl Debug for Endless {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            loop {
                write!(f, "{}", self.0.value)?;
            }
        }
    }
    let faults = faults_of(|value| Literal(Endless(Case { value })));
    assert_eq!(faults, [fault_in("0")]);
}
