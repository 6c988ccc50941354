use node_runtime::prelude::*;

#[derive(Node)]
struct A<'a> {
    name: &'a str,
}

fn main() {}
