use node_runtime::prelude::*;

#[derive(Node)]
#[allow(non_snake_case)]
struct A {
    #[input]
    x: NodeId,
    #[input]
    X: NodeId,
}

fn main() {}
