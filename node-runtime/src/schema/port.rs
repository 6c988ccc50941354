//! One edge field of one node, whatever its type.

use std::any::Any;

use super::{AnyId, EdgeSlot, IdMap, NodeId};

/// The slots of an edge field.
///
/// A slot has an *index*. In every type but a `Sequence` that is its position, which the provided
/// methods assume. Callers check first: a method panics on an index that names no slot, on emptying
/// a slot that is no `Option`, and on resizing what is no list.
pub trait Port: Any + Send + Sync {
    fn slot_count(&self) -> usize;

    fn target(&self, index: usize) -> Option<NodeId>;

    fn set_target(&mut self, index: usize, target: Option<NodeId>);

    /// Sets a slot, and returns what it held.
    #[inline]
    fn replace_target(&mut self, index: usize, target: Option<NodeId>) -> Option<NodeId> {
        let former = self.target(index);
        self.set_target(index, target);
        former
    }

    /// Appends the targets, in order.
    fn push_targets(&self, targets: &mut Vec<NodeId>) {
        for (_, target) in port_slots(self) {
            if let Some(target) = target {
                targets.push(target);
            }
        }
    }

    /// Leads each edge through `map`.
    fn remap(&mut self, map: &IdMap) {
        let mut next = self.first_index();
        while let Some(index) = next {
            if let Some(target) = self.target(index) {
                self.set_target(index, Some(map.get_or_same(target)));
            }
            next = self.index_after(index, 1);
        }
    }

    /// Shows `read` the targets of a `Vec` from `first` on, a run at a time, each with the index at
    /// which it starts. That spares a virtual call for each slot.
    fn read_from(&self, _first: usize, _read: &mut ReadRun<'_>) {
        unreachable!("only a `Vec` shifts")
    }

    /// Makes a slot before the given one, or at the end. Returns its index.
    fn insert_slot(&mut self, _before: Option<usize>, _target: Option<NodeId>) -> usize {
        unreachable!("only a list grows")
    }

    /// Returns what the slot held, and the index that the following one has now.
    fn remove_slot(&mut self, _index: usize) -> (Option<NodeId>, Option<u32>) {
        unreachable!("only a list shrinks")
    }

    /// Puts a slot of a `Sequence` before the given one, or at the end. Returns the index of the one
    /// that followed it.
    fn move_slot(&mut self, _index: usize, _before: Option<usize>) -> Option<u32> {
        unreachable!("only a `Sequence` keeps its indices")
    }

    #[inline]
    fn has_slot(&self, index: usize) -> bool {
        index < self.slot_count()
    }

    #[inline]
    fn first_index(&self) -> Option<usize> {
        self.has_slot(0).then_some(0)
    }

    #[inline]
    fn last_index(&self) -> Option<usize> {
        self.slot_count().checked_sub(1)
    }

    #[inline]
    fn index_after(&self, index: usize, steps: usize) -> Option<usize> {
        let later = index.checked_add(steps)?;
        self.has_slot(later).then_some(later)
    }

    #[inline]
    fn index_before(&self, index: usize, steps: usize) -> Option<usize> {
        index.checked_sub(steps)
    }

    /// The first and the last index, and the number of slots. This and the next three each spare
    /// some virtual calls.
    fn extent(&self) -> (Option<usize>, Option<usize>, usize) {
        (self.first_index(), self.last_index(), self.slot_count())
    }

    /// What a slot holds, and the next index.
    fn step(&self, index: usize) -> (Option<NodeId>, Option<u32>) {
        let next = self.index_after(index, 1);
        (self.target(index), next.map(|next| next as u32))
    }

    /// The nearest filled slot after the given one, or else the first, with its target.
    fn filled_after(&self, index: Option<usize>) -> Option<(u32, NodeId)> {
        let mut index = match index {
            Some(index) => self.index_after(index, 1)?,
            None => self.first_index()?,
        };
        loop {
            if let Some(target) = self.target(index) {
                return Some((index as u32, target));
            }
            index = self.index_after(index, 1)?;
        }
    }

    /// The nearest filled slot before the given one, or else the last, with its target.
    fn filled_before(&self, index: Option<usize>) -> Option<(u32, NodeId)> {
        let mut index = match index {
            Some(index) => self.index_before(index, 1)?,
            None => self.last_index()?,
        };
        loop {
            if let Some(target) = self.target(index) {
                return Some((index as u32, target));
            }
            index = self.index_before(index, 1)?;
        }
    }

    fn precedes(&self, index: usize, other: usize) -> bool {
        index < other
    }
}

impl dyn Port {
    /// What the nearest later slot that is filled holds.
    #[inline]
    pub(crate) fn target_after(&self, index: usize) -> Option<NodeId> {
        Some(self.filled_after(Some(index))?.1)
    }

    /// What the nearest earlier slot that is filled holds.
    #[inline]
    pub(crate) fn target_before(&self, index: usize) -> Option<NodeId> {
        Some(self.filled_before(Some(index))?.1)
    }

    /// What the last slot that is filled holds.
    #[cfg(feature = "ssa")]
    #[inline]
    pub(crate) fn last_target(&self) -> Option<NodeId> {
        Some(self.filled_before(None)?.1)
    }
}

type ReadRun<'a> = dyn FnMut(usize, &[Option<NodeId>]) + 'a;

/// Each slot's index and target, in order.
#[inline]
pub fn port_slots<P: Port + ?Sized>(port: &P) -> impl Iterator<Item = (usize, Option<NodeId>)> {
    let mut next = port.first_index();
    std::iter::from_fn(move || {
        let index = next?;
        next = port.index_after(index, 1);
        Some((index, port.target(index)))
    })
}

/// The index of the slot at `position`. In a `Sequence` it costs the way from the nearer end.
pub(crate) fn index_at(port: &dyn Port, position: usize) -> Option<usize> {
    let from_end = port.slot_count().checked_sub(position)?.checked_sub(1)?;
    if position <= from_end {
        port.index_after(port.first_index()?, position)
    } else {
        port.index_before(port.last_index()?, from_end)
    }
}

macro_rules! single_port {
    ([$($parameters:tt)*] $slot:ty) => {
        impl<$($parameters)*> Port for $slot {
            #[inline]
            fn slot_count(&self) -> usize {
                1
            }

            #[inline]
            fn target(&self, _: usize) -> Option<NodeId> {
                self.__get()
            }

            #[inline]
            fn set_target(&mut self, _: usize, target: Option<NodeId>) {
                *self = Self::__new(target);
            }
        }
    };
}

single_port!([] NodeId);
single_port!([I: AnyId] Option<I>);

impl<S: EdgeSlot, const N: usize> Port for [S; N] {
    #[inline]
    fn slot_count(&self) -> usize {
        N
    }

    #[inline]
    fn target(&self, index: usize) -> Option<NodeId> {
        self[index].__get()
    }

    #[inline]
    fn set_target(&mut self, index: usize, target: Option<NodeId>) {
        self[index] = S::__new(target);
    }
}

impl<S: EdgeSlot> Port for Vec<S> {
    #[inline]
    fn slot_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn target(&self, index: usize) -> Option<NodeId> {
        self[index].__get()
    }

    #[inline]
    fn set_target(&mut self, index: usize, target: Option<NodeId>) {
        self[index] = S::__new(target);
    }

    fn read_from(&self, first: usize, read: &mut ReadRun<'_>) {
        const RUN: usize = 64;
        let mut targets = [None; RUN];
        for (number, run) in self[first..].chunks(RUN).enumerate() {
            for (target, slot) in targets.iter_mut().zip(run) {
                *target = slot.__get();
            }
            read(first + number * RUN, &targets[..run.len()]);
        }
    }

    fn insert_slot(&mut self, before: Option<usize>, target: Option<NodeId>) -> usize {
        let index = before.unwrap_or(self.len());
        self.insert(index, S::__new(target));
        index
    }

    fn remove_slot(&mut self, index: usize) -> (Option<NodeId>, Option<u32>) {
        let former = self.remove(index).__get();
        (former, self.has_slot(index).then_some(index as u32))
    }
}
