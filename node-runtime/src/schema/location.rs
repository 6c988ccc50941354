//! Places in source text.

use std::fmt;
use std::sync::Arc;

/// The place in a source file that a node came from. See [`Graph::set_location`](crate::Graph::set_location).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file's name. Pass clones of one `Arc` to share it.
    pub file: Arc<str>,
    /// The line, by convention from 1.
    pub line: u32,
    /// The column, by convention from 1.
    pub column: u32,
}

impl Location {
    /// A location.
    pub fn new(file: impl Into<Arc<str>>, line: u32, column: u32) -> Self {
        Location {
            file: file.into(),
            line,
            column,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
