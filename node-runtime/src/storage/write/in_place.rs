//! Editing a struct in place, as `Graph::update` does.
//!
//! It starts with `struct_mut`. One of `keep_edges`, `relink` and `restore_edges` must follow, and
//! then `note_data_change` if the data may have changed.

use crate::schema::{FieldKind, Leaf, Node, NodeClass, NodeId, Port, port_slots, walk_ports};
use crate::storage::links::RangeFate;
use crate::storage::log::Undo;
use crate::storage::{Column, EdgeBackup, Event, Storage};

impl Storage {
    /// The struct, and inside a transaction a copy of it, to be passed on to the next step.
    #[inline]
    pub fn struct_mut<T: Node>(&mut self, id: NodeId) -> (&mut T, Original) {
        let (column, row, original) = self.row_mut(id);
        (&mut column.structs_mut().as_mut_slice()[row], original)
    }

    #[inline]
    fn row_mut(&mut self, id: NodeId) -> (&mut dyn Column, usize, Original) {
        let header = self.rows.header(id);
        let copy = self.log.is_journalled().then(|| self.copy_struct(id));
        let column = self.column_mut(header.class_number());
        (column, header.row(), Original(copy))
    }

    fn copy_struct(&self, id: NodeId) -> Box<dyn Column> {
        let node = self.node(id);
        let mut copy = (node.class().new_column)();
        copy.push_copies(Some(&*node.store().column), &[node.row() as u32], None);
        copy
    }

    /// The edges are as they were.
    #[inline]
    pub fn keep_edges(&mut self, id: NodeId, class: &NodeClass, original: Original) {
        if class.is_nested() {
            self.guide_anew(id);
        }
        self.keep_original(id, original);
    }

    /// Brings the tables in line with the struct.
    pub fn relink(&mut self, id: NodeId, backup: &EdgeBackup, original: Original) {
        let control_moment = self.control_moment();
        self.orphan_children(id, Some(backup));
        self.unlink_ranges(id, RangeFate::Keep);
        self.keep_original(id, original);
        self.link(id);
        // All edges were entered anew, but perhaps only inputs have changed.
        if self.control_moment() != control_moment && self.has_same_control(id, backup) {
            self.tables.control.rewind(control_moment);
        }
        self.note_change(id, Event::EdgeChanged(id));
    }

    /// Whether the node has the same successors in the same fields, and the same children among
    /// those that have successor slots.
    fn has_same_control(&self, id: NodeId, backup: &EdgeBackup) -> bool {
        let is_branch = |child| !self.slots(child, FieldKind::Successor).is_empty();
        let control_part = |(leaf, target): (Leaf, Option<NodeId>)| {
            let counts = match leaf.field.kind() {
                FieldKind::Successor => true,
                FieldKind::Child => target.is_some_and(is_branch),
                _ => false,
            };
            counts.then_some((leaf.top, leaf.field, target))
        };
        let mut before = backup.all_slots().filter_map(control_part);
        let mut is_same = true;
        let mut compare = |leaf, port: &dyn Port| {
            for (_, target) in port_slots(port) {
                let part = control_part((leaf, target));
                is_same &= part.is_none() || part == before.next();
            }
        };
        let node = self.node(id);
        walk_ports(node.parts(), node.class().fields(), &mut compare);
        is_same && before.next().is_none()
    }

    /// Brings the struct in line with the tables.
    pub fn restore_edges(&mut self, id: NodeId, backup: &mut EdgeBackup, original: Original) {
        let header = self.rows.header(id);
        let store = self.rows.store_mut(header.class_number());
        backup.restore(store.column.parts_mut(header.row()), store.class.fields());
        self.keep_original(id, original);
    }

    #[inline]
    fn keep_original(&mut self, id: NodeId, Original(copy): Original) {
        if let Some(former) = copy {
            self.log.keep(|| Undo::EditedInPlace { id, former });
        }
    }

    #[inline]
    pub fn note_data_change(&mut self, id: NodeId) {
        self.note_change(id, Event::DataChanged(id));
    }

    #[inline]
    pub(super) fn note_change(&mut self, id: NodeId, event: Event) {
        self.clock.tick();
        let is_indexed = self.log.has_indexed_class && self.node(id).store().is_indexed;
        self.log.note(is_indexed, event);
    }
}

/// A struct as it was before it was edited in place, if a transaction needs that.
#[must_use]
pub struct Original(Option<Box<dyn Column>>);
