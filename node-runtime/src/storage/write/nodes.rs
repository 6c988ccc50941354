//! The primitives on whole nodes.

use crate::maps::IdMap;
use crate::schema::{ClassNumber, FieldKind, Location, Node, NodeClass, NodeId, Parts};
use crate::storage::log::Undo;
use crate::storage::outline::Outline;
use crate::storage::tables::Linker;
use crate::storage::{Column, EdgeBackup, Event, Header, Storage};

/// A struct at the end of its column, for which an id must now be found.
#[must_use]
pub struct Staged(ClassNumber);

impl Storage {
    /// Makes a new node, with its edges.
    #[inline(always)]
    pub fn add<T: Node>(&mut self, node: T) -> NodeId {
        let staged = self.stage(node);
        let id = self.claim(staged);
        if const { T::__CLASS.may_have_edges() } {
            self.link(id);
        }
        id
    }

    /// Removes a node, with its own edges.
    #[inline(always)]
    pub fn remove(&mut self, id: NodeId) {
        self.unlink(id);
        self.vacate(id);
    }

    #[inline(always)]
    pub fn stage<T: Node>(&mut self, node: T) -> Staged {
        let class = ClassNumber::of::<T>();
        let column = self.rows.staging(class, T::__CLASS);
        column.structs_mut().push(node);
        Staged(class)
    }

    /// Stages a copy of a node of `source`, or of this graph, with its edges led through `map`.
    #[inline]
    pub fn stage_copy(&mut self, source: Option<&Storage>, id: NodeId, map: &IdMap) -> Staged {
        let original = source.unwrap_or(self).node(id);
        let number = original.class_number();
        let class = original.class();
        let row = original.row();
        let from = source.map(|source| &source.rows.store(number).column);
        self.rows.staging(number, class).push_copy(from, row, map);
        Staged(number)
    }

    /// Stages the one struct that `push` appends, unless it fails.
    #[cfg(feature = "persist")]
    pub fn stage_with<E>(
        &mut self,
        class: &'static NodeClass,
        push: impl FnOnce(&mut dyn Column) -> Result<(), E>,
    ) -> Result<Staged, E> {
        let number = ClassNumber::of_class(class);
        push(self.rows.staging(number, class))?;
        Ok(Staged(number))
    }

    pub(super) fn stage_boxed(&mut self, class: ClassNumber, node: Box<dyn Parts>) -> Staged {
        self.column_mut(class).push_boxed(node);
        Staged(class)
    }

    #[inline]
    pub(super) fn column_mut(&mut self, class: ClassNumber) -> &mut dyn Column {
        &mut self.rows.store_mut(class).column
    }

    /// Makes a staged struct a new node. Its edges are in no table until [`link`](Self::link).
    #[inline(always)]
    pub fn claim(&mut self, staged: Staged) -> NodeId {
        let id = self.next_id();
        self.claim_for(id, staged);
        id
    }

    #[inline(always)]
    pub(super) fn claim_for(&mut self, id: NodeId, Staged(class): Staged) {
        self.rows.claim(id, class);
        self.clock.tick();
        let is_watched = self.rows.store(class).is_watched;
        self.log.note(is_watched, Event::Added(id));
        self.log.keep(|| Undo::Claimed(id));
    }

    /// Removes a node that has been [unlinked](Self::unlink).
    #[inline(always)]
    pub fn vacate(&mut self, id: NodeId) {
        if !self.locations.is_empty() {
            self.set_location(id, None);
        }
        let header = self.rows.bury(id);
        let class = header.class();
        let store = self.rows.store(class);
        self.log.note(store.is_watched, Event::Removed(id));
        self.release_ranges(id, store.class);
        self.clock.tick();
        if let Some(former) = self.rows.vacate(header, self.log.is_journalled()) {
            self.log.keep(|| Undo::Vacated { id, class, former });
        }
    }

    /// Gives up what the node, which has been of this class, took outside its row.
    #[inline(always)]
    fn release_ranges(&mut self, id: NodeId, class: &NodeClass) {
        for kind in FieldKind::LINKED {
            self.tables.release_range(id, kind);
        }
        if class.is_nested() {
            self.outlines.remove(&id);
        }
    }

    /// Gives a node a staged struct, with its edges, in place of its own.
    pub fn morph(&mut self, id: NodeId, staged: Staged) {
        self.unlink(id);
        let former = self.exchange(id, staged);
        if self.log.is_journalled() {
            let class = former.class();
            let former = self.rows.vacate(former, true).expect("the struct is kept");
            self.log.keep(|| Undo::Exchanged { id, class, former });
            self.link(id);
        } else {
            self.link(id);
            self.rows.vacate(former, false);
        }
    }

    /// Gives a node that has been [unlinked](Self::unlink) a staged row. Returns the former one,
    /// which must be vacated.
    #[inline]
    pub(super) fn exchange(&mut self, id: NodeId, Staged(number): Staged) -> Header {
        let header = self.rows.header(id);
        let old_store = self.rows.store(header.class());
        let new_store = self.rows.store(number);
        let old_class = old_store.class;
        let new_class = new_store.class;
        let event = Event::Replaced {
            old: id,
            old_class,
            new: id,
        };
        self.log
            .note(old_store.is_watched | new_store.is_watched, event);
        // Other ranges are used again, so that repeated morphs make no garbage.
        for kind in FieldKind::LINKED {
            if !new_class.may_have(kind) {
                self.tables.release_range(id, kind);
            }
        }
        if old_class.is_nested() {
            self.outlines.remove(&id);
        }
        self.clock.tick();
        self.rows.claim(id, number);
        header
    }

    /// Enters all of the struct's edges in the tables.
    #[inline]
    pub fn link(&mut self, id: NodeId) {
        let header = self.rows.header(id);
        let id_bound = self.rows.headers().len();
        let store = self.rows.store_mut(header.class());
        let class = store.class;
        if !class.may_have_edges() {
            return;
        }
        let (spans, column) = store.split_mut(header.row());
        let linker = Linker {
            tables: &mut self.tables,
            spans,
            id,
            id_bound,
        };
        column.link(header.row(), linker);
        if class.is_nested() {
            self.outline_anew(id);
        }
        self.log.keep(|| Undo::Linked(id));
    }

    #[inline(never)]
    pub(super) fn outline_anew(&mut self, id: NodeId) {
        match Outline::of(self.node(id).parts()) {
            Some(outline) => _ = self.outlines.insert(id, outline),
            None if self.outlines.is_empty() => {}
            None => _ = self.outlines.remove(&id),
        }
    }

    /// Takes all of the node's own edges out of the tables. The struct keeps them.
    #[inline(always)]
    pub fn unlink(&mut self, id: NodeId) {
        let node = self.node(id);
        let class = node.class();
        if !class.may_have_edges() {
            return;
        }
        if class.may_have(FieldKind::Child) {
            self.release_children(id, None);
        }
        self.unlink_ranges(id);
    }

    #[inline(always)]
    pub(super) fn unlink_ranges(&mut self, id: NodeId) {
        self.unlink_range(id, FieldKind::Input);
        self.unlink_range(id, FieldKind::Successor);
        self.log.keep(|| Undo::Unlinked(id));
    }

    #[inline(always)]
    fn unlink_range(&mut self, id: NodeId, kind: FieldKind) {
        let slots = self.tables.links(kind).head(id).slots();
        if slots.is_empty() {
            return;
        }
        if self.log.wants_all || self.log.is_journalled() {
            for slot in slots {
                self.unlink_slot(kind, slot);
            }
            return;
        }
        let mut lists = self.tables.links_mut(kind).lists();
        for slot in slots {
            lists.unlink(slot);
        }
    }

    /// The children are those in `backup`, or else in the struct.
    pub(super) fn release_children(&mut self, id: NodeId, backup: Option<&EdgeBackup>) {
        let mut children = std::mem::take(&mut self.children);
        match backup {
            Some(backup) => backup.push_children(&mut children),
            None => self.node(id).push_children(&mut children),
        }
        for &child in &children {
            self.release_child(child, id);
        }
        children.clear();
        self.children = children;
    }

    #[inline]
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
        if self.log.wants_all {
            let old_class = self.node(old).class();
            self.log.events.push(Event::Replaced {
                old,
                old_class,
                new,
            });
        }
    }
}
