use node_runtime::prelude::*;

#[derive(Node)]
struct Load {
    #[input(memory, guard)]
    state: NodeId,
    #[successor(memory)]
    next: NodeId,
    #[input(kind)]
    frame: NodeId,
}

fn main() {}
