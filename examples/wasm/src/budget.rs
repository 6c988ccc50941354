//! How much work the functions of a module may take.
//!
//! A few bytes can stand for much: a call for a thousand results, a branch for an argument to each
//! local. A *step* is about the time and memory of one node or argument. A *visit* follows one live
//! value along one edge.

use crate::keep::Kept;
use crate::module::Source;
use crate::survey::Surveyed;

/// This bounds the memory of a thread.
const MAX_STEPS_OF_FUNCTION: u64 = 1_000_000;

/// This bounds the time.
const STEPS_PER_BYTE_OF_MODULE: u64 = 6;

const VISITS_PER_STEP: u64 = 16;

/// Visits are far cheaper on the way out of SSA form than on the way in.
const VISITS_PER_BYTE_TO_WRITE: u64 = 1_000;

/// An upper bound of some work.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: u64,
    pub visits: u64,
}

impl Cost {
    fn total(self) -> u64 {
        self.steps + self.visits / VISITS_PER_STEP
    }
}

/// Keeps each function that costs too much on its own, and then those that cost most for their
/// size, until the module can afford the rest.
pub fn refuse_costliest(sources: &[Source<'_>], surveys: &mut [Surveyed]) {
    let size_of = |position: usize| sources[position].bytes().len() as u64;
    let mut costs = Vec::new();
    for (position, survey) in surveys.iter().enumerate() {
        costs.extend(survey.iter().map(|it| (position, it.cost.total())));
    }
    costs.sort_by_key(|&(position, steps)| steps / size_of(position));

    let code_size: u64 = (0..sources.len()).map(size_of).sum();
    let mut budget = MAX_STEPS_OF_FUNCTION + STEPS_PER_BYTE_OF_MODULE * code_size;
    for (position, steps) in costs {
        if steps <= budget.min(MAX_STEPS_OF_FUNCTION) {
            budget -= steps;
        } else {
            surveys[position] = Err(Kept::TooCostly);
        }
    }
}

/// The most that it may take to find where a function's values are live, after the passes.
pub fn max_visits_to_write(source: &Source<'_>) -> u64 {
    let earned = VISITS_PER_BYTE_TO_WRITE * source.bytes().len() as u64;
    earned.min(MAX_STEPS_OF_FUNCTION * VISITS_PER_STEP)
}
