//! The statistics of a compilation, as plain data.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::PhaseStats;

/// The statistics of one compilation, or of several [merged](Self::merge). It prints as an aligned
/// table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The outermost phases, in the order of their first runs.
    pub phases: Vec<ReportRow>,
    /// Each [`Counter`](super::Counter) that was used, by name.
    pub counters: BTreeMap<String, u64>,
    /// How often each rule of a [`Rewriter`](crate::Rewriter) changed the graph, by name.
    pub rule_hits: BTreeMap<String, u64>,
}

/// All runs of one phase under one parent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportRow {
    /// The phase's name.
    pub name: String,
    /// Its figures here.
    pub stats: PhaseStats,
    /// The phases that it ran.
    pub nested: Vec<ReportRow>,
}

impl Report {
    /// The figures of the phase with this name, summed over all the places where it ran.
    pub fn phase(&self, name: &str) -> Option<PhaseStats> {
        let mut sum = None;
        self.each_row(|around, row| {
            if row.name != name {
                return;
            }
            let sum: &mut PhaseStats = sum.get_or_insert_default();
            if around.contains(&name) {
                *sum += row.stats.inside_itself();
            } else {
                *sum += row.stats;
            }
        });
        sum
    }

    /// Adds another report to this one, such as another thread's. Rows are matched by their names
    /// from the top down. It costs the rows of both.
    pub fn merge(&mut self, other: &Report) {
        merge_rows(&mut self.phases, &other.phases);
        merge_counts(&mut self.counters, &other.counters);
        merge_counts(&mut self.rule_hits, &other.rule_hits);
    }

    /// Visits the rows in pre-order, each with the names of those around it.
    pub(super) fn each_row<'a>(&'a self, mut visit: impl FnMut(&[&'a str], &'a ReportRow)) {
        let mut around = Vec::new();
        let mut stack = vec![self.phases.iter()];
        while let Some(rows) = stack.last_mut() {
            if let Some(row) = rows.next() {
                visit(&around, row);
                around.push(&row.name);
                stack.push(row.nested.iter());
            } else {
                around.pop();
                stack.pop();
            }
        }
    }
}

fn merge_counts(ours: &mut BTreeMap<String, u64>, theirs: &BTreeMap<String, u64>) {
    for (name, count) in theirs {
        match ours.get_mut(name) {
            Some(own) => *own += count,
            None => _ = ours.insert(name.clone(), *count),
        }
    }
}

fn merge_rows(ours: &mut Vec<ReportRow>, theirs: &[ReportRow]) {
    // For each of their names, the first of our rows that has it.
    let mut places: FxHashMap<&str, Option<usize>> =
        theirs.iter().map(|row| (&*row.name, None)).collect();
    for (position, own) in ours.iter().enumerate() {
        if let Some(place) = places.get_mut(&*own.name) {
            place.get_or_insert(position);
        }
    }
    for row in theirs {
        if let Some(position) = places[&*row.name] {
            let own = &mut ours[position];
            own.stats += row.stats;
            merge_rows(&mut own.nested, &row.nested);
        } else {
            places.insert(&row.name, Some(ours.len()));
            ours.push(row.clone());
        }
    }
}
