//! The text form, which docs/reference/file-formats.md describes.
//!
//! A name may be used before it is defined, so reading takes two passes: `parser` makes a `Syntax`
//! of the `scanner`'s tokens, with `fields` and `locations`, and `build` makes the graph of that.
//! `write` and `outline` are two layouts of the parts that `node_writer` writes.

mod build;
pub mod fields;
mod locations;
mod name_table;
pub mod nesting;
mod node_writer;
mod numbering;
pub mod outline;
mod parser;
pub mod read;
pub mod scanner;
mod syntax;
pub mod write;
