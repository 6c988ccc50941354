use node_runtime::{Effects, prelude::*};

#[derive(Node)]
#[node(effects = Load::effects)]
struct Load;

impl Load {
    fn effects(&self) -> Effects {
        Effects::READS
    }
}

fn main() {}
