//! Reads the targets of one kind of edge from a struct.

use super::{Ports, Storage, StoredNode};
use crate::schema::{FieldKind, NodeId, Port};

/// A slot whose target has been given.
#[derive(Clone, Copy)]
struct Given<'a> {
    port: &'a dyn Port,
    leaf: u32,
    index: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Front,
    Back,
}

/// Gives a struct's targets of one kind, from either end.
#[derive(Clone, Copy)]
pub struct StructTargets<'a> {
    storage: &'a Storage,
    id: NodeId,
    kind: FieldKind,
    /// The last from each end.
    front: Option<Given<'a>>,
    back: Option<Given<'a>>,
}

impl<'a> StructTargets<'a> {
    #[inline]
    pub fn new(node: StoredNode<'a>, kind: FieldKind) -> Self {
        StructTargets {
            storage: node.storage(),
            id: node.id,
            kind,
            front: None,
            back: None,
        }
    }

    pub fn next(&mut self) -> Option<NodeId> {
        self.next_from(End::Front)
    }

    pub fn next_back(&mut self) -> Option<NodeId> {
        self.next_from(End::Back)
    }

    #[inline(always)]
    fn next_from(&mut self, end: End) -> Option<NodeId> {
        let (own, opposite) = match end {
            End::Front => (self.front, self.back),
            End::Back => (self.back, self.front),
        };
        let in_same_port = own.and_then(|own| step(own.port, own.leaf, Some(own.index), end));
        let (given, target) = in_same_port.or_else(|| self.in_further_port(own, end))?;
        if opposite.is_some_and(|other| (other.leaf, other.index) == (given.leaf, given.index)) {
            return None;
        }
        match end {
            End::Front => self.front = Some(given),
            End::Back => self.back = Some(given),
        }
        Some(target)
    }

    #[inline(always)]
    fn in_further_port(&self, last: Option<Given<'a>>, end: End) -> Option<(Given<'a>, NodeId)> {
        let node = self.storage.node(self.id);
        let leaves = match (last, end) {
            (None, _) => 0..node.leaf_count(),
            (Some(last), End::Front) => last.leaf + 1..node.leaf_count(),
            (Some(last), End::Back) => 0..last.leaf,
        };
        let mut ports = Ports::new(node, leaves);
        loop {
            let (leaf, port) = match end {
                End::Front => ports.next()?,
                End::Back => ports.next_back()?,
            };
            if leaf.field.kind() == self.kind
                && let Some(found) = step(port, leaf.number, None, end)
            {
                return Some(found);
            }
        }
    }

    /// At least as many as are left, if that is known in O(1).
    pub fn upper_bound(self) -> Option<usize> {
        let node = self.storage.node(self.id);
        match self.kind {
            FieldKind::Child => node.child_slot_count(),
            kind => Some(node.slot_count(kind)),
        }
    }
}

/// The next filled slot of one port: beyond the one at `last`, or else the first from that end.
#[inline]
fn step(port: &dyn Port, leaf: u32, last: Option<u32>, end: End) -> Option<(Given<'_>, NodeId)> {
    let last = last.map(|index| index as usize);
    let (index, target) = match end {
        End::Front => port.filled_after(last)?,
        End::Back => port.filled_before(last)?,
    };
    Some((Given { port, leaf, index }, target))
}
