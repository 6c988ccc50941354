//! Running phases and keeping their figures.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::analysis::Cache;
use super::unit::Reading;
use super::{
    Counter, Observer, Phase, PhaseError, PhaseResult, PhaseRun, PhaseStats, PhaseType, Report,
    ReportRow, Unit,
};
use crate::graph::{Graph, Version};

/// Belongs to one compilation: it runs phases, nests them, keeps their [`Report`] and adds to the process totals.
///
/// Running a phase takes no lock. Give each thread a context, and [merge](Report::merge) the reports.
#[derive(Default)]
pub struct Context {
    rows: Vec<Row>,
    outermost: Vec<usize>,
    /// The row of the running phase, and the time of the phases that it has run so far.
    running: Option<usize>,
    nested_time: Duration,
    /// All that verifying and observers have cost so far.
    unbilled: Cost,
    counters: Vec<(&'static Counter, u64)>,
    pub(crate) rule_hits: BTreeMap<String, u64>,
    pub(super) analyses: Cache,
    verifies: bool,
    checks: Vec<Check>,
    last_verified: Option<Version>,
    observers: Vec<Box<dyn Observer>>,
    bytes_so_far: Option<fn() -> u64>,
    skipped: Vec<String>,
    numbered_runs: u64,
    last_number: Option<u64>,
}

type Check = Box<dyn FnMut(&Graph) -> PhaseResult + Send>;

struct Row {
    phase: &'static PhaseType,
    name: Cow<'static, str>,
    parent: Option<usize>,
    nested: Vec<usize>,
    depth: usize,
    is_inside_itself: bool,
    stats: PhaseStats,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    time: Duration,
    bytes: u64,
}

/// What [`Context::run`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the unit was edited, by its own edit count.
    pub changed: bool,
    /// Whether [`Context::skip`] or [`Context::stop_after`] kept the phase from running.
    pub skipped: bool,
}

impl Context {
    /// A context that only keeps statistics.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to [verify](Graph::verify) after each phase, and fail the one that broke the graph.
    /// A graph that has not changed since it passed is not verified again.
    #[must_use]
    pub fn verify_each(mut self, verifies: bool) -> Self {
        self.verifies = verifies;
        self
    }

    /// Adds a check of the whole graph, which [`verify_each`](Self::verify_each) runs once the verifier has passed.
    #[must_use]
    pub fn with_check(mut self, check: impl FnMut(&Graph) -> PhaseResult + Send + 'static) -> Self {
        self.checks.push(Box::new(check));
        self.last_verified = None;
        self
    }

    /// Tells `observer` of each phase from now on.
    #[must_use]
    pub fn observe(mut self, observer: impl Observer + 'static) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Measures allocation. `bytes_so_far` gives the bytes that this thread has ever allocated, from a counting
    /// global allocator: with the `alloc_count` crate, `|| alloc_count::stats().bytes_allocated as u64`.
    #[must_use]
    pub fn count_bytes_with(mut self, bytes_so_far: fn() -> u64) -> Self {
        self.bytes_so_far = Some(bytes_so_far);
        self
    }

    /// Never runs a phase of this name.
    #[must_use]
    pub fn skip(mut self, name: impl Into<String>) -> Self {
        self.skipped.push(name.into());
        self
    }

    /// Skips all runs after the first `runs`, to bisect a miscompile. Pipelines and `#[phase(required)]` phases are
    /// neither counted nor skipped.
    #[must_use]
    pub fn stop_after(mut self, runs: u64) -> Self {
        self.last_number = Some(runs);
        self
    }

    /// Runs a phase. Called from inside another, it nests.
    ///
    /// # Errors
    /// If the phase, verification or an observer fails. The run is counted all the same, also if it panics.
    pub fn run<U, P>(&mut self, phase: &mut P, unit: &mut U) -> Result<Outcome, PhaseError>
    where
        U: Unit + ?Sized,
        P: Phase<U> + ?Sized,
    {
        let record = phase.__add_the_phase_attribute();
        let is_stopped = !record.is_required && self.last_number == Some(self.numbered_runs);
        if is_stopped || self.skipped.iter().any(|name| name == phase.name()) {
            return Ok(Outcome {
                changed: false,
                skipped: true,
            });
        }
        self.numbered_runs += u64::from(!record.is_required);
        let number = (!record.is_required).then_some(self.numbered_runs);
        let row = self.row_for(record, phase.name());
        let is_attended = self.verifies || !self.observers.is_empty();
        let was_sound = !is_attended || self.unbilled(|cx| cx.attend_before(row, number, unit))?;

        #[cfg(feature = "tracing")]
        let span =
            tracing::info_span!("phase", name = phase.name(), nodes_in = unit.size()).entered();
        let before = Reading::of(unit);
        let outer_nested_time = std::mem::take(&mut self.nested_time);
        self.running = Some(row);
        let (unbilled, bytes, start) = (
            self.unbilled,
            self.bytes_so_far.map(|count| count()),
            Instant::now(),
        );
        let ending = catch_unwind(AssertUnwindSafe(|| phase.run(unit, self)));
        let time = start
            .elapsed()
            .saturating_sub(self.unbilled.time - unbilled.time);
        let bytes_allocated = bytes.map(|bytes| {
            self.bytes_since(bytes)
                .saturating_sub(self.unbilled.bytes - unbilled.bytes)
        });
        #[cfg(feature = "tracing")]
        drop(span);

        let after = Reading::of(unit);
        let (nodes_added, nodes_removed) = after.since(before);
        let self_time = time.saturating_sub(self.nested_time);
        self.nested_time = outer_nested_time + time;
        let stats = PhaseStats {
            runs: 1,
            time,
            self_time,
            nodes_in: before.size,
            nodes_added,
            nodes_removed,
            bytes_allocated,
        };
        self.close(row, &stats);

        let (mut result, panic) = match ending {
            Ok(result) => (
                result.map_err(|cause| PhaseError::new(phase.name(), "failed", cause)),
                None,
            ),
            Err(panic) => {
                let text = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
                (
                    Err(PhaseError::new(
                        phase.name(),
                        "panicked",
                        text.unwrap_or("no message").into(),
                    )),
                    Some(panic),
                )
            }
        };
        let changed = after != before;
        if is_attended {
            let (name, depth) = (phase.name(), self.rows[row].depth);
            let run = PhaseRun {
                name,
                depth,
                number,
                graph: unit.graph(),
                changed,
                stats,
                error: None,
            };
            result = self.unbilled(|cx| cx.attend_after(run, unit, was_sound, result));
        }
        panic.map_or(
            result.map(|()| Outcome {
                changed,
                skipped: false,
            }),
            |panic| resume_unwind(panic),
        )
    }

    #[inline]
    fn row_for(&mut self, phase: &'static PhaseType, name: &str) -> usize {
        let siblings = self
            .running
            .map_or(&self.outermost, |parent| &self.rows[parent].nested);
        let is_same = |row: &Row| {
            std::ptr::eq(row.phase, phase) && (std::ptr::eq(&*row.name, name) || row.name == name)
        };
        siblings
            .iter()
            .copied()
            .find(|&row| is_same(&self.rows[row]))
            .unwrap_or_else(|| self.new_row(phase, name))
    }

    fn new_row(&mut self, phase: &'static PhaseType, name: &str) -> usize {
        let (index, parent) = (self.rows.len(), self.running);
        let around = || std::iter::successors(parent, |&row| self.rows[row].parent);
        let (depth, is_inside_itself) = (
            around().count(),
            around().any(|row| std::ptr::eq(self.rows[row].phase, phase)),
        );
        let name = if name == phase.name() {
            phase.name().into()
        } else {
            name.to_owned().into()
        };
        let (nested, stats) = Default::default();
        self.rows.push(Row {
            phase,
            name,
            parent,
            nested,
            depth,
            is_inside_itself,
            stats,
        });
        parent
            .map_or(&mut self.outermost, |parent| &mut self.rows[parent].nested)
            .push(index);
        index
    }

    #[inline]
    fn close(&mut self, row: usize, stats: &PhaseStats) {
        let row = &mut self.rows[row];
        row.stats += *stats;
        row.phase.add(&if row.is_inside_itself {
            stats.inside_itself()
        } else {
            *stats
        });
        self.running = row.parent;
    }

    fn bytes_since(&self, earlier: u64) -> u64 {
        self.bytes_so_far
            .map_or(0, |count| count().saturating_sub(earlier))
    }

    /// Runs `work` at no phase's expense.
    pub(crate) fn unbilled<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let (bytes, start) = (self.bytes_since(0), Instant::now());
        let result = work(self);
        self.unbilled.time += start.elapsed();
        self.unbilled.bytes += self.bytes_since(bytes);
        result
    }

    /// Returns whether the unit passes verification, so that a phase is not blamed for what it was given.
    fn attend_before<U: Unit + ?Sized>(
        &mut self,
        row: usize,
        number: Option<u64>,
        unit: &U,
    ) -> Result<bool, PhaseError> {
        let Row { name, depth, .. } = &self.rows[row];
        let (graph, stats) = (unit.graph(), PhaseStats::default());
        let run = PhaseRun {
            name,
            depth: *depth,
            number,
            graph,
            changed: false,
            stats,
            error: None,
        };
        let told = self
            .observers
            .iter_mut()
            .try_for_each(|observer| observer.before(&run));
        told.map_err(|cause| PhaseError::new(name, "could not be observed", cause))?;
        Ok(!self.verifies || self.verify(unit).is_ok())
    }

    fn attend_after<U: Unit + ?Sized>(
        &mut self,
        run: PhaseRun<'_>,
        unit: &U,
        was_sound: bool,
        mut result: Result<(), PhaseError>,
    ) -> Result<(), PhaseError> {
        if self.verifies && result.is_ok() {
            let what = if was_sound {
                "broke the graph"
            } else {
                "was given a broken graph and left it so"
            };
            result = self
                .verify(unit)
                .map_err(|cause| PhaseError::new(run.name, what, cause));
        }
        let run = PhaseRun {
            error: result.as_ref().err(),
            ..run
        };
        let told = self
            .observers
            .iter_mut()
            .map(|observer| observer.after(&run))
            .fold(Ok(()), Result::and);
        let told = told.map_err(|cause| PhaseError::new(run.name, "could not be observed", cause));
        result.and(told)
    }

    pub(crate) fn verify<U: Unit + ?Sized>(&mut self, unit: &U) -> PhaseResult {
        if let Some(graph) = unit
            .graph()
            .filter(|graph| self.last_verified != Some(graph.version()))
        {
            graph.verify()?;
            self.checks.iter_mut().try_for_each(|check| check(graph))?;
            self.last_verified = Some(graph.version());
        }
        unit.check()
    }

    /// Adds to a counter, in this report and in the process total.
    pub fn count(&mut self, counter: &'static Counter, amount: u64) {
        counter.total.fetch_add(amount, Relaxed);
        match self
            .counters
            .iter_mut()
            .find(|(known, _)| std::ptr::eq(*known, counter))
        {
            Some((_, count)) => *count += amount,
            None => self.counters.push((counter, amount)),
        }
    }

    /// The figures of the runs that have ended so far.
    pub fn report(&self) -> Report {
        let mut counters = BTreeMap::new();
        self.counters.iter().for_each(|(counter, count)| {
            *counters.entry(counter.name().to_owned()).or_default() += count
        });
        Report {
            phases: self.report_rows(&self.outermost),
            counters,
            rule_hits: self.rule_hits.clone(),
        }
    }

    fn report_rows(&self, rows: &[usize]) -> Vec<ReportRow> {
        let rows = rows.iter().map(|&row| &self.rows[row]);
        rows.map(|row| ReportRow {
            name: row.name.to_string(),
            stats: row.stats,
            nested: self.report_rows(&row.nested),
        })
        .collect()
    }

    /// Ends the compilation: lets the observers write their files, and returns the report.
    /// Dropping the context does the same, but can only print an error to standard error.
    ///
    /// # Errors
    /// The first error of an observer.
    pub fn finish(mut self) -> PhaseResult<Report> {
        self.finish_observers().map(|()| self.report())
    }

    fn finish_observers(&mut self) -> PhaseResult {
        self.observers
            .drain(..)
            .map(|mut observer| observer.finish())
            .fold(Ok(()), Result::and)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Err(error) = self.finish_observers() {
            eprintln!("error: {error}");
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("report", &self.report())
            .finish_non_exhaustive()
    }
}
