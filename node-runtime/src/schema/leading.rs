//! The slots whose field follows from their offset alone, in every node of a class.
//!
//! ```text
//! struct Call { callee, flags: [_; 2], args: Vec<_> }
//!
//! by offset:  [ callee | flags[0] | flags[1] | - ]    and all later offsets are in `args`
//! ```
//!
//! They are the first `CAPACITY` of a linked kind, or fewer if a span starts among those. If
//! that span is a list and no field after it has slots of the kind, the whole list leads too.

use super::{Field, FieldKind};

const CAPACITY: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LeadingSlot {
    /// The index of its field, and the number of its leaf: no `#[edges]` field comes before it.
    pub field: usize,
    /// Its index in that field.
    pub index: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    field: u8,
    index: u8,
}

/// A list that takes all offsets from `start` on.
#[derive(Clone, Copy)]
struct LastList {
    field: u8,
    start: u8,
}

/// Those of one linked kind.
#[derive(Clone, Copy)]
pub(crate) struct LeadingSlots {
    by_offset: [Option<Entry>; CAPACITY],
    last_list: Option<LastList>,
}

impl LeadingSlots {
    pub(crate) const fn of(fields: &[Field], kind: FieldKind) -> Self {
        let mut slots = LeadingSlots {
            by_offset: [None; _],
            last_list: None,
        };
        let mut offset = 0;
        let mut rest = fields;
        while let [field, later @ ..] = rest
            && field.index() <= u8::MAX as usize
            && offset < CAPACITY
        {
            let layout = field.layout(kind);
            let mut entry = Entry {
                field: field.index() as u8,
                index: 0,
            };
            if layout.has_span {
                let is_nested = matches!(field.kind(), FieldKind::Nested);
                if !is_nested && !have_slots(later, kind) {
                    slots.last_list = Some(LastList {
                        field: entry.field,
                        start: offset as u8,
                    });
                }
                break;
            }
            while (entry.index as u32) < layout.width && offset < CAPACITY {
                slots.by_offset[offset] = Some(entry);
                offset += 1;
                entry.index += 1;
            }
            rest = later;
        }
        slots
    }

    /// `offset` must be inside the range of a node.
    #[inline]
    pub(crate) fn get(&self, offset: usize) -> Option<LeadingSlot> {
        if let Some(&Some(entry)) = self.by_offset.get(offset) {
            return Some(LeadingSlot {
                field: entry.field.into(),
                index: entry.index.into(),
            });
        }
        let list = self.last_list?;
        Some(LeadingSlot {
            field: list.field.into(),
            index: offset - usize::from(list.start),
        })
    }
}

const fn have_slots(mut fields: &[Field], kind: FieldKind) -> bool {
    while let [field, later @ ..] = fields {
        let layout = field.layout(kind);
        if layout.has_span || layout.width > 0 {
            return true;
        }
        fields = later;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Node, NodeId};

    #[derive(Node)]
    #[node(crate = crate)]
    struct Call(
        #[input] [NodeId; 2],
        #[input] Vec<NodeId>,
        #[successor] NodeId,
    );

    #[derive(Node)]
    #[node(crate = crate)]
    struct Store(#[input] NodeId, #[input] Vec<NodeId>, #[input] NodeId);

    #[derive(Node)]
    #[node(crate = crate)]
    struct Wide(#[input] [NodeId; 4], #[input] Vec<NodeId>);

    fn input<T: Node>(offset: usize) -> Option<LeadingSlot> {
        LeadingSlots::of(T::class().fields(), FieldKind::Input).get(offset)
    }

    #[test]
    fn a_list_leads_only_if_it_starts_early_and_comes_last() {
        let slot = |field, index| Some(LeadingSlot { field, index });
        assert_eq!(
            [1, 2, 900].map(input::<Call>),
            [slot(0, 1), slot(1, 0), slot(1, 898)]
        );
        assert_eq!([0, 1, 900].map(input::<Store>), [slot(0, 0), None, None]);
        assert_eq!([3, 4, 900].map(input::<Wide>), [slot(0, 3), None, None]);
    }
}
