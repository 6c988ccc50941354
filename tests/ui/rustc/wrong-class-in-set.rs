use node_runtime::prelude::*;

#[derive(Node)]
struct B;

#[derive(Node)]
struct A {
    #[input]
    x: Id<A>,
}

fn edit(graph: &mut Graph, a: Id<A>, b: Id<B>) {
    graph.set(a, A::X, b).unwrap();
}

fn main() {}
