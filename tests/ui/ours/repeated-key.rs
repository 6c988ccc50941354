use node_runtime::prelude::*;

#[derive(Node)]
#[node(name = "a")]
#[node(name = "b")]
struct A {
    value: u8,
}

fn main() {}
