//! Holds the linked lists of inputs or successors against the edges.

use super::Verifier;
use crate::graph::FaultKind;
use crate::schema::{FieldKind, NodeId};
use crate::storage::{Head, NONE, Table};

impl Verifier<'_> {
    /// Each filled slot must be linked both ways with its neighbours, or with its target's head. That makes the slots
    /// chains and rings. A slot's `previous` is nearly always a later slot; only if one is not can there be a ring,
    /// and only then are the lists walked.
    ///
    /// The loops go straight through the arrays and avoid `&&`, since lengths and neighbours cannot be predicted.
    pub(super) fn linked_edges(&mut self, kind: FieldKind) {
        let (graph, table) = (self.graph, &self.graph.tables[kind]);
        let len = table.targets.len().min(table.links.len());
        let (heads, targets, links) =
            (&table.heads[..], &table.targets[..len], &table.links[..len]);
        let (mut counts, mut suspects, mut may_have_ring) =
            (vec![0u32; heads.len()], Vec::new(), false);
        for ((&target, link), slot) in targets.iter().zip(links).zip(0u32..) {
            let Some(id) = target else { continue };
            let (Some(head), Some(source), true) = (
                heads.get(id.index()),
                heads.get(link.source.index()),
                graph.contains(id),
            ) else {
                suspects.push(slot as usize);
                continue;
            };
            counts[id.index()] += 1;
            may_have_ring |= link.previous <= slot;
            let (previous, next) = (
                (link.previous as usize).min(len - 1),
                (link.next as usize).min(len - 1),
            );
            let is_first = (link.previous == NONE) & (head.first == slot);
            let follows = (previous as u32 == link.previous)
                & (links[previous].next == slot)
                & (targets[previous] == target);
            let leads = (next as u32 == link.next)
                & (links[next].previous == slot)
                & (targets[next] == target);
            if !((slot.wrapping_sub(source.start) < source.len)
                & (is_first | follows)
                & ((link.next == NONE) | leads))
            {
                suspects.push(slot as usize);
            }
        }
        let must_walk = may_have_ring || !suspects.is_empty();
        for (
            index,
            (
                &Head {
                    first,
                    count: stated,
                    ..
                },
                &count,
            ),
        ) in heads.iter().zip(&counts).enumerate()
        {
            let id = NodeId::from_index(index);
            let first_target = targets
                .get((first as usize).min(len.wrapping_sub(1)))
                .copied()
                .flatten();
            let starts_right = ((count == 0) & (first == NONE))
                | (((first as usize) < len) & (first_target == Some(id)));
            if (stated != count) | !starts_right
                || (must_walk
                    && table.incoming(id).take(count as usize + 1).count() != count as usize)
            {
                let message = format!(
                    "its reverse edges do not match the {count} {kind} edges that point at it"
                );
                self.fault(id, None, FaultKind::ReverseEdge, message);
            }
        }
        if !suspects.is_empty() {
            self.report_slots(table, kind, &suspects);
        }
    }

    #[cold]
    fn report_slots(&mut self, table: &Table, kind: FieldKind, slots: &[usize]) {
        let mut holders = vec![None; table.targets.len()];
        for (index, head) in table.heads.iter().enumerate() {
            holders
                .get_mut(head.slots())
                .unwrap_or_default()
                .fill(Some(NodeId::from_index(index)));
        }
        for (slot, target) in slots
            .iter()
            .filter_map(|&slot| Some((slot, table.targets[slot]?)))
        {
            let Some(holder) = holders[slot] else {
                self.fault(
                    target,
                    None,
                    FaultKind::ReverseEdge,
                    format!("it has a reverse edge that is no node's {kind}"),
                );
                continue;
            };
            let (fault, what) = if self.graph.contains(target) {
                (
                    FaultKind::ReverseEdge,
                    format!("is not linked into the reverse edges of {target}"),
                )
            } else {
                (
                    FaultKind::DeadTarget,
                    format!("points at the dead node {target}"),
                )
            };
            self.slot_fault(
                holder,
                kind,
                slot - table.head(holder).start as usize,
                fault,
                &what,
            );
        }
    }
}
