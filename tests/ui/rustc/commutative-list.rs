use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_number, commutative(x, rest))]
struct Sum {
    #[input]
    x: NodeId,
    #[input]
    rest: Vec<NodeId>,
}

#[derive(Node)]
#[node(value_number, commutative(0))]
struct Median(#[input] [NodeId; 3]);

fn main() {}
