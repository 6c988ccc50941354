use node_runtime::prelude::*;

struct Opaque;

#[derive(Node)]
struct A {
    value: Opaque,
    #[data(skip)]
    cache: Opaque,
}

fn main() {}
