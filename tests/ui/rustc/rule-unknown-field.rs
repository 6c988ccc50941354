use node_runtime::{prelude::*, rules};

#[derive(Node)]
#[node(constant)]
struct Int(i64);

#[derive(Node)]
#[node(pure)]
struct Shift {
    #[input]
    x: NodeId,
    by: u8,
}

#[rules]
fn simplify(node: NodeId) {
    match node {
        Shift { x, amount: 0, .. } => x,
    }
}

fn main() {
    simplify();
}
