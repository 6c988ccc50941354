use node_runtime::{OneOf, prelude::*};

#[derive(Node)]
struct Add;
#[derive(Node)]
struct Neg;
struct Plain;

#[derive(OneOf)]
enum Op<'a> {
    Add(&'a Add),
    Neg(&'a Neg),
}

#[derive(OneOf)]
enum Other<'a> {
    Plain(&'a Plain),
}

fn cost(op: Op<'_>) -> u32 {
    match op {
        Op::Add(_) => 1,
    }
}

fn main() {}
