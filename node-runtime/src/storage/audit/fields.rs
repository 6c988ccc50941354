//! Holds each struct's edge fields against the tables and against their declarations.

use super::{Finding, Flaw};
use crate::schema::{FieldKind, Leaf, NodeId, Port, Visit, port_slots};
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

/// Is shown each struct of one class.
pub struct FieldAudit<'a> {
    storage: &'a Storage,
    store: &'a Store,
    /// The node that is being looked at.
    id: NodeId,
    spans: &'a [Span],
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
            id: storage.next_id(),
            spans: &[],
            children,
            findings,
        }
    }

    #[inline(always)]
    pub(in crate::storage) fn start_row(&mut self, row: usize, span_count: usize) {
        self.id = self.store.ids[row];
        if span_count > 0 {
            self.spans = &self.store.spans[row * span_count..][..span_count];
        }
    }

    #[cold]
    fn report(&mut self, leaf: Leaf, index: usize, flaw: Flaw) {
        let node = self.id;
        let slot = Some(Slot { node, leaf, index });
        self.findings.push(Finding { node, slot, flaw });
    }

    #[inline(always)]
    fn agrees_with_table<P: Port + ?Sized>(&self, leaf: Leaf, port: &P) -> bool {
        let kind = leaf.field.kind();
        let table = self.storage.tables.links(kind);
        let range = table.targets.get(table.head(self.id).slots());
        let in_table = range.and_then(|range| range.get(offsets(leaf.top, kind, self.spans)));
        let in_table = match in_table {
            Some(slots) if leaf.top.kind() == FieldKind::Nested => {
                let start = leaf.offset as usize;
                slots.get(start..start + port.slot_count())
            }
            other => other,
        };
        let in_struct = port_slots(port).map(|(_, target)| target);
        in_table.is_some_and(|slots| in_struct.eq(slots.iter().copied()))
    }

    #[inline(always)]
    fn audit_child(&mut self, leaf: Leaf, index: usize, child: NodeId) {
        self.children.has_later_child |= child >= self.id;
        self.children.has_earlier_child |= child <= self.id;
        let expected = ParentLink {
            parent: Some(self.id),
            leaf: leaf.number,
            index: index as u32,
        };
        if !self.storage.is_live(child) {
            self.report(leaf, index, Flaw::DeadTarget(child));
        } else if self.storage.tables.parents.get(child) != expected {
            self.report(leaf, index, Flaw::WrongParentLink(child));
        } else {
            self.children.confirmed += 1;
        }
    }
}

impl Visit for FieldAudit<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P) {
        let field = leaf.field;
        let is_child = field.kind() == FieldKind::Child;
        if !is_child && !self.agrees_with_table(leaf, port) {
            return self.report(leaf, 0, Flaw::Mismatch);
        }
        if !is_child && !field.is_required() && !field.is_typed() {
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
            if field.is_typed()
                && let Some(node) = self.storage.find(target)
                && !field.accepts(node.class())
            {
                self.report(leaf, index, Flaw::WrongClass(target));
            }
        }
    }
}
