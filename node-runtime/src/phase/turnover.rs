//! Counting the nodes that a run adds and removes, on its own unit and on other graphs.

use std::ops::AddAssign;
use std::ptr;

use super::Unit;
use crate::graph::Version;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Turnover {
    pub added: u64,
    pub removed: u64,
}

impl AddAssign for Turnover {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.removed += other.removed;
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
        Reading {
            size: unit.size() as u64,
            edits: unit.edit_count(),
            removed: unit.removed_count(),
            version: unit.graph().map(|graph| graph.version()),
        }
    }

    #[inline]
    pub fn since(&self, earlier: &Reading) -> Turnover {
        let removed = self.removed_since(earlier);
        let added = (self.size + removed).saturating_sub(earlier.size);
        Turnover { added, removed }
    }

    #[inline]
    fn removed_since(&self, earlier: &Reading) -> u64 {
        if let (Some(now), Some(then)) = (self.removed, earlier.removed) {
            return now.saturating_sub(then);
        }
        match (self.version, earlier.version) {
            (Some(now), Some(then)) if now.graph == then.graph => now.removed - then.removed,
            // The phase put another graph in this one's place.
            (Some(_), Some(_)) => earlier.size,
            _ => earlier.size.saturating_sub(self.size),
        }
    }
}

/// The graph that a run worked on. A phase may swap it for another, or move it away and back, so
/// it is known both by where it lies and by which it is.
#[derive(Clone, Copy, PartialEq)]
pub struct Subject {
    address: usize,
    identity_before: u64,
    identity_after: u64,
}

impl Subject {
    /// At the end of a run. `None` if the unit has no graph.
    #[inline]
    pub fn of<U: Unit + ?Sized>(unit: &U, before: &Reading) -> Option<Self> {
        let graph = unit.graph()?;
        let identity_after = graph.version().graph;
        Some(Subject {
            address: ptr::from_ref(graph).addr(),
            identity_before: before.version.map_or(identity_after, |it| it.graph),
            identity_after,
        })
    }

    /// Whether this run's own counts show what a run inside it did.
    fn covers(&self, nested: &Subject) -> bool {
        self.address == nested.address
            || self.identity_before == nested.identity_before
            || self.identity_after == nested.identity_after
    }
}

/// What finished runs did to each graph, for the runs around them that are still going.
///
/// ```text
/// entries  [ callee 1, callee 2 | callee 3 ]
///            ^ the outer run's    ^ the inner run's start
/// ```
///
/// Invariant: no node is counted in two entries, since a run's entry replaces those that it covers.
#[derive(Default)]
pub struct Ledger {
    entries: Vec<Entry>,
}

struct Entry {
    subject: Subject,
    turnover: Turnover,
}

impl Ledger {
    /// Where the entries will start of the runs inside one that begins now.
    #[inline]
    pub fn position(&self) -> usize {
        self.entries.len()
    }

    /// Ends the run that began at `start`. Returns its own turnover plus that of the runs inside it
    /// on other graphs.
    #[inline]
    pub fn close(&mut self, start: usize, subject: Subject, own: Turnover) -> Turnover {
        debug_assert!(start <= self.entries.len(), "runs end innermost first");
        let mut total = own;
        if start < self.entries.len() {
            total += self.keep_others(start, &subject);
        }
        if own != Turnover::default() {
            self.entries.push(Entry {
                subject,
                turnover: own,
            });
        }
        total
    }

    /// Drops the entries from `start` on that `subject` covers, and sums the rest.
    fn keep_others(&mut self, start: usize, subject: &Subject) -> Turnover {
        let mut others = Turnover::default();
        for entry in self.entries.split_off(start) {
            if !subject.covers(&entry.subject) {
                others += entry.turnover;
                self.entries.push(entry);
            }
        }
        others
    }

    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }
}
