use node_runtime::prelude::*;

struct Plain;

#[derive(Node)]
struct A {
    #[input]
    x: Id<Plain>,
}

fn main() {}
