//! The nodes that a walk down a tree has yet to visit.
//!
//! ```text
//! below: [ %9 | %4 %5 %6 %7 ]    top: %2 %3        next come %2, %3, %4, .. and last %9
//! ```
//!
//! The siblings of the present node are not in the `Vec`, so a node whose class has no children
//! costs no push.
//!
//! Invariant: no group in `below` is empty.

use std::borrow::BorrowMut;

use super::StoredNode;
use super::targets::Few;
use crate::schema::NodeId;

/// An iterator owns its `Below`. A loop lends one, which lets `top` stay in registers.
#[derive(Clone, Default)]
pub struct Pending<B = Below> {
    top: Few,
    below: B,
}

#[derive(Clone, Default)]
pub struct Below {
    groups: Vec<Few>,
    /// Empty between calls, and kept for its memory.
    many: Vec<NodeId>,
}

impl<B: BorrowMut<Below>> Pending<B> {
    #[inline]
    pub fn only(root: NodeId, below: B) -> Self {
        Pending {
            top: Few::of(&[root]),
            below,
        }
    }

    /// The node's children come next, in order.
    #[inline(always)]
    pub fn push_children(&mut self, node: StoredNode<'_>) {
        if !node.may_have_children() {
            return;
        }
        let below = self.below.borrow_mut();
        if self.top != Few::NONE {
            below.groups.push(self.top);
        }
        self.top = node.store().column.few_children(node.row());
        if self.top == Few::TOO_MANY {
            self.top = Few::NONE;
            node.push_children(&mut below.many);
            below.push_many();
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<NodeId> {
        if let Some(id) = self.top.pop_front() {
            return Some(id);
        }
        self.top = self.below.borrow_mut().groups.pop()?;
        debug_assert!(self.top != Few::NONE);
        self.top.pop_front()
    }
}

impl Below {
    #[inline(never)]
    fn push_many(&mut self) {
        let groups = self.many.chunks(Few::CAPACITY as usize).map(Few::of);
        self.groups.extend(groups.rev());
        self.many.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Node;
    use crate::storage::Storage;

    #[derive(Node)]
    #[node(crate = crate)]
    struct List(#[child] Vec<NodeId>);

    #[test]
    fn few_and_many_children_come_in_pre_order() {
        let mut storage = Storage::default();
        let leaves: Vec<_> = (0..12).map(|_| storage.add(List(vec![]))).collect();
        let wide = storage.add(List(leaves[1..10].to_vec()));
        let root = storage.add(List(vec![leaves[0], wide, leaves[10], leaves[11]]));

        let mut pending = Pending::only(root, Below::default());
        let mut order = Vec::new();
        while let Some(id) = pending.pop() {
            order.push(id.index());
            pending.push_children(storage.node(id));
        }
        assert_eq!(order, [13, 0, 12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    }
}
