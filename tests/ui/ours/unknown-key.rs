use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_numbered)]
struct A {
    #[input(optional)]
    x: NodeId,
}

fn main() {}
