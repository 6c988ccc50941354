//! Node ids, untyped and typed.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::{PhantomData, PhantomPinned};
use std::num::NonZeroU32;

use super::{Implements, Interface, Stamp, note_printed};

/// Names a node of any class. In a release build it takes 4 bytes, and so does an `Option` of it.
///
/// Ids count up from 0 and a graph never reuses one, so the id of a removed node is noticed. With
/// debug assertions an id takes 8 bytes and knows its graph: one from another graph, or from before
/// [`Graph::compact`](crate::Graph::compact) or [`clear`](crate::Graph::clear), is then dead. In a
/// release build it may name another node. A clone of a graph shares the ids that were given out
/// before it was made.
///
/// Ids compare, hash and print by their [`index`](Self::index) alone, in every build. They are not
/// `Unpin`, which is how the derives find one inside a data field.
#[derive(Clone, Copy)]
pub struct NodeId {
    /// One more than the index.
    number: NonZeroU32,
    stamp: Stamp,
    _shows_in_data: PhantomPinned,
}

impl NodeId {
    /// The id with this [`index`](Self::index), in whichever graph it is used.
    ///
    /// # Panics
    /// If `index` is `u32::MAX` or more.
    #[inline]
    pub const fn from_index(index: usize) -> Self {
        assert!(
            index < u32::MAX as usize,
            "a graph holds fewer than 2^32 - 1 nodes"
        );
        NodeId::from_number(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    const fn from_number(number: NonZeroU32) -> Self {
        NodeId {
            number,
            stamp: Stamp::BLANK,
            _shows_in_data: PhantomPinned,
        }
    }

    /// How many nodes were added to the graph before this one.
    #[inline]
    pub const fn index(self) -> usize {
        self.number.get() as usize - 1
    }

    #[inline]
    pub(crate) fn stamp(self) -> Stamp {
        self.stamp
    }

    #[inline]
    pub(crate) fn with_stamp(self, stamp: Stamp) -> Self {
        NodeId { stamp, ..self }
    }

    /// The id that the same graph gives out so many nodes later.
    #[inline]
    pub(crate) fn later_by(self, count: usize) -> Self {
        NodeId::from_index(self.index() + count).with_stamp(self.stamp)
    }

    /// `id` as a plain number, in which 0 is `None`.
    #[inline]
    pub(crate) fn pack(id: Option<Self>) -> u32 {
        id.map_or(0, |id| id.number.get())
    }

    #[inline]
    pub(crate) fn unpack(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(NodeId::from_number)
    }
}

impl PartialEq for NodeId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for NodeId {}

impl PartialOrd for NodeId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for NodeId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl Hash for NodeId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        note_printed(*self);
        write!(f, "%{}", self.index())
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Names a node of the class `T`, or with `Id<dyn Trait>` a node of any class that has that
/// interface.
///
/// `.into()` gives the [`NodeId`], and [`Graph::downcast`](crate::Graph::downcast) goes the other
/// way. It compares with a `NodeId` directly.
pub struct Id<T: ?Sized>(pub(crate) NodeId, PhantomData<fn() -> T>);

impl<T: ?Sized> Id<T> {
    /// The same node, seen through one of its class's interfaces.
    #[inline]
    pub fn upcast<I: Interface + ?Sized>(self) -> Id<I>
    where
        T: Implements<I>,
    {
        typed(self.0)
    }

    /// See [`NodeId::index`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0.index()
    }
}

/// Unchecked: the graph checks the class whenever the id is used.
#[inline]
pub const fn typed<T: ?Sized>(id: NodeId) -> Id<T> {
    Id(id, PhantomData)
}

impl<T: ?Sized> From<Id<T>> for NodeId {
    #[inline]
    fn from(id: Id<T>) -> Self {
        id.0
    }
}

// Derives would demand each trait of `T`.
impl<T: ?Sized> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Id<T> {}

impl<T: ?Sized> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: ?Sized> Eq for Id<T> {}

impl<T: ?Sized> PartialEq<NodeId> for Id<T> {
    fn eq(&self, other: &NodeId) -> bool {
        self.0 == *other
    }
}

impl<T: ?Sized> PartialEq<Id<T>> for NodeId {
    fn eq(&self, other: &Id<T>) -> bool {
        *self == other.0
    }
}

impl<T: ?Sized> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T: ?Sized> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: ?Sized> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl<T: ?Sized> fmt::Display for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
