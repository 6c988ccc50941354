use node_runtime::prelude::*;

#[derive(Node)]
struct A {
    #[input(required)]
    x: NodeId,
}

fn main() {}
