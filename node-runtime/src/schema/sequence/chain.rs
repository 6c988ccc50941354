//! The doubly linked list inside a `Sequence`, which also knows the order of any two entries.
//!
//! ```text
//!            first                                          last
//!              v                                              v
//! in order:  [ 2 ] <-> [ 0 ] <-> [ 5 ]   <->   [ 1 ] <-> [ 4 ]      slots of `entries`
//! rank:       10        20        25             7         90
//! group:     '--------- 0 ----------'           '----- 1 -----'     ordered by `groups`
//!
//! free -> [ 3 ] -> NONE
//! ```
//!
//! Two entries compare by rank within a group, and otherwise as their groups do. A new entry takes
//! a rank between its neighbours'. When there is none, the group's ranks are spread out again, and
//! a large group is cut into small ones. That is paid for by the insertions that used up the gap.
//!
//! Invariants:
//! - A group is one run of entries, and ranks rise along it.
//! - A free slot has no target. Slots are reused last freed first, so that undoing a removal by an
//!   insertion gives the entry its old slot again.

use super::groups::Groups;
use crate::schema::{NodeId, Port};

/// Ends a list of slots.
const NONE: u32 = u32::MAX;

/// The most entries in a group whose ranks have just been spread out.
const GROUP_SIZE: usize = 32;

/// The gap after an entry that is appended to its group.
const STEP: u32 = 1 << 24;

#[derive(Clone, Copy)]
struct Entry {
    target: Option<NodeId>,
    previous: u32,
    next: u32,
    group: u32,
    rank: u32,
}

/// The port of a `Sequence`. A slot's index is its place in `entries`.
#[derive(Clone)]
pub struct Chain {
    entries: Vec<Entry>,
    first: u32,
    last: u32,
    free: u32,
    len: u32,
    /// Made when the first group is cut. Until then every entry is in group 0.
    groups: Option<Box<Groups>>,
}

#[inline]
fn index_of(slot: u32) -> Option<usize> {
    (slot != NONE).then_some(slot as usize)
}

impl Chain {
    pub(super) const fn new() -> Self {
        Chain {
            entries: Vec::new(),
            first: NONE,
            last: NONE,
            free: NONE,
            len: 0,
            groups: None,
        }
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
    }

    #[inline]
    pub(super) fn id(&self, index: usize) -> NodeId {
        self.entries[index].target.expect("the slot is in use")
    }

    #[inline]
    fn entry(&self, slot: u32) -> Option<&Entry> {
        self.entries.get(slot as usize)
    }

    #[inline]
    fn is_in_group(&self, slot: u32, group: u32) -> bool {
        self.entry(slot).is_some_and(|entry| entry.group == group)
    }

    /// What leads on from a slot, or from `NONE` to the first.
    #[inline]
    fn link_after(&mut self, slot: u32) -> &mut u32 {
        match self.entries.get_mut(slot as usize) {
            Some(entry) => &mut entry.next,
            None => &mut self.first,
        }
    }

    /// What leads back from a slot, or from `NONE` to the last.
    #[inline]
    fn link_before(&mut self, slot: u32) -> &mut u32 {
        match self.entries.get_mut(slot as usize) {
            Some(entry) => &mut entry.previous,
            None => &mut self.last,
        }
    }

    /// Leads the neighbours of a place to `slot`. It gives the entry to be put there, and whether a
    /// rank was left for that.
    #[inline(always)]
    fn link(&mut self, slot: u32, before: Option<usize>, target: Option<NodeId>) -> (Entry, bool) {
        let next = before.map_or(NONE, |index| index as u32);
        let previous = *self.link_before(next);
        let (group, rank) = self.place_between(previous, next);
        *self.link_after(previous) = slot;
        *self.link_before(next) = slot;
        let entry = Entry {
            target,
            previous,
            next,
            group,
            rank: rank.unwrap_or(0),
        };
        (entry, rank.is_some())
    }

    /// Leads its neighbours past a slot, and gives the one that followed it.
    #[inline(always)]
    fn unlink(&mut self, index: usize) -> Option<u32> {
        debug_assert!(self.has_slot(index));
        let Entry {
            previous,
            next,
            group,
            ..
        } = self.entries[index];
        *self.link_after(previous) = next;
        *self.link_before(next) = previous;
        if !self.is_in_group(previous, group) && !self.is_in_group(next, group) {
            self.end_group(group);
        }
        (next != NONE).then_some(next)
    }

    /// A group and, if one is left, a rank between two neighbours.
    #[inline]
    fn place_between(&self, previous: u32, next: u32) -> (u32, Option<u32>) {
        let after = |low: u32| STEP.min((u32::MAX - low) / 2);
        let (group, low, step) = match (self.entry(previous), self.entry(next)) {
            (Some(low), Some(high)) if low.group == high.group => {
                (low.group, low.rank, (high.rank - low.rank) / 2)
            }
            (Some(low), _) => (low.group, low.rank, after(low.rank)),
            (None, Some(high)) => (high.group, 0, high.rank / 2),
            (None, None) => (0, 0, STEP),
        };
        (group, (step > 0).then_some(low + step))
    }

    /// Gives the group of `slot` evenly spaced ranks, and cuts it if it is large.
    #[cold]
    fn spread_group(&mut self, slot: u32) {
        let old_group = self.entries[slot as usize].group;
        let mut next = slot;
        while self.is_in_group(self.entries[next as usize].previous, old_group) {
            next = self.entries[next as usize].previous;
        }

        let gap = u32::MAX / (GROUP_SIZE as u32 + 1);
        let mut group = old_group;
        let mut members = 0;
        while self.is_in_group(next, old_group) {
            if members == GROUP_SIZE {
                group = self.groups.get_or_insert_default().insert_after(group);
                members = 0;
            }
            members += 1;
            let entry = &mut self.entries[next as usize];
            entry.group = group;
            entry.rank = gap * members as u32;
            next = entry.next;
        }
    }

    /// Its last entry has been removed.
    #[cold]
    fn end_group(&mut self, group: u32) {
        if self.first == NONE {
            self.groups = None;
        } else if let Some(groups) = &mut self.groups {
            groups.remove(group);
        }
    }

    fn walk(&self, index: usize, steps: usize, step: impl Fn(&Entry) -> u32) -> Option<usize> {
        let mut index = index;
        for _ in 0..steps {
            index = index_of(step(&self.entries[index]))?;
        }
        Some(index)
    }
}

impl Port for Chain {
    #[inline]
    fn slot_count(&self) -> usize {
        self.len as usize
    }

    #[inline]
    fn target(&self, index: usize) -> Option<NodeId> {
        self.entries[index].target
    }

    #[inline]
    fn set_target(&mut self, index: usize, target: Option<NodeId>) {
        debug_assert!(self.has_slot(index) && target.is_some());
        self.entries[index].target = target;
    }

    fn push_targets(&self, targets: &mut Vec<NodeId>) {
        let mut slot = self.first;
        while let Some(entry) = self.entry(slot) {
            targets.push(entry.target.expect("the slot is in use"));
            slot = entry.next;
        }
    }

    fn insert_slot(&mut self, before: Option<usize>, target: Option<NodeId>) -> usize {
        debug_assert!(before.is_none_or(|index| self.has_slot(index)) && target.is_some());
        let slot = index_of(self.free).unwrap_or(self.entries.len());
        let (entry, has_rank) = self.link(slot as u32, before, target);
        if slot == self.entries.len() {
            self.entries.push(entry);
        } else {
            self.free = std::mem::replace(&mut self.entries[slot], entry).next;
        }
        self.len += 1;
        if !has_rank {
            self.spread_group(slot as u32);
        }
        slot
    }

    fn remove_slot(&mut self, index: usize) -> (Option<NodeId>, Option<u32>) {
        self.len -= 1;
        let next = self.unlink(index);
        let entry = &mut self.entries[index];
        entry.next = std::mem::replace(&mut self.free, index as u32);
        (entry.target.take(), next)
    }

    fn move_slot(&mut self, index: usize, before: Option<usize>) -> Option<u32> {
        let next = self.unlink(index);
        let stays = before == Some(index);
        let before = if stays {
            next.and_then(index_of)
        } else {
            before
        };
        let (entry, has_rank) = self.link(index as u32, before, self.target(index));
        self.entries[index] = entry;
        if !has_rank {
            self.spread_group(index as u32);
        }
        next
    }

    #[inline]
    fn has_slot(&self, index: usize) -> bool {
        let entry = self.entries.get(index);
        entry.is_some_and(|entry| entry.target.is_some())
    }

    #[inline]
    fn first_index(&self) -> Option<usize> {
        index_of(self.first)
    }

    #[inline]
    fn last_index(&self) -> Option<usize> {
        index_of(self.last)
    }

    #[inline]
    fn index_after(&self, index: usize, steps: usize) -> Option<usize> {
        self.walk(index, steps, |entry| entry.next)
    }

    #[inline]
    fn index_before(&self, index: usize, steps: usize) -> Option<usize> {
        self.walk(index, steps, |entry| entry.previous)
    }

    fn precedes(&self, index: usize, other: usize) -> bool {
        let ours = &self.entries[index];
        let theirs = &self.entries[other];
        match &self.groups {
            Some(groups) if ours.group != theirs.group => groups.precedes(ours.group, theirs.group),
            _ => ours.rank < theirs.rank,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::port_slots;

    /// Inserts at each position in turn, or removes there if the flag is off, beside a `Vec`.
    fn check(edits: impl Iterator<Item = (bool, usize)>) {
        let mut chain = Chain::new();
        let mut slots: Vec<usize> = Vec::new();
        for (step, (is_insertion, position)) in edits.enumerate() {
            if is_insertion {
                let position = position % (slots.len() + 1);
                let target = Some(NodeId::from_index(step));
                let slot = chain.insert_slot(slots.get(position).copied(), target);
                slots.insert(position, slot);
            } else if !slots.is_empty() {
                chain.remove_slot(slots.remove(position % slots.len()));
            }
            if step % 97 == 0 {
                assert!(port_slots(&chain).map(|(slot, _)| slot).eq(slots.clone()));
                for pair in slots.windows(2) {
                    assert!(chain.precedes(pair[0], pair[1]));
                    assert!(!chain.precedes(pair[1], pair[0]));
                }
            }
        }
        assert_eq!(chain.slot_count(), slots.len());
    }

    #[test]
    fn order_survives_insertions_at_one_place() {
        check((0..5000).map(|_| (true, 0)));
        check((0..5000).map(|step| (true, step)));
        check((0..5000).map(|step| (true, step / 2)));
        check((0..5000).map(|step| (true, step.min(40))));
    }

    #[test]
    fn order_survives_growing_and_emptying() {
        let scattered = |step: usize| step.wrapping_mul(2_654_435_761) >> 7;
        check((0..12_000).map(|step| (step % 4000 < 1900, scattered(step))));
        check((0..12_000).map(|step| (step % 4000 < 1900, 0)));
    }

    #[test]
    fn an_insertion_takes_the_slot_that_was_freed_last() {
        let mut chain = Chain::new();
        let target = Some(NodeId::from_index(0));
        for _ in 0..4 {
            chain.insert_slot(None, target);
        }
        chain.remove_slot(1);
        chain.remove_slot(2);
        assert_eq!(chain.insert_slot(Some(3), target), 2);
        assert_eq!(chain.insert_slot(Some(2), target), 1);
    }
}
