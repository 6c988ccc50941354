use node_runtime::prelude::*;

#[interface]
struct A;

fn main() {}
