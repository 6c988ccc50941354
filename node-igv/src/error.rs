//! Why a dump could not be read or written.

use std::{fmt, io};

/// Why a dump could not be read or written, or a warning about one. The message has the place, if
/// there is one.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// Boxed, so that the `Result` of every small read stays small.
#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
}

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
    /// A graph's blocks do not match its nodes, as when Graal dumps an outdated schedule.
    StaleBlocks,
    /// No path leads from a graph's entry to some of its control nodes.
    CutOffControl,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Error(Box::new(Details { kind, message }))
    }

    #[cold]
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Malformed, message)
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn cut_short() -> Self {
        Error::new(ErrorKind::CutShort, "the file is cut short")
    }

    /// Puts `place` before the message.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Error::new(self.kind(), format!("{place}: {self}"))
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Finds again an error of ours that had to pass through `Read`.
    pub(crate) fn from_io(error: &io::Error) -> Self {
        match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(own) => Error::clone(own),
            None => Error::new(ErrorKind::Io(error.kind()), error.to_string()),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::from_io(&error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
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

/// Counts faults of one kind and keeps the first, so that a million of them make one warning.
pub struct Tally<T> {
    pub count: usize,
    pub first: Option<T>,
}

impl<T> Tally<T> {
    pub fn add(&mut self, fault: T) {
        self.count += 1;
        self.first.get_or_insert(fault);
    }
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Tally {
            count: 0,
            first: None,
        }
    }
}
