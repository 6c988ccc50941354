//! The primitives on whole nodes.

use crate::schema::{ClassNumber, FieldKind, Location, Node, NodeClass, NodeId, Parts, Skeleton};
use crate::storage::guide::Guide;
use crate::storage::log::Undo;
use crate::storage::tables::Linker;
use crate::storage::{Column, Event, Header, Storage};

impl Storage {
    /// Makes a new node, with its edges.
    #[inline]
    pub fn add<T: Node>(&mut self, node: T) -> NodeId {
        let id = self.next_id();
        let column = self.add_all_but_struct(T::__CLASS, node.__skeleton(), &node);
        column.push(node);
        id
    }

    /// As `add`, but the struct must be appended to the column next.
    #[inline]
    pub fn add_all_but_struct(
        &mut self,
        class: &'static NodeClass,
        skeleton: impl Skeleton,
        value: &dyn Parts,
    ) -> &mut dyn Column {
        let id = self.next_id();
        let store = self.rows.claim(
            id,
            class,
            #[inline(always)]
            |_, spans| {
                let mut linker = Linker {
                    tables: &mut self.tables,
                    class,
                    spans,
                    id,
                    id_bound: id.index() + 1,
                    needs_guide: false,
                };
                linker.link(skeleton);
                if linker.needs_guide {
                    self.guides.insert(id, Guide::survey(value));
                }
            },
        );
        self.clock.tick();
        self.log.note_claim(id, store.is_indexed);
        self.log.keep(|| Undo::Linked(id));
        &mut *store.column
    }

    /// Gives an id that has no row the struct that `push` appends. Its edges are in no table until
    /// [`link`](Self::link). If `push` appends nothing, the graph is of no more use.
    pub fn add_unlinked(
        &mut self,
        id: NodeId,
        class: &'static NodeClass,
        push: impl FnOnce(&mut dyn Column),
    ) {
        let store = self.rows.claim(id, class, |column, _| push(column));
        self.clock.tick();
        self.log.note_claim(id, store.is_indexed);
    }

    /// Gives a node another struct, with its edges.
    #[inline]
    pub fn morph<T: Node>(&mut self, id: NodeId, node: T) {
        self.unlink(id);
        let (column, former) = self.claim_other_row(id, T::__CLASS);
        column.push(node);
        self.finish_morph(id, former);
    }

    /// Claims another row for an unlinked node. It returns the column, to which the struct must be
    /// appended next, and the former header, whose row must then be vacated. The ranges that the new
    /// class can use stay, so morphs make no garbage.
    pub(super) fn claim_other_row(
        &mut self,
        id: NodeId,
        class: &'static NodeClass,
    ) -> (&mut dyn Column, Header) {
        let id = self.stamped(id);
        for kind in FieldKind::LINKED {
            if !class.may_have(kind) {
                self.tables.release_range(id, kind);
            }
        }
        self.drop_guide(id);
        let former = self.rows.header(id);
        let old_store = self.rows.store(former.class_number());
        let was_indexed = old_store.is_indexed;
        let event = Event::Replaced {
            old: id,
            old_class: old_store.class,
            new: id,
        };
        let store = self.rows.claim(id, class, |_, _| {});
        self.clock.tick();
        self.log.note(was_indexed | store.is_indexed, event);
        (&mut *store.column, former)
    }

    /// `header` is the one that the node had before.
    fn finish_morph(&mut self, id: NodeId, header: Header) {
        self.vacate(header, |class, former| Undo::Exchanged {
            id,
            class,
            former,
        });
        self.link(id);
    }

    /// Inside a transaction the struct is kept for undoing, and else it is dropped.
    #[inline]
    fn vacate(
        &mut self,
        header: Header,
        undo: impl FnOnce(&'static NodeClass, Box<dyn Column>) -> Undo,
    ) {
        if !self.log.is_journalled() {
            return self.rows.vacate(header, None);
        }
        let class = self.rows.store(header.class_number()).class;
        let former = self.rows.take(header);
        self.log.keep(|| undo(class, former));
    }

    /// Removes a node, with its own edges.
    pub fn remove(&mut self, id: NodeId) {
        self.unlink(id);
        self.remove_unlinked(id);
    }

    /// Removes distinct nodes that only point at each other.
    pub fn remove_all(&mut self, ids: &[NodeId]) {
        for &id in ids {
            self.unlink(id);
        }
        for &id in ids {
            self.remove_unlinked(id);
        }
    }

    /// Removes a node that has been [unlinked](Self::unlink).
    #[inline]
    pub fn remove_unlinked(&mut self, id: NodeId) {
        for kind in FieldKind::LINKED {
            self.tables.release_range(id, kind);
        }
        if !self.locations.is_empty() {
            self.set_location(id, None);
        }
        self.drop_guide(id);
        self.note_change(id, Event::Removed(id));
        let header = self.rows.header(id);
        self.rows.mark_dead(id, header);
        self.vacate(header, |class, former| Undo::Vacated { id, class, former });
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
