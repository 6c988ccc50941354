use node_runtime::prelude::*;

#[derive(Node)]
struct Switch {
    #[child(region(choice))]
    cases: Vec<NodeId>,
}

fn main() {}
