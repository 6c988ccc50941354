use node_runtime::{Edges, prelude::*};

#[derive(Edges)]
struct Target(#[successor] NodeId);

#[derive(Node)]
#[node(persist)]
struct Switch {
    #[edges]
    cases: Vec<Target>,
}

fn main() {}
