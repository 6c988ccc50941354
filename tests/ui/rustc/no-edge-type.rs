use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_number)]
struct A {
    #[input]
    x: i64,
    #[input(required)]
    y: Vec<String>,
}

fn main() {}
