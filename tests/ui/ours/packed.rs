use node_runtime::prelude::*;

#[derive(Node)]
#[repr(C, packed)]
struct A {
    #[input]
    x: NodeId,
}

fn main() {}
