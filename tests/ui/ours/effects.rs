use node_runtime::prelude::*;

#[derive(Node)]
#[node(effects(traps, reads, reads))]
struct Load;

#[derive(Node)]
#[node(effects)]
struct Store;

#[derive(Node)]
#[node(pure, effects(may_trap), commutative(0, 1))]
struct Div(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(pure, terminator)]
struct Return;

#[derive(Node)]
#[node(pure)]
struct Step(#[successor] NodeId);

fn main() {}
