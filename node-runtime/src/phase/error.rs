//! How a phase fails.

use std::any::Any;
use std::error::Error;
use std::fmt;

use crate::graph::Faults;

/// What a phase returns. `?` takes any error.
pub type PhaseResult<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// A phase failed, or broke the graph. It names the innermost such phase, and its message includes
/// the cause's.
pub struct PhaseError {
    phase: String,
    what: String,
    cause: Box<dyn Error + Send + Sync>,
}

impl PhaseError {
    /// `what` continues "phase `name` ..". An error that names a phase already is kept as it is.
    #[cold]
    pub(crate) fn new(
        phase: &str,
        what: impl Into<String>,
        cause: Box<dyn Error + Send + Sync>,
    ) -> Self {
        match cause.downcast::<PhaseError>() {
            Ok(inner) => *inner,
            Err(cause) => PhaseError {
                phase: phase.into(),
                what: what.into(),
                cause,
            },
        }
    }

    #[cold]
    pub(super) fn of_panic(phase: &str, panic: &(dyn Any + Send)) -> Self {
        PhaseError::new(phase, "panicked", panic_message(panic).into())
    }

    /// For an error [of a panic](Self::of_panic): whether it was one with the same message.
    pub(super) fn is_of(&self, panic: &(dyn Any + Send)) -> bool {
        self.cause.to_string() == panic_message(panic)
    }

    /// The phase's name.
    pub fn phase(&self) -> &str {
        &self.phase
    }

    /// The cause, if it is an `E`: the phase's own error, or a refused edit's
    /// [`Error`](crate::Error).
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        self.cause.downcast_ref()
    }

    /// The faults, if verification is what failed.
    pub fn faults(&self) -> Option<&Faults> {
        self.downcast_ref()
    }

    /// Takes the cause.
    pub fn into_cause(self) -> Box<dyn Error + Send + Sync> {
        self.cause
    }
}

impl fmt::Display for PhaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "phase `{}` {}: {}", self.phase, self.what, self.cause)
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for PhaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Error for PhaseError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause.source()
    }
}

pub(super) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let literal = panic.downcast_ref::<&str>().copied();
    formatted.or(literal).unwrap_or("no message")
}
