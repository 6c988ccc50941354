use node_runtime::{Edges, prelude::*};

#[derive(Edges)]
struct Target(#[successor] NodeId);

#[derive(Clone, Debug)]
struct Opaque;

#[derive(Edges)]
enum Operand {
    Value(#[input] NodeId),
    Literal { value: Opaque },
}

#[derive(Edges)]
struct Arguments(#[edges] Vec<Operand>);

#[derive(Node)]
#[node(value_number)]
struct Call {
    #[edges]
    target: Option<Target>,
    #[edges]
    arguments: Arguments,
}

fn main() {}
