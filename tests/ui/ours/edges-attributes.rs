use node_runtime::{Edges, prelude::*};

#[derive(Edges)]
#[node(persist)]
#[edges(value_number)]
struct Target(#[successor] NodeId);

#[derive(Edges)]
#[edges(commutative(0, 1))]
enum Operand {
    #[input]
    Value(u8),
    #[edges(persist)]
    Nothing,
}

#[derive(Node)]
#[edges]
struct Branch {
    #[edges(persist)]
    taken: Target,
    #[edges(required)]
    other: Option<Target>,
    #[edges(first)]
    third: Target,
}

fn main() {}
