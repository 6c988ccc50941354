//! The three tables of edges, and how a struct's edges are entered in them.

use super::Span;
use super::clock::Clock;
use super::links::{LinkTable, Lists};
use super::parents::{ParentLink, Parents};
use crate::schema::{FieldKind, Leaf, Node, NodeId, Port, Visit, port_slots, walk};

#[derive(Clone, Default)]
pub struct Tables {
    /// By linked kind.
    links: [LinkTable; 2],
    pub parents: Parents,
    /// Ticks when a successor changes, and when a node that has successors changes its place.
    pub control: Clock,
}

impl Tables {
    #[inline(always)]
    pub fn links(&self, kind: FieldKind) -> &LinkTable {
        &self.links[kind as usize]
    }

    /// Asking for the successors ticks `control`, so that no primitive can forget to.
    #[inline(always)]
    pub fn links_mut(&mut self, kind: FieldKind) -> &mut LinkTable {
        if kind == FieldKind::Successor {
            self.control.tick();
        }
        &mut self.links[kind as usize]
    }

    pub fn clear(&mut self) {
        for kind in FieldKind::LINKED {
            self.links_mut(kind).clear();
        }
        self.parents.links.clear();
    }

    /// Takes the node's range, which must be empty.
    #[inline(always)]
    pub fn release_range(&mut self, id: NodeId, kind: FieldKind) {
        if self.links(kind).head(id).len > 0 {
            self.links_mut(kind).release(id);
        }
    }

    #[inline]
    pub fn adopt(&mut self, child: NodeId, parent: NodeId, leaf: u32, index: usize) {
        let link = ParentLink {
            parent: Some(parent),
            leaf,
            index: index as u32,
        };
        self.parents.set(child, link);
        self.note_move(child);
    }

    #[inline]
    pub fn orphan(&mut self, child: NodeId, parent: NodeId) {
        self.parents.orphan(child, parent);
        self.note_move(child);
    }

    /// In an IR of blocks, a branch speaks for the block that it is in.
    #[inline]
    fn note_move(&mut self, child: NodeId) {
        if self.links(FieldKind::Successor).head(child).len > 0 {
            self.control.tick();
        }
    }
}

/// Enters all edges of a node that has none in the tables. Once inlined, this is straight-line code
/// for each class.
pub struct Linker<'a> {
    pub(super) tables: &'a mut Tables,
    pub(super) spans: &'a mut [Span],
    pub(super) id: NodeId,
    /// More than `id` and all its targets.
    pub(super) id_bound: usize,
}

impl Linker<'_> {
    #[inline(always)]
    pub(super) fn link<T: Node>(mut self, node: &T) {
        if const { T::__CLASS.span_count > 0 } {
            self.spans[..T::__CLASS.span_count].fill(Span::default());
        }
        if const { T::__CLASS.may_have(FieldKind::Input) } {
            self.link_kind(node, FieldKind::Input);
        }
        if const { T::__CLASS.may_have(FieldKind::Successor) } {
            self.link_kind(node, FieldKind::Successor);
        }
        if const { T::__CLASS.may_have(FieldKind::Child) } {
            walk(node, &mut self);
        }
    }

    #[inline(always)]
    fn link_kind<T: Node>(&mut self, node: &T, kind: FieldKind) {
        let mut measure = Measure {
            kind,
            len: 0,
            spans: self.spans,
        };
        walk(node, &mut measure);
        let len = measure.len;
        if len == 0 {
            return self.tables.release_range(self.id, kind);
        }
        let table = self.tables.links_mut(kind);
        table.cover(self.id_bound);
        let slot = table.place(self.id, len);
        let lists = table.lists();
        walk(node, &mut Fill { kind, slot, lists });
    }
}

/// Adopts the children.
impl Visit for Linker<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P) {
        if leaf.field.kind() != FieldKind::Child {
            return;
        }
        for (index, target) in port_slots(port) {
            if let Some(child) = target {
                self.tables.adopt(child, self.id, leaf.number, index);
            }
        }
    }
}

/// Counts the slots of one kind, and sizes their spans.
struct Measure<'a> {
    kind: FieldKind,
    len: usize,
    spans: &'a mut [Span],
}

impl Visit for Measure<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P) {
        if leaf.field.kind() != self.kind {
            return;
        }
        self.len += port.slot_count();
        let layout = leaf.top.layout(self.kind);
        if layout.has_span {
            let span = &mut self.spans[layout.span as usize];
            span.len += port.slot_count() as u32;
            span.capacity = span.len;
        }
    }
}

/// Links the slots of one kind, one after another.
struct Fill<'a> {
    kind: FieldKind,
    slot: usize,
    lists: Lists<'a>,
}

impl Visit for Fill<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P) {
        if leaf.field.kind() != self.kind {
            return;
        }
        for (_, target) in port_slots(port) {
            if let Some(target) = target {
                self.lists.link(self.slot, target);
            }
            self.slot += 1;
        }
    }
}
