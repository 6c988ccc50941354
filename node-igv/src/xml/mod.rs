//! IGV's XML.

mod escape;
mod read;
mod tokens;
mod write;

pub use self::read::Parser;
pub use self::write::Encoder;

/// The block in which IGV gathers unlisted nodes. It is no real block.
const NO_BLOCK: &str = "(no block)";
