use std::collections::HashMap;

use node_runtime::{NodeSet, prelude::*};

#[derive(Clone, Debug)]
struct Case {
    value: NodeId,
}

type Table = HashMap<String, Id<Switch>>;

#[derive(Node)]
struct Switch {
    cases: Vec<Case>,
    table: Table,
    live: NodeSet,
    #[data]
    hint: Case,
}

fn main() {}
