//! A command's output files: where a name leads, which names are one file, and safe writing.

mod file;
mod identity;
mod place;

pub use self::file::OutputFile;
