use node_runtime::prelude::*;

#[interface]
trait Value {}

#[derive(Node)]
struct Literal<T>(T);

#[interface]
impl<T> Value for Literal<T> {}

fn main() {}
