//! Reads one live node: its struct, its leaves, and where their slots are in the tables.

use std::ops::Range;

use super::column::Task;
use super::guide::{Goal, Guide, find_leaf, leaves_before, path_to};
use super::spans::{field_at, offsets, used_slots};
use super::{Header, Ports, Span, Storage, Store};
use crate::schema::{
    ClassNumber, Field, FieldKind, Leaf, Node, NodeClass, NodeId, Part, Parts, Port, StructRef,
    own_struct,
};

/// One slot of one node.
#[derive(Clone, Copy)]
pub struct Slot {
    pub node: NodeId,
    pub leaf: Leaf,
    /// Its position in the field, except in a `Sequence`, where it is a number that stays.
    pub index: usize,
}

impl Slot {
    #[inline]
    pub fn kind(self) -> FieldKind {
        self.leaf.field.kind()
    }

    /// Whether the node can do without what the slot holds.
    #[inline]
    pub fn can_be_left(self) -> bool {
        self.leaf.field.is_optional() || self.leaf.field.is_list()
    }

    /// Whether the slot is in the same edge field of the same node.
    #[inline]
    pub fn is_beside(self, other: Slot) -> bool {
        self.node == other.node && self.leaf.number == other.leaf.number
    }
}

#[derive(Clone, Copy)]
pub struct StoredNode<'a> {
    storage: &'a Storage,
    store: &'a Store,
    pub id: NodeId,
    header: Header,
}

impl<'a> StoredNode<'a> {
    #[inline]
    pub(super) fn new(storage: &'a Storage, id: NodeId, header: Header, store: &'a Store) -> Self {
        StoredNode {
            storage,
            store,
            id,
            header,
        }
    }

    #[inline]
    pub fn class(self) -> &'static NodeClass {
        self.store.class
    }

    #[inline]
    pub fn class_number(self) -> ClassNumber {
        self.header.class_number()
    }

    #[inline]
    pub fn store(self) -> &'a Store {
        self.store
    }

    #[inline]
    pub(super) fn storage(self) -> &'a Storage {
        self.storage
    }

    #[inline]
    pub fn row(self) -> usize {
        self.header.row()
    }

    #[inline]
    pub fn struct_ref(self) -> StructRef<'a> {
        StructRef {
            class: self.class(),
            number: self.class_number(),
            column: &*self.store.column,
            row: self.row(),
        }
    }

    /// The struct, which must be a `T`.
    #[inline]
    pub fn as_struct<T: Node>(self) -> &'a T {
        own_struct(self.struct_ref())
    }

    #[inline]
    pub fn parts(self) -> &'a dyn Parts {
        self.store.column.parts(self.row())
    }

    #[inline]
    pub fn spans(self) -> &'a [Span] {
        self.store.spans_of(self.row())
    }

    fn guide(self) -> Option<&'a Guide> {
        self.storage.guides.get(&self.id)
    }

    #[inline]
    pub fn may_have_children(self) -> bool {
        self.store.may_have_children
    }

    /// Appends the node's children, in order.
    #[inline]
    pub fn push_children(self, children: &mut Vec<NodeId>) {
        if self.may_have_children() {
            self.store
                .column
                .run(self.row(), Task::PushChildren(children));
        }
    }

    /// Likewise, but so that they are popped in order.
    #[inline]
    pub fn stack_children(self, stack: &mut Vec<NodeId>) {
        let height = stack.len();
        self.push_children(stack);
        stack[height..].reverse();
    }

    /// How many input or successor slots the node has, spare ones excluded.
    #[inline]
    pub fn slot_count(self, kind: FieldKind) -> usize {
        used_slots(self.class().fields(), kind, self.spans())
    }

    /// How many child slots the node has, unless it is too large to count in O(1).
    pub fn child_slot_count(self) -> Option<usize> {
        if self.class().is_nested() && self.guide().is_some() {
            return None;
        }
        let ports = self.ports();
        let of_children = ports.filter(|(leaf, _)| leaf.field.kind() == FieldKind::Child);
        Some(of_children.map(|(_, port)| port.slot_count()).sum())
    }

    /// The number of the first leaf in or after the node's own field with this index.
    #[inline]
    pub fn first_leaf_of(self, field: usize) -> u32 {
        if self.class().is_nested() {
            self.storage.leaves_before(self.id, field)
        } else {
            field as u32
        }
    }

    /// The leaf that is the node's own field with this index.
    #[inline]
    pub fn own_leaf(self, field: usize) -> Leaf {
        Leaf::own(&self.class().fields()[field], self.first_leaf_of(field))
    }

    #[inline]
    pub fn leaf_count(self) -> u32 {
        self.first_leaf_of(self.class().fields().len())
    }

    /// The leaf with this number, if there is one.
    #[inline]
    pub fn leaf(self, number: u32) -> Option<(Leaf, Part<'a>)> {
        if self.class().is_nested() {
            return self.storage.find_nested(self.id, Goal::Leaf(number));
        }
        let field = self.class().fields().get(number as usize)?;
        Some((Leaf::own(field, number), self.parts().__part(field.index())))
    }

    /// The leaf with this number, which must be an edge field.
    #[inline]
    pub fn port(self, number: u32) -> &'a dyn Port {
        let part = if self.class().is_nested() {
            self.storage
                .find_nested(self.id, Goal::Leaf(number))
                .map(|(_, part)| part)
        } else {
            Some(self.parts().__part(number as usize))
        };
        match part {
            Some(Part::Port(port)) => port,
            _ => unreachable!("only an edge field has slots"),
        }
    }

    /// All edge fields, in order.
    #[inline]
    pub fn ports(self) -> Ports<'a> {
        Ports::new(self, 0..self.leaf_count())
    }

    /// A slot of the leaf with this number, which must be an edge field.
    #[inline]
    pub fn slot(self, number: u32, index: usize) -> Slot {
        let leaf = if self.class().is_nested() {
            let found = self.storage.find_nested(self.id, Goal::Leaf(number));
            found.expect("the node has the leaf").0
        } else {
            Leaf::own(&self.class().fields()[number as usize], number)
        };
        let node = self.id;
        Slot { node, leaf, index }
    }

    /// The input or successor at this place in its table.
    #[inline(always)]
    pub fn slot_in_table(self, kind: FieldKind, table_slot: usize) -> Slot {
        let start = self.storage.tables.links(kind).head(self.id).start;
        self.slot_at(kind, table_slot - start as usize)
    }

    /// The input or successor at `offset` in the node's range.
    #[inline(always)]
    pub fn slot_at(self, kind: FieldKind, offset: usize) -> Slot {
        let found = self.find_slot_at(kind, offset);
        found.expect("each slot in a range belongs to a field")
    }

    #[inline(always)]
    pub(super) fn find_slot_at(self, kind: FieldKind, offset: usize) -> Option<Slot> {
        let (top, inner) = field_at(self.class().fields(), kind, self.spans(), offset)?;
        let leaf = if self.class().is_nested() {
            self.storage
                .find_nested(self.id, Goal::Slot(top, kind, inner as u32))?
                .0
        } else {
            Leaf::own(top, top.index() as u32)
        };
        let node = self.id;
        let index = inner - leaf.offset as usize;
        Some(Slot { node, leaf, index })
    }

    /// Where in the table of `kind` the slots of one of the node's own fields are.
    #[inline(always)]
    pub(super) fn table_range(self, field: &Field, kind: FieldKind) -> Range<usize> {
        let start = self.storage.tables.links(kind).head(self.id).start as usize;
        let offsets = offsets(field, kind, self.spans());
        start + offsets.start..start + offsets.end
    }

    /// Where an input or successor is in its table.
    #[inline(always)]
    pub(super) fn table_slot(self, slot: Slot) -> usize {
        let top = self.table_range(slot.leaf.top, slot.kind());
        top.start + slot.leaf.offset as usize + slot.index
    }

    /// The slots of one of the node's own inputs or successors.
    #[inline]
    pub fn slots_in_table(self, field: &Field) -> &'a [Option<NodeId>] {
        let kind = field.kind();
        &self.storage.tables.links(kind).targets[self.table_range(field, kind)]
    }

    /// How many slots an edge field has.
    #[inline(always)]
    pub fn len_of(self, leaf: Leaf) -> usize {
        match leaf.field.width() {
            Some(width) => width,
            None if leaf.top.kind().is_linked() => {
                self.table_range(leaf.field, leaf.field.kind()).len()
            }
            None => self.port(leaf.number).slot_count(),
        }
    }

    /// Names a leaf as in `cases[2].arguments`, and then `position` if it is a list or an array.
    pub fn path(self, number: u32, position: Option<usize>) -> String {
        path_to(self.parts(), self.guide(), number, position)
    }
}

/// For nodes with `#[edges]` fields. These take an id, as a `StoredNode` that is passed to a call
/// would have to be laid out in memory for every other node too.
impl Storage {
    #[inline(never)]
    fn find_nested(&self, id: NodeId, goal: Goal) -> Option<(Leaf, Part<'_>)> {
        let node = self.node(id);
        find_leaf(node.parts(), node.guide(), goal)
    }

    #[inline(never)]
    fn leaves_before(&self, id: NodeId, field: usize) -> u32 {
        let node = self.node(id);
        leaves_before(node.parts(), node.guide(), field)
    }
}
