//! The primitive that copies many nodes. Structs are copied class by class, which is quicker than
//! turning to another class at each node. Inputs and successors are linked in id order, which fixes
//! the order of uses.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::schema::{ClassNumber, FieldKind, IdMap, NodeClass, NodeId};
use crate::storage::Storage;
use crate::storage::rows::Claim;

/// The copies of one class. They have the last rows of its store.
struct NewRows {
    class: ClassNumber,
    first_row: usize,
}

/// The nodes that are copied, and the ids of their copies.
struct Job<'a> {
    /// `None` for the graph that gets the copies.
    source: Option<&'a Storage>,
    originals: &'a [NodeId],
    first_copy: NodeId,
}

impl Job<'_> {
    fn copies(&self) -> impl Iterator<Item = NodeId> + use<> {
        let first = self.first_copy;
        (0..self.originals.len()).map(move |rank| first.later_by(rank))
    }

    fn original_of(&self, copy: NodeId) -> NodeId {
        self.originals[copy.index() - self.first_copy.index()]
    }
}

impl Storage {
    /// Copies nodes of `source`, or of this graph, to the next new ids, with their locations, and
    /// with their edges led through `map`. If a user's `Clone` panics, no copy is left.
    pub fn add_copies(&mut self, source: Option<&Storage>, originals: &[NodeId], map: &IdMap) {
        let first_copy = self.next_id();
        let job = Job {
            source,
            originals,
            first_copy,
        };
        let groups = self.claim_rows(&job);
        let fill = AssertUnwindSafe(|| self.fill_rows(&job, &groups, map));
        if let Err(panic) = catch_unwind(fill) {
            self.rows.headers.truncate(first_copy.index());
            for group in &groups {
                self.rows.store_mut(group.class).truncate(group.first_row);
            }
            resume_unwind(panic);
        }
        self.note_copies(&job, &groups);
        self.link_copies(&job, &groups);
        self.copy_locations(&job);
    }

    fn claim_rows(&mut self, job: &Job<'_>) -> Vec<NewRows> {
        let mut groups = Vec::new();
        self.rows.headers.reserve(job.originals.len());
        for (&original, copy) in job.originals.iter().zip(job.copies()) {
            let node = job.source.unwrap_or(self).node(original);
            let class = node.class_number();
            let store = self
                .rows
                .claim(Claim::new(copy, class, node.class()), |_, _| {});
            let has_earlier_copy = matches!(store.ids[..], [.., id, _] if id >= job.first_copy);
            if !has_earlier_copy {
                let first_row = store.ids.len() - 1;
                groups.push(NewRows { class, first_row });
            }
        }
        groups
    }

    /// Appends the structs.
    fn fill_rows(&mut self, job: &Job<'_>, groups: &[NewRows], map: &IdMap) {
        let mut source_rows = Vec::with_capacity(job.originals.len());
        for group in groups {
            let headers = job.source.unwrap_or(self).headers();
            let copies = &self.store(group.class).ids[group.first_row..];
            let row_of_original = |&copy| headers[job.original_of(copy).index()].row() as u32;
            source_rows.clear();
            source_rows.extend(copies.iter().map(row_of_original));
            let from = job.source.map(|source| &*source.store(group.class).column);
            self.column_mut(group.class)
                .push_copies(from, &source_rows, Some(map));
        }
    }

    fn note_copies(&mut self, job: &Job<'_>, groups: &[NewRows]) {
        if groups.is_empty() {
            return;
        }
        self.clock.tick();
        let is_indexed = |group: &NewRows| self.store(group.class).is_indexed;
        if self.log.is_quiet() && !groups.iter().any(is_indexed) {
            return;
        }
        for copy in job.copies() {
            let is_indexed = self.node(copy).store().is_indexed;
            self.log.note_claim(copy, is_indexed);
        }
    }

    fn link_copies(&mut self, job: &Job<'_>, groups: &[NewRows]) {
        let mut some_go_by_id = false;
        for group in groups {
            let store = self.store(group.class);
            if is_in_a_table(store.class) {
                some_go_by_id = true;
            } else {
                self.link_rows(group.class, group.first_row..store.ids.len());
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
