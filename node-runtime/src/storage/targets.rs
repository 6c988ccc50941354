//! Reads the targets of one kind of edge from a struct, a few at a time.
//!
//! ```text
//! slots:   [ given | given | in the batch | in the batch | unread | unread | given from the back ]
//!                                           ^ front                          ^ back
//! ```

use super::{Ports, Storage, StoredNode};
use crate::schema::{FieldKind, Known, Leaf, NodeId, Port, Stamp, Visit, port_slots};

/// A slot of a node, or the place outside its first or last.
#[derive(Clone, Copy, PartialEq)]
struct Position(u64);

impl Position {
    const START: Position = Position(0);
    const END: Position = Position(u64::MAX);

    #[inline(always)]
    fn of(leaf: Leaf, index: usize) -> Position {
        Position((u64::from(leaf.number) + 1) << 32 | index as u64)
    }

    /// The number of the slot's leaf plus one, or 0 at `START`.
    #[inline(always)]
    fn leaves_begun(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The slot's index, if it is in this leaf.
    #[inline(always)]
    fn index_in(self, leaf: Leaf) -> Option<usize> {
        (self.leaves_begun() == leaf.number + 1).then_some(self.0 as u32 as usize)
    }
}

/// A queue of up to four targets. As one number, unlike an array, it stays in registers.
#[derive(Clone, Copy, Default)]
pub struct Few {
    numbers: u128,
    stamps: [Stamp; Few::CAPACITY as usize],
}

impl PartialEq for Few {
    #[inline(always)]
    fn eq(&self, other: &Few) -> bool {
        self.numbers == other.numbers
    }
}

impl Few {
    pub const CAPACITY: u32 = 4;
    pub const NONE: Few = Few {
        numbers: 0,
        stamps: [Stamp::BLANK; _],
    };
    /// It cannot be a node's children, as it has one node four times.
    pub const TOO_MANY: Few = Few {
        numbers: u128::MAX,
        ..Few::NONE
    };

    #[inline]
    pub fn of(targets: &[NodeId]) -> Few {
        let mut few = Few::NONE;
        for (&target, place) in targets.iter().zip(0..) {
            few.put(place, target);
        }
        few
    }

    #[inline(always)]
    fn put(&mut self, place: u32, target: NodeId) {
        debug_assert!(place < Few::CAPACITY);
        self.numbers |= u128::from(NodeId::pack(Some(target))) << (u32::BITS * place);
        // Unlike indexing, this leaves no bounds check in a release build.
        if let Some(stamp) = self.stamps.get_mut(place as usize) {
            *stamp = target.stamp();
        }
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<NodeId> {
        let first = NodeId::unpack(self.numbers as u32)?;
        let [stamp, second, third, fourth] = self.stamps;
        self.numbers >>= u32::BITS;
        self.stamps = [second, third, fourth, Stamp::BLANK];
        Some(first.with_stamp(stamp))
    }

    #[inline]
    fn pop_back(&mut self) -> Option<NodeId> {
        let place = self.numbers.checked_ilog2()? / u32::BITS;
        let last = self.numbers >> (u32::BITS * place);
        self.numbers ^= last << (u32::BITS * place);
        NodeId::unpack(last as u32).map(|id| id.with_stamp(self.stamps[place as usize]))
    }
}

/// Gathers all children of a struct whose type is known, if they are few.
#[derive(Default)]
pub struct FewChildren {
    children: Few,
    len: u32,
    slot_count: usize,
}

impl FewChildren {
    #[inline(always)]
    pub fn finish(self) -> Few {
        if self.slot_count > Few::CAPACITY as usize {
            return Few::TOO_MANY;
        }
        self.children
    }
}

impl Visit for FewChildren {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, _: Leaf, port: &P) {
        if known.kind != FieldKind::Child {
            return;
        }
        self.slot_count += port.slot_count();
        if self.slot_count > Few::CAPACITY as usize {
            return;
        }
        for child in port_slots(port).filter_map(|(_, target)| target) {
            self.children.put(self.len, child);
            self.len += 1;
        }
    }
}

#[derive(Clone, Copy)]
struct Batch {
    targets: Few,
    /// The slot of the last of them, or the end if nothing is left to read.
    front: Position,
}

impl Batch {
    #[inline(always)]
    fn empty(front: Position) -> Batch {
        let targets = Few::NONE;
        Batch { targets, front }
    }
}

/// Fills a batch from the edge fields that it is shown.
struct Search {
    kind: FieldKind,
    after: Position,
    before: Position,
    batch: Batch,
    len: u32,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Filling,
    /// The batch is full, and there is another target.
    Overflowed,
    MetTheBack,
}

impl Search {
    #[inline(always)]
    fn take(&mut self, position: Position, target: NodeId) {
        if position == self.before {
            self.state = State::MetTheBack;
        } else if self.len == Few::CAPACITY {
            self.state = State::Overflowed;
        } else {
            self.batch.targets.put(self.len, target);
            self.batch.front = position;
            self.len += 1;
        }
    }

    fn read(&mut self, leaf: Leaf, port: &dyn Port) {
        if leaf.field.kind() != self.kind {
            return;
        }
        let mut next = match self.after.index_in(leaf) {
            Some(index) => port.index_after(index, 1),
            None => port.first_index(),
        };
        while self.state == State::Filling
            && let Some(index) = next
        {
            if let Some(target) = port.target(index) {
                self.take(Position::of(leaf, index), target);
            }
            next = port.index_after(index, 1);
        }
    }
}

/// Gives a struct's targets of one kind, from either end. The functions that it calls take and
/// return plain values, so that it can stay in registers.
#[derive(Clone)]
pub struct StructTargets<'a> {
    node: StoredNode<'a>,
    kind: FieldKind,
    batch: Batch,
    back: Position,
}

impl<'a> StructTargets<'a> {
    #[inline(always)]
    pub fn new(node: StoredNode<'a>, kind: FieldKind) -> Self {
        StructTargets {
            node,
            kind,
            batch: Batch::empty(Position::START),
            back: Position::END,
        }
    }

    #[inline(always)]
    fn is_untouched(&self) -> bool {
        self.batch.front == Position::START && self.back == Position::END
    }

    /// All targets, if none has been given yet and they are a few children. Most nodes have few,
    /// and one virtual call gives them all.
    #[inline(always)]
    fn few_children(&self) -> Option<Few> {
        if !self.is_untouched() || self.kind != FieldKind::Child {
            return None;
        }
        let children = self.node.store().column.few_children(self.node.row());
        (children != Few::TOO_MANY).then_some(children)
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<NodeId> {
        if let Some(target) = self.batch.targets.pop_front() {
            return Some(target);
        }
        let front = self.batch.front;
        if front == Position::END {
            return None;
        }
        self.batch = match self.few_children() {
            Some(targets) => Batch {
                targets,
                front: Position::END,
            },
            None => read_batch(
                self.node.storage(),
                self.node.id,
                self.kind,
                front,
                self.back,
            ),
        };
        self.batch.targets.pop_front()
    }

    #[inline(always)]
    pub fn fold<B>(self, start: B, mut step: impl FnMut(B, NodeId) -> B) -> B {
        if !self.is_untouched() {
            return self.fold_rest(start, step);
        }
        let Some(mut children) = self.few_children() else {
            return Self::fold_all(self.node.storage(), self.node.id, self.kind, start, step);
        };
        let mut value = start;
        while let Some(child) = children.pop_front() {
            value = step(value, child);
        }
        value
    }

    /// It takes no `self`, which the caller would have to lay out in memory for each node.
    #[cold]
    #[inline(never)]
    fn fold_all<B>(
        storage: &'a Storage,
        id: NodeId,
        kind: FieldKind,
        start: B,
        step: impl FnMut(B, NodeId) -> B,
    ) -> B {
        Self::new(storage.node(id), kind).fold_rest(start, step)
    }

    #[cold]
    #[inline(never)]
    fn fold_rest<B>(mut self, start: B, mut step: impl FnMut(B, NodeId) -> B) -> B {
        let mut value = start;
        while let Some(target) = self.next() {
            value = step(value, target);
        }
        value
    }

    #[inline]
    pub fn next_back(&mut self) -> Option<NodeId> {
        if let Some(targets) = self.few_children() {
            self.batch = Batch {
                targets,
                front: Position::END,
            };
        }
        if self.batch.front != Position::END {
            match last_before(self.node.storage(), self.node.id, self.kind, self.back) {
                Some((position, target)) if position != self.batch.front => {
                    self.back = position;
                    return Some(target);
                }
                _ => self.batch.front = Position::END,
            }
        }
        self.batch.targets.pop_back()
    }

    /// At least as many as are left, if that is known in O(1).
    #[inline]
    pub fn upper_bound(&self) -> Option<usize> {
        let node = self.node;
        match self.kind {
            FieldKind::Child => node.child_slot_count(),
            kind => Some(node.slot_count(kind)),
        }
    }
}

/// The first targets of `kind` between two slots.
#[inline(never)]
fn read_batch(
    storage: &Storage,
    id: NodeId,
    kind: FieldKind,
    after: Position,
    before: Position,
) -> Batch {
    let mut search = Search {
        kind,
        after,
        before,
        batch: Batch::empty(after),
        len: 0,
        state: State::Filling,
    };
    let node = storage.node(id);
    let first = after.leaves_begun().saturating_sub(1);
    let mut ports = Ports::new(node, first..node.leaf_count());
    while search.state == State::Filling
        && let Some((leaf, port)) = ports.next()
    {
        search.read(leaf, port);
    }
    if search.state != State::Overflowed {
        search.batch.front = Position::END;
    }
    search.batch
}

/// The last filled slot of `kind` that comes before `position`.
#[inline(never)]
fn last_before(
    storage: &Storage,
    id: NodeId,
    kind: FieldKind,
    position: Position,
) -> Option<(Position, NodeId)> {
    let node = storage.node(id);
    let ports = Ports::new(node, 0..position.leaves_begun().min(node.leaf_count()));
    for (leaf, port) in ports.rev().filter(|(leaf, _)| leaf.field.kind() == kind) {
        let mut previous = match position.index_in(leaf) {
            Some(index) => port.index_before(index, 1),
            None => port.last_index(),
        };
        while let Some(index) = previous {
            if let Some(target) = port.target(index) {
                return Some((Position::of(leaf, index), target));
            }
            previous = port.index_before(index, 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_targets_leave_from_either_end() {
        let ids = [0, u32::MAX as usize - 1, 7, 1 << 31].map(NodeId::from_index);
        let mut few = Few::of(&ids);
        let taken = [
            few.pop_back(),
            few.pop_front(),
            few.pop_back(),
            few.pop_back(),
        ];
        assert_eq!(taken, [3, 0, 2, 1].map(|place| Some(ids[place])));
        assert_eq!([few.pop_front(), few.pop_back()], [None, None]);
    }
}
