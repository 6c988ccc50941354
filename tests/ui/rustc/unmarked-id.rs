use node_runtime::prelude::*;

type Operands = Vec<NodeId>;

#[derive(Node)]
struct A {
    x: NodeId,
    list: Vec<Id<A>>,
    aliased: Operands,
}

fn main() {}
