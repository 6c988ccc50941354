//! Over the slots of one field.

use std::slice;

use crate::schema::{Field, Leaf, NodeId, Port};
use crate::storage::{PortSlots, Ports, StoredNode};

/// The slots of one field, from [`Graph::targets`](crate::Graph::targets).
#[derive(Clone)]
pub struct Slots<'a>(Source<'a>);

#[derive(Clone)]
enum Source<'a> {
    Table(slice::Iter<'a, Option<NodeId>>),
    Port(PortSlots<'a>),
    Nested(NestedSlots<'a>),
}

impl<'a> Slots<'a> {
    #[inline]
    pub(crate) fn in_table(slots: &'a [Option<NodeId>]) -> Self {
        Slots(Source::Table(slots.iter()))
    }

    pub(crate) fn in_port(port: &'a dyn Port) -> Self {
        Slots(Source::Port(PortSlots::new(port)))
    }

    /// For a field that is, or is inside, an `#[edges]` field.
    pub(crate) fn in_nested(node: StoredNode<'a>, field: &'static Field) -> Self {
        let wanted = node.ports().filter(|&(leaf, _)| is_of(field, leaf));
        Slots(Source::Nested(NestedSlots {
            field,
            front: PortSlots::EMPTY,
            middle: node.ports(),
            back: PortSlots::EMPTY,
            remaining: wanted.map(|(_, port)| port.slot_count()).sum(),
        }))
    }
}

impl Iterator for Slots<'_> {
    type Item = Option<NodeId>;

    #[inline]
    fn next(&mut self) -> Option<Option<NodeId>> {
        match &mut self.0 {
            Source::Table(slots) => slots.next().copied(),
            Source::Port(slots) => slots.next().map(|(_, target)| target),
            Source::Nested(slots) => slots.next(),
        }
    }

    fn nth(&mut self, skipped: usize) -> Option<Option<NodeId>> {
        match &mut self.0 {
            Source::Table(slots) => slots.nth(skipped).copied(),
            Source::Port(slots) => slots.nth(skipped).map(|(_, target)| target),
            Source::Nested(slots) => std::iter::from_fn(|| slots.next()).nth(skipped),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = match &self.0 {
            Source::Table(slots) => slots.len(),
            Source::Port(slots) => slots.len(),
            Source::Nested(slots) => slots.remaining,
        };
        (len, Some(len))
    }
}

impl DoubleEndedIterator for Slots<'_> {
    fn next_back(&mut self) -> Option<Option<NodeId>> {
        match &mut self.0 {
            Source::Table(slots) => slots.next_back().copied(),
            Source::Port(slots) => slots.next_back().map(|(_, target)| target),
            Source::Nested(slots) => slots.next_back(),
        }
    }
}

impl ExactSizeIterator for Slots<'_> {}

#[derive(Clone)]
struct NestedSlots<'a> {
    field: &'static Field,
    front: PortSlots<'a>,
    /// The leaves that neither end has begun.
    middle: Ports<'a>,
    back: PortSlots<'a>,
    remaining: usize,
}

fn is_of(field: &Field, leaf: Leaf) -> bool {
    leaf.field == field || leaf.top == field
}

impl NestedSlots<'_> {
    fn next(&mut self) -> Option<Option<NodeId>> {
        self.remaining = self.remaining.checked_sub(1)?;
        while self.front.len() == 0 {
            match self.middle.find(|&(leaf, _)| is_of(self.field, leaf)) {
                Some((_, port)) => self.front = PortSlots::new(port),
                None => return self.back.next().map(|(_, target)| target),
            }
        }
        self.front.next().map(|(_, target)| target)
    }

    fn next_back(&mut self) -> Option<Option<NodeId>> {
        self.remaining = self.remaining.checked_sub(1)?;
        while self.back.len() == 0 {
            match self.middle.rfind(|&(leaf, _)| is_of(self.field, leaf)) {
                Some((_, port)) => self.back = PortSlots::new(port),
                None => return self.front.next_back().map(|(_, target)| target),
            }
        }
        self.back.next_back().map(|(_, target)| target)
    }
}
