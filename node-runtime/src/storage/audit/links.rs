//! Holds the lists of uses or predecessors against the slots.
//!
//! Each filled slot must be linked both ways with its neighbours, or with its target's head. That
//! makes the slots chains and rings. A slot's `previous` is nearly always a later slot. Only if one
//! is not can there be a ring, and only then are the lists walked.
//!
//! The loops go straight through the arrays and use `&` for `&&`, since neither the length of a
//! list nor the place of a slot in it can be predicted.

use super::{Finding, Flaw};
use crate::schema::{FieldKind, NodeId};
use crate::storage::Storage;
use crate::storage::links::{Head, Link, LinkTable, NONE};

pub fn audit(storage: &Storage, kind: FieldKind, findings: &mut Vec<Finding>) {
    let table = storage.tables.links(kind);
    let len = table.targets.len().min(table.links.len());
    let slots = Slots {
        targets: &table.targets[..len],
        links: &table.links[..len],
    };

    let mut counts = vec![0; table.heads.len()];
    let mut suspects = Vec::new();
    let mut may_have_ring = false;
    for (slot, (&target, link)) in slots.targets.iter().zip(slots.links).enumerate() {
        let Some(target) = target else { continue };
        let target_head = table.heads.get(target.index());
        let source_head = table.heads.get(link.source.index());
        if let (Some(target_head), Some(source_head)) = (target_head, source_head)
            && storage.is_live(target)
        {
            counts[target.index()] += 1;
            may_have_ring |= link.previous <= slot as u32;
            let is_in_range = (slot as u32).wrapping_sub(source_head.start) < source_head.len;
            if is_in_range & slots.is_linked(slot as u32, link, target, target_head) {
                continue;
            }
        }
        suspects.push((slot, target));
    }

    let must_walk = may_have_ring || !suspects.is_empty();
    for (index, (head, &count)) in table.heads.iter().zip(&counts).enumerate() {
        let id = NodeId::from_index(index);
        let is_head_right = (head.count == count) & slots.starts_list(head, id, count);
        let walked = || table.incoming(id).take(count as usize + 1).count();
        if !is_head_right || (must_walk && walked() != count as usize) {
            findings.push(Finding::about(id, Flaw::WrongList { kind, count }));
        }
    }
    if !suspects.is_empty() {
        report_suspects(storage, table, kind, &suspects, findings);
    }
}

/// Two slices of one length.
#[derive(Clone, Copy)]
struct Slots<'a> {
    targets: &'a [Option<NodeId>],
    links: &'a [Link],
}

impl Slots<'_> {
    /// The link of `slot`, and whether that is a slot at all and holds `target`. There must be some
    /// slot: in place of a missing one the last is read, which spares a branch.
    #[inline]
    fn neighbour(self, slot: u32, target: NodeId) -> (Link, bool) {
        let read = (slot as usize).min(self.links.len() - 1);
        let holds_target = (read == slot as usize) & (self.targets[read] == Some(target));
        (self.links[read], holds_target)
    }

    #[inline]
    fn is_linked(self, slot: u32, link: &Link, target: NodeId, head: &Head) -> bool {
        let (previous, has_previous) = self.neighbour(link.previous, target);
        let (next, has_next) = self.neighbour(link.next, target);
        let is_first = (link.previous == NONE) & (head.first == slot);
        let is_last = link.next == NONE;
        let follows = has_previous & (previous.next == slot);
        let leads = has_next & (next.previous == slot);
        (is_first | follows) & (is_last | leads)
    }

    #[inline]
    fn starts_list(self, head: &Head, id: NodeId, count: u32) -> bool {
        let is_rightly_empty = (count == 0) & (head.first == NONE);
        is_rightly_empty | (!self.links.is_empty() && self.neighbour(head.first, id).1)
    }
}

#[cold]
fn report_suspects(
    storage: &Storage,
    table: &LinkTable,
    kind: FieldKind,
    suspects: &[(usize, NodeId)],
    findings: &mut Vec<Finding>,
) {
    // A slot's own idea of its node may be what is wrong.
    let mut holders = vec![None; table.targets.len()];
    for (index, head) in table.heads.iter().enumerate() {
        if let Some(range) = holders.get_mut(head.slots()) {
            range.fill(Some(NodeId::from_index(index)));
        }
    }
    for &(slot, target) in suspects {
        let holder = holders[slot].and_then(|id| storage.find(id));
        let found = holder.and_then(|node| {
            let offset = slot - table.head(node.id).start as usize;
            node.find_slot_at(kind, offset)
        });
        let Some(slot) = found else {
            findings.push(Finding::about(target, Flaw::StraySlot(kind)));
            continue;
        };
        let flaw = if storage.is_live(target) {
            Flaw::NotListed(target)
        } else {
            Flaw::DeadTarget(target)
        };
        findings.push(Finding {
            node: slot.node,
            slot: Some(slot),
            flaw,
        });
    }
}
