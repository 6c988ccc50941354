//! The two formats.

use std::path::Path;

use crate::error::{Error, Result};

/// A format that the Ideal Graph Visualizer opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// IGV's XML.
    Xml,
    /// Graal's binary format. It is written as version 7.0, which the most viewers read; a copy of
    /// version 8 stays 8.
    Bgv,
}

impl Format {
    /// The format of a file that ends in `.xml` or `.bgv`.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported) for any other ending.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Format> {
        let ending = path.as_ref().extension().unwrap_or_default();
        if ending.eq_ignore_ascii_case("xml") {
            Ok(Format::Xml)
        } else if ending.eq_ignore_ascii_case("bgv") {
            Ok(Format::Bgv)
        } else {
            Err(Error::unsupported("the name must end in .xml or .bgv"))
        }
    }
}
