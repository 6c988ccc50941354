use node_runtime::prelude::*;

#[derive(Node)]
struct A {
    #[data(skip, no_compare)]
    cache: u8,
}

fn main() {}
