//! The primitives on all edges of one node.

use std::ops::Range;

use super::nodes::NodeFacts;
use crate::schema::{ClassNumber, FieldKind, NodeId, Parts, walk_ports};
use crate::storage::Storage;
use crate::storage::guide::{Guide, Guides};
use crate::storage::links::RangeFate;
use crate::storage::log::Undo;
use crate::storage::tables::Linker;

impl Storage {
    /// Enters all edges of a stored struct in the tables.
    pub fn link(&mut self, id: NodeId) {
        let header = self.rows.header(id);
        self.link_rows(header.class_number(), header.row()..header.row() + 1);
    }

    /// Likewise for several structs of one class.
    #[inline(always)]
    pub(super) fn link_rows(&mut self, number: ClassNumber, rows: Range<usize>) {
        let id_bound = self.rows.headers().len();
        let store = self.rows.store_mut(number);
        let class = store.class;
        if !class.may_have_edges() {
            return;
        }
        for row in rows {
            let id = store.ids[row];
            let (spans, column) = store.split_mut(row);
            let mut linker = Linker {
                tables: &mut self.tables,
                class,
                spans,
                id,
                id_bound,
            };
            let needs_guide = column.link(row, &mut linker);
            let may_have_stale_guide = class.is_nested() && !self.guides.is_empty();
            if needs_guide || may_have_stale_guide {
                guide_anew(&mut self.guides, id, column.parts(row));
            }
            self.log.keep(|| Undo::Linked(id));
        }
    }

    #[inline(never)]
    pub(super) fn guide_anew(&mut self, id: NodeId) {
        let header = self.rows.header(id);
        let column = &self.rows.store(header.class_number()).column;
        guide_anew(&mut self.guides, id, column.parts(header.row()));
    }

    /// Few graphs have any guide, so that is asked first.
    #[inline(always)]
    pub(super) fn drop_guide(&mut self, id: NodeId) {
        if !self.guides.is_empty() {
            remove_guide(&mut self.guides, id);
        }
    }

    /// Takes all of the node's own edges out of the tables. The struct keeps them.
    #[inline(always)]
    pub fn unlink(&mut self, id: NodeId) {
        self.unlink_as(self.node(id).into(), RangeFate::Keep);
    }

    #[inline(always)]
    pub(super) fn unlink_as(&mut self, node: NodeFacts, fate: RangeFate) {
        if node.may_have_children {
            self.orphan_children(node.id, None);
        }
        self.unlink_ranges(node.id, fate);
    }

    #[inline(always)]
    pub(super) fn unlink_ranges(&mut self, id: NodeId, fate: RangeFate) {
        if !self.log.is_quiet() {
            return self.unlink_ranges_logged(id, fate);
        }
        self.tables.unlink_range(id, FieldKind::Input, fate);
        self.tables.unlink_range(id, FieldKind::Successor, fate);
    }

    #[inline(never)]
    fn unlink_ranges_logged(&mut self, id: NodeId, fate: RangeFate) {
        for kind in FieldKind::LINKED {
            for table_slot in self.tables.links(kind).head(id).slots() {
                self.unlink_slot(kind, table_slot);
            }
            if fate == RangeFate::Release {
                self.tables.release_range(id, kind);
            }
        }
        self.log.keep(|| Undo::Unlinked(id));
    }

    /// The children are those in `backup`, or else in the struct.
    pub(super) fn orphan_children(&mut self, id: NodeId, backup: Option<&dyn Parts>) {
        let mut children = std::mem::take(&mut self.scratch_children);
        match backup {
            Some(backup) => walk_ports(backup, self.node(id).class().fields(), |leaf, port| {
                if leaf.field.kind() == FieldKind::Child {
                    port.push_targets(&mut children);
                }
            }),
            None => self.node(id).push_children(&mut children),
        }
        for &child in &children {
            self.orphan_child(child, id);
        }
        children.clear();
        self.scratch_children = children;
    }
}

#[cold]
fn remove_guide(guides: &mut Guides, id: NodeId) {
    guides.remove(&id);
}

#[inline(never)]
fn guide_anew(guides: &mut Guides, id: NodeId, node: &dyn Parts) {
    match Guide::of(node) {
        Some(guide) => _ = guides.insert(id, guide),
        None if guides.is_empty() => {}
        None => remove_guide(guides, id),
    }
}
