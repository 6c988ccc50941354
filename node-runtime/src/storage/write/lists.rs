//! The primitives that change the length or the order of a list.
//!
//! A list of inputs or successors must be one of the node's own fields. A list of children may be
//! inside an `#[edges]` field too.

use crate::schema::{Field, FieldKind, Leaf, NodeId};
use crate::storage::log::Undo;
use crate::storage::spans::{offsets, room};
use crate::storage::{Event, Slot, Span, Storage};

/// The least spare room that a list gets.
const MIN_SPARE: usize = 2;

impl Storage {
    /// Makes a slot in a list, before the one with the given index or else at the end.
    #[inline(always)]
    pub fn insert_slot(
        &mut self,
        node: NodeId,
        leaf: Leaf,
        before: Option<usize>,
        target: Option<NodeId>,
    ) -> Slot {
        let index = self.port_mut(node, leaf).insert_slot(before, target);
        let slot = Slot { node, leaf, index };
        if slot.kind().is_linked() {
            self.open_table_slot(slot, target);
        } else {
            self.adopt(slot, target);
            if before.is_some() && !leaf.field.is_sequence() {
                self.renumber_children(node, leaf, index + 1);
            }
        }
        self.note_change(node, Event::EdgeChanged(node));
        self.log.keep(|| Undo::SlotInserted(slot));
        slot
    }

    /// Takes a slot out of a list, and returns what it held.
    #[inline(always)]
    pub fn remove_slot(&mut self, slot: Slot) -> Option<NodeId> {
        let Slot { node, leaf, index } = slot;
        let (former, next) = self.port_mut(node, leaf).remove_slot(index);
        if slot.kind().is_linked() {
            self.close_table_slot(slot);
        } else {
            if let Some(child) = former {
                self.orphan_child(child, node);
            }
            if next.is_some() && !leaf.field.is_sequence() {
                self.renumber_children(node, leaf, index);
            }
        }
        self.note_change(node, Event::EdgeChanged(node));
        self.log.keep(|| Undo::SlotRemoved { slot, next, former });
        former
    }

    /// Moves a child within its `Sequence`: before the slot with the given index, or else to the
    /// end. It keeps its index, and so its link to its parent.
    #[inline]
    pub fn reorder_child(&mut self, child: NodeId, slot: Slot, before: Option<usize>) {
        debug_assert!(slot.leaf.field.is_sequence());
        let port = self.port_mut(slot.node, slot.leaf);
        let next = port.move_slot(slot.index, before);
        let former = Some(child);
        self.tables.note_move(child);
        self.note_change(slot.node, Event::EdgeChanged(slot.node));
        // Undone as a removal and an insertion. A `Sequence` reuses the index that it freed last.
        self.log.keep(|| Undo::SlotRemoved { slot, next, former });
        self.log.keep(|| Undo::SlotInserted(slot));
    }

    /// Takes a child from its slot: an optional slot is emptied; any other leaves its list.
    #[inline(always)]
    pub fn detach(&mut self, slot: Slot) {
        debug_assert!(slot.can_be_left());
        if slot.leaf.field.is_optional() {
            self.set_slot(slot, None);
        } else {
            self.remove_slot(slot);
        }
    }

    /// Tells the children from `first` on that they have shifted.
    fn renumber_children(&mut self, id: NodeId, leaf: Leaf, first: usize) {
        let mut parents = std::mem::take(&mut self.tables.parents);
        let port = self.node(id).port(leaf.number);
        port.read_from(first, &mut |start, targets| {
            for (index, target) in (start..).zip(targets) {
                if let Some(child) = *target {
                    parents.set_index(child, index);
                }
            }
        });
        self.tables.parents = parents;
    }

    fn span_mut(&mut self, id: NodeId, list: &Field) -> &mut Span {
        debug_assert!(list.is_list() && list.kind().is_linked());
        let header = self.rows.header(id);
        let (spans, _) = self
            .rows
            .store_mut(header.class_number())
            .split_mut(header.row());
        &mut spans[list.layout(list.kind()).span as usize]
    }

    fn open_table_slot(&mut self, slot: Slot, target: Option<NodeId>) {
        let kind = slot.kind();
        let list = slot.leaf.top;
        let span = *self.span_mut(slot.node, list);
        if span.len == span.capacity {
            self.lay_out_anew(slot.node, kind);
        }
        let range = self.node(slot.node).table_range(list, kind);
        let opened = range.start + slot.index;
        let table = self.tables.links_mut(kind);
        for later in (opened..range.end).rev() {
            table.move_slot(later, later + 1);
        }
        self.link_slot(kind, opened, target);
        self.span_mut(slot.node, list).len += 1;
    }

    fn close_table_slot(&mut self, slot: Slot) {
        let kind = slot.kind();
        let list = slot.leaf.top;
        let range = self.node(slot.node).table_range(list, kind);
        let closed = range.start + slot.index;
        self.unlink_slots(kind, closed..closed + 1);
        let table = self.tables.links_mut(kind);
        for later in closed + 1..range.end {
            table.move_slot(later, later - 1);
        }
        self.span_mut(slot.node, list).len -= 1;

        // Reading the range must not cost much more than its edges.
        let node = self.node(slot.node);
        let worth = node.slot_count(kind) + node.class().span_count;
        if self.slots(slot.node, kind).len() > 4 * worth {
            self.lay_out_anew(slot.node, kind);
        }
    }

    /// Moves the node's slots of one kind to a new range in which every list has spare room.
    ///
    /// The room follows the size of the whole range, not of the one list, so that pushes pay for
    /// the move even when they alternate between a long list and a short one.
    fn lay_out_anew(&mut self, id: NodeId, kind: FieldKind) {
        let used = self.node(id).slot_count(kind);
        let header = self.rows.header(id);
        let store = self.rows.store_mut(header.class_number());
        let class = store.class;
        let lists = class.fields_of(kind).filter(|field| field.is_list());
        let list_count = lists.clone().count();
        let spare = (used / list_count).max(MIN_SPARE);
        let len = used + spare * list_count;

        let table = self.tables.links_mut(kind);
        table.cover(id.index() + 1);
        let start = table.allocate(id, len);
        let (spans, _) = store.split_mut(header.row());
        let mut from = table.head(id).start as usize;
        let mut to = start;
        for field in class.fields() {
            let field_len = offsets(field, kind, spans).len();
            for offset in 0..field_len {
                table.move_slot(from + offset, to + offset);
            }
            from += room(field, kind, spans);
            if field.kind() == kind && field.is_list() {
                spans[field.layout(kind).span as usize].capacity = (field_len + spare) as u32;
            }
            to += room(field, kind, spans);
        }
        debug_assert_eq!(to, start + len);
        table.set_range(id, start, len);
    }
}
