use node_runtime::prelude::*;

#[derive(Node)]
#[node(commutative(0, 1), merge = combine)]
struct NotNumbered(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(value_number, commutative(left, size))]
struct WrongFields {
    #[input]
    x: NodeId,
    size: u8,
}

#[derive(Node)]
#[node(value_number, commutative(0, 0))]
struct Twice(#[input] NodeId);

#[derive(Node)]
#[node(value_number, commutative(0, 1, 2))]
struct Three(#[input] NodeId, #[input] NodeId, #[input] NodeId);

fn main() {}
