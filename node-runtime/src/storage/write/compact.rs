//! The primitives that void all ids: renumbering the live nodes, and dropping them all.

use crate::schema::{IdMap, NodeId, remap_parts};
use crate::storage::log::Undo;
use crate::storage::tables::Tables;
use crate::storage::{Event, Storage};

impl Storage {
    /// `map` must give each live node its rank among them. No class is indexed afterwards.
    pub fn compact(&mut self, map: &IdMap) {
        self.keep_everything();
        // The copy undoes all that follows.
        let journal = self.log.swap_journal(None);

        self.forgotten += self.rows.dead_count() as u64;
        self.rows.compact(|id| map.get_or_same(id));
        self.locations.remap(map);
        self.guides = Default::default();
        let control = self.tables.control;
        self.tables = Tables::default();
        self.tables.control = control;
        for id in (0..self.headers().len()).map(NodeId::from_index) {
            let header = self.rows.header(id);
            let node = self
                .column_mut(header.class_number())
                .parts_mut(header.row());
            remap_parts(node, map);
            self.link(id);
        }

        self.log.swap_journal(journal);
        self.finish_renumbering();
    }

    /// Removes every node, and keeps the memory. The next id is 0.
    pub fn clear(&mut self) {
        self.keep_everything();
        if self.log.wants_all() {
            for id in (0..self.headers().len()).map(NodeId::from_index) {
                if self.is_live(id) {
                    self.log.events.push(Event::Removed(id));
                }
            }
        }
        self.forgotten += self.headers().len() as u64;
        self.rows.clear();
        self.tables.clear();
        self.locations.clear();
        self.guides = Default::default();
        self.finish_renumbering();
    }

    fn keep_everything(&mut self) {
        if self.log.is_journalled() {
            let before = Box::new(self.clone());
            self.log.keep(|| Undo::Compacted(before));
        }
    }

    /// Returns to the state before either.
    pub(super) fn uncompact(&mut self, mut before: Storage) {
        before.clock = self.clock;
        before.tables.control = self.tables.control;
        before.log = std::mem::take(&mut self.log);
        *self = before;
        // Those are about ids that mean nothing any more.
        self.log.events.clear();
        self.finish_renumbering();
    }

    fn finish_renumbering(&mut self) {
        self.clock.tick();
        self.tables.control.tick();
        self.unindex_classes();
        self.log.events.push(Event::Compacted);
    }
}
