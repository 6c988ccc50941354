//! Over a node's own edges.

use std::slice;

use crate::graph::Edge;
use crate::schema::{FieldKind, Leaf, NodeId};
use crate::storage::{PortSlots, Ports, Slot, StoredNode, StructTargets};

/// The targets of one kind of edge, from [`Graph::inputs`](crate::Graph::inputs),
/// [`Graph::successors`](crate::Graph::successors) and [`Graph::children`](crate::Graph::children).
#[derive(Clone)]
pub struct Targets<'a> {
    /// At most one of these has any.
    in_table: slice::Iter<'a, Option<NodeId>>,
    in_struct: Option<StructTargets<'a>>,
}

impl<'a> Targets<'a> {
    #[inline]
    pub(crate) fn in_table(slots: &'a [Option<NodeId>]) -> Self {
        Targets {
            in_table: slots.iter(),
            in_struct: None,
        }
    }

    #[inline]
    pub(crate) fn in_struct(targets: StructTargets<'a>) -> Self {
        Targets {
            in_table: [].iter(),
            in_struct: Some(targets),
        }
    }

    /// It works on a copy, as a pointer to `self` would keep `in_table` out of the registers.
    #[inline]
    fn next_in_struct(
        &mut self,
        next: fn(&mut StructTargets<'a>) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let mut targets = self.in_struct?;
        let target = next(&mut targets);
        self.in_struct = Some(targets);
        target
    }
}

impl Iterator for Targets<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        if let Some(target) = self.in_table.find_map(|&slot| slot) {
            return Some(target);
        }
        self.next_in_struct(StructTargets::next)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self.in_struct {
            Some(targets) => (0, targets.upper_bound()),
            None => (0, Some(self.in_table.len())),
        }
    }

    /// It asks once where the targets are, and not for each.
    #[inline]
    fn fold<B, F: FnMut(B, NodeId) -> B>(mut self, start: B, mut step: F) -> B {
        let mut value = start;
        if let Some(mut targets) = self.in_struct {
            while let Some(target) = targets.next() {
                value = step(value, target);
            }
            return value;
        }
        while let Some(target) = self.in_table.find_map(|&slot| slot) {
            value = step(value, target);
        }
        value
    }
}

impl DoubleEndedIterator for Targets<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<NodeId> {
        if let Some(target) = self.in_table.by_ref().rev().find_map(|&slot| slot) {
            return Some(target);
        }
        self.next_in_struct(StructTargets::next_back)
    }
}

/// A node's own edges, from [`Graph::edges`](crate::Graph::edges).
#[derive(Clone)]
pub struct Edges<'a> {
    source: NodeId,
    ports: Ports<'a>,
    current: Option<(Leaf, PortSlots<'a>)>,
}

impl<'a> Edges<'a> {
    #[inline]
    pub(crate) fn new(node: StoredNode<'a>) -> Self {
        Edges {
            source: node.id,
            ports: node.ports(),
            current: None,
        }
    }
}

impl Iterator for Edges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        loop {
            if let Some((leaf, slots)) = &mut self.current
                && let Some((index, target)) = slots.find_map(|(index, it)| Some((index, it?)))
            {
                let slot = Slot {
                    node: self.source,
                    leaf: *leaf,
                    index,
                };
                return Some(Edge::new(slot, target));
            }
            let (leaf, port) = self.ports.next()?;
            self.current = Some((leaf, PortSlots::new(port)));
        }
    }
}

/// A node's input edges, from [`Graph::input_edges`](crate::Graph::input_edges).
#[derive(Clone)]
pub struct InputEdges<'a> {
    node: StoredNode<'a>,
    slots: &'a [Option<NodeId>],
    next_offset: usize,
}

impl<'a> InputEdges<'a> {
    #[inline]
    pub(crate) fn new(node: StoredNode<'a>, slots: &'a [Option<NodeId>]) -> Self {
        InputEdges {
            node,
            slots,
            next_offset: 0,
        }
    }
}

impl Iterator for InputEdges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        loop {
            let offset = self.next_offset;
            let target = *self.slots.get(offset)?;
            self.next_offset += 1;
            if let Some(target) = target {
                let slot = self.node.slot_at(FieldKind::Input, offset);
                return Some(Edge::new(slot, target));
            }
        }
    }
}
