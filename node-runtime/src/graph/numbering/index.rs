//! The hash table of value numbering. It is lazy: an edit only queues its node, and a look-up first
//! hashes the queue of the nodes that it could find.
//!
//! ```text
//! oldest:    bucket 17: %3     bucket 40: %4
//! younger:   (17, %5) (17, %9)                  twins, and the rare collision
//! queues:    Add:    [ %11, %12 ]               by class, and then by size
//!            Concat: [ %7 ]  [ ]  [ %8 ]
//! ```
//!
//! A bucket is searched in id order. So which of several twins is found does not depend on which
//! was edited last, nor on edits that were rolled back.
//!
//! Equal nodes have equally many inputs. So a look-up leaves alone the queues of other sizes, and a
//! wide node that keeps growing is not hashed again for each small one that is asked for.
//!
//! Invariants, for the classes that have been looked up, which the storage then marks:
//! - A live node without a parent is in its right bucket, or in the queue that its entry names.
//! - A queue may also hold nodes that have left it, which their entries tell.

use std::collections::{BTreeSet, hash_map};
use std::ops::Bound;

use rustc_hash::FxHashMap;

use crate::schema::{ClassNumber, FieldKind, NodeId, hash_of};
use crate::storage::{Event, Storage, StoredNode};

#[derive(Clone, Default)]
pub struct Index {
    buckets: Buckets,
    /// By id.
    entries: Vec<Entry>,
    /// By class number.
    classes: Vec<ClassQueues>,
    class_count: u32,
    /// `None` except while `unique` adds a node.
    expected: Option<Key>,
}

#[derive(Clone, Default)]
struct ClassQueues {
    /// Keeps classes apart in the buckets. Their numbers would, but those differ from run to run.
    salt: u32,
    by_size: Vec<Vec<NodeId>>,
}

/// Names a queue.
#[derive(Clone, Copy, PartialEq)]
pub struct Queue {
    class: ClassNumber,
    size: u8,
}

impl Queue {
    /// That of the nodes of this class with this many input slots.
    #[inline]
    pub fn new(class: ClassNumber, slot_count: usize) -> Queue {
        let size = (slot_count / 16 + 1).ilog2() as u8;
        Queue { class, size }
    }

    #[inline]
    pub fn of(node: StoredNode<'_>) -> Queue {
        Queue::new(node.class_number(), node.slot_count(FieldKind::Input))
    }
}

/// What equal nodes have in common.
#[derive(Clone, Copy)]
pub struct Key {
    queue: Queue,
    hash: u64,
}

impl Key {
    #[inline]
    pub fn new(queue: Queue, hash: u64) -> Key {
        Key { queue, hash }
    }

    #[inline]
    pub fn class(self) -> ClassNumber {
        self.queue.class
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Entry {
    #[default]
    Absent,
    Queued(Queue),
    InBucket(u32),
}

impl Index {
    /// Follows the events of one edit.
    #[inline]
    pub fn hear(&mut self, storage: &Storage) {
        if self.class_count == 0 {
            return;
        }
        for &event in storage.events() {
            if let Event::Added(id) = event
                && let Some(key) = self.expected.take()
            {
                self.file_new(id, key);
                continue;
            }
            match event {
                Event::Added(id)
                | Event::Removed(id)
                | Event::EdgeChanged(id)
                | Event::DataChanged(id)
                | Event::Orphaned(id)
                | Event::Replaced { old: id, .. } => match storage.find(id) {
                    Some(node) if node.store().is_indexed => self.enqueue(node),
                    _ => self.forget(id),
                },
                Event::Unused(_) => {}
                Event::Compacted => *self = Index::default(),
            }
        }
    }

    /// Covers no class any more, and keeps its memory.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.class_count) == 0 {
            return;
        }
        self.buckets.clear();
        self.entries.clear();
        for class in &mut self.classes {
            for waiting in &mut class.by_size {
                waiting.clear();
            }
        }
    }

    /// Starts to cover a class, which the storage must have marked as indexed.
    #[cold]
    pub fn add_class(&mut self, storage: &Storage, class: ClassNumber) {
        if self.classes.len() <= class.index() {
            self.classes
                .resize(class.index() + 1, ClassQueues::default());
        }
        self.classes[class.index()].salt = self.class_count.wrapping_mul(0x9e37_79b9);
        self.class_count += 1;
        for &id in &storage.store(class).ids {
            self.enqueue(storage.node(id));
        }
    }

    #[inline]
    fn enqueue(&mut self, node: StoredNode<'_>) {
        let id = node.id;
        let queue = Queue::of(node);
        if *self.entry(id) == Entry::Queued(queue) {
            return;
        }
        self.forget(id);
        self.entries[id.index()] = Entry::Queued(queue);
        let waiting = self.classes[queue.class.index()].waiting(queue.size);
        waiting.push(id);
        // Nodes that come and go must not make the queue grow without end.
        if waiting.len() > 2 * node.store().ids.len() + 64 {
            waiting.retain(|id| self.entries[id.index()] == Entry::Queued(queue));
            waiting.sort_unstable();
            waiting.dedup();
        }
    }

    /// Takes the node out of its bucket or its queue.
    #[inline]
    fn forget(&mut self, id: NodeId) {
        let entry = self.entries.get_mut(id.index()).map(std::mem::take);
        if let Some(Entry::InBucket(bucket)) = entry {
            self.buckets.remove(bucket, id);
        }
    }

    /// The oldest node that has this key and passes `is_twin`.
    #[inline]
    pub fn find(
        &mut self,
        storage: &Storage,
        Key { queue, hash }: Key,
        is_twin: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        let class = &mut self.classes[queue.class.index()];
        let bucket = bucket_of(hash, class.salt);
        if !class.waiting(queue.size).is_empty() {
            self.hash_queue(storage, queue);
        }
        let mut candidate = self.buckets.oldest.get(&bucket).copied();
        while let Some(id) = candidate {
            if is_twin(id) {
                return Some(id);
            }
            candidate = self.buckets.next_after(bucket, id);
            if storage.parent(id).is_some() {
                // It is queued again when it loses the parent.
                self.forget(id);
            }
        }
        None
    }

    /// Spares the next node that is added, whose key is known, the queue.
    #[inline]
    pub fn expect(&mut self, key: Option<Key>) {
        self.expected = key;
    }

    #[inline]
    fn file_new(&mut self, id: NodeId, Key { queue, hash }: Key) {
        let bucket = bucket_of(hash, self.classes[queue.class.index()].salt);
        *self.entry(id) = Entry::InBucket(bucket);
        self.buckets.insert(bucket, id);
    }

    #[inline]
    fn entry(&mut self, id: NodeId) -> &mut Entry {
        if self.entries.len() <= id.index() {
            let len = (id.index() + 1).next_multiple_of(64);
            self.entries.resize(len, Entry::Absent);
        }
        &mut self.entries[id.index()]
    }

    fn hash_queue(&mut self, storage: &Storage, queue: Queue) {
        let class = &mut self.classes[queue.class.index()];
        let salt = class.salt;
        let waiting = class.waiting(queue.size);
        // A node leaves the queue only once it is hashed, as the user's `Hash` may panic.
        while let Some(&id) = waiting.last() {
            let entry = &mut self.entries[id.index()];
            if *entry == Entry::Queued(queue) && storage.parent(id).is_some() {
                *entry = Entry::Absent;
            } else if *entry == Entry::Queued(queue) {
                let bucket = bucket_of(hash_of(storage.node(id).parts()), salt);
                *entry = Entry::InBucket(bucket);
                self.buckets.insert(bucket, id);
            }
            waiting.pop();
        }
    }
}

#[inline]
fn bucket_of(hash: u64, salt: u32) -> u32 {
    (hash ^ hash >> 32) as u32 ^ salt
}

impl ClassQueues {
    #[inline]
    fn waiting(&mut self, size: u8) -> &mut Vec<NodeId> {
        let size = usize::from(size);
        if self.by_size.len() <= size {
            self.by_size.resize(size + 1, Vec::new());
        }
        &mut self.by_size[size]
    }
}

#[derive(Clone, Default)]
struct Buckets {
    oldest: FxHashMap<u32, NodeId>,
    younger: BTreeSet<(u32, NodeId)>,
}

impl Buckets {
    fn clear(&mut self) {
        /// Clearing a hash table costs its capacity, which small graphs must not inherit.
        const KEPT: usize = 4096;
        self.oldest.clear();
        self.oldest.shrink_to(KEPT);
        self.younger.clear();
    }

    /// A new bucket is only written. To read it back would wait for a cache miss.
    #[inline]
    fn insert(&mut self, bucket: u32, id: NodeId) {
        match self.oldest.entry(bucket) {
            hash_map::Entry::Vacant(place) => {
                place.insert(id);
            }
            hash_map::Entry::Occupied(place) => {
                let oldest = place.into_mut();
                debug_assert_ne!(*oldest, id);
                self.younger.insert((bucket, id.max(*oldest)));
                *oldest = id.min(*oldest);
            }
        }
    }

    #[inline]
    fn next_after(&self, bucket: u32, id: NodeId) -> Option<NodeId> {
        let later = (Bound::Excluded((bucket, id)), Bound::Unbounded);
        let &(found_in, next) = self.younger.range(later).next()?;
        (found_in == bucket).then_some(next)
    }

    fn remove(&mut self, bucket: u32, id: NodeId) {
        if self.younger.remove(&(bucket, id)) {
            return;
        }
        let former = match self.next_after(bucket, id) {
            Some(next) => {
                self.younger.remove(&(bucket, next));
                self.oldest.insert(bucket, next)
            }
            None => self.oldest.remove(&bucket),
        };
        debug_assert_eq!(former, Some(id));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(buckets: &Buckets, bucket: u32) -> Vec<usize> {
        let first = buckets.oldest.get(&bucket).copied();
        let ids = std::iter::successors(first, |&id| buckets.next_after(bucket, id));
        ids.map(NodeId::index).collect()
    }

    #[test]
    fn a_bucket_is_in_id_order_and_any_node_can_leave() {
        let mut buckets = Buckets::default();
        for (bucket, index) in [(7, 5), (7, 8), (9, 0), (9, 1), (7, 2), (7, 6)] {
            buckets.insert(bucket, NodeId::from_index(index));
        }
        assert_eq!(members(&buckets, 7), [2, 5, 6, 8]);
        for (gone, rest) in [(5, &[2, 6, 8][..]), (2, &[6, 8]), (8, &[6]), (6, &[])] {
            buckets.remove(7, NodeId::from_index(gone));
            assert_eq!(members(&buckets, 7), rest);
        }
        assert_eq!(members(&buckets, 9), [0, 1]);
    }
}
