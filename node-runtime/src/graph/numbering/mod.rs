//! Value numbering.
//!
//! A node with a little-used input is found among that input's uses, which are usually in the
//! cache. Only for the rest is a class hashed, in the `index`.

mod index;

use std::any::Any;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

pub use self::index::Index;
use self::index::{Key, Queue};
use super::Graph;
use super::update::Edited;
use crate::schema::{
    Asked, ClassNumber, Error, ErrorKind, FieldKind, Id, Known, Leaf, Likeness, Node, NodeClass,
    NodeId, Parts, Port, Result, Skeleton, Visit, hash_of, port_slots, typed, walk,
};
use crate::storage::Storage;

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

    #[inline]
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

/// Tells whether a live node has no parent, and equals `sought` without being it.
#[inline]
fn twin_test<'a>(
    storage: &'a Storage,
    class: ClassNumber,
    sought: Asked<'a>,
) -> impl Fn(NodeId) -> bool {
    let column = &*storage.store(class).column;
    let (own, value) = match sought {
        Asked::Stored(id) => (Some(id), storage.node(id).parts().__as_any()),
        Asked::Loose(value) => (None, value),
    };
    move |other| {
        let header = storage.headers()[other.index()];
        header.class_number() == class
            && Some(other) != own
            && column.parts(header.row()).__same_value(value)
            && storage.parent(other).is_none()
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
        if const { T::__CLASS.is_value_numbered() }
            && let Some(twin) = self.twin_of_new(T::__CLASS, node.__skeleton(), &node)
        {
            if const { T::__CLASS.merge.is_some() } {
                self.absorb(twin, &node)?;
            }
            return Ok(typed(twin));
        }
        self.add(node)
    }

    /// If there is none, the struct must be added next.
    #[inline(never)]
    fn twin_of_new(
        &mut self,
        class: &'static NodeClass,
        skeleton: impl Skeleton,
        value: &dyn Parts,
    ) -> Option<NodeId> {
        let mut survey = Survey::new(&self.storage);
        walk(class, skeleton, &mut survey);
        let number = ClassNumber::of(class);
        if survey.fewest_uses == 0 || self.storage.find_store(number).is_none() {
            return None;
        }
        let sought = Asked::Loose(value.__as_any());
        if !self.may_share(class, sought) {
            return None;
        }
        if let Some(input) = survey.rarest {
            return self.twin_among_users(input, number, sought);
        }
        let key = Key::new(Queue::new(number, survey.slot_count), hash_of(value));
        let twin = self.twin_in_index(key, sought);
        self.numbering.expect(twin.is_none().then_some(key));
        twin
    }

    fn twin_among_users(
        &self,
        input: NodeId,
        class: ClassNumber,
        sought: Asked<'_>,
    ) -> Option<NodeId> {
        let is_twin = twin_test(&self.storage, class, sought);
        let uses = self.storage.incoming(input, FieldKind::Input);
        uses.map(|(_, user)| user).find(|&user| is_twin(user))
    }

    /// The oldest twin. Its class must have a store.
    fn twin_in_index(&mut self, key: Key, sought: Asked<'_>) -> Option<NodeId> {
        self.index_class(key.class());
        let is_twin = twin_test(&self.storage, key.class(), sought);
        self.numbering.find(&self.storage, key, is_twin)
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
        let mut survey = Survey::new(&self.storage);
        for &slot in self.storage.slots(id, FieldKind::Input) {
            survey.consider(slot);
        }
        let Some(input) = survey.rarest else {
            let key = Key::new(Queue::of(node), hash_of(node.parts()));
            return self.twin_in_index(key, Asked::Stored(id));
        };
        let is_only_user = survey.fewest_uses == 1;
        if is_only_user {
            return None;
        }
        self.twin_among_users(input, node.class_number(), Asked::Stored(id))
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
        a.class_number() == b.class_number() && a.parts().__same_value(b.parts().__as_any())
    }

    /// A hash that is the same for nodes that have the [`same_value`](Self::same_value), for a
    /// table of your own. It costs the node's edges, and is the same in every run of a program.
    #[track_caller]
    pub fn value_hash(&self, id: impl Into<NodeId>) -> u64 {
        let node = self.node(id.into());
        if !node.class().is_value_numbered() {
            return FxBuildHasher.hash_one(node.id);
        }
        let value = hash_of(node.parts());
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
    /// [`NotEqual`](ErrorKind::NotEqual) if they are not equal; also as `supersede`. What the hook
    /// did is then undone.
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
        let likeness = Likeness {
            counts: |_| true,
            partner: &|target| target,
        };
        self.edit_in_place(kept, |node: &mut T, before| {
            node.__merge(gone);
            Edited {
                result: (),
                has_new_data: !likeness.holds(before, node),
            }
        })
    }
}

/// Calls a class's `merge` hook on two of its nodes, for the derive.
pub fn run_merge<T: Node>(graph: &mut dyn Any, kept: NodeId, gone: NodeId) -> Result<()> {
    let graph: &mut Graph = graph.downcast_mut().expect("hooks are run on graphs");
    let gone = graph.storage.node(gone).as_struct::<T>().__copy();
    graph.absorb(kept, &gone)
}
