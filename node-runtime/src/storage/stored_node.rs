//! Reads one live node: its struct, its leaves, and where their slots are in the tables.

use std::ops::Range;

use super::guide::{Goal, Guide, Guides, find_leaf, leaves_before, path_to};
use super::spans::{field_at, offsets, used_slots};
use super::{Header, Ports, Span, Storage, Store};
use crate::schema::{
    ClassNumber, Field, FieldKind, Leaf, Node, NodeClass, NodeId, Part, Parts, Port, StructRef,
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
    #[inline(always)]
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

/// An input or successor that is at the same place in every node of its class. Its field's index
/// is the number of its leaf.
#[derive(Clone, Copy)]
pub struct FixedSlot {
    pub(super) field: u16,
    pub(super) index: u16,
    /// In the node's range.
    pub(super) offset: u32,
}

impl FixedSlot {
    #[inline(always)]
    pub fn of(field: &Field, index: usize) -> Option<FixedSlot> {
        let kind = field.kind();
        if !kind.is_linked() || !field.is_before_spans(kind) {
            return None;
        }
        let layout = field.layout(kind);
        if index >= layout.width as usize {
            return None;
        }
        Some(FixedSlot {
            field: field.index().try_into().ok()?,
            index: index.try_into().ok()?,
            offset: layout.fixed_before + index as u32,
        })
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
    pub(super) fn header(self) -> Header {
        self.header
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
        &self.store.column.structs()[self.row()]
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
            self.store.column.push_children(self.row(), children);
        }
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
            leaves_before(self.parts(), self.guide(), field)
        } else {
            field as u32
        }
    }

    #[inline]
    pub fn leaf_count(self) -> u32 {
        self.first_leaf_of(self.class().fields().len())
    }

    /// The leaf with this number, if there is one.
    #[inline]
    pub fn leaf(self, number: u32) -> Option<(Leaf, Part<'a>)> {
        if self.class().is_nested() {
            return self.find_nested(Goal::Leaf(number));
        }
        let field = self.class().fields().get(number as usize)?;
        Some((Leaf::own(field, number), self.parts().__part(field.index())))
    }

    #[inline(never)]
    fn find_nested(self, goal: Goal) -> Option<(Leaf, Part<'a>)> {
        find_leaf(self.parts(), self.guide(), goal)
    }

    /// The leaf with this number, which must be an edge field.
    #[inline]
    pub fn port(self, number: u32) -> &'a dyn Port {
        let part = if self.class().is_nested() {
            self.find_nested(Goal::Leaf(number)).map(|(_, part)| part)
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
            let found = self.find_nested(Goal::Leaf(number));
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
        let guides = &self.storage.guides;
        self.store
            .slot_at(self.row(), guides, self.id, kind, offset)
    }

    /// Where in the table of `kind` the slots of one of the node's own fields are.
    #[inline(always)]
    pub(super) fn table_range(self, field: &Field, kind: FieldKind) -> Range<usize> {
        let start = self.storage.tables.links(kind).head(self.id).start as usize;
        let offsets = self.store.offsets_of(self.row(), field, kind);
        start + offsets.start..start + offsets.end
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

    /// What a slot holds.
    #[inline(always)]
    pub fn target(self, slot: Slot) -> Option<NodeId> {
        if slot.kind().is_linked() {
            let table = self.storage.tables.links(slot.kind());
            let start = table.head(self.id).start as usize;
            let table_slot = start + self.store.offset_of(self.row(), slot);
            table.targets[table_slot]
        } else {
            self.port(slot.leaf.number).target(slot.index)
        }
    }

    /// Names a leaf as in `cases[2].arguments`, and then `position` if it is a list or an array.
    pub fn path(self, number: u32, position: Option<usize>) -> String {
        path_to(self.parts(), self.guide(), number, position)
    }
}

/// Between a slot and its offset in its node's range. These need no more than the store, so they
/// also serve while the tables are being written.
impl Store {
    #[inline(always)]
    fn offsets_of(&self, row: usize, field: &Field, kind: FieldKind) -> Range<usize> {
        let spans = if field.is_before_spans(kind) {
            &[]
        } else {
            self.spans_of(row)
        };
        offsets(field, kind, spans)
    }

    #[inline(always)]
    pub(super) fn offset_of(&self, row: usize, slot: Slot) -> usize {
        let top = self.offsets_of(row, slot.leaf.top, slot.kind());
        top.start + slot.leaf.offset as usize + slot.index
    }

    #[inline(always)]
    pub(super) fn slot_at(
        &self,
        row: usize,
        guides: &Guides,
        node: NodeId,
        kind: FieldKind,
        offset: usize,
    ) -> Option<Slot> {
        if let Some(slot) = self.class.leading_slot(kind, offset) {
            let leaf = Leaf::own(&self.class.fields()[slot.field], slot.field as u32);
            let index = slot.index;
            return Some(Slot { node, leaf, index });
        }
        self.search_slot(row, guides, node, kind, offset)
    }

    /// Not inlined, so that a loop over leading slots stays small.
    #[inline(never)]
    fn search_slot(
        &self,
        row: usize,
        guides: &Guides,
        node: NodeId,
        kind: FieldKind,
        offset: usize,
    ) -> Option<Slot> {
        let (top, inner) = field_at(self.class.fields(), kind, self.spans_of(row), offset)?;
        if self.class.is_nested() {
            let goal = Goal::Slot(top, kind, inner as u32);
            let (leaf, _) = find_leaf(self.column.parts(row), guides.get(&node), goal)?;
            let index = inner - leaf.offset as usize;
            return Some(Slot { node, leaf, index });
        }
        Some(Slot {
            node,
            leaf: Leaf::own(top, top.index() as u32),
            index: inner,
        })
    }
}
