//! Reading edges, forwards and backwards.

use std::fmt;

use super::Graph;
use super::iter::{Edges, IncomingEdges, InputEdges, Slots, Targets, Users, UsesOfKind};
use crate::schema::{Field, FieldKind, InputKind, NodeId, Part, port_slots};
use crate::storage::{Slot, StructTargets};

/// The longest range that is read as a slice. A longer one may have so much spare room that finding
/// its first or last edge would not be O(1).
const MAX_SLICE: usize = 64;

/// Added to the slot of a `Sequence` in an [`Edge`], so that no list takes it for a position.
const SEQUENCE_BASE: usize = 1 << (usize::BITS - 1);

/// One edge, as found by iteration. `edge.field == Add::X` tells which field it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edge {
    /// The node that holds the edge: the user, predecessor or parent.
    pub source: NodeId,
    /// The node that it points at.
    pub target: NodeId,
    /// The field of `source`, or of a type inside one of its `#[edges]` fields.
    pub field: &'static Field,
    /// The position in a `Vec` or array, and 0 for a single edge. In a
    /// [`Sequence`](crate::Sequence) it is a number that the child keeps while it stays there. That
    /// is beyond any position, so the edits that take one refuse it.
    pub index: usize,
    /// Tells apart the values inside `source` that have this field.
    pub(crate) leaf: u32,
}

impl Edge {
    #[inline]
    pub(crate) fn new(slot: Slot, target: NodeId) -> Edge {
        let base = usize::from(slot.leaf.field.is_sequence()) * SEQUENCE_BASE;
        Edge {
            source: slot.node,
            target,
            field: slot.leaf.field,
            index: base + slot.index,
            leaf: slot.leaf.number,
        }
    }

    /// The index by which its field knows the slot.
    #[inline]
    pub(crate) fn slot_index(self) -> usize {
        self.index & !SEQUENCE_BASE
    }

    /// Whether a number is the `index` of an edge in a `Sequence`, and not one that has wrapped
    /// below 0.
    pub(super) fn is_sequence_index(index: usize) -> bool {
        (SEQUENCE_BASE..SEQUENCE_BASE + SEQUENCE_BASE / 2).contains(&index)
    }

    /// Where the edge sits in its source, as in `x`, `args[1]` or `cases[2].arguments[0]`.
    ///
    /// In a `Sequence` it costs the position; [`Graph::edges_with_paths`] names all edges at once.
    ///
    /// # Panics
    /// If the edge no longer describes `graph`.
    #[track_caller]
    pub fn path(&self, graph: &Graph) -> String {
        let slot = match graph.slot_of(*self) {
            Ok(slot) => slot,
            Err(error) => panic!("{error}"),
        };
        let node = graph.node(self.source);
        let mut position = Some(slot.index);
        if self.field.is_sequence() {
            let mut slots = port_slots(node.port(slot.leaf.number));
            position = slots.position(|(index, _)| index == slot.index);
        }
        node.path(slot.leaf.number, position)
    }
}

impl fmt::Debug for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index_name = if self.field.is_sequence() {
            "slot"
        } else {
            "index"
        };
        f.debug_struct("Edge")
            .field("source", &self.source)
            .field("target", &self.target)
            .field("field", self.field)
            .field(index_name, &self.slot_index())
            .finish()
    }
}

/// # Edges
///
/// Those inside `#[edges]` fields are the node's own, in declaration order.
impl Graph {
    /// The nodes that `id` uses, in field order, without empty slots.
    #[inline]
    #[track_caller]
    pub fn inputs(&self, id: impl Into<NodeId>) -> Targets<'_> {
        self.linked_targets(id.into(), FieldKind::Input)
    }

    /// The nodes that control goes to from `id`, likewise.
    #[inline]
    #[track_caller]
    pub fn successors(&self, id: impl Into<NodeId>) -> Targets<'_> {
        self.linked_targets(id.into(), FieldKind::Successor)
    }

    #[inline(always)]
    #[track_caller]
    fn linked_targets(&self, id: NodeId, kind: FieldKind) -> Targets<'_> {
        let slots = self.storage.slots(id, kind);
        // A dead node has no slots, so only without any is the header worth a load.
        if slots.is_empty() {
            self.assert_live(id);
        } else if slots.len() > MAX_SLICE && self.has_spare_room(id, kind) {
            return Targets::in_struct(StructTargets::new(self.node(id), kind));
        }
        Targets::in_table(slots)
    }

    #[cold]
    fn has_spare_room(&self, id: NodeId, kind: FieldKind) -> bool {
        self.node(id).slot_count(kind) < self.storage.slots(id, kind).len()
    }

    /// The nodes that `id` owns, likewise.
    #[inline]
    #[track_caller]
    pub fn children(&self, id: impl Into<NodeId>) -> Targets<'_> {
        let node = self.node(id.into());
        if node.may_have_children() {
            Targets::in_struct(StructTargets::new(node, FieldKind::Child))
        } else {
            Targets::in_table(&[])
        }
    }

    /// The node's edges of all kinds, in field order.
    #[inline]
    #[track_caller]
    pub fn edges(&self, id: impl Into<NodeId>) -> Edges<'_> {
        Edges::new(self.node(id.into()))
    }

    /// The node's [`edges`](Self::edges), each with its [`path`](Edge::path).
    #[track_caller]
    pub fn edges_with_paths(&self, id: impl Into<NodeId>) -> impl Iterator<Item = (Edge, String)> {
        let node = self.node(id.into());
        node.ports().flat_map(move |(leaf, port)| {
            let slots = port_slots(port).enumerate();
            slots.filter_map(move |(position, (index, target))| {
                let slot = Slot {
                    node: node.id,
                    leaf,
                    index,
                };
                let edge = Edge::new(slot, target?);
                Some((edge, node.path(leaf.number, Some(position))))
            })
        })
    }

    /// The node's input edges, in field order.
    #[inline]
    #[track_caller]
    pub fn input_edges(&self, id: impl Into<NodeId>) -> InputEdges<'_> {
        let id = id.into();
        let slots = self.storage.slots(id, FieldKind::Input);
        InputEdges::new(self.node(id), slots)
    }

    /// The slots of one field, empty ones too. A data field has none. An `#[edges]` field has all
    /// that are inside it, and a field from inside one has its slots in every value.
    ///
    /// # Panics
    /// If the field is not of the node's class.
    #[inline]
    #[track_caller]
    pub fn targets(&self, id: impl Into<NodeId>, field: &Field) -> Slots<'_> {
        let node = self.node(id.into());
        if field.owner == node.class().type_id && field.kind().is_linked() {
            return Slots::in_table(node.slots_in_table(field));
        }
        self.slots_in_struct(node.id, field)
    }

    #[track_caller]
    fn slots_in_struct(&self, id: NodeId, field: &Field) -> Slots<'_> {
        let node = self.node(id);
        let class = node.class();
        if field.owner == class.type_id && field.kind() != FieldKind::Nested {
            return match node.parts().__part(field.index()) {
                Part::Port(port) => Slots::in_port(port),
                _ => Slots::in_table(&[]),
            };
        }
        match class.all_fields().find(|known| *known == field) {
            Some(field) => Slots::in_nested(node, field),
            None => panic!("`{}` is no field of {}", field.name(), self.label(id)),
        }
    }

    /// The input edges that point at `id`.
    #[inline]
    #[track_caller]
    pub fn uses(&self, id: impl Into<NodeId>) -> IncomingEdges<'_> {
        self.incoming(id.into(), FieldKind::Input)
    }

    /// Those of the [`uses`](Self::uses) whose field carries this kind of input. It costs them all.
    #[inline]
    #[track_caller]
    pub fn uses_of_kind(&self, id: impl Into<NodeId>, kind: InputKind) -> UsesOfKind<'_> {
        UsesOfKind::new(self.uses(id), kind)
    }

    /// The source of each of [`uses`](Self::uses), without the cost of finding the field. A user
    /// may repeat.
    #[inline]
    #[track_caller]
    pub fn users(&self, id: impl Into<NodeId>) -> Users<'_> {
        self.sources(id.into(), FieldKind::Input)
    }

    /// How many input edges point at `id`. O(1).
    #[inline]
    #[track_caller]
    pub fn use_count(&self, id: impl Into<NodeId>) -> usize {
        let id = id.into();
        let count = self.storage.incoming_count(id, FieldKind::Input);
        // A dead node has no uses.
        if count == 0 {
            self.assert_live(id);
        }
        count
    }

    /// The successor edges that point at `id`.
    #[inline]
    #[track_caller]
    pub fn predecessors(&self, id: impl Into<NodeId>) -> IncomingEdges<'_> {
        self.incoming(id.into(), FieldKind::Successor)
    }

    /// The source of each of the node's [`predecessors`](Self::predecessors), which is quicker to
    /// find than the edge.
    #[cfg(feature = "ssa")]
    #[inline]
    #[track_caller]
    pub(crate) fn predecessor_nodes(&self, id: impl Into<NodeId>) -> Users<'_> {
        self.sources(id.into(), FieldKind::Successor)
    }

    /// The node that owns `id`. O(1).
    #[inline]
    #[track_caller]
    pub fn parent(&self, id: impl Into<NodeId>) -> Option<NodeId> {
        let id = id.into();
        self.assert_live(id);
        self.storage.parent(id)
    }

    /// The edge from the parent: the field and index in which the child sits. O(1).
    #[inline]
    #[track_caller]
    pub fn parent_edge(&self, id: impl Into<NodeId>) -> Option<Edge> {
        let id = id.into();
        self.assert_live(id);
        Some(Edge::new(self.storage.parent_slot(id)?, id))
    }
}

impl Graph {
    /// Whether every node is younger than its inputs and its children.
    pub(crate) fn is_built_bottom_up(&self) -> bool {
        self.storage.is_built_bottom_up()
    }

    /// The node's inputs or successors as a slice, with empty slots and spare room.
    #[inline]
    pub(crate) fn slots(&self, id: NodeId, kind: FieldKind) -> &[Option<NodeId>] {
        self.storage.slots(id, kind)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn sources(&self, id: NodeId, kind: FieldKind) -> Users<'_> {
        self.assert_live(id);
        Users::new(self.storage.incoming(id, kind))
    }

    #[inline]
    #[track_caller]
    fn incoming(&self, target: NodeId, kind: FieldKind) -> IncomingEdges<'_> {
        self.assert_live(target);
        IncomingEdges::new(&self.storage, target, kind)
    }

    /// Every edge that points at `id`.
    pub(crate) fn all_incoming(&self, id: NodeId) -> impl Iterator<Item = Edge> {
        let slots = self.all_incoming_slots(id);
        slots.map(move |slot| Edge::new(slot, id))
    }

    /// The inputs, or the successors, that point at `id`.
    pub(super) fn incoming_slots(&self, id: NodeId, kind: FieldKind) -> impl Iterator<Item = Slot> {
        let incoming = self.storage.incoming(id, kind);
        incoming.map(move |(table_slot, source)| {
            self.storage.node(source).slot_in_table(kind, table_slot)
        })
    }

    /// The inputs and the successors that point at `id`.
    pub(super) fn uses_and_predecessors(&self, id: NodeId) -> impl Iterator<Item = Slot> {
        let uses = self.incoming_slots(id, FieldKind::Input);
        uses.chain(self.incoming_slots(id, FieldKind::Successor))
    }

    pub(super) fn all_incoming_slots(&self, id: NodeId) -> impl Iterator<Item = Slot> {
        self.uses_and_predecessors(id)
            .chain(self.storage.parent_slot(id))
    }

    /// About what it costs to read all of the node's own edges. O(1).
    #[inline]
    pub(crate) fn width(&self, id: NodeId) -> usize {
        let node = self.node(id);
        let mut width = self.slots(id, FieldKind::Input).len();
        width += self.slots(id, FieldKind::Successor).len();
        if node.may_have_children() {
            let leaves = || node.leaf_count() as usize;
            width += node.child_slot_count().unwrap_or_else(leaves);
        }
        width
    }

    /// Whether any input or successor points at `id`.
    #[inline]
    pub(crate) fn is_linked_to(&self, id: NodeId) -> bool {
        let count = |kind| self.storage.incoming_count(id, kind);
        count(FieldKind::Input) > 0 || count(FieldKind::Successor) > 0
    }
}
