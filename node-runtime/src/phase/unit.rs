//! What a phase works on.

use super::PhaseResult;
use crate::graph::{Graph, Version};

/// What a [`Phase`](super::Phase) works on: a [`Graph`], a struct around one, or a list of instructions.
pub trait Unit {
    /// How many nodes or instructions it has now.
    fn size(&self) -> usize;

    /// A number that changes whenever the unit does. Edits of its [`graph`](Self::graph) are noticed anyway.
    fn edit_count(&self) -> u64;

    /// How many items it has ever lost. Without this or a graph, only a phase's net effect on the size is counted.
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

/// A unit's counts at one moment.
#[derive(Clone, Copy, PartialEq)]
pub struct Reading {
    pub size: u64,
    edits: u64,
    removed: Option<u64>,
    version: Option<Version>,
}

impl Reading {
    #[inline]
    pub fn of<U: Unit + ?Sized>(unit: &U) -> Self {
        let (size, edits, removed) = (unit.size() as u64, unit.edit_count(), unit.removed_count());
        Reading {
            size,
            edits,
            removed,
            version: unit.graph().map(Graph::version),
        }
    }

    /// How many items were added and removed since `earlier`.
    #[inline]
    pub fn since(self, earlier: Reading) -> (u64, u64) {
        let removed = match (
            self.removed.zip(earlier.removed),
            self.version.zip(earlier.version),
        ) {
            (Some((now, then)), _) => now.saturating_sub(then),
            (_, Some((now, then))) if now.graph == then.graph => now.removed - then.removed,
            // The phase put another graph in this one's place.
            (_, Some(_)) => earlier.size,
            _ => earlier.size.saturating_sub(self.size),
        };
        ((self.size + removed).saturating_sub(earlier.size), removed)
    }
}
