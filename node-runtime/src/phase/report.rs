//! The statistics of a compilation, as plain data.

use std::collections::BTreeMap;

use super::PhaseStats;

/// The statistics of one compilation, or of several [merged](Self::merge). It prints as an aligned table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The outermost phases, in the order of their first runs.
    pub phases: Vec<ReportRow>,
    /// Each [`Counter`](super::Counter) that was used, by name.
    pub counters: BTreeMap<String, u64>,
    /// How often each rule of a [`Rewriter`](super::Rewriter) changed the graph, by name.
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
        self.each_row(|path, row| {
            if row.name == name {
                let is_inside_itself = path.contains(&name);
                *sum.get_or_insert_default() += if is_inside_itself {
                    row.stats.inside_itself()
                } else {
                    row.stats
                };
            }
        });
        sum
    }

    /// Adds another report to this one, such as another thread's. Rows are matched by their names from the top down.
    pub fn merge(&mut self, other: &Report) {
        merge_rows(&mut self.phases, &other.phases);
        for (ours, theirs) in [
            (&mut self.counters, &other.counters),
            (&mut self.rule_hits, &other.rule_hits),
        ] {
            theirs
                .iter()
                .for_each(|(name, count)| *ours.entry(name.clone()).or_default() += count);
        }
    }

    /// Visits the rows in pre-order, each with the names of those around it.
    pub(super) fn each_row<'a>(&'a self, mut visit: impl FnMut(&[&'a str], &'a ReportRow)) {
        let (mut path, mut stack) = (Vec::new(), vec![self.phases.iter()]);
        while let Some(rows) = stack.last_mut() {
            if let Some(row) = rows.next() {
                visit(&path, row);
                path.push(&row.name);
                stack.push(row.nested.iter());
            } else {
                path.pop();
                stack.pop();
            }
        }
    }
}

fn merge_rows(ours: &mut Vec<ReportRow>, theirs: &[ReportRow]) {
    for row in theirs {
        match ours.iter_mut().find(|own| own.name == row.name) {
            Some(own) => {
                own.stats += row.stats;
                merge_rows(&mut own.nested, &row.nested);
            }
            None => ours.push(row.clone()),
        }
    }
}
