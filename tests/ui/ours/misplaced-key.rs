use node_runtime::prelude::*;

#[derive(Node)]
#[node(skip)]
struct A {
    #[input(value_number)]
    x: NodeId,
}

fn main() {}
