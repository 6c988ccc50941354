//! Running phases and keeping their figures.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::analysis::Analyses;
use super::meter::Meter;
use super::rows::{RowId, Rows};
use super::skips::Skips;
use super::turnover::{Ledger, Reading, Subject};
use super::{
    Counter, Observer, Phase, PhaseError, PhaseResult, PhaseRun, PhaseStats, Report, Unit,
};
use crate::graph::{Graph, Version};

/// Belongs to one compilation: it runs phases, nests them, keeps their [`Report`] and adds to the
/// process totals.
///
/// Running a phase takes no lock. Give each thread a context and [merge](Report::merge) the
/// reports, or let a [`Runner`](super::Runner) do that.
#[derive(Default)]
pub struct Context {
    rows: Rows,
    meter: Meter,
    ledger: Ledger,
    counts: Vec<Count>,
    rule_hits: BTreeMap<String, u64>,
    pub(super) analyses: Analyses,
    verifies: bool,
    checks: Vec<Check>,
    /// The last graph that passed the checks.
    last_checked: Option<Version>,
    /// The last that passed both the verifier and the checks.
    last_verified: Option<Version>,
    observers: Vec<Box<dyn Observer>>,
    pub(super) skips: Skips,
    /// The runs so far of phases that are not required.
    numbered_runs: u64,
    /// The number of the run after which the others are skipped.
    last_number: Option<u64>,
    /// Names the innermost phase that the last panic went through.
    last_panic: Option<PhaseError>,
}

type Check = Box<dyn FnMut(&Graph) -> PhaseResult + Send>;

/// This compilation's part of a counter.
struct Count {
    counter: &'static Counter,
    amount: u64,
}

/// A run that is over, and has been counted.
struct Ending {
    result: Result<(), PhaseError>,
    /// If the phase panicked, what to raise again once the observers have been told.
    panic: Option<Box<dyn Any + Send>>,
    changed: bool,
    stats: PhaseStats,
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

    /// Adds a check of the whole graph, which runs after each phase and fails the one that broke
    /// the graph. With [`verify_each`](Self::verify_each), it runs once the verifier has passed.
    #[must_use]
    pub fn with_check(mut self, check: impl FnMut(&Graph) -> PhaseResult + Send + 'static) -> Self {
        self.checks.push(Box::new(check));
        self.last_checked = None;
        self.last_verified = None;
        self
    }

    /// Tells `observer` of each phase from now on.
    #[must_use]
    pub fn observe(mut self, observer: impl Observer + 'static) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Measures allocation. `bytes_so_far` gives the bytes that this thread has ever allocated,
    /// from a counting global allocator: with the `alloc_count` crate, `||
    /// alloc_count::stats().bytes_allocated as u64`.
    #[must_use]
    pub fn count_bytes_with(mut self, bytes_so_far: fn() -> u64) -> Self {
        self.meter.bytes_so_far = Some(bytes_so_far);
        self
    }

    /// Never runs a phase of this name: its own, or the one that it has in a
    /// [`PhaseCatalog`](super::PhaseCatalog). If there is no such phase, [`finish`](Self::finish)
    /// fails.
    #[must_use]
    pub fn skip(mut self, name: impl Into<String>) -> Self {
        self.skips.insert(name.into());
        self
    }

    /// Skips all runs after the first `runs`, to bisect a miscompile. Pipelines and
    /// `#[phase(required)]` phases are neither counted nor skipped.
    #[must_use]
    pub fn stop_after(mut self, runs: u64) -> Self {
        self.last_number = Some(runs);
        self
    }

    /// Runs a phase. Called from inside another, it nests.
    ///
    /// # Errors
    /// If the phase, verification or an observer fails. The run is counted all the same, also if it
    /// panics.
    pub fn run<U, P>(&mut self, phase: &mut P, unit: &mut U) -> Result<Outcome, PhaseError>
    where
        U: Unit + ?Sized,
        P: Phase<U> + ?Sized,
    {
        self.run_as(None, phase, unit)
    }

    /// As `run`, for a phase that may also have a name from a catalog.
    pub(super) fn run_as<U, P>(
        &mut self,
        alias: Option<&str>,
        phase: &mut P,
        unit: &mut U,
    ) -> Result<Outcome, PhaseError>
    where
        U: Unit + ?Sized,
        P: Phase<U> + ?Sized,
    {
        let phase_type = phase.__add_the_phase_attribute();
        let is_skipped = !self.skips.is_empty() && self.skips.meet(alias, phase);
        let is_stopped = !phase_type.is_required && self.last_number == Some(self.numbered_runs);
        if is_stopped || is_skipped {
            return Ok(Outcome {
                changed: false,
                skipped: true,
            });
        }
        let mut number = None;
        if !phase_type.is_required {
            self.numbered_runs += 1;
            number = Some(self.numbered_runs);
        }

        let row = self.rows.find_or_add(phase_type, phase.name());
        let ending = if self.checks_each() || !self.observers.is_empty() {
            self.run_attended(row, number, phase, unit)?
        } else {
            self.run_measured(row, phase, unit)
        };
        if let Some(panic) = ending.panic {
            self.pass_on(panic, phase.name());
        }
        ending.result.inspect_err(|_| self.skips.excuse())?;
        Ok(Outcome {
            changed: ending.changed,
            skipped: false,
        })
    }

    #[cold]
    fn pass_on(&mut self, panic: Box<dyn Any + Send>, phase: &str) -> ! {
        self.skips.excuse();
        let of_nested_phase = self.take_blame_for(&*panic);
        self.last_panic = of_nested_phase.or_else(|| Some(PhaseError::of_panic(phase, &*panic)));
        resume_unwind(panic)
    }

    /// The panic as an error of the phase in which it began, if it began in one.
    pub(super) fn take_blame_for(&mut self, panic: &(dyn Any + Send)) -> Option<PhaseError> {
        self.last_panic.take().filter(|error| error.is_of(panic))
    }

    #[inline]
    fn checks_each(&self) -> bool {
        self.verifies || !self.checks.is_empty()
    }

    /// Runs the phase, and adds its figures to `row`.
    #[inline(always)]
    fn run_measured<U, P>(&mut self, row: RowId, phase: &mut P, unit: &mut U) -> Ending
    where
        U: Unit + ?Sized,
        P: Phase<U> + ?Sized,
    {
        #[cfg(feature = "tracing")]
        let span =
            tracing::info_span!("phase", name = phase.name(), nodes_in = unit.size()).entered();
        let before = Reading::of(unit);
        let ledger_start = self.ledger.position();
        self.rows.enter(row);
        let start = self.meter.start_run();
        let returned = catch_unwind(AssertUnwindSafe(|| phase.run(unit, self)));
        let cost = self.meter.end_run(&start);
        #[cfg(feature = "tracing")]
        drop(span);

        let after = Reading::of(unit);
        let mut turnover = after.since(&before);
        // A unit with no graph may hold those of the nested runs, so only its own counts are sure.
        if let Some(subject) = Subject::of(unit, &before) {
            turnover = self.ledger.close(ledger_start, subject, turnover);
        }
        let stats = PhaseStats {
            runs: 1,
            time: cost.time,
            self_time: cost.self_time,
            nodes_in: before.size,
            nodes_added: turnover.added,
            nodes_removed: turnover.removed,
            bytes_allocated: cost.bytes,
        };
        self.rows.leave(row, &stats);
        if !self.rows.is_any_running() {
            self.ledger.clear();
        }

        let (result, panic) = match returned {
            Ok(Ok(())) => (Ok(()), None),
            Ok(Err(cause)) => (Err(PhaseError::new(phase.name(), "failed", cause)), None),
            Err(panic) => (
                Err(PhaseError::of_panic(phase.name(), &*panic)),
                Some(panic),
            ),
        };
        Ending {
            result,
            panic,
            changed: after != before,
            stats,
        }
    }

    /// As `run_measured`, with the observers and the verifier before and after.
    #[inline(never)]
    fn run_attended<U, P>(
        &mut self,
        row: RowId,
        number: Option<u64>,
        phase: &mut P,
        unit: &mut U,
    ) -> Result<Ending, PhaseError>
    where
        U: Unit + ?Sized,
        P: Phase<U> + ?Sized,
    {
        let depth = self.rows.depth(row);
        let run = PhaseRun {
            name: phase.name(),
            depth,
            number,
            graph: unit.graph(),
            changed: false,
            stats: PhaseStats::default(),
            error: None,
        };
        self.unbilled(|cx| cx.tell_before(&run))?;
        // A phase is not to be blamed for what it was given.
        let was_broken = self.checks_each() && self.unbilled(|cx| cx.check(unit).is_err());

        let mut ending = self.run_measured(row, phase, unit);

        if self.checks_each() && ending.result.is_ok() {
            let what = if was_broken {
                "was given a broken graph and left it so"
            } else {
                "broke the graph"
            };
            let verified = self.unbilled(|cx| cx.check(unit));
            ending.result = verified.map_err(|cause| PhaseError::new(phase.name(), what, cause));
        }
        let run = PhaseRun {
            name: phase.name(),
            depth,
            number,
            graph: unit.graph(),
            changed: ending.changed,
            stats: ending.stats,
            error: ending.result.as_ref().err(),
        };
        let told = self.unbilled(|cx| cx.tell_after(&run));
        ending.result = ending.result.and(told);
        Ok(ending)
    }

    /// Stops at the first observer that fails.
    fn tell_before(&mut self, run: &PhaseRun<'_>) -> Result<(), PhaseError> {
        for observer in &mut self.observers {
            let told = observer.before(run);
            told.map_err(|cause| PhaseError::new(run.name, "could not be observed", cause))?;
        }
        Ok(())
    }

    /// Tells every observer, and returns the first error.
    fn tell_after(&mut self, run: &PhaseRun<'_>) -> Result<(), PhaseError> {
        let mut told = Ok(());
        for observer in &mut self.observers {
            told = told.and(observer.after(run));
        }
        told.map_err(|cause| PhaseError::new(run.name, "could not be observed", cause))
    }

    /// Runs `work` at no phase's expense.
    pub(crate) fn unbilled<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let span = self.meter.start_span();
        let result = work(self);
        self.meter.end_unbilled(&span);
        result
    }

    /// What was asked for: the verifier and the checks, or the checks alone.
    fn check<U: Unit + ?Sized>(&mut self, unit: &U) -> PhaseResult {
        if self.verifies {
            return self.verify(unit);
        }
        if let Some(graph) = unit.graph()
            && self.last_checked != Some(graph.version())
        {
            self.run_checks(graph)?;
        }
        Ok(())
    }

    pub(crate) fn verify<U: Unit + ?Sized>(&mut self, unit: &U) -> PhaseResult {
        if let Some(graph) = unit.graph()
            && self.last_verified != Some(graph.version())
        {
            graph.verify()?;
            self.run_checks(graph)?;
            self.last_verified = Some(graph.version());
        }
        unit.check()
    }

    fn run_checks(&mut self, graph: &Graph) -> PhaseResult {
        for check in &mut self.checks {
            check(graph)?;
        }
        self.last_checked = Some(graph.version());
        Ok(())
    }

    /// Adds to a counter, in this report and in the process total.
    pub fn count(&mut self, counter: &'static Counter, amount: u64) {
        counter.add(amount);
        let mut counts = self.counts.iter_mut();
        match counts.find(|count| std::ptr::eq(count.counter, counter)) {
            Some(count) => count.amount += amount,
            None => self.counts.push(Count { counter, amount }),
        }
    }

    pub(crate) fn count_rule_hits(&mut self, rule: &str, hits: u64) {
        match self.rule_hits.get_mut(rule) {
            Some(total) => *total += hits,
            None => _ = self.rule_hits.insert(rule.to_owned(), hits),
        }
    }

    /// The figures of the runs that have ended so far.
    pub fn report(&self) -> Report {
        let mut counters = BTreeMap::new();
        for count in &self.counts {
            let name = count.counter.name().to_owned();
            *counters.entry(name).or_default() += count.amount;
        }
        Report {
            phases: self.rows.report(),
            counters,
            rule_hits: self.rule_hits.clone(),
        }
    }

    /// Ends the compilation: lets the observers write their files, and returns the report.
    /// Dropping the context does the same, but can only print an error to standard error.
    ///
    /// # Errors
    /// The first error of an observer; or that a name given to [`skip`](Self::skip) is no phase's.
    pub fn finish(mut self) -> PhaseResult<Report> {
        self.wind_up()?;
        Ok(self.report())
    }

    fn wind_up(&mut self) -> PhaseResult {
        let skips = std::mem::take(&mut self.skips);
        self.finish_observers()?;
        skips.check()
    }

    /// Finishes every observer, and returns the first error.
    pub(super) fn finish_observers(&mut self) -> PhaseResult {
        let mut finished = Ok(());
        for mut observer in self.observers.drain(..) {
            finished = finished.and(observer.finish());
        }
        finished
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Err(error) = self.wind_up() {
            // Standard error may be closed.
            _ = writeln!(io::stderr(), "error: {error}");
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
