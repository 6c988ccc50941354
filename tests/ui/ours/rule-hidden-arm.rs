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
        Shift { x, by: 0 | 1 } => x,
        Shift { x: Int(value), by: 1 } => Int(value * 2),
        Shift { x, by: 2 } if false => x,
        Shift { x, by: 2 } => x,
        _ => {}
    }
}

fn main() {
    simplify();
}
