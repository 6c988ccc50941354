//! Value numbering.
//!
//! A node with a little-used input is found among that input's uses, which are usually in the cache. Only for the
//! rest is a class hashed, and then lazily: edits queue a node, and the next look-up of that class hashes
//! its queue.

use std::any::TypeId;
use std::collections::hash_map::Entry as Bucket;

use rustc_hash::FxHashMap;

use super::Graph;
use super::store::Header;
use crate::schema::{EdgeSlot, Field, FieldKind, Id, Node, NodeId, Result, Visit, typed};
use crate::storage::{Table, has_edges, rows, same_data, value_hash};

/// The longest use list that is searched rather than hashed.
const SEARCH_LIMIT: u32 = 16;

#[derive(Clone, Default)]
pub struct Index {
    pub is_active: bool,
    /// The first node of each hash. The others hang on it in a doubly linked chain, so any can leave in O(1).
    buckets: FxHashMap<u32, NodeId>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u32,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    is_linked: bool,
    /// The store in whose queue the node is waiting, plus one, or 0.
    queued_in: u32,
}

impl Index {
    fn link(&mut self, id: NodeId, hash: u32) {
        let next = self.buckets.insert(hash, id);
        self.entries[id.index()] = Entry {
            hash,
            previous: None,
            next,
            is_linked: true,
            queued_in: 0,
        };
        if let Some(next) = next {
            self.entries[next.index()].previous = Some(id);
        }
    }

    fn unlink(&mut self, id: NodeId) {
        let Entry {
            hash,
            previous,
            next,
            is_linked,
            ..
        } = std::mem::take(&mut self.entries[id.index()]);
        if !is_linked {
            return;
        }
        if let Some(next) = next {
            self.entries[next.index()].previous = previous;
        }
        if let Some(previous) = previous {
            self.entries[previous.index()].next = next;
        } else if let Bucket::Occupied(mut bucket) = self.buckets.entry(hash) {
            match next {
                Some(next) => bucket.insert(next),
                None => bucket.remove(),
            };
        }
    }

    /// Takes the node out of its chain, and returns whether it has yet to be put in the store's queue.
    fn enqueue(&mut self, id: NodeId, store: u32) -> bool {
        if self.entries.len() <= id.index() {
            self.entries
                .resize((id.index() + 1).next_multiple_of(64), Entry::default());
        }
        if self.entries[id.index()].is_linked {
            self.unlink(id);
        }
        std::mem::replace(&mut self.entries[id.index()].queued_in, store + 1) != store + 1
    }
}

#[inline]
fn bucket_of(store: u32, hash: u64) -> u32 {
    (hash ^ hash >> 32) as u32 ^ store.wrapping_mul(0x9e37_79b9)
}

/// Finds the input with the fewest uses, if it has few enough.
struct Rarest<'a> {
    uses: &'a Table,
    input: Option<NodeId>,
    count: u32,
}

impl<'a> Rarest<'a> {
    #[inline]
    fn new(graph: &'a Graph) -> Self {
        Rarest {
            uses: &graph.tables[FieldKind::Input],
            input: None,
            count: SEARCH_LIMIT + 1,
        }
    }

    #[inline(always)]
    fn consider(&mut self, input: NodeId) {
        let count = self.uses.head(input).count;
        if count < self.count {
            (self.input, self.count) = (Some(input), count);
        }
    }
}

impl Visit for Rarest<'_> {
    #[inline(always)]
    fn slots<S: EdgeSlot>(&mut self, _: &'static Field, slots: &[S]) {
        slots
            .iter()
            .filter_map(|slot| slot.__get())
            .for_each(|input| self.consider(input));
    }
}

/// # Value numbering
impl Graph {
    /// Returns a live node that equals `node` and has no parent, however it was made or edited; else adds `node`.
    ///
    /// O(1), even if every operand has many uses. Without `#[node(value_number)]` no two nodes are equal, so this is
    /// [`add`](Self::add). Edits never merge nodes; see [`find_equal`](Self::find_equal).
    #[inline]
    pub fn unique<T: Node>(&mut self, node: T) -> Result<Id<T>> {
        if T::__CLASS.is_value_numbered() {
            let store = self.store_for(T::__CLASS, TypeId::of::<T>());
            let mut rarest = Rarest::new(self);
            node.__edges(&mut rarest);
            let is_equal = |graph: &Graph, id: NodeId, header: Header| {
                has_edges(&node, graph.node_slots(id, header))
                    && (T::__CLASS.fields_of(FieldKind::Data).next().is_none()
                        || same_data(
                            &node,
                            &rows::<T>(&*graph.store(header).column)[header.row as usize],
                        ))
            };
            let found = match rarest.input {
                Some(input) => self.search_uses(input, store, is_equal),
                None => self.search_index(store, value_hash(&node), is_equal),
            };
            if let Some(found) = found {
                return Ok(typed(found));
            }
        }
        self.add(node)
    }

    /// Whether two nodes are of one `value_number` class and have equal inputs and data, wherever they are.
    #[track_caller]
    pub fn same_value(&self, a: impl Into<NodeId>, b: impl Into<NodeId>) -> bool {
        let (a, b) = (a.into(), b.into());
        let (ours, theirs) = (self.header(a), self.header(b));
        ours.store == theirs.store
            && self.store(ours).class.is_value_numbered()
            && self.rows_are_equal(ours, b, theirs)
    }

    fn rows_are_equal(&self, own: Header, other: NodeId, theirs: Header) -> bool {
        let (column, row) = (&*self.store(own).column, own.row as usize);
        column.has_edges(row, self.node_slots(other, theirs))
            && column.same_data(row, column, theirs.row as usize)
    }

    /// Another live node that equals this one and has no parent. O(1). It merges nothing, and takes `&mut` only to
    /// bring the index up to date.
    ///
    /// # Panics
    /// If the node is dead.
    #[track_caller]
    pub fn find_equal(&mut self, id: impl Into<NodeId>) -> Option<NodeId> {
        self.find_twin(id.into())
    }

    #[track_caller]
    fn find_twin(&mut self, id: NodeId) -> Option<NodeId> {
        let own = self.header(id);
        if !self.store(own).class.is_value_numbered() {
            return None;
        }
        let mut rarest = Rarest::new(self);
        self.inputs(id).for_each(|input| rarest.consider(input));
        let is_equal = |graph: &Graph, other: NodeId, header| {
            other != id && graph.rows_are_equal(own, other, header)
        };
        match rarest.input {
            Some(input) => self.search_uses(input, own.store, is_equal),
            None => self.search_index(
                own.store,
                self.store(own).column.value_hash(own.row as usize),
                is_equal,
            ),
        }
    }

    #[inline(always)]
    fn search_uses(
        &self,
        input: NodeId,
        store: u32,
        is_equal: impl Fn(&Graph, NodeId, Header) -> bool,
    ) -> Option<NodeId> {
        self.tables[FieldKind::Input]
            .incoming(input)
            .map(|(_, user)| user)
            .find(|&user| {
                let header = self.headers[user.index()];
                header.store == store
                    && is_equal(self, user, header)
                    && self.tables[FieldKind::Child].parent(user).is_none()
            })
    }

    #[inline]
    fn search_index(
        &mut self,
        store: u32,
        hash: u64,
        is_equal: impl Fn(&Graph, NodeId, Header) -> bool,
    ) -> Option<NodeId> {
        if !self.stores[store as usize].is_indexed
            || !self.stores[store as usize].unhashed.is_empty()
        {
            self.update_index(store);
        }
        let mut candidate = self.numbering.buckets.get(&bucket_of(store, hash)).copied();
        while let Some(id) = candidate {
            let (header, has_parent) = (
                self.headers[id.index()],
                self.tables[FieldKind::Child].parent(id).is_some(),
            );
            if !has_parent && header.store == store && is_equal(self, id, header) {
                return Some(id);
            }
            candidate = self.numbering.entries[id.index()].next;
            if has_parent {
                // It is queued again when it loses the parent.
                self.numbering.unlink(id);
            }
        }
        None
    }

    fn update_index(&mut self, index: u32) {
        let store = &mut self.stores[index as usize];
        if !std::mem::replace(&mut store.is_indexed, true) {
            self.numbering.is_active = true;
            store.unhashed = store
                .ids
                .iter()
                .copied()
                .filter(|&id| self.numbering.enqueue(id, index))
                .collect();
        }
        // From the back, so that the oldest of several equal nodes comes first in its chain.
        while let Some(id) = store.unhashed.pop() {
            let header = self.headers[id.index()];
            if self.numbering.entries[id.index()].queued_in == index + 1 {
                self.numbering.entries[id.index()].queued_in = 0;
                if header.store == index {
                    self.numbering.link(
                        id,
                        bucket_of(index, store.column.value_hash(header.row as usize)),
                    );
                }
            }
        }
    }

    /// Notes that the node's entry in the index may be out of date.
    #[inline]
    pub(super) fn requeue(&mut self, id: NodeId) {
        let Some(header) = self
            .find(id)
            .filter(|&header| self.store(header).is_indexed)
        else {
            return self.unindex(id);
        };
        if self.numbering.enqueue(id, header.store) {
            let store = self.store_mut(header);
            store.unhashed.push(id);
            // Nodes that come and go must not make the queue grow without end.
            if store.unhashed.len() > 2 * store.ids.len() + 64 {
                self.drop_stale_from_queue(header.store);
            }
        }
    }

    #[cold]
    fn drop_stale_from_queue(&mut self, index: u32) {
        let queue = &mut self.stores[index as usize].unhashed;
        queue.retain(|id| self.numbering.entries[id.index()].queued_in == index + 1);
        queue.sort_unstable();
        queue.dedup();
    }

    #[inline]
    pub(super) fn unindex(&mut self, id: NodeId) {
        if id.index() < self.numbering.entries.len() {
            self.numbering.unlink(id);
        }
    }
}
