use node_runtime::{Edges, prelude::*};

struct Plain(NodeId);

#[derive(Edges)]
struct Target(#[successor] NodeId);

#[derive(Node)]
struct Branch {
    #[edges]
    plain: Vec<Plain>,
    #[edges]
    id: NodeId,
    #[successor]
    target: Target,
}

fn main() {}
