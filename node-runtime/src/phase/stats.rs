//! The figures kept for a phase, and the process-wide records.

use std::ops::AddAssign;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

/// The figures of one or more runs of a phase.
///
/// `time`, `nodes_added`, `nodes_removed` and `bytes_allocated` include nested phases. Where a phase runs inside
/// itself, they count only the outermost run. Verifying and observers are never included.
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
    /// `None` if it was not measured; see [`Context::count_bytes_with`](super::Context::count_bytes_with).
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
    /// In the order of the fields of `PhaseStats`.
    totals: [AtomicU64; 7],
    has_bytes: AtomicBool,
}

impl PhaseType {
    #[doc(hidden)]
    pub const fn __new(name: &'static str, module_path: &'static str, is_required: bool) -> Self {
        let totals = [const { AtomicU64::new(0) }; 7];
        PhaseType {
            name,
            module_path,
            is_required,
            totals,
            has_bytes: AtomicBool::new(false),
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

    /// The sum of all finished runs. A run that ends on another thread during the call may be counted in part.
    pub fn totals(&self) -> PhaseStats {
        let [
            runs,
            time,
            self_time,
            nodes_in,
            nodes_added,
            nodes_removed,
            bytes,
        ] = self.totals.each_ref().map(|total| total.load(Relaxed));
        let (time, self_time) = (Duration::from_nanos(time), Duration::from_nanos(self_time));
        let bytes_allocated = self.has_bytes.load(Relaxed).then_some(bytes);
        PhaseStats {
            runs,
            time,
            self_time,
            nodes_in,
            nodes_added,
            nodes_removed,
            bytes_allocated,
        }
    }

    #[inline]
    pub(super) fn add(&self, run: &PhaseStats) {
        let (time, self_time) = (run.time.as_nanos() as u64, run.self_time.as_nanos() as u64);
        let bytes = run
            .bytes_allocated
            .inspect(|_| self.has_bytes.store(true, Relaxed))
            .unwrap_or(0);
        let figures = [
            run.runs,
            time,
            self_time,
            run.nodes_in,
            run.nodes_added,
            run.nodes_removed,
            bytes,
        ];
        for (total, figure) in self
            .totals
            .iter()
            .zip(figures)
            .filter(|&(_, figure)| figure != 0)
        {
            total.fetch_add(figure, Relaxed);
        }
    }
}

/// A named count of your own. Declare it with [`counter!`](crate::counter).
#[derive(Debug)]
pub struct Counter {
    name: &'static str,
    module_path: &'static str,
    pub(super) total: AtomicU64,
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
}
