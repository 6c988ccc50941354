//! Rolling back: each primitive is reversed by another, the last one first.

use crate::schema::{FieldKind, Handover};
use crate::storage::log::{RangeSlot, Undo};
use crate::storage::{Slot, Storage};

/// The start of a transaction.
#[must_use]
pub struct Savepoint {
    /// The length of the journal, if there was one.
    outer_len: Option<usize>,
    moment: u64,
    control_moment: u64,
}

impl Storage {
    #[inline]
    pub fn is_in_transaction(&self) -> bool {
        self.log.is_journalled()
    }

    pub fn begin(&mut self) -> Savepoint {
        let outer = self.log.swap_journal(None);
        let outer_len = outer.as_ref().map(Vec::len);
        self.log.swap_journal(Some(outer.unwrap_or_default()));
        Savepoint {
            outer_len,
            moment: self.moment(),
            control_moment: self.control_moment(),
        }
    }

    /// The outermost transaction drops the structs that were removed inside it.
    pub fn commit(&mut self, savepoint: Savepoint) {
        if savepoint.outer_len.is_none() {
            drop(self.log.swap_journal(None));
        }
    }

    /// Only indexed classes get events about this.
    pub fn roll_back(&mut self, savepoint: Savepoint) {
        let mut journal = self.log.swap_journal(None).expect("a transaction is open");
        let wanted_all = self.log.set_wants_all(false);
        for undo in journal.drain(savepoint.outer_len.unwrap_or(0)..).rev() {
            self.undo(undo);
        }
        self.log.set_wants_all(wanted_all);
        self.log.swap_journal(savepoint.outer_len.map(|_| journal));
        self.clock.rewind(savepoint.moment);
        self.tables.control.rewind(savepoint.control_moment);
    }

    fn undo(&mut self, undo: Undo) {
        match undo {
            Undo::Claimed(id) => {
                self.remove_unlinked(id);
                self.undone += 1;
            }
            Undo::Vacated {
                id,
                class,
                mut former,
            } => {
                // The struct's edges come back in a step of their own.
                let id = self.stamped(id);
                self.add_unlinked(id, class, |column| former.swap_remove(0, Some(column)));
            }
            Undo::Exchanged {
                id,
                class,
                mut former,
            } => {
                let (column, newer) = self.claim_other_row(id, class);
                former.swap_remove(0, Some(column));
                self.rows.vacate(newer, None);
            }
            Undo::EditedInPlace { id, mut former } => {
                self.hand_over_skipped(id, former.parts_mut(0), Handover::SwapUnclonable);
                let header = self.rows.header(id);
                let column = self.column_mut(header.class_number());
                former.swap_remove(0, Some(&mut *column));
                column.swap_remove(header.row(), None);
                if self.node(id).class().is_nested() {
                    self.guide_anew(id);
                }
                self.note_data_change(id);
            }
            Undo::Linked(id) => self.unlink(id),
            Undo::Unlinked(id) => self.link(id),
            Undo::SlotSet { slot, former } => self.set_slot(slot, former),
            Undo::SlotInserted(slot) => _ = self.remove_slot(slot),
            Undo::SlotRemoved { slot, next, former } => {
                let Slot { node, leaf, index } = slot;
                let before = next.map(|index| index as usize);
                let inserted = self.insert_slot(node, leaf, before, former);
                debug_assert_eq!(inserted.index, index);
            }
            Undo::LeftIncoming {
                kind,
                slot,
                previous,
            } => {
                let slot = self.resolve_in_table(kind, slot);
                let previous = previous.map(|slot| self.resolve_in_table(kind, slot));
                self.tables.links_mut(kind).reorder(slot, previous);
            }
            Undo::Located { id, former } => self.set_location(id, former),
            Undo::Compacted(before) => self.uncompact(*before),
        }
    }

    fn resolve_in_table(&self, kind: FieldKind, slot: RangeSlot) -> usize {
        let node = self.node(slot.node);
        let field = &node.class().fields()[slot.field as usize];
        node.table_range(field, kind).start + slot.offset_in_field as usize
    }
}
