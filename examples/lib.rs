//! Run each with `cargo run --release --example NAME`.
//!
//! - `first`: two classes and one phase, as in the README.
//! - `interpreter`: a tree whose nodes specialise themselves while they run.
//! - `optimize`: a whole compiler on a sea of nodes.
