use node_runtime::{Edges, prelude::*};

mod low {
    #[derive(node_runtime::Edges)]
    pub struct Target(#[successor] node_runtime::NodeId);
}

#[derive(Edges)]
struct Target(#[edges] low::Target, #[edges] Vec<Option<Box<Target>>>);

#[derive(Node)]
#[node(value_number)]
struct Jump(#[edges] Target);

fn main() {}
