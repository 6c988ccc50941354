use node_runtime::{Edges, prelude::*};

#[derive(Edges)]
union Either {
    number: u32,
}

#[derive(Edges)]
struct Borrowed<'a>(&'a str);

#[derive(Edges)]
#[repr(packed)]
struct Packed(#[input] NodeId);

#[derive(Node)]
struct StillCompiles(#[edges] Either, #[edges] Packed);

fn main() {}
