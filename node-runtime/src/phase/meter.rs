//! Measuring the time and the allocation of runs.

use std::time::Duration;

use super::clock::Stopwatch;

#[derive(Default)]
pub struct Meter {
    pub bytes_so_far: Option<fn() -> u64>,
    /// The time of the phases that the running phase has run so far.
    nested_time: Duration,
    /// All that verifying and observers have cost so far.
    unbilled_time: Duration,
    unbilled_bytes: u64,
}

/// The meter at the start of a run.
pub struct RunStart {
    outer_nested_time: Duration,
    unbilled_time: Duration,
    unbilled_bytes: u64,
    span: Span,
}

/// What a run cost, without verifying and observers.
pub struct RunCost {
    pub time: Duration,
    pub self_time: Duration,
    pub bytes: Option<u64>,
}

/// The start of any stretch of work.
pub struct Span {
    bytes: Option<u64>,
    stopwatch: Stopwatch,
}

impl Meter {
    #[inline]
    pub fn start_span(&self) -> Span {
        Span {
            bytes: self.bytes_so_far.map(|count| count()),
            stopwatch: Stopwatch::start(),
        }
    }

    #[inline]
    fn bytes_in(&self, span: &Span) -> Option<u64> {
        let count = self.bytes_so_far?;
        Some(count().saturating_sub(span.bytes?))
    }

    /// Takes the work since `span` began off the bill of every running phase.
    pub fn end_unbilled(&mut self, span: &Span) {
        self.unbilled_time += span.stopwatch.elapsed();
        self.unbilled_bytes += self.bytes_in(span).unwrap_or(0);
    }

    #[inline]
    pub fn start_run(&mut self) -> RunStart {
        RunStart {
            outer_nested_time: std::mem::take(&mut self.nested_time),
            unbilled_time: self.unbilled_time,
            unbilled_bytes: self.unbilled_bytes,
            span: self.start_span(),
        }
    }

    #[inline(always)]
    pub fn end_run(&mut self, start: &RunStart) -> RunCost {
        let elapsed = start.span.stopwatch.elapsed();
        let time = elapsed.saturating_sub(self.unbilled_time - start.unbilled_time);
        let self_time = time.saturating_sub(self.nested_time);
        self.nested_time = start.outer_nested_time + time;

        let unbilled_bytes = self.unbilled_bytes - start.unbilled_bytes;
        let allocated = self.bytes_in(&start.span);
        RunCost {
            time,
            self_time,
            bytes: allocated.map(|bytes| bytes.saturating_sub(unbilled_bytes)),
        }
    }
}
