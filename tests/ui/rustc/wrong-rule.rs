use node_runtime::prelude::*;

#[derive(Node)]
#[node(verify = rule)]
struct A {
    value: u8,
}

fn rule(_: &Graph, _: NodeId) -> bool {
    true
}

fn main() {}
