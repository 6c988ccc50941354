//! The binary form, which docs/file-formats.md describes.

mod declaration;
mod envelope;
pub mod read;
mod wire;
pub mod write;
