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
        Shift { by: 0, .. } => 0,
        Shift { x, by: 1 } => Shift { x, by: Int(2) },
    }
}

fn main() {
    simplify();
}
