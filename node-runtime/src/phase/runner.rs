//! Compiling many functions on several threads.

use std::error::Error;
use std::fmt;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::error::panic_message;
use super::skips::Skips;
use super::{Context, PhaseResult, Report};

/// More threads than this could only exhaust the system.
const MAX_THREADS: usize = 1024;

/// That of a main thread on Linux, so that a phase which recurses fares alike on every thread.
const STACK_BYTES: usize = 8 << 20;

/// Does the same work on many items, such as the functions of a module, on several threads.
///
/// Each item gets a [`Context`] of its own, and results are gathered in the order of the items. So
/// the outputs, the error and the report, its times and bytes aside, are the same for any number of
/// threads, unless the work itself shares state between items.
///
/// ```
/// use node_runtime::{Pipeline, Runner, ValueNumbering, prelude::*};
///
/// let mut functions = vec![Graph::new(); 100];
/// let batch = Runner::new().threads(4).run(&mut functions, |graph, cx| {
///     let mut pipeline = Pipeline::new("Optimize").then(ValueNumbering::new());
///     Ok(cx.run(&mut pipeline, graph)?.changed)
/// })?;
/// assert_eq!(batch.outputs, [false; 100]);
/// assert_eq!(batch.report.phase("Optimize").unwrap().runs, 100);
/// # Ok::<(), node_runtime::BatchError>(())
/// ```
#[derive(Default)]
pub struct Runner<'a> {
    /// 0 for as many as the machine runs at once.
    threads: usize,
    make_context: Option<MakeContext<'a>>,
}

type MakeContext<'a> = Box<dyn Fn(usize) -> PhaseResult<Context> + Send + Sync + 'a>;

/// What a [`Runner`] made of its items.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch<R> {
    /// What the work returned for each item, in order.
    pub outputs: Vec<R>,
    /// The reports of all items, merged in order. Its times are sums over the threads.
    pub report: Report,
}

/// One item, after its work.
struct Done<R> {
    index: usize,
    result: PhaseResult<R>,
    report: Report,
    skips: Skips,
}

impl<'a> Runner<'a> {
    /// With as many threads as the machine runs at once, and contexts that only keep statistics.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads, the calling one included, and never more than 1,024. With 1
    /// no thread is started, and 0 stands for the default. If the system refuses a thread, the
    /// others do its share.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Makes the context for each item, given its index: to verify, or to observe one function. An
    /// error fails that item.
    #[must_use]
    pub fn contexts(
        mut self,
        make: impl Fn(usize) -> PhaseResult<Context> + Send + Sync + 'a,
    ) -> Self {
        self.make_context = Some(Box::new(make));
        self
    }

    /// Calls `work` once for each item, and then [finishes](Context::finish) the item's context.
    /// Build the pipeline inside `work`, so that no phase carries state from one item to the next.
    ///
    /// # Errors
    /// That of the first item, in their order, whose work failed or panicked. The work on all other
    /// items is still done, so what it did to them does not depend on timing either.
    pub fn run<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T, &mut Context) -> PhaseResult<R> + Sync,
    ) -> Result<Batch<R>, BatchError> {
        let items = items.into_iter().enumerate().collect();
        let mut skips = Skips::default();
        let batch = gather(self.run_numbered(items, work), &mut skips)?;
        check_skips(batch, &skips)
    }

    /// Runs one round after another, and gives `work` the outputs of those before, by index. The
    /// rounds have each index from 0 once, each round in rising order.
    #[cfg(feature = "ssa")]
    pub(crate) fn run_in_rounds<T: Send, R: Send + Sync>(
        &self,
        rounds: Vec<Vec<(usize, T)>>,
        work: impl Fn(T, &[Option<R>], &mut Context) -> PhaseResult<R> + Sync,
    ) -> Result<Batch<R>, BatchError> {
        let mut outputs: Vec<_> = rounds.iter().flatten().map(|_| None).collect();
        let mut reports = Vec::new();
        let mut skips = Skips::default();
        for round in rounds {
            let indices: Vec<_> = round.iter().map(|&(index, _)| index).collect();
            let done = self.run_numbered(round, |item, cx| work(item, &outputs, cx));
            match gather(done, &mut skips) {
                Ok(batch) => {
                    reports.push(batch.report);
                    for (index, output) in indices.into_iter().zip(batch.outputs) {
                        outputs[index] = Some(output);
                    }
                }
                Err(mut error) => {
                    reports.push(error.report);
                    error.report = merge_in_pairs(reports);
                    return Err(error);
                }
            }
        }
        let batch = Batch {
            outputs: outputs.into_iter().flatten().collect(),
            report: merge_in_pairs(reports),
        };
        check_skips(batch, &skips)
    }

    /// The results are in the order of the numbers.
    fn run_numbered<T: Send, R: Send>(
        &self,
        items: Vec<(usize, T)>,
        work: impl Fn(T, &mut Context) -> PhaseResult<R> + Sync,
    ) -> Vec<Done<R>> {
        let threads = match items.len() {
            0 | 1 => 1,
            count => self.thread_count().min(count),
        };
        let queue = Mutex::new(items.into_iter());
        let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let mut done = on_threads(threads, || {
            let mut done = Vec::new();
            while let Some((index, item)) = take() {
                done.push(self.run_one(index, |cx| work(item, cx)));
            }
            done
        });
        done.sort_by_key(|done| done.index);
        done
    }

    fn thread_count(&self) -> usize {
        let wanted = match self.threads {
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        wanted.min(MAX_THREADS)
    }

    fn run_one<R>(
        &self,
        index: usize,
        work: impl FnOnce(&mut Context) -> PhaseResult<R>,
    ) -> Done<R> {
        let mut cx = Context::new();
        let worked = catching(&mut cx, |cx| {
            if let Some(make) = &self.make_context {
                *cx = make(index)?;
            }
            work(cx)
        });
        // A dump is most wanted when the work has failed.
        let finished = catching(&mut cx, Context::finish_observers);
        Done {
            index,
            result: worked.and_then(|output| finished.map(|()| output)),
            report: cx.report(),
            skips: std::mem::take(&mut cx.skips),
        }
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("threads", &self.thread_count())
            .finish_non_exhaustive()
    }
}

/// Turns a panic into an error, which names the phase if it began in one.
fn catching<R>(
    cx: &mut Context,
    work: impl FnOnce(&mut Context) -> PhaseResult<R>,
) -> PhaseResult<R> {
    catch_unwind(AssertUnwindSafe(|| work(cx))).unwrap_or_else(|panic| {
        Err(match cx.take_blame_for(&*panic) {
            Some(error) => error.into(),
            None => format!("panicked: {}", panic_message(&*panic)).into(),
        })
    })
}

/// Calls `work` on this thread and on up to `threads - 1` others, and joins the lists.
fn on_threads<D: Send>(threads: usize, work: impl Fn() -> Vec<D> + Sync) -> Vec<D> {
    if threads <= 1 {
        return work();
    }
    thread::scope(|scope| {
        let mut others = Vec::new();
        for _ in 1..threads {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let Ok(other) = builder.spawn_scoped(scope, &work) else {
                break;
            };
            others.push(other);
        }
        let mut all = work();
        for other in others {
            all.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        all
    })
}

/// `done` is in the order of the items.
fn gather<R>(done: Vec<Done<R>>, skips: &mut Skips) -> Result<Batch<R>, BatchError> {
    let mut outputs = Vec::new();
    let mut reports = Vec::new();
    let mut failures = Vec::new();
    for item in done {
        reports.push(item.report);
        skips.merge(item.skips);
        match item.result {
            Ok(output) => outputs.push(output),
            Err(cause) => failures.push((item.index, cause)),
        }
    }
    let report = merge_in_pairs(reports);
    let failure_count = failures.len();
    match failures.into_iter().next() {
        None => Ok(Batch { outputs, report }),
        Some((index, cause)) => Err(BatchError {
            index,
            cause,
            failure_count,
            report,
        }),
    }
}

/// A phase may run for only some items, so the names to skip are checked once, over all of them.
fn check_skips<R>(batch: Batch<R>, skips: &Skips) -> Result<Batch<R>, BatchError> {
    match skips.check() {
        Ok(()) => Ok(batch),
        Err(cause) => Err(BatchError {
            index: 0,
            cause,
            failure_count: 1,
            report: batch.report,
        }),
    }
}

/// Merging one by one would be quadratic if each item's pipeline has a name of its own.
fn merge_in_pairs(mut reports: Vec<Report>) -> Report {
    while reports.len() > 1 {
        let mut unmerged = std::mem::take(&mut reports).into_iter();
        while let Some(mut first) = unmerged.next() {
            if let Some(second) = unmerged.next() {
                first.merge(&second);
            }
            reports.push(first);
        }
    }
    reports.pop().unwrap_or_default()
}

/// The work of a [`Runner`] failed or panicked on some items. It tells of the first, and its
/// message includes the cause's.
pub struct BatchError {
    index: usize,
    cause: Box<dyn Error + Send + Sync>,
    failure_count: usize,
    report: Report,
}

impl BatchError {
    /// The place of the first item that failed, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The merged reports of all items that were run, those that failed included.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Takes that item's error. For a panic in a phase it is a [`PhaseError`](super::PhaseError).
    pub fn into_cause(self) -> Box<dyn Error + Send + Sync> {
        self.cause
    }
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "item {}", self.index)?;
        if self.failure_count > 1 {
            write!(f, " (the first of {} that failed)", self.failure_count)?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Error for BatchError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause.source()
    }
}
