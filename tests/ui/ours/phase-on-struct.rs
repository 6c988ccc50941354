use node_runtime::prelude::*;

#[phase(nme = "a")]
struct A;

fn main() {}
