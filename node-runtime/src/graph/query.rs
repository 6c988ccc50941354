//! Reading nodes.

use std::borrow::Cow;
use std::fmt::Debug;
use std::ops::Index;

use super::iter::{Nodes, NodesOf};
use super::{Cursor, Graph, Mark};
use crate::maps::NodeSet;
use crate::schema::{
    ClassNumber, Era, Field, Id, Likeness, NodeClass, NodeId, OneOf, Part, View, typed,
};
use crate::storage::StoredNode;

/// # Nodes
impl Graph {
    /// How many nodes are alive.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.live_count()
    }

    /// Whether no node is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the largest id given out: the length of an array by [`NodeId::index`].
    #[inline]
    pub fn id_bound(&self) -> usize {
        self.storage.headers().len()
    }

    /// Whether the id names a live node.
    #[inline]
    pub fn contains(&self, id: impl Into<NodeId>) -> bool {
        self.storage.is_live(id.into())
    }

    /// The node as a class or an interface, if it is alive and is one. O(1).
    #[inline]
    pub fn get<T: View + ?Sized>(&self, id: impl Into<NodeId>) -> Option<&T> {
        let id = id.into();
        // So a miss makes no call, and a chain of tests loads the header once.
        if let Some(false) = self.is_of_class(id, T::__ONLY_CLASS) {
            return None;
        }
        match self.storage.struct_ref(id) {
            Some(node) => T::__view(node),
            None => None,
        }
    }

    /// The node as a variant of an enum that derives [`OneOf`](macro@crate::OneOf), if it is alive
    /// and one fits. O(1).
    #[inline]
    pub fn one_of<'a, T: OneOf<'a>>(&'a self, id: impl Into<NodeId>) -> Option<T> {
        T::__view(self.storage.struct_ref(id.into())?)
    }

    /// The typed id, if the node is alive and is a `T`. O(1).
    #[inline]
    pub fn downcast<T: View + ?Sized>(&self, id: impl Into<NodeId>) -> Option<Id<T>> {
        let id = id.into();
        let is_one = match self.is_of_class(id, T::__ONLY_CLASS) {
            Some(is_one) => is_one,
            None => T::__is_at(self.storage.struct_ref(id)?),
        };
        is_one.then(|| typed(id))
    }

    /// The node's descriptor. O(1).
    #[inline]
    #[track_caller]
    pub fn class_of(&self, id: impl Into<NodeId>) -> &'static NodeClass {
        self.node(id.into()).class()
    }

    /// The node's data fields and their values, without `skip` fields. Those inside `#[edges]`
    /// fields are among them.
    #[track_caller]
    pub fn data(
        &self,
        id: impl Into<NodeId>,
    ) -> impl Iterator<Item = (&'static Field, &dyn Debug)> + Clone {
        let node = self.node(id.into());
        (0..node.leaf_count()).filter_map(move |number| match node.leaf(number)? {
            (leaf, Part::Data(value)) => Some((leaf.field, value)),
            _ => None,
        })
    }

    /// The live nodes. It costs the ids given out so far.
    #[inline]
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes::new(&self.storage, 0)
    }

    /// The live nodes of a class, or of all classes with an interface, in id order.
    ///
    /// It costs only those nodes. They are sorted first for an interface, or if some were removed.
    #[inline]
    pub fn nodes_of<T: View + ?Sized>(&self) -> NodesOf<'_, Id<T>> {
        NodesOf::new(match T::__ONLY_CLASS {
            Some(class) => self.ids_of_class(class),
            None => self.ids_where(T::__accepts),
        })
    }

    /// How many live nodes the class has. O(1).
    #[cfg(feature = "ssa")]
    pub(crate) fn count_of<T: crate::schema::Node>(&self) -> usize {
        let store = self.storage.find_store(ClassNumber::of(T::__CLASS));
        store.map_or(0, |store| store.ids.len())
    }

    /// One of a node's own edge fields, to read in bulk.
    #[cfg(feature = "ssa")]
    #[inline]
    pub(crate) fn own_port(&self, id: NodeId, field: &Field) -> &dyn crate::schema::Port {
        let node = self.node(id);
        debug_assert!(field.owner == node.class().type_id);
        match node.parts().__part(field.index()) {
            Part::Port(port) => port,
            _ => unreachable!("only an edge field has slots"),
        }
    }

    /// Whether the node is of the class, if there is one and its number tells. A generic class has
    /// no number at hand.
    #[inline(always)]
    fn is_of_class(&self, id: NodeId, class: Option<&NodeClass>) -> Option<bool> {
        Some(class?.number_cell?.number() == self.class_number(id))
    }

    fn ids_of_class(&self, class: &'static NodeClass) -> Cow<'_, [NodeId]> {
        let Some(store) = self.storage.find_store(ClassNumber::of(class)) else {
            return Cow::Borrowed(&[]);
        };
        let mut ids = Cow::Borrowed(store.ids.as_slice());
        if !store.is_in_id_order {
            ids.to_mut().sort();
        }
        ids
    }

    fn ids_where(&self, accepts: fn(&NodeClass) -> bool) -> Cow<'_, [NodeId]> {
        let stores = self.storage.stores().filter(|store| accepts(store.class));
        let mut ids: Vec<_> = stores.flat_map(|store| &store.ids).copied().collect();
        ids.sort();
        Cow::Owned(ids)
    }

    /// A cursor before the first node, for a loop that edits the graph.
    pub fn cursor(&self) -> Cursor {
        Cursor(Mark::START)
    }

    /// This moment, to tell later which nodes are newer.
    pub fn mark(&self) -> Mark {
        Mark::at(self, self.id_bound())
    }

    /// The live nodes that were added after `mark`.
    ///
    /// # Panics
    /// If the mark is of another graph, or from before a compaction.
    #[inline]
    #[track_caller]
    pub fn nodes_since(&self, mark: Mark) -> Nodes<'_> {
        mark.assert_is_of(self);
        Nodes::new(&self.storage, mark.id_bound())
    }
}

impl Graph {
    /// The id of this number as the graph gives it out, which no other graph takes.
    #[cfg(feature = "persist")]
    #[inline]
    pub(crate) fn stamped(&self, id: NodeId) -> NodeId {
        self.storage.stamped(id)
    }

    /// The era in which the id with this index was given out, or will be.
    #[inline]
    pub(crate) fn era_of(&self, index: usize) -> Era {
        self.storage.lineage().era_of(index)
    }

    /// For queries, which panic on a dead node.
    #[inline]
    #[track_caller]
    pub(crate) fn node(&self, id: NodeId) -> StoredNode<'_> {
        match self.storage.find(id) {
            Some(node) => node,
            None => self.panic_on_dead(id),
        }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn assert_live(&self, id: NodeId) {
        if !self.contains(id) {
            self.panic_on_dead(id)
        }
    }

    /// [`ClassNumber::DEAD`] for a dead node.
    #[inline]
    pub(crate) fn class_number(&self, id: NodeId) -> ClassNumber {
        self.storage.class_number(id)
    }

    /// The live nodes whose class passes a test.
    pub(crate) fn nodes_of_classes(&self, test: &dyn Fn(&NodeClass) -> bool) -> NodeSet {
        let mut nodes = NodeSet::new();
        for store in self.storage.stores().filter(|store| test(store.class)) {
            nodes.insert_all(&store.ids);
        }
        nodes
    }

    /// Asks `test` once of each class, and gives a quick form of it, which no dead node passes.
    pub(crate) fn class_test(
        &self,
        test: &dyn Fn(&NodeClass) -> bool,
    ) -> impl Fn(NodeId) -> bool + use<'_> {
        let mut answers = Vec::new();
        for store in self.storage.stores().filter(|store| test(store.class)) {
            let number = ClassNumber::of(store.class).index();
            answers.resize(answers.len().max(number + 1), false);
            answers[number] = true;
        }
        move |id| answers.get(self.class_number(id).index()) == Some(&true)
    }

    /// Whether two nodes have the same class, shape and data, and edges that `partner` pairs.
    pub(crate) fn is_like(
        &self,
        id: NodeId,
        other: &Graph,
        other_id: NodeId,
        partner: &dyn Fn(NodeId) -> NodeId,
    ) -> bool {
        let ours = self.node(id);
        let theirs = other.node(other_id);
        let counts = Field::is_compared;
        let likeness = Likeness { counts, partner };
        ours.class() == theirs.class() && likeness.holds(ours.parts(), theirs.parts())
    }
}

/// # Panics
/// If the node is dead, or has been morphed into something that is no `T`.
impl<T: View + ?Sized> Index<Id<T>> for Graph {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, id: Id<T>) -> &T {
        match T::__view(self.node(id.0).struct_ref()) {
            Some(node) => node,
            None => self.panic_on_not_a(id.0, T::__NAME),
        }
    }
}
