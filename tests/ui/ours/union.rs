use node_runtime::prelude::*;

#[derive(Node)]
union A {
    b: u8,
}

fn main() {}
