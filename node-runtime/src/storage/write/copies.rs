//! The primitive that copies many nodes. They are linked in id order, which fixes the order of
//! uses.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::schema::{IdMap, NodeId, remap_parts};
use crate::storage::Storage;

impl Storage {
    /// Copies nodes of `source`, or of this graph, to the next new ids, with their locations, and
    /// with their edges led through `map`. If a user's `Clone` panics, no copy is left.
    pub fn add_copies(&mut self, source: Option<&Storage>, originals: &[NodeId], map: &IdMap) {
        let first = self.next_id();
        let copy_structs = AssertUnwindSafe(|| {
            for &original in originals {
                self.copy_struct(source, original, map);
            }
        });
        if let Err(panic) = catch_unwind(copy_structs) {
            while self.headers().len() > first.index() {
                self.rows.unclaim_last();
            }
            resume_unwind(panic);
        }

        // Undoing must unlink all copies before it removes any, so these are two loops.
        let copies = (0..originals.len()).map(|rank| first.later_by(rank));
        for copy in copies.clone() {
            self.clock.tick();
            let is_indexed = self.is_indexed(copy);
            self.log.note_claim(copy, is_indexed);
        }
        for (copy, &original) in copies.zip(originals) {
            self.link(copy);
            if let Some(location) = source.unwrap_or(self).location(original) {
                self.set_location(copy, Some(location.clone()));
            }
        }
    }

    fn copy_struct(&mut self, source: Option<&Storage>, original: NodeId, map: &IdMap) {
        let node = source.unwrap_or(self).node(original);
        let class = node.class();
        let row = node.row();
        let from = source.map(|source| &*source.node(original).store().column);
        let store = self.rows.claim(self.next_id(), class, |column, _| {
            column.push_copies(from, row..row + 1);
        });
        if class.may_have_edges() {
            remap_parts(store.column.parts_mut(store.ids.len() - 1), map);
        }
    }
}
