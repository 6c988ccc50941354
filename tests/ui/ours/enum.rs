use node_runtime::prelude::*;

#[derive(Node)]
enum A {
    B,
}

pub fn still_a_node(graph: &mut Graph) {
    graph.add(A::B).unwrap();
}

fn main() {}
