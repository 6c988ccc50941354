//! Over a node's own edges.

use std::slice;

use crate::graph::Edge;
use crate::schema::{Field, FieldKind, Leaf, NodeId, Port};
use crate::storage::{PortSlots, Ports, Slot, Span, Storage, StoredNode, StructTargets, room};

/// The targets of one kind of edge, from [`Graph::inputs`](crate::Graph::inputs),
/// [`Graph::successors`](crate::Graph::successors) and [`Graph::children`](crate::Graph::children).
#[derive(Clone)]
pub struct Targets<'a> {
    /// At most one of these has any.
    in_table: slice::Iter<'a, Option<NodeId>>,
    in_struct: Option<StructTargets<'a>>,
}

impl<'a> Targets<'a> {
    #[inline(always)]
    pub(crate) fn in_table(slots: &'a [Option<NodeId>]) -> Self {
        Targets {
            in_table: slots.iter(),
            in_struct: None,
        }
    }

    #[inline(always)]
    pub(crate) fn in_struct(targets: StructTargets<'a>) -> Self {
        Targets {
            in_table: [].iter(),
            in_struct: Some(targets),
        }
    }
}

impl Iterator for Targets<'_> {
    type Item = NodeId;

    #[inline(always)]
    fn next(&mut self) -> Option<NodeId> {
        if let Some(target) = self.in_table.find_map(|&slot| slot) {
            return Some(target);
        }
        let (target, rest) = self.in_struct.take()?.split_first()?;
        self.in_struct = rest;
        Some(target)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self.in_struct {
            Some(targets) => (0, targets.upper_bound()),
            None => (0, Some(self.in_table.len())),
        }
    }

    #[inline]
    fn fold<B, F: FnMut(B, NodeId) -> B>(self, start: B, mut step: F) -> B {
        let mut value = start;
        if self.in_struct.is_none() {
            return self.in_table.flatten().copied().fold(value, step);
        }
        let mut rest = self.in_struct;
        while let Some((target, after)) = rest.and_then(StructTargets::split_first) {
            value = step(value, target);
            rest = after;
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
        let (target, rest) = self.in_struct.take()?.split_last()?;
        self.in_struct = rest;
        Some(target)
    }
}

/// The slots of one field, from [`Graph::targets`](crate::Graph::targets).
#[derive(Clone)]
pub struct Slots<'a> {
    front: PortSlots<'a>,
    /// For a field that is or is inside an `#[edges]` field: the leaves that neither end has begun.
    middle: Option<(Ports<'a>, &'static Field)>,
    back: PortSlots<'a>,
    remaining: usize,
}

fn is_of(field: &Field, leaf: Leaf) -> bool {
    leaf.field == field || leaf.top == field
}

impl<'a> Slots<'a> {
    pub(crate) fn of_nothing() -> Self {
        Slots {
            front: PortSlots::EMPTY,
            middle: None,
            back: PortSlots::EMPTY,
            remaining: 0,
        }
    }

    #[inline]
    pub(crate) fn of_port(port: &'a dyn Port) -> Self {
        let front = PortSlots::new(port);
        Slots {
            remaining: front.len(),
            front,
            ..Slots::of_nothing()
        }
    }

    pub(crate) fn in_nested(node: StoredNode<'a>, field: &'static Field) -> Self {
        let wanted = node.ports().filter(|&(leaf, _)| is_of(field, leaf));
        Slots {
            middle: Some((node.ports(), field)),
            remaining: wanted.map(|(_, port)| port.slot_count()).sum(),
            ..Slots::of_nothing()
        }
    }
}

impl Iterator for Slots<'_> {
    type Item = Option<NodeId>;

    #[inline]
    fn next(&mut self) -> Option<Option<NodeId>> {
        self.remaining = self.remaining.checked_sub(1)?;
        while self.front.len() == 0 {
            let (ports, field) = self.middle.as_mut()?;
            self.front = match ports.find(|&(leaf, _)| is_of(field, leaf)) {
                Some((_, port)) => PortSlots::new(port),
                None => std::mem::replace(&mut self.back, PortSlots::EMPTY),
            };
        }
        self.front.next().map(|(_, target)| target)
    }

    fn nth(&mut self, skipped: usize) -> Option<Option<NodeId>> {
        let at_once = skipped.min(self.front.len());
        if at_once > 0 {
            self.front.nth(at_once - 1);
            self.remaining -= at_once;
        }
        for _ in at_once..skipped {
            self.next()?;
        }
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl DoubleEndedIterator for Slots<'_> {
    fn next_back(&mut self) -> Option<Option<NodeId>> {
        self.remaining = self.remaining.checked_sub(1)?;
        while self.back.len() == 0 {
            let middle = self.middle.as_mut();
            match middle.and_then(|(ports, field)| ports.rfind(|&(leaf, _)| is_of(field, leaf))) {
                Some((_, port)) => self.back = PortSlots::new(port),
                None => return self.front.next_back().map(|(_, target)| target),
            }
        }
        self.back.next_back().map(|(_, target)| target)
    }
}

impl ExactSizeIterator for Slots<'_> {}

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
    storage: &'a Storage,
    source: NodeId,
    slots: slice::Iter<'a, Option<NodeId>>,
    /// From the field of the last slot on. Empty if the class has `#[edges]` fields.
    fields: &'static [Field],
    spans: &'a [Span],
    /// The slots of that field that have been passed, or without `fields` those of the node.
    passed: usize,
}

impl<'a> InputEdges<'a> {
    #[inline]
    pub(crate) fn new(
        storage: &'a Storage,
        node: StoredNode<'a>,
        slots: &'a [Option<NodeId>],
    ) -> Self {
        let class = node.class();
        InputEdges {
            storage,
            source: node.id,
            slots: slots.iter(),
            fields: if class.is_nested() {
                &[]
            } else {
                class.fields()
            },
            spans: node.spans(),
            passed: 0,
        }
    }
}

#[inline(never)]
fn nested_input(storage: &Storage, source: NodeId, offset: usize) -> Slot {
    storage.node(source).slot_at(FieldKind::Input, offset)
}

impl Iterator for InputEdges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        loop {
            let target = *self.slots.next()?;
            while let [field, later @ ..] = self.fields
                && self.passed == room(field, FieldKind::Input, self.spans)
            {
                self.fields = later;
                self.passed = 0;
            }
            let index = self.passed;
            self.passed += 1;
            let Some(target) = target else { continue };
            let slot = match self.fields.first() {
                Some(field) => Slot {
                    node: self.source,
                    leaf: Leaf::own(field, field.index() as u32),
                    index,
                },
                None => nested_input(self.storage, self.source, index),
            };
            return Some(Edge::new(slot, target));
        }
    }
}
