use node_runtime::prelude::*;

#[derive(Node)]
#[node(constant)]
struct Wrapper(#[input] NodeId);

#[derive(Node)]
#[node(constant, effects(reads))]
struct Global(u32);

fn main() {}
