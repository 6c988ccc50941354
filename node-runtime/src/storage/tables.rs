//! The three tables of edges, and how a struct's edges are entered in them.

use super::Span;
use super::clock::Clock;
use super::guide::Guide;
use super::links::{IncomingLists, LinkTable};
use super::parents::{ParentLink, Parents};
use crate::schema::{
    FieldKind, INPUT, Known, Leaf, NodeClass, NodeId, Port, SUCCESSOR, Skeleton, Visit, may_have,
    port_slots, walk,
};

#[derive(Clone, Default)]
pub struct Tables {
    /// By linked kind.
    links: [LinkTable; 2],
    pub parents: Parents,
    /// Ticks when a successor changes, and when a node that has successors changes its place.
    pub control: Clock,
}

impl Tables {
    #[inline]
    pub fn links(&self, kind: FieldKind) -> &LinkTable {
        &self.links[kind as usize]
    }

    /// Asking for the successors ticks `control`, so that no primitive can forget to.
    #[inline]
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

    /// Takes the node's range, whose slots must be empty.
    #[inline]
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
    pub fn note_move(&mut self, child: NodeId) {
        if self.links(FieldKind::Successor).head(child).len > 0 {
            self.control.tick();
        }
    }
}

/// Enters all edges of a node that has none in the tables. It is compiled for each skeleton.
pub struct Linker<'a> {
    pub(super) tables: &'a mut Tables,
    pub(super) class: &'static NodeClass,
    pub(super) spans: &'a mut [Span],
    pub(super) id: NodeId,
    /// More than `id` and all its targets.
    pub(super) id_bound: usize,
    /// What linking finds out.
    pub(super) needs_guide: bool,
}

impl Linker<'_> {
    #[inline(never)]
    pub(super) fn link_stored(&mut self, skeleton: impl Skeleton) {
        self.link(skeleton);
    }

    #[inline(always)]
    pub(super) fn link<S: Skeleton>(&mut self, skeleton: S) {
        if const { may_have::<S>(FieldKind::Input) || may_have::<S>(FieldKind::Successor) } {
            let mut measure = Measure {
                lens: [0; 2],
                spans: &mut self.spans[..S::SPAN_COUNT],
            };
            measure.spans.fill(Span::default());
            let part_count = walk(self.class, skeleton, &mut measure);
            self.needs_guide = Guide::is_needed(self.class, part_count);
            let [inputs, successors] = measure.lens;
            if const { may_have::<S>(FieldKind::Input) } {
                self.link_range::<INPUT>(skeleton, inputs);
            }
            if const { may_have::<S>(FieldKind::Successor) } {
                self.link_range::<SUCCESSOR>(skeleton, successors);
            }
        }
        if const { may_have::<S>(FieldKind::Child) } {
            walk(self.class, skeleton, self);
        }
    }

    #[inline(always)]
    fn link_range<const KIND: u8>(&mut self, skeleton: impl Skeleton, len: usize) {
        let kind = FieldKind::LINKED[KIND as usize];
        if len == 0 {
            return self.tables.release_range(self.id, kind);
        }
        let table = self.tables.links_mut(kind);
        table.cover(self.id_bound);
        let start = table.assign_range(self.id, len);
        let mut linker = RangeLinker::<KIND> {
            table_slot: start,
            incoming: table.incoming_lists(),
        };
        walk(self.class, skeleton, &mut linker);
    }
}

/// Adopts the children.
impl Visit for Linker<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, leaf: Leaf, port: &P) {
        if known.kind != FieldKind::Child {
            return;
        }
        for (index, target) in port_slots(port) {
            if let Some(child) = target {
                self.tables.adopt(child, self.id, leaf.number, index);
            }
        }
    }
}

/// Counts the slots of each linked kind, and sizes their spans.
struct Measure<'a> {
    lens: [usize; 2],
    spans: &'a mut [Span],
}

impl Visit for Measure<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, leaf: Leaf, port: &P) {
        if !known.kind.is_linked() {
            return;
        }
        self.lens[known.kind as usize] += port.slot_count();
        if known.has_span {
            let span = &mut self.spans[leaf.top.layout(known.kind).span as usize];
            span.len += port.slot_count() as u32;
            span.capacity = span.len;
        }
    }
}

/// Links the slots of one kind, one after another.
struct RangeLinker<'a, const KIND: u8> {
    table_slot: usize,
    incoming: IncomingLists<'a>,
}

impl<const KIND: u8> Visit for RangeLinker<'_, KIND> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, _: Leaf, port: &P) {
        if known.kind as u8 != KIND {
            return;
        }
        for (_, target) in port_slots(port) {
            if let Some(target) = target {
                self.incoming.link(self.table_slot, target);
            }
            self.table_slot += 1;
        }
    }
}
