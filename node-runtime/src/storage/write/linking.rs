//! The primitives on all edges of one node.

use std::ops::Range;

use super::nodes::NodeFacts;
use crate::schema::{FieldKind, NodeClass, NodeId};
use crate::storage::log::Undo;
use crate::storage::outline::Outline;
use crate::storage::tables::Linker;
use crate::storage::{EdgeBackup, Storage};

/// What becomes of the ranges that unlinking empties.
#[derive(Clone, Copy, PartialEq)]
pub enum Ranges {
    Keep,
    Release,
}

impl Storage {
    /// Enters all edges of a stored struct in the tables.
    pub fn link(&mut self, id: NodeId) {
        let id_bound = self.rows.headers().len();
        let header = self.rows.header(id);
        let store = self.rows.store_mut(header.class_number());
        let class = store.class;
        if !class.may_have_edges() {
            return;
        }
        let (spans, column) = store.split_mut(header.row());
        let mut linker = Linker {
            tables: &mut self.tables,
            class,
            spans,
            id,
            id_bound,
        };
        let needs_outline = column.link(header.row(), &mut linker);
        self.finish_linking(id, class, needs_outline);
    }

    #[inline(always)]
    pub(super) fn finish_linking(&mut self, id: NodeId, class: &NodeClass, needs_outline: bool) {
        if needs_outline || (class.is_nested() && !self.outlines.is_empty()) {
            self.outline_anew(id);
        }
        if class.may_have_edges() {
            self.log.keep(|| Undo::Linked(id));
        }
    }

    #[inline(never)]
    pub(super) fn outline_anew(&mut self, id: NodeId) {
        match Outline::of(self.node(id).parts()) {
            Some(outline) => _ = self.outlines.insert(id, outline),
            None if self.outlines.is_empty() => {}
            None => _ = self.outlines.remove(&id),
        }
    }

    /// Takes all of the node's own edges out of the tables. The struct keeps them.
    #[inline(always)]
    pub fn unlink(&mut self, id: NodeId) {
        self.unlink_as(self.node(id).into(), Ranges::Keep);
    }

    #[inline(always)]
    pub(super) fn unlink_as(&mut self, node: NodeFacts, ranges: Ranges) {
        if !node.class.may_have_edges() {
            return;
        }
        if node.may_have_children {
            self.orphan_children(node.id, None);
        }
        self.unlink_ranges(node.id, ranges);
    }

    #[inline(always)]
    pub(super) fn unlink_ranges(&mut self, id: NodeId, ranges: Ranges) {
        self.unlink_range(id, FieldKind::Input, ranges);
        self.unlink_range(id, FieldKind::Successor, ranges);
        self.log.keep(|| Undo::Unlinked(id));
    }

    #[inline(always)]
    fn unlink_range(&mut self, id: NodeId, kind: FieldKind, ranges: Ranges) {
        let slots = self.tables.links(kind).head(id).slots();
        if slots.is_empty() {
            return;
        }
        if self.log.is_quiet() {
            let mut lists = self.tables.links_mut(kind).lists();
            for slot in slots {
                lists.unlink(slot);
            }
        } else {
            self.unlink_slots(kind, slots);
        }
        if ranges == Ranges::Release {
            self.tables.links_mut(kind).release(id);
        }
    }

    #[inline(never)]
    fn unlink_slots(&mut self, kind: FieldKind, slots: Range<usize>) {
        for slot in slots {
            self.unlink_slot(kind, slot);
        }
    }

    /// The children are those in `backup`, or else in the struct.
    pub(super) fn orphan_children(&mut self, id: NodeId, backup: Option<&EdgeBackup>) {
        let mut children = std::mem::take(&mut self.children);
        match backup {
            Some(backup) => backup.push_children(&mut children),
            None => self.node(id).push_children(&mut children),
        }
        for &child in &children {
            self.orphan_child(child, id);
        }
        children.clear();
        self.children = children;
    }
}
