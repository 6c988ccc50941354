//! The contexts in which functions are compiled.
//!
//! For a small function, to set up a context and to merge its report cost as much as a pass. So a
//! context serves one function after another.

use std::sync::Mutex;

use node_runtime::Report;
use node_runtime::prelude::*;

/// The counters of what makes code faster, and may make it larger.
const SPEED_UPS: [&str; 2] = ["ssa.inlined_calls", "ssa.hoisted_instructions"];

/// A context that one thread has borrowed.
#[derive(Default)]
pub struct Lease {
    pub cx: Context,
    /// The speed-ups of the earlier functions.
    counted: u64,
}

impl Lease {
    pub fn new(cx: Context) -> Self {
        Lease { cx, counted: 0 }
    }

    /// Those since the last call.
    pub fn take_speed_ups(&mut self) -> usize {
        let counters = self.cx.report().counters;
        let counts = SPEED_UPS.iter().filter_map(|&name| counters.get(name));
        let total = counts.sum();
        let earlier = std::mem::replace(&mut self.counted, total);
        (total - earlier) as usize
    }
}

#[derive(Default)]
pub struct Contexts {
    idle: Mutex<Vec<Lease>>,
    /// That of the contexts that have ended.
    total: Mutex<Report>,
}

impl Contexts {
    pub fn lend(&self) -> Lease {
        let mut idle = self.idle.lock().expect("no user of the lock panics");
        idle.pop().unwrap_or_default()
    }

    pub fn take_back(&self, lease: Lease) {
        let mut idle = self.idle.lock().expect("no user of the lock panics");
        idle.push(lease);
    }

    /// For a context that suits no other function.
    pub fn retire(&self, lease: Lease) -> PhaseResult {
        let report = lease.cx.finish()?;
        let mut total = self.total.lock().expect("a merge never panics");
        total.merge(&report);
        Ok(())
    }

    /// The report of all.
    pub fn finish(self) -> PhaseResult<Report> {
        let mut total = self.total.into_inner()?;
        for lease in self.idle.into_inner().expect("no user of the lock panics") {
            total.merge(&lease.cx.finish()?);
        }
        Ok(total)
    }
}
