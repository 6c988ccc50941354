//! The primitives on whole nodes.

use super::linking::Ranges;
use crate::maps::IdMap;
use crate::schema::{ClassNumber, FieldKind, Location, Node, NodeClass, NodeId};
use crate::storage::log::Undo;
use crate::storage::tables::Linker;
use crate::storage::{Column, Event, Header, Storage, StoredNode};

/// A row that is to be claimed.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// The next new id, a dead one, or one whose former row is vacated next.
    pub id: NodeId,
    pub number: ClassNumber,
    pub class: &'static NodeClass,
    /// More than `id` and all targets of the struct.
    pub id_bound: usize,
}

/// What is known of a node that is about to be removed. No other row may be vacated before then.
#[derive(Clone, Copy)]
pub struct Leaving {
    id: NodeId,
    header: Header,
    class: &'static NodeClass,
    is_indexed: bool,
}

impl From<StoredNode<'_>> for Leaving {
    #[inline(always)]
    fn from(node: StoredNode<'_>) -> Self {
        Leaving {
            id: node.id,
            header: node.header(),
            class: node.class(),
            is_indexed: node.store().is_indexed,
        }
    }
}

impl Storage {
    /// The one way in which a node gets a row. `fill` appends its struct to the column, and may
    /// enter the struct's edges in the tables. Returns whether the class is indexed.
    #[inline(always)]
    pub(super) fn claim(
        &mut self,
        claim: Claim,
        fill: impl FnOnce(&mut dyn Column, Linker<'_>),
    ) -> bool {
        let Claim { id, id_bound, .. } = claim;
        let store = self
            .rows
            .claim(id, claim.number, claim.class, |column, spans| {
                let tables = &mut self.tables;
                fill(
                    column,
                    Linker {
                        tables,
                        spans,
                        id,
                        id_bound,
                    },
                );
            });
        let is_indexed = store.is_indexed;
        self.clock.tick();
        is_indexed
    }

    /// Claims a row for an id that has none.
    #[inline(always)]
    pub(super) fn enter(&mut self, claim: Claim, fill: impl FnOnce(&mut dyn Column, Linker<'_>)) {
        let is_indexed = self.claim(claim, fill);
        let id = claim.id;
        self.log
            .record(is_indexed, Event::Added(id), || Undo::Claimed(id));
    }

    /// Makes a new node, with its edges.
    #[inline(always)]
    pub fn add<T: Node>(&mut self, node: T) -> NodeId {
        let id = self.next_id();
        let claim = Claim {
            id,
            number: ClassNumber::of::<T>(),
            class: T::__CLASS,
            id_bound: id.index() + 1,
        };
        self.enter(claim, |column, linker| column.push_linked(node, linker));
        self.finish_linking(id, T::__CLASS);
        id
    }

    pub fn reserve_ids(&mut self, more: usize) {
        self.rows.headers.reserve(more);
    }

    /// Makes a copy of a node of `source`, or of this graph, with its edges led through `map`. They
    /// may lead to ids below `id_bound` that have yet to be made.
    #[inline]
    pub fn add_copy(
        &mut self,
        source: Option<&Storage>,
        original: NodeId,
        map: &IdMap,
        id_bound: usize,
    ) -> NodeId {
        let original = source.unwrap_or(self).node(original);
        let row = original.row();
        let claim = Claim {
            id: self.next_id(),
            number: original.class_number(),
            class: original.class(),
            id_bound,
        };
        let from = source.map(|source| &*source.rows.store(claim.number).column);
        self.enter(claim, |column, linker| {
            column.push_copy(from, row, map, linker)
        });
        self.finish_linking(claim.id, claim.class);
        claim.id
    }

    /// Makes a new node of the struct that `push` appends. Its edges are in no table until
    /// [`link`](Self::link). If `push` appends nothing, the graph is of no more use.
    #[cfg(feature = "persist")]
    pub fn add_unlinked(
        &mut self,
        class: &'static NodeClass,
        push: impl FnOnce(&mut dyn Column),
    ) -> NodeId {
        let claim = Claim {
            id: self.next_id(),
            number: ClassNumber::of_class(class),
            class,
            id_bound: 0,
        };
        self.enter(claim, |column, _| push(column));
        claim.id
    }

    /// Gives a node another struct, with its edges.
    #[inline]
    pub fn morph<T: Node>(&mut self, id: NodeId, node: T) {
        let claim = Claim {
            id,
            number: ClassNumber::of::<T>(),
            class: T::__CLASS,
            id_bound: self.headers().len(),
        };
        let former = self.begin_morph(id, T::__CLASS);
        let is_indexed = self.claim(claim, |column, linker| column.push_linked(node, linker));
        self.finish_morph(claim, former, is_indexed);
    }

    fn begin_morph(&mut self, id: NodeId, new_class: &NodeClass) -> Header {
        self.unlink(id);
        self.fit_ranges(id, new_class)
    }

    /// Takes from an unlinked node what a node of `new_class` has no use for. Its other ranges are
    /// used again, so that repeated morphs make no garbage. Returns its header.
    #[inline]
    pub(super) fn fit_ranges(&mut self, id: NodeId, new_class: &NodeClass) -> Header {
        for kind in FieldKind::LINKED {
            if !new_class.may_have(kind) {
                self.tables.release_range(id, kind);
            }
        }
        if !self.outlines.is_empty() {
            self.outlines.remove(&id);
        }
        self.rows.header(id)
    }

    fn finish_morph(&mut self, claim: Claim, former: Header, is_indexed: bool) {
        let id = claim.id;
        self.note_morph(id, former, is_indexed);
        if self.log.is_journalled() {
            let class = former.class();
            let former = self.rows.take(former);
            self.log.keep(|| Undo::Exchanged { id, class, former });
        } else {
            self.rows.vacate(former);
        }
        self.finish_linking(id, claim.class);
    }

    #[inline]
    pub(super) fn note_morph(&mut self, id: NodeId, former: Header, is_indexed: bool) {
        let old_store = self.rows.store(former.class());
        let event = Event::Replaced {
            old: id,
            old_class: old_store.class,
            new: id,
        };
        self.log.note(is_indexed | old_store.is_indexed, event);
    }

    /// Removes a node, with its own edges.
    #[inline(always)]
    pub fn remove(&mut self, node: Leaving) {
        self.unlink_as(node.id, node.class, Ranges::Release);
        self.bury(node);
    }

    /// Removes a node that has been [unlinked](Self::unlink).
    #[inline(always)]
    pub fn remove_unlinked(&mut self, id: NodeId) {
        let node = Leaving::from(self.node(id));
        if node.class.may_have_edges() {
            for kind in FieldKind::LINKED {
                self.tables.release_range(id, kind);
            }
        }
        self.bury(node);
    }

    #[inline(always)]
    fn bury(&mut self, node: Leaving) {
        let Leaving { id, header, .. } = node;
        if !self.locations.is_empty() {
            self.set_location(id, None);
        }
        if node.class.is_nested() {
            self.outlines.remove(&id);
        }
        self.clock.tick();
        self.rows.mark_dead(id, header);
        if !self.log.is_quiet() || node.is_indexed {
            return self.bury_logged(node);
        }
        self.rows.vacate(header);
    }

    #[inline(never)]
    fn bury_logged(&mut self, node: Leaving) {
        let Leaving { id, header, .. } = node;
        self.log.note(node.is_indexed, Event::Removed(id));
        if !self.log.is_journalled() {
            return self.rows.vacate(header);
        }
        let class = header.class();
        let former = self.rows.take(header);
        self.log.keep(|| Undo::Vacated { id, class, former });
    }

    #[inline]
    pub(super) fn column_mut(&mut self, class: ClassNumber) -> &mut dyn Column {
        &mut *self.rows.store_mut(class).column
    }

    pub fn set_location(&mut self, id: NodeId, location: Option<Location>) {
        let former = match location {
            Some(location) => self.locations.insert(id, location),
            None => self.locations.remove(id),
        };
        self.log.keep(|| Undo::Located { id, former });
    }

    /// Tells those who watch that `new` has taken the place of `old`, which is still alive.
    #[inline]
    pub fn note_replacement(&mut self, old: NodeId, new: NodeId) {
        if self.log.wants_all() {
            let old_class = self.node(old).class();
            self.log.events.push(Event::Replaced {
                old,
                old_class,
                new,
            });
        }
    }
}
