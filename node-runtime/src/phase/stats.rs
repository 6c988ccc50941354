//! The figures kept for a phase, and the process-wide records.

use std::ops::AddAssign;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

/// The figures of one or more runs of a phase.
///
/// `time`, `nodes_added`, `nodes_removed` and `bytes_allocated` include nested phases, also those
/// on another graph. Where a phase runs inside itself, they count only the outermost run. Verifying
/// and observers are never included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseStats {
    /// How often it ran, failed runs included.
    pub runs: u64,
    /// Wall-clock time.
    pub time: Duration,
    /// `time` less that of nested phases.
    pub self_time: Duration,
    /// The live nodes on entry, summed over the runs.
    pub nodes_in: u64,
    /// Nodes added.
    pub nodes_added: u64,
    /// Nodes removed.
    pub nodes_removed: u64,
    /// `None` if it was not measured; see
    /// [`Context::count_bytes_with`](super::Context::count_bytes_with).
    pub bytes_allocated: Option<u64>,
}

impl PhaseStats {
    /// Without the figures that an enclosing run of the same phase has counted.
    pub(super) fn inside_itself(self) -> Self {
        PhaseStats {
            runs: self.runs,
            self_time: self.self_time,
            nodes_in: self.nodes_in,
            ..Self::default()
        }
    }
}

impl AddAssign for PhaseStats {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.time += other.time;
        self.self_time += other.self_time;
        self.nodes_in += other.nodes_in;
        self.nodes_added += other.nodes_added;
        self.nodes_removed += other.nodes_removed;
        if let Some(bytes) = other.bytes_allocated {
            *self.bytes_allocated.get_or_insert(0) += bytes;
        }
    }
}

/// The record of one `impl Phase`, with its totals over all contexts and threads.
/// [`registry::phases`](crate::registry::phases) lists them.
#[derive(Debug)]
pub struct PhaseType {
    name: &'static str,
    module_path: &'static str,
    pub(super) is_required: bool,
    totals: Totals,
}

/// A `PhaseStats` that all threads add to.
#[derive(Debug)]
struct Totals {
    runs: AtomicU64,
    time_ns: AtomicU64,
    self_time_ns: AtomicU64,
    nodes_in: AtomicU64,
    nodes_added: AtomicU64,
    nodes_removed: AtomicU64,
    bytes_allocated: AtomicU64,
    /// Whether any run measured its allocation.
    has_bytes: AtomicBool,
}

#[doc(hidden)]
pub struct RegisteredPhase(pub &'static PhaseType);

inventory::collect!(RegisteredPhase);

impl PhaseType {
    #[doc(hidden)]
    pub const fn __new(name: &'static str, module_path: &'static str, is_required: bool) -> Self {
        PhaseType {
            name,
            module_path,
            is_required,
            totals: Totals {
                runs: AtomicU64::new(0),
                time_ns: AtomicU64::new(0),
                self_time_ns: AtomicU64::new(0),
                nodes_in: AtomicU64::new(0),
                nodes_added: AtomicU64::new(0),
                nodes_removed: AtomicU64::new(0),
                bytes_allocated: AtomicU64::new(0),
                has_bytes: AtomicBool::new(false),
            },
        }
    }

    /// The type's name, or the one given by `#[phase(name = "..")]`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The module that holds the impl.
    pub fn module_path(&self) -> &'static str {
        self.module_path
    }

    /// The sum of all finished runs. A run that ends on another thread during the call may be
    /// counted in part.
    pub fn totals(&self) -> PhaseStats {
        let totals = &self.totals;
        let has_bytes = totals.has_bytes.load(Relaxed);
        PhaseStats {
            runs: totals.runs.load(Relaxed),
            time: Duration::from_nanos(totals.time_ns.load(Relaxed)),
            self_time: Duration::from_nanos(totals.self_time_ns.load(Relaxed)),
            nodes_in: totals.nodes_in.load(Relaxed),
            nodes_added: totals.nodes_added.load(Relaxed),
            nodes_removed: totals.nodes_removed.load(Relaxed),
            bytes_allocated: has_bytes.then(|| totals.bytes_allocated.load(Relaxed)),
        }
    }

    #[inline]
    pub(super) fn add(&self, run: &PhaseStats) {
        let totals = &self.totals;
        add_to(&totals.runs, run.runs);
        add_to(&totals.time_ns, run.time.as_nanos() as u64);
        add_to(&totals.self_time_ns, run.self_time.as_nanos() as u64);
        add_to(&totals.nodes_in, run.nodes_in);
        add_to(&totals.nodes_added, run.nodes_added);
        add_to(&totals.nodes_removed, run.nodes_removed);
        if let Some(bytes) = run.bytes_allocated {
            totals.has_bytes.store(true, Relaxed);
            add_to(&totals.bytes_allocated, bytes);
        }
    }
}

/// Most amounts are zero, and an atomic addition costs much more than the test.
#[inline]
fn add_to(total: &AtomicU64, amount: u64) {
    if amount != 0 {
        total.fetch_add(amount, Relaxed);
    }
}

/// A named count of your own. Declare it with [`counter!`](crate::counter).
#[derive(Debug)]
pub struct Counter {
    name: &'static str,
    module_path: &'static str,
    total: AtomicU64,
}

impl Counter {
    #[doc(hidden)]
    pub const fn __new(name: &'static str, module_path: &'static str) -> Self {
        Counter {
            name,
            module_path,
            total: AtomicU64::new(0),
        }
    }

    /// The name in reports.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The module in which it is declared.
    pub fn module_path(&self) -> &'static str {
        self.module_path
    }

    /// The sum over all contexts and threads.
    pub fn total(&self) -> u64 {
        self.total.load(Relaxed)
    }

    pub(super) fn add(&self, amount: u64) {
        add_to(&self.total, amount);
    }
}
