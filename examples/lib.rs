//! Run each with `cargo run --release --example NAME`.
//!
//! - `first`: the README's example. It needs `--features ssa`.
//! - `interpreter`: a tree whose nodes specialise themselves while they run.
//! - `optimize`: a whole compiler on a sea of nodes.
