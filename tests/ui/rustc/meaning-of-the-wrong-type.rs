use node_runtime::prelude::*;

#[derive(Node)]
#[node(constant, result = "int")]
struct Int(i64);

#[derive(Node)]
#[node(results = count, calls = callee, types(arguments = count))]
struct Call {
    callee: f32,
    count: usize,
    #[input]
    arguments: Vec<NodeId>,
}

#[derive(Node)]
#[node(pure, fold = |_, terms: &Int| Some(Int(terms.0)))]
struct Sum(#[input] Vec<NodeId>);

#[derive(Node)]
#[node(pure, fold = |_, x: &Int| Some(x.0))]
struct Negate(#[input] NodeId);

#[derive(Node)]
#[node(terminator, taken = |_, on: &Int| on.0 == 0)]
struct Branch(#[input] NodeId, #[successor] Vec<NodeId>);

fn main() {}
