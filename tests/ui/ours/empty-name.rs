use node_runtime::prelude::*;

#[derive(Node)]
#[node(name = "")]
struct A {
    value: u8,
}

fn main() {}
