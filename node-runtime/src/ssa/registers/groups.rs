//! Values that are to share a register, so that no copy is needed between them.
//!
//! A union-find forest. A group's *leader* is its root, and only a leader's entries count:
//!
//! ```text
//! value    0        1     2
//! link     0        0     2
//! united   {0..2,   -     -          the spans of a group of several, by their starts
//!           5..9}
//! ```
//!
//! Invariant: the spans of a group do not overlap. The smaller group is always the one to be
//! searched and moved, so each span moves O(log n) times.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::spans::Span;
use crate::flow::adjacency::Adjacency;

pub struct Groups<'a> {
    /// By value.
    own_spans: &'a Adjacency<Span>,
    /// By value: one nearer to its leader.
    links: Vec<usize>,
    /// By leader: the end of each span by its start, or nothing while the leader is alone.
    united: Vec<BTreeMap<u32, u32>>,
    /// Pairs of leaders that are known to overlap, the smaller first.
    conflicts: FxHashSet<(usize, usize)>,
}

impl<'a> Groups<'a> {
    pub fn new(own_spans: &'a Adjacency<Span>) -> Self {
        Groups {
            own_spans,
            links: (0..own_spans.len()).collect(),
            united: vec![BTreeMap::new(); own_spans.len()],
            conflicts: FxHashSet::default(),
        }
    }

    /// Halves the path on the way.
    #[inline]
    pub fn leader(&mut self, mut value: usize) -> usize {
        while self.links[value] != value {
            self.links[value] = self.links[self.links[value]];
            value = self.links[value];
        }
        value
    }

    /// Unites the groups of two values, unless they are live at once.
    #[inline]
    pub fn try_to_unite(&mut self, a: usize, b: usize) {
        let mut leaders = [self.leader(a), self.leader(b)];
        if leaders[0] != leaders[1] {
            leaders.sort_by_key(|&leader| self.span_count(leader));
            self.try_to_absorb(leaders[0], leaders[1]);
        }
    }

    fn try_to_absorb(&mut self, small: usize, large: usize) {
        if self.conflicts.contains(&(small, large)) {
            return;
        }
        let mut all = std::mem::take(&mut self.united[large]);
        if all.is_empty() {
            all.extend(self.own_spans.of(large).iter().map(|it| (it.start, it.end)));
        }
        let overlaps = |span: Span| {
            let last_to_start = all.range(..span.end).next_back();
            last_to_start.is_some_and(|(_, &end)| end > span.start)
        };
        if self.spans(small).any(overlaps) {
            self.conflicts.insert((small, large));
        } else {
            all.extend(self.spans(small).map(|span| (span.start, span.end)));
            self.united[small].clear();
            self.links[small] = large;
        }
        self.united[large] = all;
    }

    /// From the group's first position to its last.
    pub fn extent(&self, leader: usize) -> Span {
        let first = self.spans(leader).next();
        let last = self.spans(leader).next_back();
        let (first, last) = first.zip(last).expect("a value has a span");
        Span {
            start: first.start,
            end: last.end,
        }
    }

    fn span_count(&self, leader: usize) -> usize {
        let own = self.own_spans.of(leader).len();
        own.max(self.united[leader].len())
    }

    fn spans(&self, leader: usize) -> impl DoubleEndedIterator<Item = Span> {
        debug_assert_eq!(self.links[leader], leader);
        let united = &self.united[leader];
        let own = if united.is_empty() {
            self.own_spans.of(leader)
        } else {
            &[]
        };
        let of_all = united.iter().map(|(&start, &end)| Span { start, end });
        own.iter().copied().chain(of_all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_joins_a_group_only_in_a_gap_of_all_its_members() {
        let mut spans = Adjacency::new();
        for own in [
            &[(0, 2), (8, 9)][..],
            &[(2, 5)],
            &[(4, 6)],
            &[(5, 8), (9, 12)],
        ] {
            spans.push_list(own.iter().map(|&(start, end)| Span { start, end }));
        }
        let mut groups = Groups::new(&spans);
        for value in 1..4 {
            groups.try_to_unite(0, value);
        }
        assert_eq!([0, 1, 2, 3].map(|it| groups.leader(it)), [0, 0, 2, 0]);
        assert_eq!(groups.extent(0), Span { start: 0, end: 12 });
    }
}
