use node_runtime::prelude::*;

#[derive(Clone, Debug)]
struct Opaque;

#[derive(Node)]
#[node(persist)]
struct A {
    value: Opaque,
}

fn main() {}
