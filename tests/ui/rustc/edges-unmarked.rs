use node_runtime::{Edges, prelude::*};

#[derive(Edges, Clone, Debug)]
struct Target(#[successor] NodeId);

#[derive(Node)]
struct Branch {
    taken: Target,
    others: Vec<Option<Target>>,
    by_name: std::collections::BTreeMap<String, Target>,
}

#[derive(Edges)]
enum Exit {
    Jump(Target),
    Return(NodeId),
}

fn main() {}
