use node_runtime::prelude::*;

type ID = NodeId;

#[derive(Node)]
struct A {
    cases: Vec<(i64, ID)>,
    boxed: Box<[Option<NodeId>]>,
}

fn main() {}
