use node_runtime::prelude::*;

#[derive(Node)]
struct A {
    #[input]
    #[child]
    x: NodeId,
}

fn main() {}
