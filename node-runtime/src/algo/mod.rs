//! Algorithms on a graph. None recurses.

pub(crate) mod canonical;
mod equality;
mod tree;
mod tree_print;
mod walk;

pub use self::tree::Walk;
pub use self::walk::Along;
