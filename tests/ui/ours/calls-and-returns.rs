use node_runtime::prelude::*;

#[derive(Node)]
#[node(calls = target)]
struct Indirect {
    #[input]
    target: NodeId,
}

#[derive(Node)]
#[node(calls = name)]
struct Direct(String);

#[derive(Node)]
#[node(returns)]
struct Return(#[successor] NodeId);

fn main() {}
