//! Holds each struct's edge fields against the tables and against their declarations.

use super::{Finding, Flaw};
use crate::schema::{FieldKind, Known, Leaf, NodeId, Port, Skeleton, Visit, port_slots, walk};
use crate::storage::parents::ParentLink;
use crate::storage::spans::offsets;
use crate::storage::{Slot, Span, Storage, Store};

/// What has been seen of child edges so far.
#[derive(Clone, Copy, Default)]
pub struct ChildCensus {
    /// The edges whose child links back to them.
    pub confirmed: usize,
    pub has_later_child: bool,
    pub has_earlier_child: bool,
}

/// Is shown each struct of one class, row by row.
pub struct FieldAudit<'a> {
    storage: &'a Storage,
    store: &'a Store,
    next_row: usize,
    pub(super) children: ChildCensus,
    findings: &'a mut Vec<Finding>,
}

impl<'a> FieldAudit<'a> {
    pub(super) fn new(
        storage: &'a Storage,
        store: &'a Store,
        children: ChildCensus,
        findings: &'a mut Vec<Finding>,
    ) -> Self {
        FieldAudit {
            storage,
            store,
            next_row: 0,
            children,
            findings,
        }
    }

    #[inline(never)]
    pub(in crate::storage) fn audit_next_row<S: Skeleton>(&mut self, skeleton: S) {
        let row = self.next_row;
        self.next_row += 1;
        let id = self.store.ids[row];
        let range = |kind| {
            let table = self.storage.tables.links(kind);
            table
                .targets
                .get(table.head(id).slots())
                .unwrap_or_default()
        };
        let class = self.store.class;
        let mut row_audit = RowAudit {
            id,
            unread: [range(FieldKind::Input), range(FieldKind::Successor)],
            spans: &self.store.spans[row * S::SPAN_COUNT..][..S::SPAN_COUNT],
            audit: self,
        };
        walk(class, skeleton, &mut row_audit);
    }
}

/// Is shown each edge field of one struct.
struct RowAudit<'a, 'audit> {
    audit: &'audit mut FieldAudit<'a>,
    id: NodeId,
    /// By linked kind, the node's range. Without spans, only what is after the fields so far.
    unread: [&'a [Option<NodeId>]; 2],
    spans: &'a [Span],
}

impl RowAudit<'_, '_> {
    #[inline]
    fn report(&mut self, leaf: Leaf, index: usize, flaw: Flaw) {
        let node = self.id;
        let slot = Some(Slot { node, leaf, index });
        push_finding(self.audit.findings, Finding { node, slot, flaw });
    }

    #[inline]
    fn agrees_with_table<P: Port + ?Sized>(
        &mut self,
        kind: FieldKind,
        leaf: Leaf,
        port: &P,
    ) -> bool {
        let range = &mut self.unread[kind as usize];
        let in_table = if self.spans.is_empty() {
            range.split_off(..port.slot_count())
        } else {
            match range.get(offsets(leaf.top, kind, self.spans)) {
                Some(slots) if leaf.top.kind() == FieldKind::Nested => {
                    let start = leaf.offset as usize;
                    slots.get(start..start + port.slot_count())
                }
                other => other,
            }
        };
        let in_struct = port_slots(port).map(|(_, target)| target);
        in_table.is_some_and(|slots| in_struct.eq(slots.iter().copied()))
    }

    #[inline]
    fn audit_child(&mut self, leaf: Leaf, index: usize, child: NodeId) {
        self.audit.children.has_later_child |= child >= self.id;
        self.audit.children.has_earlier_child |= child <= self.id;
        let expected = ParentLink {
            parent: Some(self.id),
            leaf: leaf.number,
            index: index as u32,
        };
        if !self.audit.storage.is_live(child) {
            self.report(leaf, index, Flaw::DeadTarget(child));
        } else if self.audit.storage.tables.parents.get(child) != expected {
            self.report(leaf, index, Flaw::WrongParentLink(child));
        } else {
            self.audit.children.confirmed += 1;
        }
    }
}

impl Visit for RowAudit<'_, '_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, leaf: Leaf, port: &P) {
        let field = leaf.field;
        let is_child = known.kind == FieldKind::Child;
        if !is_child && !self.agrees_with_table(known.kind, leaf, port) {
            return self.report(leaf, 0, Flaw::Mismatch);
        }
        if !is_child && !field.is_required() && !known.is_typed {
            return;
        }
        for (index, target) in port_slots(port) {
            let Some(target) = target else {
                if field.is_required() {
                    self.report(leaf, index, Flaw::Missing);
                }
                continue;
            };
            if is_child {
                self.audit_child(leaf, index, target);
            }
            if known.is_typed
                && let Some(node) = self.audit.storage.find(target)
                && !field.accepts(node.class())
            {
                self.report(leaf, index, Flaw::WrongClass(target));
            }
        }
    }
}

#[cold]
fn push_finding(findings: &mut Vec<Finding>, finding: Finding) {
    findings.push(finding);
}
