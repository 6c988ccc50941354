//! The table of all inputs, or of all successors, with their reverse edges.
//!
//! ```text
//! heads, by node:   %0: first 3, count 2     %1: start 0, len 2     %2: start 3, len 3
//!
//! slot:       0       1       2       3       4       5
//! targets:  [ %0    | %9    | -     | %0    | -     | -     ]
//! links:    [ of %1 | of %1 | of %7 | of %2 | of %2 | of %2 ]
//!             ^               garbage | ^
//!             '-------- next ---------' '-- the first use of %0
//! ```
//!
//! Each node has one range of slots. A filled slot is also a link in its target's doubly linked
//! list, so it is set or cleared in O(1). A range that must grow moves to the end of the table and
//! leaves garbage. When the table is full and half garbage, the ranges slide together.
//!
//! Invariants:
//! - A range of no slots starts at 0. Ranges do not overlap, and each slot in one names its node.
//! - A slot is in a node's incoming list exactly if it holds that node. `count` is its length.
//! - `garbage` counts the slots in no range. They are empty.

use std::ops::Range;

use crate::schema::NodeId;

/// Ends a list. Never a valid slot, so `links.get(NONE)` finds nothing.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Head {
    /// The node's own range.
    pub start: u32,
    pub len: u32,
    /// The list of the slots that point at the node.
    pub first: u32,
    pub count: u32,
}

impl Head {
    const EMPTY: Head = Head {
        start: 0,
        len: 0,
        first: NONE,
        count: 0,
    };

    #[inline]
    pub fn slots(self) -> Range<usize> {
        let start = self.start as usize;
        start..start + self.len as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub source: NodeId,
    pub previous: u32,
    pub next: u32,
}

#[derive(Clone, Debug, Default)]
pub struct LinkTable {
    pub(super) heads: Vec<Head>,
    pub(super) targets: Vec<Option<NodeId>>,
    pub(super) links: Vec<Link>,
    garbage: usize,
}

impl LinkTable {
    #[inline]
    pub fn head(&self, id: NodeId) -> Head {
        self.heads.get(id.index()).copied().unwrap_or(Head::EMPTY)
    }

    #[inline]
    pub fn slots_of(&self, id: NodeId) -> &[Option<NodeId>] {
        match self.heads.get(id.index()) {
            Some(head) => &self.targets[head.slots()],
            None => &[],
        }
    }

    #[inline]
    pub fn incoming(&self, id: NodeId) -> Incoming<'_> {
        Incoming {
            links: &self.links,
            slot: self.head(id).first as usize,
        }
    }

    /// The slot before this one in its list.
    pub fn previous(&self, slot: usize) -> Option<usize> {
        let previous = self.links[slot].previous;
        (previous != NONE).then_some(previous as usize)
    }

    /// A slot's node, and its offset in that node's range.
    #[inline]
    pub fn owner(&self, slot: usize) -> (NodeId, usize) {
        let source = self.links[slot].source;
        (source, slot - self.heads[source.index()].start as usize)
    }

    pub fn all_lead_to_older(&self) -> bool {
        let mut slots = self.targets.iter().zip(&self.links);
        slots.all(|(&target, link)| target < Some(link.source))
    }

    pub fn clear(&mut self) {
        self.heads.clear();
        self.targets.clear();
        self.links.clear();
        self.garbage = 0;
    }

    /// Makes sure that the ids below `bound` have a head, as writing needs.
    #[inline]
    pub fn cover(&mut self, bound: usize) {
        if self.heads.len() < bound {
            self.add_heads(bound);
        }
    }

    #[inline(never)]
    fn add_heads(&mut self, bound: usize) {
        self.heads.resize(bound.next_multiple_of(32), Head::EMPTY);
    }

    /// Gives `id`, whose slots are all empty, a range of `len`. Returns its start.
    #[inline(always)]
    pub fn assign_range(&mut self, id: NodeId, len: usize) -> usize {
        let head = &mut self.heads[id.index()];
        let former_len = head.len as usize;
        debug_assert!(len > 0, "a range of no slots is released");
        if len <= former_len {
            head.len = len as u32;
            self.garbage += former_len - len;
            return head.start as usize;
        }
        let start = self.allocate(id, len);
        self.set_range(id, start, len);
        start
    }

    /// Appends `len` empty slots for `source`, and returns the first. All other slots may move.
    #[inline(always)]
    pub fn allocate(&mut self, source: NodeId, len: usize) -> usize {
        if len > self.targets.capacity() - self.targets.len() {
            self.make_room(len);
        }
        let start = self.targets.len();
        let unlinked = Link {
            source,
            previous: NONE,
            next: NONE,
        };
        self.targets.extend(std::iter::repeat_n(None, len));
        self.links.extend(std::iter::repeat_n(unlinked, len));
        start
    }

    /// Moves `id` to a range from `allocate`. The slots of its former range must be empty.
    #[inline]
    pub fn set_range(&mut self, id: NodeId, start: usize, len: usize) {
        debug_assert!(self.slots_of(id).iter().all(Option::is_none));
        let head = &mut self.heads[id.index()];
        self.garbage += head.len as usize;
        head.start = start as u32;
        head.len = len as u32;
    }

    /// Takes the node's range, whose slots must be empty.
    #[inline]
    pub fn release(&mut self, id: NodeId) {
        debug_assert!(self.slots_of(id).iter().all(Option::is_none));
        if let Some(head) = self.heads.get_mut(id.index()) {
            self.garbage += head.len as usize;
            head.start = 0;
            head.len = 0;
        }
    }

    #[cold]
    fn make_room(&mut self, more: usize) {
        if self.garbage > self.targets.len() / 2 {
            self.collect_garbage();
        }
        let limit = NONE as usize;
        let needed = self.targets.len() + more;
        assert!(
            needed < limit,
            "a graph holds fewer than 2^32 - 1 edges of each kind"
        );
        if needed > self.targets.capacity() {
            // The capacity stays under the limit, so that `allocate` need not look.
            let doubled = (2 * self.targets.capacity()).clamp(32, limit - 1);
            let growth = needed.max(doubled) - self.targets.len();
            self.targets.reserve_exact(growth);
            self.links.reserve_exact(growth);
        }
    }

    /// It costs the slots, not the nodes, so the garbage pays for it however many ids are dead.
    fn collect_garbage(&mut self) {
        let mut end = 0;
        let mut slot = 0;
        while let Some(&Link { source, .. }) = self.links.get(slot) {
            let range = self.heads[source.index()].slots();
            if !range.contains(&slot) {
                slot += 1;
                continue;
            }
            debug_assert_eq!(range.start, slot);
            self.heads[source.index()].start = end as u32;
            slot = range.end;
            for from in range {
                self.links[end].source = source;
                self.move_slot(from, end);
                end += 1;
            }
        }
        debug_assert_eq!(end + self.garbage, self.targets.len());
        self.targets.truncate(end);
        self.links.truncate(end);
        self.garbage = 0;
    }

    /// The table as slices, which unlike a `Vec`'s fields stay in registers over many writes.
    #[inline]
    pub fn incoming_lists(&mut self) -> IncomingLists<'_> {
        IncomingLists {
            heads: &mut self.heads,
            // With one length, one bounds check serves for both.
            links: &mut self.links[..self.targets.len()],
            targets: &mut self.targets,
        }
    }

    /// Moves an edge to an empty slot of the same node, or to where it is. It keeps its place in
    /// its target's list.
    pub fn move_slot(&mut self, from: usize, to: usize) {
        let Some(target) = self.targets[from].take() else {
            return;
        };
        debug_assert!(self.targets[to].is_none());
        let Link { previous, next, .. } = self.links[from];
        self.targets[to] = Some(target);
        self.splice(target, to, previous, next);
    }

    /// Moves a filled slot within its list: to right after `previous`, or else to the front.
    pub fn reorder(&mut self, slot: usize, previous: Option<usize>) {
        let target = self
            .incoming_lists()
            .unlink(slot)
            .expect("the slot is filled");
        self.targets[slot] = Some(target);
        let head = &mut self.heads[target.index()];
        head.count += 1;
        let next = previous.map_or(head.first, |previous| self.links[previous].next);
        let previous = previous.map_or(NONE, |previous| previous as u32);
        self.splice(target, slot, previous, next);
    }

    /// Makes `slot` the link between two others in the list of `target`.
    fn splice(&mut self, target: NodeId, slot: usize, previous: u32, next: u32) {
        self.links[slot].previous = previous;
        self.links[slot].next = next;
        match self.links.get_mut(previous as usize) {
            Some(link) => link.next = slot as u32,
            None => self.heads[target.index()].first = slot as u32,
        }
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = slot as u32;
        }
    }

    /// Points every slot that holds `old` at `new`. There must be one. They keep their order, at the
    /// front of the list of `new`.
    pub fn move_incoming(&mut self, old: NodeId, new: NodeId) {
        self.cover(new.index() + 1);
        let IncomingLists {
            heads,
            targets,
            links,
        } = self.incoming_lists();
        let first = std::mem::replace(&mut heads[old.index()].first, NONE);
        let count = std::mem::take(&mut heads[old.index()].count);
        debug_assert!(count > 0 && old != new);

        let mut last = first as usize;
        let mut slot = first as usize;
        while let Some(&Link { next, .. }) = links.get(slot) {
            targets[slot] = Some(new);
            last = slot;
            slot = next as usize;
        }

        heads[new.index()].count += count;
        let next = std::mem::replace(&mut heads[new.index()].first, first);
        links[last].next = next;
        if let Some(link) = links.get_mut(next as usize) {
            link.previous = last as u32;
        }
    }
}

/// Fills and empties the slots of a [`LinkTable`].
pub struct IncomingLists<'a> {
    heads: &'a mut [Head],
    targets: &'a mut [Option<NodeId>],
    links: &'a mut [Link],
}

impl IncomingLists<'_> {
    /// Points an empty slot at `target`, as the first of its list.
    #[inline(always)]
    pub fn link(&mut self, slot: usize, target: NodeId) {
        debug_assert!(self.targets[slot].is_none());
        self.targets[slot] = Some(target);
        let head = &mut self.heads[target.index()];
        head.count += 1;
        let next = std::mem::replace(&mut head.first, slot as u32);
        // Whether the list was empty cannot be predicted. If it was, this write goes to `slot`, and
        // the next one corrects it.
        let follower = if next == NONE { slot } else { next as usize };
        self.links[follower].previous = slot as u32;
        self.links[slot].previous = NONE;
        self.links[slot].next = next;
    }

    /// Empties a slot, and returns what it held.
    #[inline(always)]
    pub fn unlink(&mut self, slot: usize) -> Option<NodeId> {
        let target = self.targets[slot].take()?;
        let Link { previous, next, .. } = self.links[slot];
        let head = &mut self.heads[target.index()];
        head.count -= 1;
        // As above, `slot` stands in for a missing neighbour. Its own link no longer matters.
        let follower = if next == NONE { slot } else { next as usize };
        self.links[follower].previous = previous;
        let forward = match self.links.get_mut(previous as usize) {
            Some(link) => &mut link.next,
            None => &mut head.first,
        };
        *forward = next;
        Some(target)
    }
}

/// Follows one list, and gives each slot with its node.
#[derive(Clone)]
pub struct Incoming<'a> {
    links: &'a [Link],
    slot: usize,
}

impl Iterator for Incoming<'_> {
    type Item = (usize, NodeId);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let slot = self.slot;
        let link = self.links.get(slot)?;
        self.slot = link.next as usize;
        Some((slot, link.source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HUB: NodeId = NodeId::from_index(0);

    /// Gives the node one empty slot, and one that points at the hub.
    fn add_user(table: &mut LinkTable, index: usize) {
        table.cover(index + 1);
        let start = table.assign_range(NodeId::from_index(index), 2);
        table.incoming_lists().link(start + 1, HUB);
    }

    fn remove_user(table: &mut LinkTable, index: usize) {
        let id = NodeId::from_index(index);
        for slot in table.head(id).slots() {
            table.incoming_lists().unlink(slot);
        }
        table.release(id);
    }

    fn users(table: &LinkTable, id: NodeId) -> Vec<usize> {
        let users: Vec<_> = table.incoming(id).map(|(_, user)| user.index()).collect();
        assert_eq!(users.len(), table.head(id).count as usize);
        users
    }

    #[test]
    fn garbage_is_collected_and_lists_keep_their_order() {
        let mut table = LinkTable::default();
        for index in 1..=3000 {
            add_user(&mut table, index);
            if index % 1000 != 0 {
                remove_user(&mut table, index);
            }
        }
        assert!(table.targets.capacity() <= 32);
        assert_eq!(users(&table, HUB), [3000, 2000, 1000]);
        assert_eq!(table.slots_of(NodeId::from_index(1000)), [None, Some(HUB)]);
    }

    #[test]
    fn a_slot_can_be_put_anywhere_in_its_list() {
        let mut table = LinkTable::default();
        for index in 1..=3 {
            add_user(&mut table, index);
        }
        table.reorder(5, Some(1));
        assert_eq!(users(&table, HUB), [2, 1, 3]);
        table.reorder(1, None);
        assert_eq!(users(&table, HUB), [1, 2, 3]);
    }

    #[test]
    fn moved_uses_come_before_those_that_were_there() {
        let mut table = LinkTable::default();
        let other = NodeId::from_index(9);
        add_user(&mut table, 1);
        table.move_incoming(HUB, other);
        add_user(&mut table, 2);
        add_user(&mut table, 3);
        table.move_incoming(HUB, other);
        assert_eq!(users(&table, other), [3, 2, 1]);
        assert_eq!(users(&table, HUB), [0; 0]);
    }
}
