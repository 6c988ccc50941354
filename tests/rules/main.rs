//! `#[rules]`, on a sea of nodes, on blocks of one's own and on trees.

mod classes;
#[path = "../common/mod.rs"]
mod common;
mod fixpoint;
mod patterns;
mod random;
mod results;
mod safety;
mod tester;
