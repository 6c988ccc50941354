//! Where each field's slots lie in its node's range of inputs or successors.
//!
//! ```text
//! struct Call { callee: NodeId, arguments: Vec<NodeId>, state: Option<NodeId> }
//!
//! range:   [ callee | argument | argument | spare | spare | state ]
//!                   '--------- len 2 -----'               |
//!                   '--------- capacity 4 ----------------'        the span of `arguments`
//! ```
//!
//! Fields come in declaration order. One whose size varies, a list or an `#[edges]` field, has a
//! span. All the slots of a kind inside an `#[edges]` field share one, which has no spare room.
//!
//! Invariant: `len <= capacity`, and spare slots are empty.

use std::ops::Range;

use crate::schema::{Field, FieldKind};

#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub len: u32,
    pub capacity: u32,
}

/// The slots of `kind` that one of a node's own fields takes, spare ones included.
#[inline]
pub fn room(field: &Field, kind: FieldKind, spans: &[Span]) -> usize {
    let layout = field.layout(kind);
    if layout.has_span {
        spans[layout.span as usize].capacity as usize
    } else {
        layout.width as usize
    }
}

/// Where in the range that field's slots are, without the spare ones.
#[inline]
pub fn offsets(field: &Field, kind: FieldKind, spans: &[Span]) -> Range<usize> {
    let layout = field.layout(kind);
    let mut start = layout.fixed_before as usize;
    for earlier in layout.first_span..layout.span {
        start += spans[earlier as usize].capacity as usize;
    }
    let len = if layout.has_span {
        spans[layout.span as usize].len
    } else {
        layout.width
    };
    start..start + len as usize
}

/// The node's own field that has the slot at `offset`, and the slot's offset within it.
#[inline]
pub fn field_at(
    fields: &'static [Field],
    kind: FieldKind,
    spans: &[Span],
    offset: usize,
) -> Option<(&'static Field, usize)> {
    let mut rest = offset;
    for field in fields {
        let room = room(field, kind, spans);
        if rest < room {
            return Some((field, rest));
        }
        rest -= room;
    }
    None
}

/// How many slots of `kind` a node has, without the spare ones.
#[inline]
pub fn used_slots(fields: &[Field], kind: FieldKind, spans: &[Span]) -> usize {
    let Some(last) = fields.last() else { return 0 };
    let layout = last.layout(kind);
    let end = layout.span as usize + usize::from(layout.has_span);
    let own_spans = &spans[layout.first_span as usize..end];
    let varying: usize = own_spans.iter().map(|span| span.len as usize).sum();
    (layout.fixed_before + layout.width) as usize + varying
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Node, NodeId};

    #[derive(Node)]
    #[node(crate = crate)]
    struct Call {
        #[successor]
        handlers: Vec<NodeId>,
        #[input]
        callee: NodeId,
        #[input]
        arguments: Vec<NodeId>,
        name: char,
        #[input]
        state: [NodeId; 2],
    }

    #[test]
    fn fields_lie_in_order_around_spare_room() {
        let arguments = Span {
            len: 2,
            capacity: 4,
        };
        let handlers = Span {
            len: 1,
            capacity: 7,
        };
        let spans = [arguments, handlers];
        let fields = Call::class().fields();
        let ranges = |kind| Vec::from_iter(fields.iter().map(|it| offsets(it, kind, &spans)));
        assert_eq!(ranges(FieldKind::Input), [0..0, 0..1, 1..3, 5..5, 5..7]);
        assert_eq!(ranges(FieldKind::Successor)[0], 0..1);
        assert_eq!(used_slots(fields, FieldKind::Input, &spans), 5);
        assert_eq!(used_slots(fields, FieldKind::Successor, &spans), 1);

        let at = |offset| field_at(fields, FieldKind::Input, &spans, offset);
        assert_eq!(at(2), Some((Call::ARGUMENTS.field(), 1)));
        assert_eq!(at(6), Some((Call::STATE.field(), 1)));
        assert_eq!(at(7), None);
    }
}
