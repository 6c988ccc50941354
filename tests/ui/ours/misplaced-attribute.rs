use node_runtime::prelude::*;

#[derive(Node)]
#[input]
struct A<T> {
    #[node(value_number)]
    value: T,
}

fn main() {}
