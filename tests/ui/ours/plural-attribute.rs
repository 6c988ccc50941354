use node_runtime::prelude::*;

#[derive(Node)]
struct A {
    #[children]
    items: Vec<NodeId>,
}

const _: node_runtime::Key<A, Vec<NodeId>> = A::ITEMS;

fn main() {}
