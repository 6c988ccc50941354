//! The flat table of all edges of one kind, with their reverse edges.
//!
//! Each node has one range of slots, in field order. A list's unused capacity is padding: empty slots, which
//! iteration skips as it does an empty `Option`. An input or successor slot is also a link in its target's doubly
//! linked list. A child has one reverse edge, so it needs no link.

use std::ops::Range;

use crate::schema::{Field, FieldKind, NodeId};

/// Ends a linked list. Never a valid slot, so `links.get(NONE)` finds nothing.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub start: u32,
    pub len: u32,
    /// The first slot that points at this node.
    pub first: u32,
    /// How many slots point at this node. In the table of children, its packed parent instead.
    pub count: u32,
}

const NO_EDGES: Head = Head {
    start: 0,
    len: 0,
    first: NONE,
    count: 0,
};

impl Head {
    /// In the table of children: notes the slot that holds this node, and that slot's node.
    #[inline]
    pub fn set_parent(&mut self, place: Option<(usize, NodeId)>) {
        self.first = place.map_or(NONE, |(slot, _)| slot as u32);
        self.count = NodeId::pack(place.map(|(_, parent)| parent));
    }

    #[inline]
    pub fn slots(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub source: NodeId,
    pub previous: u32,
    pub next: u32,
}

/// The size of one list of one node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub len: u32,
    pub capacity: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// By node. It grows on demand, so that a graph pays nothing for a kind of edge that it lacks.
    pub heads: Vec<Head>,
    pub targets: Vec<Option<NodeId>>,
    pub links: Vec<Link>,
    /// Slots that are in no node's range.
    pub garbage: usize,
    pub is_owning: bool,
}

impl Table {
    #[inline]
    pub fn head(&self, id: NodeId) -> Head {
        self.heads.get(id.index()).copied().unwrap_or(NO_EDGES)
    }

    #[inline]
    pub fn slots_of(&self, id: NodeId) -> &[Option<NodeId>] {
        &self.targets[self.head(id).slots()]
    }

    #[inline]
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        NodeId::unpack(self.head(id).count)
    }

    /// The slots of inputs or successors that point at `id`.
    #[inline]
    pub fn incoming(&self, id: NodeId) -> Incoming<'_> {
        Incoming(&self.links, self.head(id).first as usize)
    }

    /// Makes sure that the first `count` nodes have a head.
    #[inline]
    pub fn cover(&mut self, count: usize) {
        if self.heads.len() + 1 == count {
            self.heads.push(NO_EDGES);
        } else if self.heads.len() < count {
            self.cover_many(count);
        }
    }

    #[inline(never)]
    fn cover_many(&mut self, count: usize) {
        self.heads.resize(count, NO_EDGES);
    }

    /// The index of the next slot.
    #[inline]
    pub fn end(&self) -> u32 {
        assert!(
            self.targets.len() < NONE as usize,
            "a graph holds fewer than 2^32 - 1 edges of each kind"
        );
        self.targets.len() as u32
    }

    /// Appends `len` empty slots and returns the first.
    pub fn allocate(&mut self, source: NodeId, len: usize) -> u32 {
        let start = self.end();
        self.targets.resize(start as usize + len, None);
        if !self.is_owning {
            self.links.resize(
                self.end() as usize,
                Link {
                    source,
                    previous: NONE,
                    next: NONE,
                },
            );
        }
        start
    }

    /// Points the empty `slot` of `source` at `target`.
    #[inline(always)]
    pub fn link(&mut self, slot: usize, source: NodeId, target: NodeId) {
        self.targets[slot] = Some(target);
        if self.is_owning {
            self.set_parent(target, Some((slot, source)));
        } else {
            link_first(&mut self.heads, &mut self.links, slot, source, target);
        }
    }

    #[inline]
    pub fn set_parent(&mut self, child: NodeId, place: Option<(usize, NodeId)>) {
        self.heads[child.index()].set_parent(place);
    }

    /// Empties `slot` and returns what it held.
    #[inline(always)]
    pub fn unlink(&mut self, slot: usize) -> Option<NodeId> {
        let target = self.targets[slot].take()?;
        if self.is_owning {
            self.set_parent(target, None);
            return Some(target);
        }
        unlink_from(&mut self.heads, &mut self.links, slot, target);
        Some(target)
    }

    /// Empties all slots of `id`. With `is_final` its range becomes garbage.
    #[inline(always)]
    pub fn unlink_all(&mut self, id: NodeId, is_final: bool) {
        let Some(head) = self.heads.get_mut(id.index()).filter(|head| head.len != 0) else {
            return;
        };
        let slots = head.slots();
        if is_final {
            self.garbage += std::mem::take(&mut head.len) as usize;
        }
        let (heads, links) = (self.heads.as_mut_slice(), self.links.as_mut_slice());
        for (target, slot) in self.targets[slots.clone()].iter_mut().zip(slots) {
            match target.take() {
                Some(child) if self.is_owning => heads[child.index()].set_parent(None),
                Some(target) => unlink_from(heads, links, slot, target),
                None => {}
            }
        }
    }

    /// Moves an edge of `source` to its empty slot `to`.
    pub fn move_slot(&mut self, source: NodeId, from: usize, to: usize) {
        if let Some(target) = self.unlink(from) {
            self.link(to, source, target);
        }
    }

    /// Points every input or successor slot that holds `old` at `new`, telling `moved` of each. There must be one.
    #[inline]
    pub fn move_incoming(
        &mut self,
        old: NodeId,
        new: NodeId,
        mut moved: impl FnMut(NodeId, usize),
    ) {
        let Head { first, count, .. } = self.head(old);

        self.cover(new.index() + 1);
        let (mut slot, mut last) = (first, first);
        while let Some(link) = self.links.get(slot as usize) {
            self.targets[slot as usize] = Some(new);
            moved(
                link.source,
                (slot - self.heads[link.source.index()].start) as usize,
            );
            (last, slot) = (slot, link.next);
        }
        (self.heads[old.index()].first, self.heads[old.index()].count) = (NONE, 0);
        let head = &mut self.heads[new.index()];
        head.count += count;
        let next = std::mem::replace(&mut head.first, first);
        self.links[last as usize].next = next;
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = last;
        }
    }

    /// Drops the garbage once it outweighs everything else, which pays for the work. Slots move.
    #[inline]
    pub fn tidy(&mut self) {
        if self.garbage > 64 + self.heads.len() && self.garbage > self.targets.len() / 2 {
            self.collect_garbage();
        }
    }

    #[cold]
    fn collect_garbage(&mut self) {
        let mut moved_to = vec![NONE; self.targets.len()];
        let (mut targets, mut links) = (Vec::new(), Vec::new());
        for head in &mut self.heads {
            let slots = head.slots();
            head.start = targets.len() as u32;
            moved_to[slots.clone()]
                .iter_mut()
                .zip(head.start..)
                .for_each(|(entry, slot)| *entry = slot);
            targets.extend_from_slice(&self.targets[slots.clone()]);
            links.extend_from_slice(self.links.get(slots).unwrap_or_default());
        }
        let follow = |slot: u32| moved_to.get(slot as usize).copied().unwrap_or(NONE);
        self.heads
            .iter_mut()
            .for_each(|head| head.first = follow(head.first));
        links.iter_mut().for_each(|link| {
            (link.previous, link.next) = (follow(link.previous), follow(link.next))
        });
        (self.targets, self.links, self.garbage) = (targets, links, 0);
    }
}

/// Makes `slot` the first in `target`'s list. It takes slices, which unlike a `Vec`'s fields stay in registers.
#[inline(always)]
pub fn link_first(
    heads: &mut [Head],
    links: &mut [Link],
    slot: usize,
    source: NodeId,
    target: NodeId,
) {
    let head = &mut heads[target.index()];
    head.count += 1;
    let next = std::mem::replace(&mut head.first, slot as u32);
    // An empty list is common but unpredictable, so the write then goes to `slot` and is overwritten.
    links[if next == NONE { slot } else { next as usize }].previous = slot as u32;
    links[slot] = Link {
        source,
        previous: NONE,
        next,
    };
}

#[inline(always)]
fn unlink_from(heads: &mut [Head], links: &mut [Link], slot: usize, target: NodeId) {
    let (Link { previous, next, .. }, head) = (links[slot], &mut heads[target.index()]);
    head.count -= 1;
    // As above, a missing neighbour is stood in for by `slot`, whose link no longer matters.
    links[if next == NONE { slot } else { next as usize }].previous = previous;
    *links
        .get_mut(previous as usize)
        .map_or(&mut head.first, |link| &mut link.next) = next;
}

/// Follows one linked list, and gives each slot with its source.
#[derive(Clone)]
pub struct Incoming<'a>(&'a [Link], usize);

impl Iterator for Incoming<'_> {
    type Item = (usize, NodeId);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let link = self.0.get(self.1)?;
        Some((
            std::mem::replace(&mut self.1, link.next as usize),
            link.source,
        ))
    }
}

/// The three tables, indexed by kind.
#[derive(Clone, Debug)]
pub struct Tables([Table; 3]);

impl Default for Tables {
    fn default() -> Self {
        Tables(FieldKind::EDGES.map(|kind| Table {
            is_owning: kind == FieldKind::Child,
            ..Table::default()
        }))
    }
}

impl std::ops::Index<FieldKind> for Tables {
    type Output = Table;

    #[inline(always)]
    fn index(&self, kind: FieldKind) -> &Table {
        &self.0[kind as usize]
    }
}

impl std::ops::IndexMut<FieldKind> for Tables {
    #[inline(always)]
    fn index_mut(&mut self, kind: FieldKind) -> &mut Table {
        &mut self.0[kind as usize]
    }
}

/// The slots that `field` takes, padding included.
#[inline(always)]
pub fn room(field: &Field, spans: &[Span]) -> u32 {
    if field.is_list() {
        spans[field.list as usize].capacity
    } else {
        field.width
    }
}

/// Where `field`'s edges lie in the range of a node whose lists have these `spans`.
#[inline(always)]
pub fn offsets(field: &Field, spans: &[Span]) -> Range<usize> {
    let mut start = field.offset as usize;
    if field.first_list != field.list {
        let before = &spans[field.first_list as usize..field.list as usize];
        start += before
            .iter()
            .map(|span| span.capacity as usize)
            .sum::<usize>();
    }
    start
        ..start
            + if field.is_list() {
                spans[field.list as usize].len
            } else {
                field.width
            } as usize
}

/// The edges of one node, as the tables have them.
#[derive(Clone, Copy)]
pub struct NodeSlots<'a> {
    pub tables: &'a Tables,
    pub id: NodeId,
    pub spans: &'a [Span],
}

impl<'a> NodeSlots<'a> {
    #[inline(always)]
    pub fn range(self, field: &Field) -> Range<usize> {
        let (start, offsets) = (
            self.tables[field.kind()].head(self.id).start as usize,
            offsets(field, self.spans),
        );
        start + offsets.start..start + offsets.end
    }

    #[inline(always)]
    pub fn of(self, field: &Field) -> &'a [Option<NodeId>] {
        &self.tables[field.kind()].targets[self.range(field)]
    }
}
