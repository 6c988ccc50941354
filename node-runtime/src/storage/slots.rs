//! Iterators over the slots in a stored struct, whatever its class.

use std::ops::Range;

use super::{Storage, StoredNode};
use crate::schema::{FieldKind, Leaf, NodeId, Part, Port, Visit};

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
        PortSlots {
            port,
            front: port.first_index(),
            back: port.last_index(),
            remaining: port.slot_count(),
        }
    }
}

impl Iterator for PortSlots<'_> {
    type Item = (usize, Option<NodeId>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let index = self.front?;
        if self.remaining > 0 {
            self.front = self.port.index_after(index, 1);
        }
        Some((index, self.port.target(index)))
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

/// A slot of a node, or the place outside its first or last.
#[derive(Clone, Copy, PartialEq)]
pub struct Position {
    /// The leaf's number plus one, which leaves 0 for the start.
    leaf: u32,
    index: u32,
}

impl Position {
    const START: Position = Position { leaf: 0, index: 0 };
    const END: Position = Position {
        leaf: u32::MAX,
        index: 0,
    };

    #[inline(always)]
    fn of(leaf: Leaf, index: usize) -> Position {
        Position {
            leaf: leaf.number + 1,
            index: index as u32,
        }
    }

    #[inline(always)]
    fn is_in(self, leaf: Leaf) -> bool {
        self.leaf == leaf.number + 1
    }
}

/// A filled slot.
#[derive(Clone, Copy)]
pub struct Step {
    position: Position,
    target: NodeId,
    /// Whether it is known that no slot follows, which spares a search that finds nothing.
    is_last: bool,
}

/// The first filled slot of an edge field that comes after `position`.
#[inline(always)]
fn filled_after<P: Port + ?Sized>(leaf: Leaf, port: &P, position: Position) -> Option<Step> {
    let mut index = if position.is_in(leaf) {
        port.index_after(position.index as usize, 1)?
    } else {
        port.first_index()?
    };
    loop {
        let next = port.index_after(index, 1);
        if let Some(target) = port.target(index) {
            return Some(Step {
                position: Position::of(leaf, index),
                target,
                is_last: next.is_none(),
            });
        }
        index = next?;
    }
}

/// The last filled slot of an edge field that comes before `position`.
fn filled_before(leaf: Leaf, port: &dyn Port, position: Position) -> Option<(Position, NodeId)> {
    let mut index = if position.is_in(leaf) {
        port.index_before(position.index as usize, 1)?
    } else {
        port.last_index()?
    };
    loop {
        if let Some(target) = port.target(index) {
            return Some((Position::of(leaf, index), target));
        }
        index = port.index_before(index, 1)?;
    }
}

/// Finds the next child in a struct whose type is known.
pub struct NextChild {
    position: Position,
    pub found: Option<Step>,
}

impl NextChild {
    #[inline(always)]
    pub fn after(position: Position) -> Self {
        let found = None;
        NextChild { position, found }
    }
}

impl Visit for NextChild {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P) {
        if leaf.field.kind() != FieldKind::Child || leaf.number + 1 < self.position.leaf {
            return;
        }
        match &mut self.found {
            Some(step) => step.is_last = false,
            None => self.found = filled_after(leaf, port, self.position),
        }
    }
}

/// The targets of one kind of edge, read from the struct. It is small and `Copy`, and each step
/// returns the next state, so that an iterator around it can stay in registers.
#[derive(Clone, Copy)]
pub struct StructTargets<'a> {
    storage: &'a Storage,
    id: NodeId,
    kind: FieldKind,
    /// The slots that each end has given last.
    front: Position,
    back: Position,
}

impl<'a> StructTargets<'a> {
    #[inline]
    pub fn new(storage: &'a Storage, id: NodeId, kind: FieldKind) -> Self {
        StructTargets {
            storage,
            id,
            kind,
            front: Position::START,
            back: Position::END,
        }
    }

    /// The first target, and what is left after it.
    #[inline(always)]
    pub fn split_first(mut self) -> Option<(NodeId, Option<Self>)> {
        let step = step_forwards(self.storage, self.id, self.kind, self.front)?;
        if step.position == self.back {
            return None;
        }
        self.front = step.position;
        Some((step.target, (!step.is_last).then_some(self)))
    }

    /// The last target, and what is left before it.
    #[inline]
    pub fn split_last(mut self) -> Option<(NodeId, Option<Self>)> {
        let (position, target) =
            search_backwards(self.storage.node(self.id), self.kind, self.back)?;
        if position == self.front {
            return None;
        }
        self.back = position;
        Some((target, Some(self)))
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

#[inline]
fn step_forwards(storage: &Storage, id: NodeId, kind: FieldKind, from: Position) -> Option<Step> {
    let node = storage.find(id)?;
    if kind == FieldKind::Child && !node.class().is_nested() {
        node.store().column.child_after(node.row(), from)
    } else {
        search_forwards(node, kind, from)
    }
}

#[inline(never)]
fn search_forwards(node: StoredNode<'_>, kind: FieldKind, position: Position) -> Option<Step> {
    let leaves = position.leaf.saturating_sub(1)..node.leaf_count();
    let mut ports = Ports::new(node, leaves).filter(|(leaf, _)| leaf.field.kind() == kind);
    let step = ports.find_map(|(leaf, port)| filled_after(leaf, port, position))?;
    let is_last = false;
    Some(Step { is_last, ..step })
}

#[inline(never)]
fn search_backwards(
    node: StoredNode<'_>,
    kind: FieldKind,
    position: Position,
) -> Option<(Position, NodeId)> {
    let leaves = 0..position.leaf.min(node.leaf_count());
    let ports = Ports::new(node, leaves).filter(|(leaf, _)| leaf.field.kind() == kind);
    let mut backwards = ports.rev();
    backwards.find_map(|(leaf, port)| filled_before(leaf, port, position))
}
