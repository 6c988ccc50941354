use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_number)]
struct A {
    value: (f64, f64),
}

fn main() {}
