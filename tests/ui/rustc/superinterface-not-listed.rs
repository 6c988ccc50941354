use node_runtime::prelude::*;

#[interface]
trait Instruction {}

#[interface(implements(Instruction))]
trait Value {}

#[derive(Node)]
#[node(implements(Value))]
struct A;

impl Value for A {}

fn main() {}
