//! Lays a node's edges out in the tables. Nothing here checks or reports.

use super::Graph;
use super::store::Header;
use crate::schema::{Field, FieldKind, NodeClass, NodeId};
use crate::storage::{EdgeImage, Span, offsets, room};

/// The field and index of the slot at `offset` in a node's range.
#[inline]
pub fn locate(
    class: &NodeClass,
    spans: &[Span],
    kind: FieldKind,
    offset: usize,
) -> (&'static Field, usize) {
    let mut rest = offset;
    for field in class.fields_of(kind) {
        let width = room(field, spans) as usize;
        if rest < width {
            return (field, rest);
        }
        rest -= width;
    }
    unreachable!("every slot in a node's range belongs to one of its fields")
}

impl Graph {
    /// Empties a slot and returns what it held.
    #[inline(always)]
    pub(super) fn unlink(&mut self, kind: FieldKind, slot: usize) -> Option<NodeId> {
        let former = self.tables[kind].unlink(slot)?;
        if kind == FieldKind::Child && self.numbering.is_active {
            self.requeue(former);
        }
        Some(former)
    }

    /// Points a slot of `source` at `target` and returns what it held.
    #[inline(always)]
    pub(super) fn relink(
        &mut self,
        kind: FieldKind,
        slot: usize,
        source: NodeId,
        target: Option<NodeId>,
    ) -> Option<NodeId> {
        let former = self.unlink(kind, slot);
        if let Some(target) = target {
            self.tables[kind].cover(target.index() + 1);
            self.tables[kind].link(slot, source, target);
        }
        former
    }

    /// Empties all of the node's slots. Unless `is_final`, it keeps its ranges.
    #[inline(always)]
    pub(super) fn unlink_all(&mut self, id: NodeId, is_final: bool) {
        if self.numbering.is_active {
            for slot in self.tables[FieldKind::Child].head(id).slots() {
                self.unlink(FieldKind::Child, slot);
            }
        }
        self.tables[FieldKind::Input].unlink_all(id, is_final);
        self.tables[FieldKind::Successor].unlink_all(id, is_final);
        self.tables[FieldKind::Child].unlink_all(id, is_final);
    }

    /// Writes `image` into the tables as the edges of `id`, whose slots are all empty.
    pub(super) fn link_image(&mut self, id: NodeId, header: Header, image: &EdgeImage) {
        let store = &mut self.stores[header.store as usize];
        let class = store.class;
        let mut lens = [0; 3];
        for field in class.edge_fields() {
            let len = image.of(field.index()).len();
            lens[field.kind() as usize] += len;
            if field.is_list() {
                store.spans_mut(header.row)[field.list as usize] = Span {
                    len: len as u32,
                    capacity: len as u32,
                };
            }
        }
        for (kind, len) in FieldKind::EDGES.into_iter().zip(lens) {
            let table = &mut self.tables[kind];
            let head = table.head(id);
            if len == 0 && head.len == 0 {
                continue;
            }
            table.cover(self.headers.len());
            let fits = len <= head.len as usize;
            let start = if fits {
                head.start
            } else {
                table.allocate(id, len)
            };
            table.garbage += head.len as usize - if fits { len } else { 0 };
            (table.heads[id.index()].start, table.heads[id.index()].len) = (start, len as u32);
            let mut slot = start as usize;
            for field in class.fields_of(kind) {
                for target in image.of(field.index()) {
                    if let Some(target) = *target {
                        table.link(slot, id, target);
                    }
                    slot += 1;
                }
            }
            table.tidy();
        }
    }

    /// Moves the node's edges of `kind` to a new range in which every list has room to grow.
    ///
    /// The room follows the size of the whole range, not of the one list, so that pushes pay for the move even when
    /// they alternate between a long list and a short one.
    pub(super) fn make_room(&mut self, id: NodeId, header: Header, kind: FieldKind) {
        let store = &mut self.stores[header.store as usize];
        let (class, table) = (store.class, &mut self.tables[kind]);
        let spans = store.spans_mut(header.row);
        let old: Vec<_> = class
            .fields_of(kind)
            .map(|field| offsets(field, spans))
            .collect();
        let used: usize = old.iter().map(|range| range.len()).sum();
        let lists = class.fields_of(kind).filter(|field| field.is_list());
        let spare = (used / lists.clone().count()).max(2);
        let len = used + spare * lists.clone().count();
        for field in lists {
            spans[field.list as usize].capacity = spans[field.list as usize].len + spare as u32;
        }
        table.cover(self.headers.len());
        let (head, start) = (table.head(id), table.allocate(id, len));
        for (field, old) in class.fields_of(kind).zip(old) {
            for (from, to) in old.zip(offsets(field, spans)) {
                table.move_slot(id, head.start as usize + from, start as usize + to);
            }
        }
        (table.heads[id.index()].start, table.heads[id.index()].len) = (start, len as u32);
        table.garbage += head.len as usize;
        table.tidy();
    }

    /// Whether so much of the node's range is padding that walking it would be slow.
    pub(super) fn is_mostly_padding(&self, id: NodeId, header: Header, kind: FieldKind) -> bool {
        let store = self.store(header);
        let used: usize = store
            .class
            .fields_of(kind)
            .map(|field| offsets(field, store.spans(header.row)).len())
            .sum();
        self.tables[kind].head(id).len as usize > 4 * (used + store.class.lists)
    }
}
