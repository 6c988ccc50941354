use node_runtime::prelude::*;

#[interface]
trait Value {}

#[derive(Node)]
#[node(implements(Value, Value))]
struct A {
    value: u8,
}

impl Value for A {}

fn main() {}
