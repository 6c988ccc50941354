//! The primitives that change what slots hold.

use std::ops::Range;

use crate::schema::{FieldKind, Leaf, NodeId, PartMut, Port};
use crate::storage::guide::find_port_mut;
use crate::storage::links::NONE;
use crate::storage::log::{RangeSlot, Undo};
use crate::storage::spans::field_at;
use crate::storage::{Event, Slot, Storage};

impl Storage {
    /// It does nothing if the slot holds `target` already.
    pub fn set_slot(&mut self, slot: Slot, target: Option<NodeId>) {
        let kind = slot.kind();
        let port = self.port_mut(slot.node, slot.leaf);
        let former = port.replace_target(slot.index, target);
        if former == target {
            return;
        }
        if kind.is_linked() {
            let table_slot = self.node(slot.node).table_slot(slot);
            self.unlink_slots(kind, table_slot..table_slot + 1);
            self.link_slot(kind, table_slot, target);
        } else {
            if let Some(child) = former {
                self.orphan_child(child, slot.node);
            }
            self.adopt(slot, target);
        }
        self.note_change(slot.node, Event::EdgeChanged(slot.node));
        self.log.keep(|| Undo::SlotSet { slot, former });
    }

    #[inline(always)]
    pub(super) fn port_mut(&mut self, id: NodeId, leaf: Leaf) -> &mut dyn Port {
        let header = self.rows.header(id);
        let column = &mut self.rows.store_mut(header.class_number()).column;
        let node = column.parts_mut(header.row());
        if leaf.top.kind() == FieldKind::Nested {
            return find_port_mut(node, &self.guides, id, leaf.number);
        }
        match node.__part_mut(leaf.field.index()) {
            PartMut::Port(port) => port,
            _ => unreachable!("only an edge field has slots"),
        }
    }

    /// Points an empty slot of a table at `target`.
    #[inline]
    pub(super) fn link_slot(&mut self, kind: FieldKind, table_slot: usize, target: Option<NodeId>) {
        let table = self.tables.links_mut(kind);
        if let Some(target) = target {
            table.cover(target.index() + 1);
            table.incoming_lists().link(table_slot, target);
        }
    }

    /// Empties some slots of a table.
    #[inline(always)]
    pub(super) fn unlink_slots(&mut self, kind: FieldKind, table_slots: Range<usize>) {
        if self.log.is_journalled() || self.log.wants_all() {
            return table_slots.for_each(|slot| self.unlink_slot_logged(kind, slot));
        }
        let mut incoming = self.tables.links_mut(kind).incoming_lists();
        for slot in table_slots {
            incoming.unlink(slot);
        }
    }

    #[inline(never)]
    fn unlink_slot_logged(&mut self, kind: FieldKind, table_slot: usize) {
        if self.log.is_journalled() {
            self.keep_place_among_incoming(kind, table_slot);
        }
        let former = self
            .tables
            .links_mut(kind)
            .incoming_lists()
            .unlink(table_slot);
        if self.log.wants_all()
            && kind == FieldKind::Input
            && let Some(input) = former
            && self.incoming_count(input, kind) == 0
        {
            self.log.events.push(Event::Unused(input));
        }
    }

    /// Passes go by the order of uses, so a rollback must bring that back too.
    fn keep_place_among_incoming(&mut self, kind: FieldKind, table_slot: usize) {
        let table = self.tables.links(kind);
        if table.targets[table_slot].is_none() {
            return;
        }
        let in_range = |table_slot| {
            let (id, offset) = table.owner(table_slot);
            let node = self.node(id);
            let found = field_at(node.class().fields(), kind, node.spans(), offset);
            let (field, inner) = found.expect("each slot in a range belongs to a field");
            RangeSlot {
                node: id,
                field: field.index() as u32,
                offset_in_field: inner as u32,
            }
        };
        let undo = Undo::LeftIncoming {
            kind,
            slot: in_range(table_slot),
            previous: table.previous(table_slot).map(in_range),
        };
        self.log.keep(|| undo);
    }

    #[inline]
    pub(super) fn adopt(&mut self, slot: Slot, child: Option<NodeId>) {
        if let Some(child) = child {
            let leaf = slot.leaf.number;
            self.tables.adopt(child, slot.node, leaf, slot.index);
        }
    }

    #[inline(always)]
    pub(super) fn orphan_child(&mut self, child: NodeId, parent: NodeId) {
        self.tables.orphan(child, parent);
        if self.is_indexed(child) {
            self.log.events.push(Event::Orphaned(child));
        }
    }

    /// Points every input, or every successor, that holds `old` at `new`. The structs are written
    /// one by one, but the incoming list moves whole.
    #[inline]
    pub fn move_incoming(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        if self.incoming_count(old, kind) == 0 {
            return;
        }
        self.write_incoming_structs(kind, old, new);
        self.tables.links_mut(kind).move_incoming(old, new);
        if kind == FieldKind::Input && self.log.wants_all() {
            self.log.events.push(Event::Unused(old));
        }
    }

    fn write_incoming_structs(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        let mut next = self.tables.links(kind).head(old).first;
        while next != NONE {
            let link = self.tables.links(kind).links[next as usize];
            let slot = self.node(link.source).slot_in_table(kind, next as usize);
            let port = self.port_mut(slot.node, slot.leaf);
            let former = port.replace_target(slot.index, Some(new));
            self.note_change(slot.node, Event::EdgeChanged(slot.node));
            // Undone from the last to the first, each goes to the front of the list of `old`.
            self.log.keep(|| Undo::SlotSet { slot, former });
            next = link.next;
        }
    }
}
