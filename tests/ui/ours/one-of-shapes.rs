use node_runtime::{OneOf, prelude::*};

#[derive(Node)]
struct Add;

#[derive(OneOf)]
struct NoEnum<'a>(&'a Add);

#[derive(OneOf)]
enum Variants<'a> {
    Owned(Add),
    Mutable(&'a mut Add),
    Nothing,
    First(&'a Add),
    Second(&'a Add),
}

#[derive(OneOf)]
enum Generic<'a, T> {
    Any(&'a T),
}

fn main() {}
