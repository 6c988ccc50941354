use node_runtime::{Sequence, prelude::*};

#[derive(Node)]
struct Call {
    #[input]
    args: Sequence<NodeId>,
}

#[derive(Node)]
struct Block {
    #[child]
    code: Sequence<Option<NodeId>>,
    parameters: Sequence<NodeId>,
}

fn main() {}
