//! What a phase works on.

use super::PhaseResult;
use crate::graph::Graph;

/// What a [`Phase`](super::Phase) works on: a [`Graph`], a struct around one, or a list of
/// instructions.
pub trait Unit {
    /// How many nodes or instructions it has now.
    fn size(&self) -> usize;

    /// A number that changes whenever the unit does. Edits of its [`graph`](Self::graph) are
    /// noticed anyway.
    fn edit_count(&self) -> u64;

    /// How many items it has ever lost. Without this or a graph, only a phase's net effect on the
    /// size is counted.
    fn removed_count(&self) -> Option<u64> {
        None
    }

    /// The graph inside, if there is one. It is then counted, verified and shown to observers.
    fn graph(&self) -> Option<&Graph> {
        None
    }

    /// The unit's own checks, for [`Context::verify_each`](super::Context::verify_each).
    ///
    /// # Errors
    /// What is wrong.
    fn check(&self) -> PhaseResult {
        Ok(())
    }
}

impl Unit for Graph {
    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    #[inline]
    fn edit_count(&self) -> u64 {
        0
    }

    #[inline]
    fn graph(&self) -> Option<&Graph> {
        Some(self)
    }
}
