//! Over the edges that point at a node.

use crate::graph::Edge;
use crate::schema::{FieldKind, InputKind, NodeId};
use crate::storage::{Incoming, Storage};

/// The edges that point at a node, from [`Graph::uses`](crate::Graph::uses) and
/// [`Graph::predecessors`](crate::Graph::predecessors).
#[derive(Clone)]
pub struct IncomingEdges<'a> {
    storage: &'a Storage,
    kind: FieldKind,
    target: NodeId,
    slots: Incoming<'a>,
}

impl<'a> IncomingEdges<'a> {
    #[inline]
    pub(crate) fn new(storage: &'a Storage, target: NodeId, kind: FieldKind) -> Self {
        IncomingEdges {
            storage,
            kind,
            target,
            slots: storage.incoming(target, kind),
        }
    }
}

impl Iterator for IncomingEdges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        let (slot, source) = self.slots.next()?;
        let slot = self.storage.node(source).slot_in_table(self.kind, slot);
        Some(Edge::new(slot, self.target))
    }
}

/// The uses of one kind, from [`Graph::uses_of_kind`](crate::Graph::uses_of_kind).
#[derive(Clone)]
pub struct UsesOfKind<'a> {
    uses: IncomingEdges<'a>,
    kind: InputKind,
}

impl<'a> UsesOfKind<'a> {
    pub(crate) fn new(uses: IncomingEdges<'a>, kind: InputKind) -> Self {
        UsesOfKind { uses, kind }
    }
}

impl Iterator for UsesOfKind<'_> {
    type Item = Edge;

    fn next(&mut self) -> Option<Edge> {
        let wanted = Some(self.kind);
        self.uses.find(|edge| edge.field.input_kind() == wanted)
    }
}

/// The source of each edge, from [`Graph::users`](crate::Graph::users).
#[derive(Clone)]
pub struct Users<'a>(Incoming<'a>);

impl<'a> Users<'a> {
    #[inline]
    pub(crate) fn new(slots: Incoming<'a>) -> Self {
        Users(slots)
    }
}

impl Iterator for Users<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        self.0.next().map(|(_, source)| source)
    }
}
