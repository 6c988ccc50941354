//! The only place that can change the storage. Whatever an edit does here reaches the
//! value-numbering index, the trackers and the subscribers.

use std::ops::Deref;

use super::Graph;
use crate::storage::{Savepoint, Storage};

/// The storage, which other modules can only read.
#[derive(Default)]
pub struct Guarded(Storage);

impl Clone for Guarded {
    fn clone(&self) -> Self {
        Guarded(self.0.branch())
    }
}

impl Deref for Guarded {
    type Target = Storage;

    #[inline]
    fn deref(&self) -> &Storage {
        &self.0
    }
}

impl Graph {
    /// Runs primitives that have been checked. They must leave the graph consistent, as subscribers
    /// hear of them next. Only `update`, a `merge` hook and the loader, which check a stored
    /// struct, take several calls to get there.
    #[inline]
    pub(crate) fn write<R>(&mut self, edit: impl FnOnce(&mut Storage) -> R) -> R {
        let result = edit(self.begin_write());
        self.finish_write();
        result
    }

    /// `write` in two halves, for `add`, where a closure would be compiled for each class.
    #[inline]
    pub(super) fn begin_write(&mut self) -> &mut Storage {
        &mut self.storage.0
    }

    #[inline]
    pub(super) fn finish_write(&mut self) {
        if !self.storage.events().is_empty() {
            self.announce();
        }
    }

    #[inline(never)]
    fn announce(&mut self) {
        self.numbering.hear(&self.storage);
        if !self.watch.is_active() {
            return self.storage.0.clear_events();
        }
        self.watch.hear(&self.storage);
        self.storage.0.clear_events();
        if !self.storage.is_in_transaction() {
            self.watch.tell_subscribers();
        }
    }

    /// Only the index hears of this. To all others, the edits have never been made.
    pub(super) fn roll_back(&mut self, savepoint: Savepoint) {
        self.storage.0.roll_back(savepoint);
        self.numbering.hear(&self.storage);
        self.storage.0.clear_events();
    }

    /// After a tracker or a subscriber has come or gone.
    #[inline]
    pub(super) fn refresh_watch(&mut self) {
        self.storage.0.watch_all(self.watch.is_active());
    }
}
