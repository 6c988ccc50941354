//! The figures of a context, as a tree with one row for each phase under each parent.
//!
//! ```text
//! rows       0 Optimize     1 Fold       2 Clean      3 Emit
//!            nested: 1, 2   parent: 0    parent: 0
//! outermost  0, 3
//! index      hash of (parent, phase type, name) -> the rows with that hash
//! ```
//!
//! Invariants:
//! - No two rows have the same parent, phase type and name.
//! - Each row is once in `index`, and once in its parent's `nested` or else in `outermost`.
//! - `running` and its ancestors are the rows of the phases that are running now.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ptr;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{PhaseStats, PhaseType, ReportRow};

/// Up to this many siblings are compared one by one, which is quicker than hashing a name.
const FEW_SIBLINGS: usize = 16;

/// A row's place in `Rows::rows`.
pub type RowId = usize;

#[derive(Default)]
pub struct Rows {
    rows: Vec<Row>,
    outermost: Vec<RowId>,
    index: FxHashMap<u64, Vec<RowId>>,
    running: Option<RowId>,
}

struct Row {
    phase: &'static PhaseType,
    name: Cow<'static, str>,
    parent: Option<RowId>,
    nested: Vec<RowId>,
    depth: usize,
    /// Whether a row around this one is of the same phase type.
    is_inside_itself: bool,
    stats: PhaseStats,
}

impl Row {
    #[inline]
    fn is_for(&self, phase: &PhaseType, name: &str) -> bool {
        // Most phases go by their type's name, and then the text need not be read.
        ptr::eq(self.phase, phase) && (ptr::eq(&*self.name, name) || self.name == name)
    }
}

impl Rows {
    /// The row for a phase that is about to run inside the running one. O(1).
    #[inline(always)]
    pub fn find_or_add(&mut self, phase: &'static PhaseType, name: &str) -> RowId {
        let siblings = match self.running {
            Some(parent) => &self.rows[parent].nested,
            None => &self.outermost,
        };
        let found = if siblings.len() <= FEW_SIBLINGS {
            let mut siblings = siblings.iter().copied();
            siblings.find(|&id| self.rows[id].is_for(phase, name))
        } else {
            self.look_up(phase, name)
        };
        found.unwrap_or_else(|| self.add(phase, name))
    }

    fn look_up(&self, phase: &PhaseType, name: &str) -> Option<RowId> {
        let candidates = self.index.get(&self.hash(phase, name))?;
        candidates.iter().copied().find(|&id| {
            let row = &self.rows[id];
            row.parent == self.running && row.is_for(phase, name)
        })
    }

    fn hash(&self, phase: &PhaseType, name: &str) -> u64 {
        FxBuildHasher.hash_one((self.running, ptr::from_ref(phase), name))
    }

    fn add(&mut self, phase: &'static PhaseType, name: &str) -> RowId {
        debug_assert_eq!(self.look_up(phase, name), None);
        let id = self.rows.len();
        let hash = self.hash(phase, name);
        self.index.entry(hash).or_default().push(id);
        match self.running {
            Some(parent) => self.rows[parent].nested.push(id),
            None => self.outermost.push(id),
        }

        let name = if name == phase.name() {
            Cow::Borrowed(phase.name())
        } else {
            Cow::Owned(name.to_owned())
        };
        let mut around = std::iter::successors(self.running, |&id| self.rows[id].parent);
        let row = Row {
            phase,
            name,
            parent: self.running,
            nested: Vec::new(),
            depth: self.running.map_or(0, |parent| self.depth(parent) + 1),
            is_inside_itself: around.any(|id| ptr::eq(self.rows[id].phase, phase)),
            stats: PhaseStats::default(),
        };
        self.rows.push(row);
        id
    }

    /// How many phases are running around this one.
    pub fn depth(&self, id: RowId) -> usize {
        self.rows[id].depth
    }

    #[inline]
    pub fn is_any_running(&self) -> bool {
        self.running.is_some()
    }

    #[inline]
    pub fn enter(&mut self, id: RowId) {
        debug_assert_eq!(self.rows[id].parent, self.running);
        self.running = Some(id);
    }

    /// Ends a run, and adds its figures to its row and to the totals of the process.
    #[inline(always)]
    pub fn leave(&mut self, id: RowId, stats: &PhaseStats) {
        debug_assert_eq!(Some(id), self.running);
        let row = &mut self.rows[id];
        row.stats += *stats;
        if row.is_inside_itself {
            row.phase.add(&stats.inside_itself());
        } else {
            row.phase.add(stats);
        }
        self.running = row.parent;
    }

    pub fn report(&self) -> Vec<ReportRow> {
        self.report_of(&self.outermost)
    }

    /// It recurses only as deep as the phases did.
    fn report_of(&self, ids: &[RowId]) -> Vec<ReportRow> {
        let mut report = Vec::with_capacity(ids.len());
        for &id in ids {
            let row = &self.rows[id];
            report.push(ReportRow {
                name: row.name.to_string(),
                stats: row.stats,
                nested: self.report_of(&row.nested),
            });
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static FIRST: PhaseType = PhaseType::__new("First", "", false);
    static SECOND: PhaseType = PhaseType::__new("Second", "", false);

    #[test]
    fn a_row_is_found_again_among_few_siblings_and_among_many() {
        let mut rows = Rows::default();
        for count in 0..3 * FEW_SIBLINGS {
            for number in 0..=count {
                assert_eq!(rows.find_or_add(&FIRST, &number.to_string()), number);
            }
        }
    }

    #[test]
    fn the_type_and_the_parent_tell_rows_of_one_name_apart() {
        let mut rows = Rows::default();
        let outer = rows.find_or_add(&FIRST, "name");
        let other_type = rows.find_or_add(&SECOND, "name");
        rows.enter(outer);
        let inner = rows.find_or_add(&FIRST, "name");
        assert_eq!([outer, other_type, inner], [0, 1, 2]);
        assert_eq!([rows.depth(other_type), rows.depth(inner)], [0, 1]);
        rows.leave(outer, &PhaseStats::default());
        assert_eq!(rows.find_or_add(&FIRST, "name"), outer);
    }
}
