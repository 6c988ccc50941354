//! The primitives that change what slots hold.

use crate::schema::{FieldKind, Leaf, NodeId, PartMut, Port};
use crate::storage::guide::{Guides, find_port_mut};
use crate::storage::log::{Log, RangeSlot, StructSlot, Undo};
use crate::storage::rows::store_in;
use crate::storage::spans::field_at;
use crate::storage::{Event, FixedSlot, Slot, Storage, Store};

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
        let header = self.rows.header(slot.node);
        let store = self.rows.store_mut(header.class_number());
        let is_indexed = store.is_indexed;
        let former;
        if kind.is_linked() {
            let start = self.tables.links(kind).head(slot.node).start as usize;
            let table_slot = start + store.offset_of(header.row(), slot);
            former = write_struct(store, header.row(), &self.guides, slot, target);
            self.relink_slot(kind, table_slot, target);
        } else {
            former = write_struct(store, header.row(), &self.guides, slot, target);
            if let Some(child) = former {
                self.orphan_child(child, slot.node);
            }
            self.adopt(slot, target);
        }
        self.note_set(slot.into(), former, is_indexed);
    }

    /// As [`set_slot`](Self::set_slot), with less to look up. It does nothing if the slot holds
    /// `target` already.
    #[inline(always)]
    pub fn set_fixed_slot(
        &mut self,
        node: NodeId,
        kind: FieldKind,
        slot: FixedSlot,
        target: Option<NodeId>,
    ) {
        let header = self.rows.header(node);
        let store = self.rows.store_mut(header.class_number());
        let is_indexed = store.is_indexed;
        let FixedSlot {
            field,
            index,
            offset,
        } = slot;
        let column = &mut store.column;
        let former = column.replace_target(header.row(), field.into(), index.into(), target);
        if former == target {
            return;
        }
        let start = self.tables.links(kind).head(node).start;
        self.relink_slot(kind, (start + offset) as usize, target);
        let slot = StructSlot {
            node,
            leaf: field.into(),
            index: index.into(),
        };
        self.note_set(slot, former, is_indexed);
    }

    #[inline(always)]
    fn note_set(&mut self, slot: StructSlot, former: Option<NodeId>, is_indexed: bool) {
        self.clock.tick();
        let undo = || Undo::SlotSet { slot, former };
        self.log
            .record(is_indexed, Event::EdgeChanged(slot.node), undo);
    }

    #[inline(always)]
    fn relink_slot(&mut self, kind: FieldKind, table_slot: usize, target: Option<NodeId>) {
        if let Some(target) = target
            && self.log.is_quiet()
        {
            let table = self.tables.links_mut(kind);
            table.cover(target.index() + 1);
            let mut incoming = table.incoming_lists();
            incoming.unlink(table_slot);
            incoming.link(table_slot, target);
        } else {
            self.unlink_slot(kind, table_slot);
            self.link_slot(kind, table_slot, target);
        }
    }

    #[inline(always)]
    pub(super) fn port_mut(&mut self, id: NodeId, leaf: Leaf) -> &mut dyn Port {
        let header = self.rows.header(id);
        let column = &mut self.rows.store_mut(header.class_number()).column;
        let node = column.parts_mut(header.row());
        if leaf.top.kind() == FieldKind::Nested {
            return find_port_mut(node, self.guides.get(&id), leaf.number);
        }
        match node.__part_mut(leaf.field.index()) {
            PartMut::Port(port) => port,
            _ => unreachable!("only an edge field has slots"),
        }
    }

    /// Points an empty slot of a table at `target`.
    pub(super) fn link_slot(&mut self, kind: FieldKind, table_slot: usize, target: Option<NodeId>) {
        let table = self.tables.links_mut(kind);
        if let Some(target) = target {
            table.cover(target.index() + 1);
            table.incoming_lists().link(table_slot, target);
        }
    }

    /// Empties a slot of a table.
    pub(super) fn unlink_slot(&mut self, kind: FieldKind, table_slot: usize) {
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
    #[inline(never)]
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

    #[inline(always)]
    pub(super) fn adopt(&mut self, slot: Slot, child: Option<NodeId>) {
        if let Some(child) = child {
            let leaf = slot.leaf.number;
            self.tables.adopt(child, slot.node, leaf, slot.index);
        }
    }

    #[inline(always)]
    pub(super) fn orphan_child(&mut self, child: NodeId, parent: NodeId) {
        self.tables.orphan(child, parent);
        if self.log.has_indexed_class && self.node(child).store().is_indexed {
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

    /// The structs are written one by one, but the incoming list moves whole.
    fn move_some_incoming(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        let is_quiet = self.log.is_quiet();
        let (headers, stores) = self.rows.split_mut();
        let mut rewrite = Rewrite {
            guides: &self.guides,
            log: &mut self.log,
            kind,
            old,
            new,
        };
        let table = self.tables.links_mut(kind);
        table.move_incoming(old, new, |source, offset| {
            let header = headers[source.index()];
            let store = store_in(stores, header.class_number());
            if is_quiet
                && !store.is_indexed
                && let Some(slot) = store.class.leading_slot(kind, offset)
            {
                // The usual case, in which nobody needs to know more about the slot.
                let column = &mut store.column;
                column.replace_target(header.row(), slot.field, slot.index, Some(new));
            } else {
                rewrite.any_slot(store, header.row(), source, offset);
            }
        });
        self.clock.tick();
        if kind == FieldKind::Input && self.log.wants_all() {
            self.log.events.push(Event::Unused(old));
        }
    }
}

/// Writes `new` for `old` in the structs, as an incoming list moves.
struct Rewrite<'a> {
    guides: &'a Guides,
    log: &'a mut Log,
    kind: FieldKind,
    old: NodeId,
    new: NodeId,
}

impl Rewrite<'_> {
    #[inline(never)]
    fn any_slot(&mut self, store: &mut Store, row: usize, source: NodeId, offset: usize) {
        let slot = store.slot_at(row, self.guides, source, self.kind, offset);
        let slot = slot.expect("each slot in a range belongs to a field");
        write_struct(store, row, self.guides, slot, Some(self.new));
        self.log.note(store.is_indexed, Event::EdgeChanged(source));
        // Undone from the last to the first, each goes to the front of the incoming list of `old`.
        self.log.keep(|| Undo::SlotSet {
            slot: slot.into(),
            former: Some(self.old),
        });
    }
}

/// Returns what the slot held.
#[inline(always)]
fn write_struct(
    store: &mut Store,
    row: usize,
    guides: &Guides,
    slot: Slot,
    target: Option<NodeId>,
) -> Option<NodeId> {
    let Slot { node, leaf, index } = slot;
    if leaf.top.kind() == FieldKind::Nested {
        let port = find_port_mut(store.column.parts_mut(row), guides.get(&node), leaf.number);
        return port.replace_target(index, target);
    }
    store
        .column
        .replace_target(row, leaf.field.index(), index, target)
}
