use node_runtime::prelude::*;

#[interface]
trait Value {}

#[derive(Node)]
struct A {
    value: u8,
}

fn view(a: Id<A>) -> Id<dyn Value> {
    a.upcast()
}

fn main() {}
