//! The one write path. Every edit is a few of these primitives:
//!
//! | file | primitives |
//! |---|---|
//! | `nodes` | claim a row, to add or morph a node; vacate one; set a location |
//! | `copies` | claim rows for the copies of many nodes |
//! | `linking` | enter all edges of a node in the tables; take them out |
//! | `in_place` | hand a struct to the user, and take it back |
//! | `slots` | set a slot; move all edges that point at a node |
//! | `lists` | insert a slot, remove one, move one within a `Sequence` |
//! | `compact` | renumber everything; drop everything |
//!
//! An edit ends with the structs and the tables in step. Inside a transaction, each primitive keeps
//! what `undo` needs.
//!
//! One that changes what a node is also ticks the clock, and notes an [`Event`] for the
//! value-numbering index and for trackers. Setting a location does neither, as no analysis reads
//! one. `link` and `unlink` are steps of a larger change, which ticks for them. They tick only the
//! clock of control flow, and `unlink` notes the nodes that it leaves unused, and the indexed ones
//! that it leaves without a parent.
//!
//! Two things cannot be seen from here, and the edit must tell them: that a struct's data has
//! changed in place, and that one node replaces another.

mod compact;
mod copies;
mod in_place;
mod linking;
mod lists;
mod nodes;
mod slots;
mod undo;

pub use self::undo::Savepoint;
use super::{Event, Storage};
use crate::schema::{ClassNumber, NodeId};

impl Storage {
    /// Whether to note events about all nodes from now on.
    #[inline]
    pub fn watch_all(&mut self, is_wanted: bool) {
        self.log.set_wants_all(is_wanted);
    }

    /// Notes events about the nodes of this class from now on. It must have a store.
    pub fn mark_indexed(&mut self, class: ClassNumber) {
        self.rows.store_mut(class).is_indexed = true;
        self.log.has_indexed_class = true;
    }

    #[inline]
    fn note_change(&mut self, id: NodeId, event: Event) {
        self.clock.tick();
        let is_indexed = self.is_indexed(id);
        self.log.note(is_indexed, event);
    }

    fn unindex_classes(&mut self) {
        for store in self.rows.stores_mut() {
            store.is_indexed = false;
        }
        self.log.has_indexed_class = false;
    }

    /// What has happened since [`clear_events`](Self::clear_events).
    #[inline]
    pub fn events(&self) -> &[Event] {
        &self.log.events
    }

    #[inline]
    pub fn clear_events(&mut self) {
        self.log.events.clear();
    }
}
