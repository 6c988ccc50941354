//! The primitive that copies many nodes. It takes them class by class where no order can tell,
//! which is much quicker than turning to another class at each node.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::schema::{ClassNumber, FieldKind, IdMap, NodeClass, NodeId};
use crate::storage::Storage;
use crate::storage::rows::Claim;

/// The copies of one class. They have the last rows of its store.
struct Batch {
    class: ClassNumber,
    first_row: usize,
}

/// The nodes that are copied, and the ids of their copies.
struct Job<'a> {
    /// `None` for the graph that gets the copies.
    source: Option<&'a Storage>,
    originals: &'a [NodeId],
    first_copy: usize,
}

impl Job<'_> {
    fn copies(&self) -> impl Iterator<Item = NodeId> + use<> {
        let end = self.first_copy + self.originals.len();
        (self.first_copy..end).map(NodeId::from_index)
    }

    fn original_of(&self, copy: NodeId) -> NodeId {
        self.originals[copy.index() - self.first_copy]
    }
}

impl Storage {
    /// Copies nodes of `source`, or of this graph, to the next new ids, with their locations, and
    /// with their edges led through `map`. If a user's `Clone` panics, nothing has changed.
    pub fn add_copies(&mut self, source: Option<&Storage>, originals: &[NodeId], map: &IdMap) {
        let first_copy = self.headers().len();
        let job = Job {
            source,
            originals,
            first_copy,
        };
        let batches = self.claim_batches(&job);
        let fill = AssertUnwindSafe(|| self.fill_batches(&job, &batches, map));
        if let Err(panic) = catch_unwind(fill) {
            self.rows.headers.truncate(first_copy);
            for batch in &batches {
                self.rows.store_mut(batch.class).truncate(batch.first_row);
            }
            resume_unwind(panic);
        }
        self.note_copies(&job, &batches);
        self.link_copies(&job, &batches);
        self.copy_locations(&job);
    }

    fn claim_batches(&mut self, job: &Job<'_>) -> Vec<Batch> {
        let mut batches = Vec::new();
        self.rows.headers.reserve(job.originals.len());
        for (&original, copy) in job.originals.iter().zip(job.copies()) {
            let node = job.source.unwrap_or(self).node(original);
            let class = node.class_number();
            let store = self
                .rows
                .claim(Claim::new(copy, class, node.class()), |_, _| {});
            let has_earlier_copy =
                matches!(store.ids[..], [.., id, _] if id.index() >= job.first_copy);
            if !has_earlier_copy {
                let first_row = store.ids.len() - 1;
                batches.push(Batch { class, first_row });
            }
        }
        batches
    }

    /// Appends the structs.
    fn fill_batches(&mut self, job: &Job<'_>, batches: &[Batch], map: &IdMap) {
        let mut source_rows = Vec::with_capacity(job.originals.len());
        for batch in batches {
            let headers = job.source.unwrap_or(self).headers();
            let copies = &self.store(batch.class).ids[batch.first_row..];
            let row_of_original = |&copy| headers[job.original_of(copy).index()].row() as u32;
            source_rows.clear();
            source_rows.extend(copies.iter().map(row_of_original));
            let from = job.source.map(|source| &*source.store(batch.class).column);
            self.column_mut(batch.class)
                .push_copies(from, &source_rows, Some(map));
        }
    }

    fn note_copies(&mut self, job: &Job<'_>, batches: &[Batch]) {
        if batches.is_empty() {
            return;
        }
        self.clock.tick();
        let is_indexed = |batch: &Batch| self.store(batch.class).is_indexed;
        if self.log.is_quiet() && !batches.iter().any(is_indexed) {
            return;
        }
        for copy in job.copies() {
            let is_indexed = self.node(copy).store().is_indexed;
            self.log.note_entry(copy, is_indexed);
        }
    }

    /// Uses and predecessors are listed in the order of linking, so those go by id.
    fn link_copies(&mut self, job: &Job<'_>, batches: &[Batch]) {
        let mut some_go_by_id = false;
        for batch in batches {
            let store = self.store(batch.class);
            if is_in_a_table(store.class) {
                some_go_by_id = true;
            } else {
                self.link_rows(batch.class, batch.first_row..store.ids.len());
            }
        }
        if !some_go_by_id {
            return;
        }
        for copy in job.copies() {
            if is_in_a_table(self.node(copy).class()) {
                self.link(copy);
            }
        }
    }

    fn copy_locations(&mut self, job: &Job<'_>) {
        if job.source.unwrap_or(self).locations.is_empty() {
            return;
        }
        for (&original, copy) in job.originals.iter().zip(job.copies()) {
            if let Some(location) = job.source.unwrap_or(self).location(original) {
                self.set_location(copy, Some(location.clone()));
            }
        }
    }
}

/// Whether a node of the class may have inputs or successors.
fn is_in_a_table(class: &NodeClass) -> bool {
    FieldKind::LINKED.iter().any(|&kind| class.may_have(kind))
}
