//! Why a dump could not be read or written.

use std::{fmt, io};

/// Why a dump could not be read or written, or a warning about one. The message has the place, if there is one.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed.
    Io(io::ErrorKind),
    /// The input is not a well-formed dump.
    Malformed,
    /// The input ends early. The graphs before that point are whole.
    CutShort,
    /// The input is past one of the stated limits.
    TooLarge,
    /// The version or file ending is unknown, or the output format cannot hold this graph.
    Unsupported,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error(Box::new((kind, message.into())))
    }

    #[cold]
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn cut_short() -> Self {
        Error::new(ErrorKind::CutShort, "the file is cut short")
    }

    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Error::new(self.kind(), format!("{place}: {self}"))
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Finds again an error of ours that had to pass through `Read`.
    pub(crate) fn from_io(error: &io::Error) -> Self {
        let own = error
            .get_ref()
            .and_then(|inner| inner.downcast_ref::<Error>());
        own.cloned()
            .unwrap_or_else(|| Error::new(ErrorKind::Io(error.kind()), error.to_string()))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::from_io(&error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

pub type Result<T, E = Error> = std::result::Result<T, E>;
