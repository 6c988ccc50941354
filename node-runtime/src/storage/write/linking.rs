//! The primitives on all edges of one node.

use crate::schema::{FieldKind, NodeId, Parts, walk_ports};
use crate::storage::Storage;
use crate::storage::column::Task;
use crate::storage::guide::Guide;
use crate::storage::log::Undo;
use crate::storage::tables::Linker;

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
        let id = store.ids[header.row()];
        let (spans, column) = store.split_mut(header.row());
        let mut linker = Linker {
            tables: &mut self.tables,
            class,
            spans,
            id,
            id_bound,
            needs_guide: false,
        };
        column.run(header.row(), Task::Link(&mut linker));
        if linker.needs_guide {
            self.guide_anew(id);
        } else if class.is_nested() {
            self.drop_guide(id);
        }
        self.log.keep(|| Undo::Linked(id));
    }

    pub(super) fn guide_anew(&mut self, id: NodeId) {
        match Guide::of(self.node(id).parts()) {
            Some(guide) => _ = self.guides.insert(id, guide),
            None => self.drop_guide(id),
        }
    }

    /// Few graphs have any guide, so that is asked first.
    #[inline]
    pub(super) fn drop_guide(&mut self, id: NodeId) {
        if !self.guides.is_empty() {
            self.remove_guide(id);
        }
    }

    #[cold]
    fn remove_guide(&mut self, id: NodeId) {
        self.guides.remove(&id);
    }

    /// Takes all of the node's own edges out of the tables. The struct keeps them.
    #[inline]
    pub fn unlink(&mut self, id: NodeId) {
        if self.node(id).may_have_children() {
            self.orphan_children(id, None);
        }
        self.unlink_ranges(id);
    }

    /// Empties the node's inputs and successors. It keeps their ranges.
    #[inline(always)]
    pub(super) fn unlink_ranges(&mut self, id: NodeId) {
        for kind in FieldKind::LINKED {
            let range = self.tables.links(kind).head(id).slots();
            if !range.is_empty() {
                self.unlink_slots(kind, range);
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
