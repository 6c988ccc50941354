use node_runtime::prelude::*;

#[derive(Node)]
struct A {
    cases: Vec<(i64, NodeId)>,
    boxed: Box<[Option<NodeId>]>,
}

fn main() {}
