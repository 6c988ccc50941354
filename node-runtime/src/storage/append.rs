//! Writes a new node's edges at the end of the tables. Once inlined, this is straight-line code for each class.

use crate::schema::{EdgeSlot, Field, FieldKind, Node, NodeId, Visit};
use crate::storage::{Head, Link, NONE, Span, Tables, link_first};

pub struct Appender<'a> {
    pub tables: &'a mut Tables,
    /// Those of the node's class.
    pub spans: &'a mut Vec<Span>,
    pub id: NodeId,
    /// More than `id` and all its targets.
    pub id_bound: usize,
}

impl Appender<'_> {
    #[inline(always)]
    pub fn append<T: Node>(mut self, node: &T) {
        self.append_kind(node, FieldKind::Input);
        self.append_kind(node, FieldKind::Successor);
        self.append_kind(node, FieldKind::Child);
    }

    #[inline(always)]
    fn append_kind<T: Node>(&mut self, node: &T, kind: FieldKind) {
        let mut measure = Measure {
            kind,
            len: 0,
            has_field: false,
            spans: self.spans,
        };
        node.__edges(&mut measure);
        let (Measure { len, has_field, .. }, source) = (measure, self.id);
        if !has_field {
            return;
        }
        let table = &mut self.tables[kind];
        if T::__CLASS.lists > 0 {
            table.tidy();
        }
        let start = table.targets.len();
        assert!(
            start + len < NONE as usize,
            "a graph holds fewer than 2^32 - 1 edges of each kind"
        );
        table.cover(self.id_bound);
        table.targets.extend(std::iter::repeat_n(None, len));
        if kind != FieldKind::Child {
            table.links.extend(std::iter::repeat_n(
                Link {
                    source,
                    previous: NONE,
                    next: NONE,
                },
                len,
            ));
        }
        let (heads, links, targets) = (
            &mut table.heads[..],
            &mut table.links[..],
            &mut table.targets[..],
        );
        (heads[source.index()].start, heads[source.index()].len) = (start as u32, len as u32);
        node.__edges(&mut Fill {
            kind,
            source,
            slot: start,
            heads,
            links,
            targets,
        });
    }
}

struct Measure<'a> {
    kind: FieldKind,
    len: usize,
    has_field: bool,
    spans: &'a mut Vec<Span>,
}

impl Visit for Measure<'_> {
    #[inline(always)]
    fn slots<S: EdgeSlot>(&mut self, field: &'static Field, slots: &[S]) {
        if field.kind() == self.kind {
            (self.len, self.has_field) = (self.len + slots.len(), true);
            if field.is_list() {
                self.spans.push(Span {
                    len: slots.len() as u32,
                    capacity: slots.len() as u32,
                });
            }
        }
    }
}

struct Fill<'a> {
    kind: FieldKind,
    source: NodeId,
    slot: usize,
    heads: &'a mut [Head],
    links: &'a mut [Link],
    targets: &'a mut [Option<NodeId>],
}

impl Visit for Fill<'_> {
    #[inline(always)]
    fn slots<S: EdgeSlot>(&mut self, field: &'static Field, slots: &[S]) {
        if field.kind() != self.kind {
            return;
        }
        for slot in slots {
            if let Some(target) = slot.__get() {
                self.targets[self.slot] = Some(target);
                if self.kind == FieldKind::Child {
                    self.heads[target.index()].set_parent(Some((self.slot, self.source)));
                } else {
                    link_first(self.heads, self.links, self.slot, self.source, target);
                }
            }
            self.slot += 1;
        }
    }
}
