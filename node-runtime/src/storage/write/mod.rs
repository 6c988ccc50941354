//! The one write path. Every edit is a few of these primitives:
//!
//! | file | primitives |
//! |---|---|
//! | `nodes` | claim a row, to add or morph a node; vacate one |
//! | `linking` | enter all edges of a node in the tables; take them out |
//! | `in_place` | hand a struct to the user, and take it back |
//! | `slots` | set a slot; move all edges that point at a node |
//! | `lists` | insert a slot, remove one |
//! | `compact` | renumber everything |
//!
//! Each writes the struct and the tables together, ticks the clock, notes an [`Event`] for the
//! value-numbering index and for trackers, and inside a transaction keeps what `undo` needs. So an
//! edit that is built from them cannot forget one of those.

mod compact;
mod in_place;
mod linking;
mod lists;
mod nodes;
mod slots;
mod undo;

pub use self::in_place::Original;
pub use self::undo::Savepoint;
use super::{Event, Storage};
use crate::schema::ClassNumber;

impl Storage {
    /// Whether to note events about all nodes from now on.
    #[inline]
    pub fn watch_all(&mut self, is_wanted: bool) {
        self.log.set_wants_all(is_wanted);
    }

    /// Notes events about the nodes of this class from now on. It must have a store.
    pub fn watch_class(&mut self, class: ClassNumber) {
        self.rows.store_mut(class).is_watched = true;
        self.log.has_watched_class = true;
    }

    fn unwatch_classes(&mut self) {
        for store in self.rows.stores_mut() {
            store.is_watched = false;
        }
        self.log.has_watched_class = false;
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
