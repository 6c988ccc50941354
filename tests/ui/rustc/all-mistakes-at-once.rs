use node_runtime::prelude::*;

#[derive(Node)]
#[node(bogus)]
struct A {
    #[children]
    items: Vec<NodeId>,
    #[input]
    x: i64,
    y: NodeId,
}

fn main() {}
