use node_runtime::prelude::*;

#[derive(Node)]
#[node(constant)]
struct Int(i64);

#[derive(Node)]
#[node(pure, fold = |x: &Int, y: &Int| Some(Int(x.0 + y.0)))]
struct Add {
    #[input]
    x: NodeId,
    #[input]
    y: NodeId,
}

#[derive(Node)]
#[node(pure, fold = Int(0))]
struct Zero;

#[derive(Node)]
#[node(terminator, fold = |_| Some(Int(0)), taken = |_| 0)]
struct Trap;

fn main() {}
