//! How much work a function may take.
//!
//! A few bytes can stand for much: a call for a thousand results, a branch for an argument to each
//! local. The unit is a *step*, about the time and memory of one node or argument.

const STEPS_FOR_ANY: u64 = 256;
const STEPS_PER_BYTE: u64 = 20;
const MAX_STEPS: u64 = 1_000_000;

/// To follow one value along one edge makes no node, and is this much cheaper than a step.
const VISITS_PER_STEP: u64 = 16;

/// An upper bound of some work.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: u64,
    /// For each value, the edges along which it is live.
    pub visits: u64,
}

#[derive(Clone, Copy)]
pub struct Budget {
    steps: u64,
}

impl Budget {
    pub fn for_body(bytes: &[u8]) -> Self {
        let earned = STEPS_FOR_ANY + STEPS_PER_BYTE * bytes.len() as u64;
        Budget {
            steps: earned.min(MAX_STEPS),
        }
    }

    pub fn covers(self, cost: Cost) -> bool {
        cost.steps + cost.visits / VISITS_PER_STEP <= self.steps
    }
}
