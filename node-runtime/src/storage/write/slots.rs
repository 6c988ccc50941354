//! The primitives that change what slots hold.

use crate::schema::{FieldKind, Leaf, NodeId, PartMut, Port};
use crate::storage::log::{RangeSlot, StructSlot, Undo};
use crate::storage::outline::find_port_mut;
use crate::storage::spans::field_at;
use crate::storage::{Event, Slot, Storage};

impl From<Slot> for StructSlot {
    #[inline]
    fn from(slot: Slot) -> Self {
        StructSlot {
            node: slot.node,
            leaf: slot.leaf.number,
            index: slot.index as u32,
        }
    }
}

impl Storage {
    #[inline(always)]
    pub fn set_slot(&mut self, slot: Slot, target: Option<NodeId>) {
        let kind = slot.kind();
        if kind.is_linked() {
            let table_slot = self.node(slot.node).table_slot(slot);
            self.unlink_slot(kind, table_slot);
            self.link_slot(kind, table_slot, target);
        }
        let former = self.write_struct(slot, target);
        if kind == FieldKind::Child {
            if let Some(child) = former {
                self.release_child(child, slot.node);
            }
            self.adopt(slot, target);
        }
        self.note_change(slot.node, Event::EdgeChanged(slot.node));
        self.log.keep(|| Undo::SlotSet {
            slot: slot.into(),
            former,
        });
    }

    /// Returns what the slot held.
    #[inline(always)]
    fn write_struct(&mut self, slot: Slot, target: Option<NodeId>) -> Option<NodeId> {
        if slot.leaf.top.kind() == FieldKind::Nested {
            let port = self.port_mut(slot.node, slot.leaf);
            return port.replace_target(slot.index, target);
        }
        let header = self.rows.header(slot.node);
        let column = self.column_mut(header.class());
        column.replace_target(header.row(), slot.leaf.field.index(), slot.index, target)
    }

    pub(super) fn port_mut(&mut self, id: NodeId, leaf: Leaf) -> &mut dyn Port {
        let header = self.rows.header(id);
        let column = &mut self.rows.store_mut(header.class()).column;
        let node = column.parts_mut(header.row());
        if leaf.top.kind() == FieldKind::Nested {
            return find_port_mut(node, self.outlines.get(&id), leaf.number);
        }
        match node.__part_mut(leaf.field.index()) {
            PartMut::Port(port) => port,
            _ => unreachable!("only an edge field has slots"),
        }
    }

    /// Points an empty slot of a table at `target`.
    #[inline(always)]
    pub(super) fn link_slot(&mut self, kind: FieldKind, slot: usize, target: Option<NodeId>) {
        let table = self.tables.links_mut(kind);
        if let Some(target) = target {
            table.cover(target.index() + 1);
            table.lists().link(slot, target);
        }
    }

    /// Empties a slot of a table.
    #[inline(always)]
    pub(super) fn unlink_slot(&mut self, kind: FieldKind, slot: usize) {
        if self.log.is_journalled() {
            self.keep_place_in_list(kind, slot);
        }
        let former = self.tables.links_mut(kind).lists().unlink(slot);
        if self.log.wants_all
            && kind == FieldKind::Input
            && let Some(input) = former
            && self.incoming_count(input, kind) == 0
        {
            self.log.events.push(Event::Unused(input));
        }
    }

    /// Passes go by the order of uses, so a rollback must bring that back too.
    #[inline(never)]
    fn keep_place_in_list(&mut self, kind: FieldKind, slot: usize) {
        let table = self.tables.links(kind);
        if table.targets[slot].is_none() {
            return;
        }
        let in_range = |slot| {
            let (id, offset) = table.owner(slot);
            let node = self.node(id);
            let found = field_at(node.class().fields(), kind, node.spans(), offset);
            let (field, inner) = found.expect("each slot in a range belongs to a field");
            RangeSlot {
                node: id,
                field: field.index() as u32,
                offset: inner as u32,
            }
        };
        let undo = Undo::LeftList {
            kind,
            slot: in_range(slot),
            previous: table.previous(slot).map(in_range),
        };
        self.log.keep(|| undo);
    }

    #[inline(always)]
    pub(super) fn adopt(&mut self, slot: Slot, child: Option<NodeId>) {
        if let Some(child) = child {
            let leaf = slot.leaf.number;
            self.tables.adopt(child, slot.node, leaf, slot.index);
        }
    }

    #[inline(always)]
    pub(super) fn release_child(&mut self, child: NodeId, parent: NodeId) {
        self.tables.release(child, parent);
        // The child may be gone already, if a set of nodes is being removed.
        if self.log.has_watched_class && self.find(child).is_some_and(|it| it.store().is_watched) {
            self.log.events.push(Event::Orphaned(child));
        }
    }

    /// Points every input, or every successor, that holds `old` at `new`.
    #[inline(always)]
    pub fn move_incoming(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        if self.incoming_count(old, kind) > 0 {
            self.move_some_incoming(kind, old, new);
        }
    }

    /// The structs are written one by one, but the list moves whole.
    fn move_some_incoming(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        let mut table = std::mem::take(self.tables.links_mut(kind));
        table.move_incoming(old, new, |source, offset| {
            let node = self.node(source);
            let is_watched = node.store().is_watched;
            let slot = node.slot_at(kind, offset);
            self.write_struct(slot, Some(new));
            self.log.note(is_watched, Event::EdgeChanged(source));
            // Undone from the last to the first, each goes to the front of the list of `old`.
            self.log.keep(|| Undo::SlotSet {
                slot: slot.into(),
                former: Some(old),
            });
        });
        *self.tables.links_mut(kind) = table;
        self.clock.tick();
        if kind == FieldKind::Input {
            self.log.note(false, Event::Unused(old));
        }
    }
}
