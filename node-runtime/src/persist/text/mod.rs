//! The text form, which docs/file-formats.md describes.
//!
//! A name may be used before it is defined, so reading takes two passes: `parser` makes a `Syntax`
//! of the `scanner`'s tokens, and `build` makes the graph of that.

mod build;
mod name_table;
mod numbering;
mod parser;
pub mod read;
mod scanner;
mod syntax;
pub mod write;
