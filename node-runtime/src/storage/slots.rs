//! Iterators over the slots in a stored struct, whatever its class.

use std::ops::Range;

use super::StoredNode;
use crate::schema::{Leaf, NodeId, Part, Port};

/// The edge fields among some of a node's leaves.
#[derive(Clone)]
pub struct Ports<'a> {
    node: StoredNode<'a>,
    leaves: Range<u32>,
}

impl<'a> Ports<'a> {
    #[inline]
    pub fn new(node: StoredNode<'a>, leaves: Range<u32>) -> Self {
        Ports { node, leaves }
    }
}

#[inline]
fn port_numbered(node: StoredNode<'_>, number: u32) -> Option<(Leaf, &dyn Port)> {
    match node.leaf(number)? {
        (leaf, Part::Port(port)) => Some((leaf, port)),
        _ => None,
    }
}

impl<'a> Iterator for Ports<'a> {
    type Item = (Leaf, &'a dyn Port);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let node = self.node;
        self.leaves.find_map(|number| port_numbered(node, number))
    }
}

impl DoubleEndedIterator for Ports<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let node = self.node;
        let mut backwards = self.leaves.by_ref().rev();
        backwards.find_map(|number| port_numbered(node, number))
    }
}

/// Each slot of one edge field, with its index.
#[derive(Clone)]
pub struct PortSlots<'a> {
    port: &'a dyn Port,
    front: Option<usize>,
    back: Option<usize>,
    /// The two ends have met when this is 0.
    remaining: usize,
}

impl<'a> PortSlots<'a> {
    pub const EMPTY: Self = PortSlots {
        port: &None::<NodeId>,
        front: None,
        back: None,
        remaining: 0,
    };

    #[inline]
    pub fn new(port: &'a dyn Port) -> Self {
        let (front, back, remaining) = port.extent();
        PortSlots {
            port,
            front,
            back,
            remaining,
        }
    }
}

impl Iterator for PortSlots<'_> {
    type Item = (usize, Option<NodeId>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let index = self.front?;
        let (target, next) = self.port.step(index);
        self.front = next.map(|next| next as usize);
        Some((index, target))
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.remaining = self.remaining.saturating_sub(skipped);
        self.front = self.port.index_after(self.front?, skipped);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl DoubleEndedIterator for PortSlots<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let index = self.back?;
        self.back = self.port.index_before(index, 1);
        Some((index, self.port.target(index)))
    }
}

impl ExactSizeIterator for PortSlots<'_> {}
