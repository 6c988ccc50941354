use node_runtime::{Edges, prelude::*};

#[derive(Node)]
struct Misspelt {
    #[child(region(repeat))]
    body: NodeId,
}

#[derive(Node)]
struct CarriesData {
    count: usize,
    #[child(region(repeats, carried = count, condition = on))]
    body: NodeId,
}

#[derive(Node)]
struct TwoKinds {
    #[child(region(repeats))]
    body: NodeId,
    #[child(region(choice))]
    otherwise: NodeId,
}

#[derive(Node)]
struct PlainChild {
    #[child(region)]
    body: NodeId,
    #[child]
    other: NodeId,
}

#[derive(Node)]
#[node(terminator)]
struct Ends(#[child(region)] NodeId);

#[derive(Edges)]
struct Case(#[child(region(choice))] NodeId);

fn main() {}
