use node_runtime::prelude::*;

#[interface]
trait Value {}

#[derive(Node)]
#[node(implements(Value))]
struct A {
    value: u8,
}

fn main() {}
