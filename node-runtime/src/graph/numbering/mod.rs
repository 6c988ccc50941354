//! Value numbering.
//!
//! A node with a little-used input is found among that input's uses, which are usually in the
//! cache. Only for the rest is a class hashed, in the `index`.

mod index;

use std::any::Any;
use std::hash::BuildHasher;
use std::panic::resume_unwind;

use rustc_hash::FxBuildHasher;

pub use self::index::Index;
use self::index::{Key, Queue};
use super::Graph;
use crate::schema::{
    Asked, ClassNumber, Error, ErrorKind, FieldKind, Id, Known, Leaf, Likeness, Node, NodeClass,
    NodeId, Port, Result, Skeleton, Visit, port_slots, typed, walk,
};
use crate::storage::{Incoming, Storage, Which, hash_of};

/// The longest use list that is searched rather than hashed.
const SEARCH_LIMIT: usize = 16;

/// Looks at a node's inputs, to choose where its twin is sought.
struct Survey<'a> {
    storage: &'a Storage,
    /// The input with the fewest uses, if it has few enough.
    rarest: Option<NodeId>,
    fewest_uses: usize,
    slot_count: usize,
}

impl<'a> Survey<'a> {
    #[inline]
    fn new(storage: &'a Storage) -> Self {
        Survey {
            storage,
            rarest: None,
            fewest_uses: SEARCH_LIMIT + 1,
            slot_count: 0,
        }
    }

    #[inline(always)]
    fn consider(&mut self, target: Option<NodeId>) {
        let Some(input) = target else { return };
        let uses = self.storage.incoming_count(input, FieldKind::Input);
        if uses < self.fewest_uses {
            self.rarest = Some(input);
            self.fewest_uses = uses;
        }
    }
}

/// Every edge of a `value_number` class is an input.
impl Visit for Survey<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, _: Known, _: Leaf, port: &P) {
        self.slot_count += port.slot_count();
        for (_, slot) in port_slots(port) {
            self.consider(slot);
        }
    }
}

/// Where a twin is sought.
enum Search {
    /// An input has no uses, so there is no twin.
    Nowhere,
    Uses(NodeId),
    Index {
        slot_count: usize,
    },
}

/// The users of a node that are of one class, each with its row.
struct Candidates<'a> {
    storage: &'a Storage,
    uses: Incoming<'a>,
    class: ClassNumber,
}

impl<'a> Candidates<'a> {
    #[inline]
    fn new(storage: &'a Storage, input: NodeId, class: ClassNumber) -> Self {
        let uses = storage.incoming(input, FieldKind::Input);
        Candidates {
            storage,
            uses,
            class,
        }
    }
}

impl Iterator for Candidates<'_> {
    type Item = (NodeId, usize);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (_, user) = self.uses.next()?;
            let header = self.storage.headers()[user.index()];
            if header.class_number() == self.class {
                return Some((user, header.row()));
            }
        }
    }
}

/// # Value numbering
///
/// Two nodes are *equal* if they are of one `#[node(value_number)]` class, and have the same inputs
/// and data. Other edits never merge them, and these do not look for the twin of a node that is
/// declared to write, allocate or be observable.
impl Graph {
    /// Returns a live node that equals `node` and has no parent, however it was made or edited;
    /// else adds `node`. It costs the node's edges, even if every operand has many uses.
    ///
    /// If the class has a `merge` hook, that combines `node` into the one that is found. Without
    /// `#[node(value_number)]` no two nodes are equal, so this is [`add`](Self::add).
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// assert_eq!(graph.unique(Const(1))?, one);
    /// assert_ne!(graph.unique(Const(2))?, one);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As `add`, and as [`update`](Self::update) for what a `merge` hook does.
    #[inline]
    pub fn unique<T: Node>(&mut self, node: T) -> Result<Id<T>> {
        if const { !T::__CLASS.is_value_numbered() } {
            return self.add(node);
        }
        if !self.may_share(T::__CLASS, Asked::Loose(&node)) {
            return self.add(node);
        }
        let class = ClassNumber::of(T::__CLASS);
        let mut key = None;
        let mut twin = None;
        if let Some(store) = self.storage.find_store(class) {
            match self.choose_search(T::__CLASS, node.__skeleton()) {
                Search::Nowhere => {}
                Search::Uses(input) => {
                    let structs = store.column.structs::<T>();
                    for (user, row) in Candidates::new(&self.storage, input, class) {
                        if node.__same_value(&structs[row]) && self.storage.parent(user).is_none() {
                            twin = Some(user);
                            break;
                        }
                    }
                }
                Search::Index { slot_count } => {
                    let sought = Key::new(Queue::new(class, slot_count), hash_of(&node));
                    twin = self.twin_in_index(sought, Which::Loose(&node), None);
                    key = Some(sought);
                }
            }
        }
        if let Some(twin) = twin {
            if const { T::__CLASS.merge.is_some() } {
                self.absorb(twin, &node)?;
            }
            return Ok(typed(twin));
        }
        self.numbering.expect(key);
        let added = self.add(node);
        self.numbering.expect(None);
        added
    }

    #[inline]
    fn choose_search(&self, class: &NodeClass, skeleton: impl Skeleton) -> Search {
        let mut survey = Survey::new(&self.storage);
        walk(class, skeleton, &mut survey);
        if survey.fewest_uses == 0 {
            return Search::Nowhere;
        }
        let slot_count = survey.slot_count;
        survey
            .rarest
            .map_or(Search::Index { slot_count }, Search::Uses)
    }

    /// The oldest node, other than `own`, that equals `node` and has no parent. Their class must
    /// have a store.
    #[inline(never)]
    fn twin_in_index(&mut self, key: Key, node: Which<'_>, own: Option<NodeId>) -> Option<NodeId> {
        self.index_class(key.class());
        let column = &self.storage.store(key.class()).column;
        let is_equal = |other, row| Some(other) != own && column.same_value(row, node);
        self.numbering.find(&self.storage, key, is_equal)
    }

    /// Another live node that equals this one and has no parent. It costs the node's edges. It
    /// merges nothing, and takes `&mut` only to bring the index up to date.
    ///
    /// # Panics
    /// If the node is dead.
    #[track_caller]
    pub fn find_equal(&mut self, id: impl Into<NodeId>) -> Option<NodeId> {
        self.find_twin(id.into())
    }

    #[track_caller]
    fn find_twin(&mut self, id: NodeId) -> Option<NodeId> {
        let node = self.node(id);
        if !node.class().is_value_numbered() || !self.may_share(node.class(), Asked::Stored(id)) {
            return None;
        }
        let class = node.class_number();
        let row = Which::Row(node.row());
        let mut survey = Survey::new(&self.storage);
        for &slot in self.storage.slots(id, FieldKind::Input) {
            survey.consider(slot);
        }
        let column = &node.store().column;
        let Some(input) = survey.rarest else {
            let key = Key::new(Queue::of(node), column.value_hash(node.row()));
            return self.twin_in_index(key, row, Some(id));
        };
        let is_only_user = survey.fewest_uses == 1;
        if is_only_user {
            return None;
        }
        let mut candidates = Candidates::new(&self.storage, input, class);
        let twin = candidates.find(|&(user, its_row)| {
            user != id && column.same_value(its_row, row) && self.storage.parent(user).is_none()
        });
        twin.map(|(user, _)| user)
    }

    /// Makes sure that the index covers the class, which must have a store.
    #[inline]
    fn index_class(&mut self, class: ClassNumber) {
        if !self.storage.store(class).is_indexed {
            self.write(|storage| storage.mark_indexed(class));
            self.numbering.add_class(&self.storage, class);
        }
    }

    /// Whether two nodes are equal, wherever they are. It costs their edges.
    #[track_caller]
    pub fn same_value(&self, a: impl Into<NodeId>, b: impl Into<NodeId>) -> bool {
        let a = self.node(a.into());
        let b = self.node(b.into());
        a.class_number() == b.class_number()
            && a.store().column.same_value(a.row(), Which::Row(b.row()))
    }

    /// A hash that is the same for nodes that have the [`same_value`](Self::same_value), for a
    /// table of your own. It costs the node's edges, and is the same in every run of a program.
    #[track_caller]
    pub fn value_hash(&self, id: impl Into<NodeId>) -> u64 {
        let node = self.node(id.into());
        if !node.class().is_value_numbered() {
            return FxBuildHasher.hash_one(node.id);
        }
        let value = node.store().column.value_hash(node.row());
        FxBuildHasher.hash_one((node.class().name(), value))
    }

    /// [Supersedes](Self::supersede) a node by one that equals it. The class's `merge` hook
    /// combines their data, and their locations are [fused](crate::Location::fused_with). It costs
    /// the edges moved.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, twin]) = constants([1, 1]);
    /// let call = graph.add(Call { args: vec![twin] })?;
    /// graph.merge_equal(twin, one)?;
    /// assert!(graph[call].args == [one] && !graph.contains(twin));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotEqual`](ErrorKind::NotEqual) if they are not equal; also as `supersede`. The hook has
    /// run by then, and is undone as in a [`transaction`](Self::transaction).
    pub fn merge_equal(&mut self, gone: impl Into<NodeId>, kept: impl Into<NodeId>) -> Result<()> {
        self.merge_nodes(gone.into(), kept.into())
    }

    fn merge_nodes(&mut self, gone: NodeId, kept: NodeId) -> Result<()> {
        self.live(gone)?;
        self.live(kept)?;
        if !self.same_value(gone, kept) {
            let [a, b] = [gone, kept].map(|id| self.label(id));
            let message = format!("cannot merge {a} into {b}: they are not the same value");
            return Err(Error::new(ErrorKind::NotEqual, message).about([gone, kept]));
        }
        if gone == kept {
            return Ok(());
        }
        let locations = self
            .location(kept)
            .cloned()
            .zip(self.location(gone).cloned());
        self.merge_twins(gone, kept)?;
        if let Some((first, second)) = locations {
            self.set_location(kept, first.fused_with(second))?;
        }
        Ok(())
    }

    /// As `merge_equal`, for two distinct equal nodes, but `kept` keeps any location that it has.
    #[inline]
    pub(crate) fn merge_twins(&mut self, gone: NodeId, kept: NodeId) -> Result<()> {
        let Some(hook) = self.class_of(kept).merge else {
            return self.supersede(gone, kept);
        };
        self.transaction(|graph| {
            hook(graph, kept, gone)?;
            graph.supersede(gone, kept)
        })
    }

    /// Runs the class's `merge` hook. If that changes nothing, it does not count as an edit, so a
    /// rewrite rule that only finds a node does not count as a hit.
    fn absorb<T: Node>(&mut self, kept: NodeId, gone: &T) -> Result<()> {
        let before = self.storage.node(kept).as_struct::<T>().__copy();
        let likeness = Likeness {
            counts: |_| true,
            partner: &|target| target,
        };
        let outcome = self.edit_in_place(kept, |node: &mut T| node.__merge(gone));
        if !likeness.holds(&before, self.storage.node(kept).parts()) {
            self.write(|storage| storage.note_data_change(kept));
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

/// Calls a class's `merge` hook on two of its nodes, for the derive.
pub fn run_merge<T: Node>(graph: &mut dyn Any, kept: NodeId, gone: NodeId) -> Result<()> {
    let graph: &mut Graph = graph.downcast_mut().expect("hooks are run on graphs");
    let gone = graph.storage.node(gone).as_struct::<T>().__copy();
    graph.absorb(kept, &gone)
}
