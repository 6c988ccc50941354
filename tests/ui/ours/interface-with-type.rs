use node_runtime::prelude::*;

#[interface]
trait A<'a> {
    type Output;
}

fn main() {}
