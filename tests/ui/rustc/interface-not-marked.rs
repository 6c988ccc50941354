use node_runtime::prelude::*;

trait Value {}

#[derive(Node)]
#[node(implements(Value))]
struct A {
    value: u8,
}

impl Value for A {}

fn main() {}
