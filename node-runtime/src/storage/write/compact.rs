//! The primitives that void all ids: renumbering the live nodes, and dropping them all.

use crate::schema::{Handover, IdMap, NodeId, remap_parts};
use crate::storage::lineage::Lineage;
use crate::storage::log::Undo;
use crate::storage::tables::Tables;
use crate::storage::{Event, Storage};

impl Storage {
    /// Gives each live node its rank among them. No class is indexed afterwards.
    pub fn compact(&mut self) -> IdMap {
        // First, as the user's `Clone` may panic. The copy undoes all that follows.
        if self.log.is_journalled() {
            let before = Box::new(self.clone());
            self.log.keep(|| Undo::Compacted(before));
        }
        let journal = self.log.swap_journal(None);

        let live = self.live_ids();
        self.lineage = Lineage::default();
        let map = IdMap::numbering(&live, self.stamped(NodeId::from_index(0)));
        self.forgotten += self.rows.dead_count() as u64;
        let mut former = std::mem::take(&mut self.rows);
        for &old in &live {
            let header = former.header(old);
            let class = former.store(header.class_number()).class;
            self.rows.claim(map.get_or_same(old), class, |column, _| {
                former.vacate(header, Some(column));
            });
        }
        self.locations.remap(&map);
        self.guides = Default::default();
        let control = self.tables.control;
        self.tables = Tables::default();
        self.tables.control = control;
        for id in (0..self.headers().len()).map(NodeId::from_index) {
            let header = self.rows.header(id);
            let node = self
                .column_mut(header.class_number())
                .parts_mut(header.row());
            remap_parts(node, &map);
            self.link(id);
        }

        self.log.swap_journal(journal);
        self.finish_renumbering();
        map
    }

    /// Removes every node. The next id is 0.
    pub fn clear(&mut self) {
        if self.log.wants_all() {
            let removals = self.live_ids().into_iter().map(Event::Removed);
            self.log.events.extend(removals);
        }
        let forgotten = self.forgotten + self.headers().len() as u64;
        if self.log.is_journalled() {
            let empty = Storage {
                undone: self.undone,
                ..Storage::default()
            };
            let before = Box::new(self.exchange(empty));
            self.log.keep(|| Undo::Compacted(before));
        } else {
            // These keep their memory.
            self.rows.clear();
            self.tables.clear();
            self.locations.clear();
            self.guides = Default::default();
            self.lineage = Lineage::default();
        }
        self.forgotten = forgotten;
        self.finish_renumbering();
    }

    /// Returns to the state before either.
    pub(super) fn uncompact(&mut self, before: Storage) {
        let mut after = self.exchange(before);
        // A compaction has kept only copies of the structs. After a `clear` there are no pairs.
        for (old, new) in self.live_ids().into_iter().zip(after.live_ids()) {
            let header = self.rows.header(old);
            let column = self.column_mut(header.class_number());
            after.hand_over_skipped(new, column.parts_mut(header.row()), Handover::SwapAll);
        }
        // Those are about ids that mean nothing any more.
        self.log.events.clear();
        self.finish_renumbering();
    }

    /// Puts other nodes in the place of all, and returns those. The clocks and the log stay.
    fn exchange(&mut self, mut other: Storage) -> Storage {
        other.clock = self.clock;
        other.tables.control = self.tables.control;
        other.log = std::mem::take(&mut self.log);
        std::mem::replace(self, other)
    }

    fn live_ids(&self) -> Vec<NodeId> {
        let ids = (0..self.headers().len()).map(NodeId::from_index);
        let live = ids.filter(|&id| self.is_live(id));
        live.map(|id| self.stamped(id)).collect()
    }

    fn finish_renumbering(&mut self) {
        self.clock.tick();
        self.tables.control.tick();
        self.unindex_classes();
        self.log.events.push(Event::Compacted);
    }
}
