use node_runtime::{Access, prelude::*};

#[derive(Node)]
#[node(access = |it, _| Access::load(it.0))]
struct NoEffects(#[input] NodeId);

#[derive(Node)]
#[node(terminator, implies = |_, _| None)]
struct NoTaken(#[input] NodeId, #[successor] NodeId);

#[derive(Node)]
#[node(traps)]
struct GoesOn(#[successor] NodeId);

#[derive(Node)]
#[node(returns, traps)]
struct Both;

fn main() {
    _ = Access::anywhere();
}
