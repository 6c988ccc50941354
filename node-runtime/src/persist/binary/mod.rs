//! The binary form, which docs/reference/file-formats.md describes.

mod declaration;
mod envelope;
mod layout;
mod locations;
pub mod read;
mod table_read;
mod table_write;
mod wire;
pub mod write;
