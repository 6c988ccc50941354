//! Rewrite rules, run to a fixpoint.

mod rewriter;
mod value_numbering;

pub use self::rewriter::Rewriter;
pub use self::value_numbering::ValueNumbering;
