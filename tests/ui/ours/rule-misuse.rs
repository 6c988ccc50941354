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
fn returning(node: NodeId) -> NodeId {
    node
}

#[rules]
fn no_value(node: NodeId) {
    match node {
        Shift { x, by: 0 } => {
            let _ = x;
        }
        Shift { x: &x, .. } => x,
    }
}

fn main() {}
