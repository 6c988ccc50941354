//! A list of children that is edited in constant time.

mod chain;
mod groups;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::FusedIterator;
use std::marker::PhantomData;

pub use self::chain::Chain;
use super::{AnyId, NodeId, Port};

/// A `#[child]` list in which inserting, removing and comparing places cost O(1): the instructions
/// of a block.
///
/// It works wherever a `Vec` of children does, and is saved alike. There is one difference:
/// [`Edge::index`](crate::Edge::index) is no position. The edits that take a position refuse it,
/// and cost the way from the nearer end.
///
/// ```
/// use node_runtime::{Sequence, prelude::*};
///
/// #[derive(Node)]
/// struct Block { #[child] code: Sequence<Id<Print>> }
/// #[derive(Node)]
/// struct Print(char);
///
/// let mut graph = Graph::new();
/// let last = graph.add(Print('b'))?;
/// let block = graph.add(Block { code: [last].into() })?;
/// let first = graph.add(Print('a'))?;
/// graph.insert_before(last, first)?;
///
/// assert!(graph.comes_before(first, last));
/// let text: String = graph[block].code.iter().map(|id| graph[id].0).collect();
/// assert_eq!(text, "ab");
/// # Ok::<(), node_runtime::Error>(())
/// ```
pub struct Sequence<I> {
    pub(crate) chain: Chain,
    id_type: PhantomData<fn() -> I>,
}

impl<I> Sequence<I> {
    /// An empty sequence. It allocates nothing.
    pub const fn new() -> Self {
        Sequence {
            chain: Chain::new(),
            id_type: PhantomData,
        }
    }

    /// How many children there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.chain.slot_count()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The children in order.
    #[inline]
    pub fn iter(&self) -> SequenceIter<'_, I> {
        SequenceIter {
            chain: &self.chain,
            front: self.chain.first_index(),
            back: self.chain.last_index(),
            remaining: self.len(),
            id_type: PhantomData,
        }
    }
}

impl<I: AnyId> Sequence<I> {
    /// The first child.
    #[inline]
    pub fn first(&self) -> Option<I> {
        self.iter().next()
    }

    /// The last child.
    #[inline]
    pub fn last(&self) -> Option<I> {
        self.iter().next_back()
    }

    /// Appends a child. Once the node is in a graph, use [`Graph::push`](crate::Graph::push).
    pub fn push(&mut self, id: I) {
        self.chain.insert_slot(None, Some(id.into()));
    }

    /// Keeps only the children that pass `test`, as in [`Graph::update`](crate::Graph::update).
    pub fn retain(&mut self, mut test: impl FnMut(&I) -> bool) {
        let mut next = self.chain.first_index();
        while let Some(index) = next {
            next = self.chain.index_after(index, 1);
            if !test(&I::__from_node(self.chain.id(index))) {
                self.chain.remove_slot(index);
            }
        }
    }
}

// Derives would demand each trait of `I`.
impl<I> Default for Sequence<I> {
    fn default() -> Self {
        Sequence::new()
    }
}

impl<I> Clone for Sequence<I> {
    fn clone(&self) -> Self {
        Sequence {
            chain: self.chain.clone(),
            id_type: PhantomData,
        }
    }
}

impl<I: AnyId> PartialEq for Sequence<I> {
    fn eq(&self, other: &Self) -> bool {
        super::same_edges(&self.chain, &other.chain)
    }
}

impl<I: AnyId> Eq for Sequence<I> {}

impl<I: AnyId> Hash for Sequence<I> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        for id in self {
            Into::<NodeId>::into(id).hash(state);
        }
    }
}

impl<I: AnyId> fmt::Debug for Sequence<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().fmt(f)
    }
}

impl<I: AnyId> Extend<I> for Sequence<I> {
    fn extend<T: IntoIterator<Item = I>>(&mut self, ids: T) {
        let ids = ids.into_iter();
        self.chain.reserve(ids.size_hint().0);
        for id in ids {
            self.push(id);
        }
    }
}

impl<I: AnyId> FromIterator<I> for Sequence<I> {
    fn from_iter<T: IntoIterator<Item = I>>(ids: T) -> Self {
        let mut sequence = Sequence::new();
        sequence.extend(ids);
        sequence
    }
}

impl<I: AnyId> From<Vec<I>> for Sequence<I> {
    fn from(ids: Vec<I>) -> Self {
        ids.into_iter().collect()
    }
}

impl<I: AnyId, const N: usize> From<[I; N]> for Sequence<I> {
    fn from(ids: [I; N]) -> Self {
        ids.into_iter().collect()
    }
}

impl<'a, I: AnyId> IntoIterator for &'a Sequence<I> {
    type Item = I;
    type IntoIter = SequenceIter<'a, I>;

    fn into_iter(self) -> SequenceIter<'a, I> {
        self.iter()
    }
}

/// The children in a [`Sequence`], from [`Sequence::iter`].
#[derive(Clone)]
pub struct SequenceIter<'a, I> {
    chain: &'a Chain,
    front: Option<usize>,
    back: Option<usize>,
    /// The two ends have met when this is 0.
    remaining: usize,
    id_type: PhantomData<fn() -> I>,
}

impl<I: AnyId> Iterator for SequenceIter<'_, I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        self.remaining = self.remaining.checked_sub(1)?;
        let index = self.front?;
        self.front = self.chain.index_after(index, 1);
        Some(I::__from_node(self.chain.id(index)))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<I: AnyId> DoubleEndedIterator for SequenceIter<'_, I> {
    #[inline]
    fn next_back(&mut self) -> Option<I> {
        self.remaining = self.remaining.checked_sub(1)?;
        let index = self.back?;
        self.back = self.chain.index_before(index, 1);
        Some(I::__from_node(self.chain.id(index)))
    }
}

impl<I: AnyId> ExactSizeIterator for SequenceIter<'_, I> {}

impl<I: AnyId> FusedIterator for SequenceIter<'_, I> {}

impl<I: AnyId> fmt::Debug for SequenceIter<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids = self.clone().map(Into::<NodeId>::into);
        f.debug_list().entries(ids).finish()
    }
}
