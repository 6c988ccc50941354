use node_runtime::prelude::*;

#[derive(Node)]
#[node(name = a, "b", value_number = true, implements = Value)]
struct A {
    #[input = "x"]
    x: NodeId,
}

fn main() {}
