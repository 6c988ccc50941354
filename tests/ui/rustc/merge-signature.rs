use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_number, merge = Add::combine)]
struct Add(#[data(no_compare)] bool);

impl Add {
    fn combine(&self, other: &Self) -> bool {
        self.0 && other.0
    }
}

fn main() {}
