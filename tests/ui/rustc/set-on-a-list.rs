use node_runtime::prelude::*;

#[derive(Node)]
struct A {
    #[input]
    list: Vec<NodeId>,
}

fn edit(graph: &mut Graph, a: Id<A>) {
    graph.set(a, A::LIST, a).unwrap();
}

fn main() {}
