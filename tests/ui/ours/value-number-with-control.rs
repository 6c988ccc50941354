use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_number)]
struct A {
    #[successor]
    next: NodeId,
    #[child]
    body: NodeId,
}

fn main() {}
