//! Holds the structs and the tables against each other, for the verifier.
//!
//! It trusts nothing that an edit keeps up in the tables, so it must not panic or loop on wrong
//! ones.

mod data;
mod fields;
mod links;
#[cfg(test)]
mod tests;

pub use self::fields::FieldAudit;
use super::column::Task;
use super::{Slot, Storage};
use crate::schema::{FieldKind, NodeId, Part};

/// Something wrong with a node.
pub struct Finding {
    pub node: NodeId,
    /// The slot at fault, if one is.
    pub slot: Option<Slot>,
    pub flaw: Flaw,
}

#[derive(Clone, Copy)]
pub enum Flaw {
    /// The node's list does not hold the `count` edges that point at it.
    WrongList {
        kind: FieldKind,
        count: u32,
    },
    /// A slot in no node's range points at the node.
    StraySlot(FieldKind),
    /// The slot is missing from the list of its target.
    NotListed(NodeId),
    DeadTarget(NodeId),
    WrongClass(NodeId),
    /// A `required` slot is empty.
    Missing,
    /// The slot's field is not the same in the struct and in the table.
    Mismatch,
    /// The slot holds this child, whose link names another place.
    WrongParentLink(NodeId),
    /// The node's link names this parent, which does not hold it.
    NotHeld(NodeId),
    OwnAncestor,
    /// The slot is a data field with no attribute, and this id is inside it.
    HiddenId(NodeId),
}

impl Storage {
    /// All that is wrong, in time linear in the nodes and edges.
    pub fn audit(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for kind in FieldKind::LINKED {
            links::audit(self, kind, &mut findings);
        }
        let mut children = fields::ChildCensus::default();
        for store in self.stores() {
            let mut audit = FieldAudit::new(self, store, children, &mut findings);
            if store.class.may_have_edges() {
                for row in 0..store.ids.len() {
                    store.column.run(row, Task::Audit(&mut audit));
                }
            }
            children = audit.children;
            data::audit(self, store, &mut findings);
        }

        let links = &self.tables.parents.links;
        let claimed = links.iter().filter(|link| link.parent.is_some()).count();
        if claimed != children.confirmed {
            self.find_unheld(&mut findings);
        }
        // If ids only rise or only fall along child edges, there is no cycle.
        if children.has_later_child && children.has_earlier_child {
            for id in self.ownership_cycles() {
                findings.push(Finding::about(id, Flaw::OwnAncestor));
            }
        }
        findings
    }

    /// One node of each cycle of parent links.
    pub fn ownership_cycles(&self) -> Vec<NodeId> {
        self.tables.parents.cycles()
    }

    #[cold]
    fn find_unheld(&self, findings: &mut Vec<Finding>) {
        for (index, link) in self.tables.parents.links.iter().enumerate() {
            let child = NodeId::from_index(index);
            let Some(parent) = link.parent else { continue };
            let index = link.index as usize;
            let is_held = match self.find(parent).and_then(|node| node.leaf(link.leaf)) {
                Some((leaf, Part::Port(port))) if leaf.field.kind() == FieldKind::Child => {
                    port.has_slot(index) && port.target(index) == Some(child)
                }
                _ => false,
            };
            if !is_held {
                findings.push(Finding::about(child, Flaw::NotHeld(parent)));
            }
        }
    }
}

impl Finding {
    fn about(node: NodeId, flaw: Flaw) -> Finding {
        let slot = None;
        Finding { node, slot, flaw }
    }
}
