//! The primitives on whole nodes.

use crate::schema::{ClassNumber, FieldKind, Location, Node, NodeClass, NodeId, Skeleton};
use crate::storage::guide::Guide;
use crate::storage::links::RangeFate;
use crate::storage::log::Undo;
use crate::storage::rows::Claim;
use crate::storage::tables::{Age, Linker, Tables};
use crate::storage::{Column, Event, Header, Span, Storage, StoredNode};

/// What unlinking and removing need to know of a node. It is stale once any row is vacated.
#[derive(Clone, Copy)]
pub struct NodeFacts {
    pub(super) id: NodeId,
    header: Header,
    pub(super) may_have_children: bool,
    is_indexed: bool,
}

impl From<StoredNode<'_>> for NodeFacts {
    #[inline(always)]
    fn from(node: StoredNode<'_>) -> Self {
        NodeFacts {
            id: node.id,
            header: node.header(),
            may_have_children: node.may_have_children(),
            is_indexed: node.store().is_indexed,
        }
    }
}

impl Storage {
    /// Claims a row for an id that has none, and returns its column. `fill` may append the struct
    /// to that. Inside a transaction it must enter the edges in the tables, as undoing takes them
    /// out.
    #[inline(always)]
    pub(super) fn claim_row(
        &mut self,
        claim: Claim,
        fill: impl FnOnce(&mut dyn Column, &mut Tables, &mut [Span]),
    ) -> &mut dyn Column {
        let tables = &mut self.tables;
        let store = self.rows.claim(
            claim,
            #[inline(always)]
            |column, spans| fill(column, tables, spans),
        );
        self.clock.tick();
        if !self.log.is_quiet() || store.is_indexed {
            self.log.note_claim(claim.id, store.is_indexed);
            if claim.class.may_have_edges() {
                self.log.keep(|| Undo::Linked(claim.id));
            }
        }
        &mut *store.column
    }

    /// Makes a new node, with its edges.
    #[inline]
    pub fn add<T: Node>(&mut self, node: T) -> NodeId {
        let id = self.next_id();
        let needs_guide =
            const { T::__CLASS.is_nested() } && Guide::is_needed(T::__CLASS, node.__skeleton());
        let number = ClassNumber::of(T::__CLASS);
        let column = self.add_all_but_struct(id, number, T::__CLASS, node.__skeleton());
        column.structs_mut().push(node);
        // The constant keeps the call out of other classes in a debug build too.
        if const { T::__CLASS.is_nested() } && needs_guide {
            self.guide_anew(id);
        }
        id
    }

    /// The struct must be appended to the column next.
    #[inline(never)]
    fn add_all_but_struct<S: Skeleton>(
        &mut self,
        id: NodeId,
        number: ClassNumber,
        class: &'static NodeClass,
        skeleton: S,
    ) -> &mut dyn Column {
        let claim = Claim {
            id,
            number,
            class,
            span_count: S::SPAN_COUNT,
        };
        debug_assert_eq!(claim.span_count, class.span_count);
        self.claim_row(
            claim,
            #[inline(always)]
            |_, tables, spans| {
                let mut linker = Linker {
                    tables,
                    class,
                    spans,
                    id,
                    id_bound: id.index() + 1,
                };
                linker.link(skeleton, Age::New);
            },
        )
    }

    /// Makes a new node of the struct that `push` appends. Its edges are in no table until
    /// [`link`](Self::link). If `push` appends nothing, the graph is of no more use.
    #[cfg(feature = "persist")]
    pub fn add_unlinked(
        &mut self,
        class: &'static NodeClass,
        push: impl FnOnce(&mut dyn Column),
    ) -> NodeId {
        debug_assert!(!self.log.is_journalled());
        let claim = Claim::new(self.next_id(), ClassNumber::of(class), class);
        self.claim_row(claim, |column, _, _| push(column));
        claim.id
    }

    /// Gives a node another struct, with its edges.
    #[inline]
    pub fn morph<T: Node>(&mut self, id: NodeId, node: T) {
        let number = ClassNumber::of(T::__CLASS);
        let (column, former) = self.begin_morph(id, number, T::__CLASS);
        column.structs_mut().push(node);
        self.finish_morph(id, former);
    }

    /// The new struct must be appended to the column next. Also returns the node's former header.
    fn begin_morph(
        &mut self,
        id: NodeId,
        number: ClassNumber,
        class: &'static NodeClass,
    ) -> (&mut dyn Column, Header) {
        self.unlink(id);
        let claim = Claim::new(self.stamped(id), number, class);
        let former = self.claim_other_row(claim, |_| {});
        (self.column_mut(number), former)
    }

    /// Claims another row for an unlinked node, and returns its former header, whose row must be
    /// vacated next. The ranges that the new class can use stay, so morphs make no garbage.
    #[inline]
    pub(super) fn claim_other_row(
        &mut self,
        claim: Claim,
        fill: impl FnOnce(&mut dyn Column),
    ) -> Header {
        let id = claim.id;
        for kind in FieldKind::LINKED {
            if !claim.class.may_have(kind) {
                self.tables.release_range(id, kind);
            }
        }
        self.drop_guide(id);
        let former = self.rows.header(id);
        let store = self.rows.claim(claim, |column, _| fill(column));
        let is_indexed = store.is_indexed;
        self.clock.tick();

        let old_store = self.rows.store(former.class_number());
        let event = Event::Replaced {
            old: id,
            old_class: old_store.class,
            new: id,
        };
        self.log.note(is_indexed | old_store.is_indexed, event);
        former
    }

    /// `header` is the one that the node had before.
    fn finish_morph(&mut self, id: NodeId, header: Header) {
        if self.log.is_journalled() {
            let class = header.class_number();
            let former = self.rows.take(header);
            self.log.keep(|| Undo::Exchanged { id, class, former });
        } else {
            self.rows.vacate(header);
        }
        self.link(id);
    }

    /// Removes a node, with its own edges.
    #[inline(always)]
    pub fn remove(&mut self, node: NodeFacts) {
        if !self.is_only_row_and_ranges(node) {
            return self.remove_any(node.id);
        }
        // The usual case, with `vacate` in two halves. `give_up` comes early, so that the optimiser
        // can merge its look-up of the store with the caller's. The struct goes last, as that runs
        // the user's `Drop`.
        self.rows.mark_dead(node.id, node.header);
        let column = self.rows.give_up(node.header);
        self.clock.tick();
        self.tables
            .unlink_range(node.id, FieldKind::Input, RangeFate::Release);
        self.tables
            .unlink_range(node.id, FieldKind::Successor, RangeFate::Release);
        column.swap_remove(node.header.row());
    }

    /// Whether the node surely has no child, location or guide, and nobody wants to hear of it.
    #[inline(always)]
    fn is_only_row_and_ranges(&self, node: NodeFacts) -> bool {
        let is_unheard = self.log.is_quiet() && !node.is_indexed;
        let has_side_tables = !self.locations.is_empty() || !self.guides.is_empty();
        is_unheard && !node.may_have_children && !has_side_tables
    }

    #[inline(never)]
    fn remove_any(&mut self, id: NodeId) {
        let node = NodeFacts::from(self.node(id));
        self.unlink_as(node, RangeFate::Release);
        self.bury(node);
    }

    /// Removes distinct nodes that only point at each other.
    #[inline]
    pub fn remove_all(&mut self, ids: &[NodeId]) {
        for &id in ids {
            self.unlink(id);
        }
        for &id in ids {
            self.remove_unlinked(id);
        }
    }

    /// Removes a node that has been [unlinked](Self::unlink).
    #[inline(always)]
    pub fn remove_unlinked(&mut self, id: NodeId) {
        let node = NodeFacts::from(self.node(id));
        for kind in FieldKind::LINKED {
            self.tables.release_range(id, kind);
        }
        self.bury(node);
    }

    #[inline(always)]
    fn bury(&mut self, node: NodeFacts) {
        let NodeFacts { id, header, .. } = node;
        if !self.locations.is_empty() {
            self.set_location(id, None);
        }
        self.drop_guide(id);
        self.clock.tick();
        self.rows.mark_dead(id, header);
        if !self.log.is_quiet() || node.is_indexed {
            return self.bury_logged(id, header, node.is_indexed);
        }
        self.rows.vacate(header);
    }

    #[inline(never)]
    fn bury_logged(&mut self, id: NodeId, header: Header, is_indexed: bool) {
        self.log.note(is_indexed, Event::Removed(id));
        if !self.log.is_journalled() {
            return self.rows.vacate(header);
        }
        let class = header.class_number();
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
