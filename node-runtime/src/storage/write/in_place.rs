//! Editing a struct in place, as `Graph::update` does.
//!
//! It starts with `back_up` and `struct_mut`. Either `restore` follows, or else `accept` and, if
//! the data may have changed, `note_data_change`.

use crate::schema::{
    Field, FieldKind, Handover, Leaf, Node, NodeId, Parts, hand_over_skipped, port_slots,
    walk_ports,
};
use crate::storage::log::Undo;
use crate::storage::{ChangedEdges, Column, Event, Storage};

impl Storage {
    #[inline]
    pub fn struct_mut<T: Node>(&mut self, id: NodeId) -> &mut T {
        let header = self.rows.header(id);
        self.column_mut(header.class_number())
            .struct_mut(header.row())
    }

    /// A copy of the struct that has its `skip` fields too, as far as they can be cloned.
    #[inline]
    pub fn back_up<T: Node>(&mut self, id: NodeId) -> T {
        let mut backup = self.struct_mut::<T>(id).__copy();
        self.hand_over_skipped(id, &mut backup, Handover::Clone);
        backup
    }

    /// Takes back the edit, of which the tables have not heard.
    pub fn restore<T: Node>(&mut self, id: NodeId, mut backup: T) {
        self.hand_over_skipped(id, &mut backup, Handover::SwapUnclonable);
        *self.struct_mut(id) = backup;
    }

    /// From the node's struct to a copy of it.
    pub(super) fn hand_over_skipped(&mut self, id: NodeId, copy: &mut dyn Parts, how: Handover) {
        let header = self.rows.header(id);
        let store = self.rows.store_mut(header.class_number());
        if store.has_skipped_fields {
            hand_over_skipped(copy, store.column.parts_mut(header.row()), how);
        }
    }

    /// Brings the tables in line with the edited struct.
    #[inline]
    pub fn accept<T: Node>(&mut self, id: NodeId, backup: T, changed: ChangedEdges) {
        let unlinked = self.unlink_former(id, &backup, changed);
        if self.log.is_journalled() {
            self.keep_former(id, Box::new(vec![backup]));
        }
        if let Some(unlinked) = unlinked {
            self.link_edited(id, unlinked);
        }
    }

    fn unlink_former(
        &mut self,
        id: NodeId,
        former: &dyn Parts,
        changed: ChangedEdges,
    ) -> Option<Unlinked> {
        let has_same_control = match changed {
            ChangedEdges::None => return None,
            ChangedEdges::Inputs => true,
            ChangedEdges::Any => {
                self.control_of(id, former) == self.control_of(id, self.node(id).parts())
            }
        };
        let control_moment = has_same_control.then(|| self.control_moment());
        if self.node(id).may_have_children() {
            self.orphan_children(id, Some(former));
        }
        self.unlink_ranges(id);
        Some(Unlinked { control_moment })
    }

    fn keep_former(&mut self, id: NodeId, former: Box<dyn Column>) {
        self.log.keep(|| Undo::EditedInPlace { id, former });
    }

    fn link_edited(&mut self, id: NodeId, unlinked: Unlinked) {
        self.link(id);
        if let Some(moment) = unlinked.control_moment {
            self.tables.control.rewind(moment);
        }
        self.note_change(id, Event::EdgeChanged(id));
    }

    /// The successors in a struct of this node, and its children that have successor slots.
    fn control_of(&self, id: NodeId, value: &dyn Parts) -> Vec<ControlEdge> {
        let is_branch = |child| !self.slots(child, FieldKind::Successor).is_empty();
        let mut edges = Vec::new();
        walk_ports(value, self.node(id).class().fields(), |leaf, port| {
            let Leaf { top, field, .. } = leaf;
            for (_, target) in port_slots(port) {
                let counts = match field.kind() {
                    FieldKind::Successor => true,
                    FieldKind::Child => target.is_some_and(is_branch),
                    _ => false,
                };
                if counts {
                    edges.push(ControlEdge { top, field, target });
                }
            }
        });
        edges
    }

    #[inline]
    pub fn note_data_change(&mut self, id: NodeId) {
        self.note_change(id, Event::DataChanged(id));
    }
}

/// The former edges of an edited struct have left the tables.
struct Unlinked {
    /// All edges are entered anew. If control flow is the same, its clock goes back to this.
    control_moment: Option<u64>,
}

#[derive(PartialEq)]
struct ControlEdge {
    top: &'static Field,
    field: &'static Field,
    target: Option<NodeId>,
}
