//! Watching phases run.

use super::{PhaseError, PhaseResult, PhaseStats};
use crate::graph::Graph;

/// Is told before and after each phase; see [`Context::observe`](super::Context::observe). No phase
/// is billed for its time. An error from it fails the run.
pub trait Observer: Send {
    /// The phase is about to run.
    ///
    /// # Errors
    /// Any error; the phase then does not run.
    fn before(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        _ = run;
        Ok(())
    }

    /// The phase has run and been verified. This is also called if it failed or panicked.
    ///
    /// # Errors
    /// Any error.
    fn after(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        _ = run;
        Ok(())
    }

    /// The compilation is over: the context was [finished](super::Context::finish) or dropped.
    ///
    /// # Errors
    /// Any error.
    fn finish(&mut self) -> PhaseResult {
        Ok(())
    }
}

/// One run of one phase, as an [`Observer`] sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PhaseRun<'a> {
    /// The phase's name.
    pub name: &'a str,
    /// How many phases are running around this one.
    pub depth: usize,
    /// The number, from 1, that [`Context::stop_after`](super::Context::stop_after) knows this run
    /// by. `None` for a `required` phase.
    pub number: Option<u64>,
    /// The unit's graph, if it has one.
    pub graph: Option<&'a Graph>,
    /// Whether the run changed the unit. Before the run, `false`.
    pub changed: bool,
    /// This run's figures. Before the run, zeros.
    pub stats: PhaseStats,
    /// Why the run failed, if it did.
    pub error: Option<&'a PhaseError>,
}
