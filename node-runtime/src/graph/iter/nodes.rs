//! Over the nodes of a graph.

use std::borrow::Cow;
use std::iter::Enumerate;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use crate::schema::{AnyId, NodeId};
use crate::storage::Header;

/// Live nodes in id order, from [`Graph::nodes`](crate::Graph::nodes) and
/// [`Graph::nodes_since`](crate::Graph::nodes_since).
#[derive(Clone)]
pub struct Nodes<'a> {
    headers: Enumerate<slice::Iter<'a, Header>>,
    /// The index of the first of those headers.
    first: usize,
}

impl<'a> Nodes<'a> {
    #[inline]
    pub(crate) fn new(all: &'a [Header], first: usize) -> Self {
        let headers = all.get(first..).unwrap_or_default().iter().enumerate();
        Nodes { headers, first }
    }
}

#[inline(always)]
fn live_id(index: usize, header: &Header) -> Option<NodeId> {
    // There is a header only for a valid id, so `from_index` would check in vain.
    NodeId::unpack(index as u32 + 1).filter(|_| header.is_live())
}

impl Iterator for Nodes<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        let first = self.first;
        let headers = &mut self.headers;
        headers.find_map(|(offset, header)| live_id(first + offset, header))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.headers.len()))
    }
}

impl DoubleEndedIterator for Nodes<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<NodeId> {
        let first = self.first;
        let mut backwards = self.headers.by_ref().rev();
        backwards.find_map(|(offset, header)| live_id(first + offset, header))
    }
}

/// The nodes of a class or interface in id order, from [`Graph::nodes_of`](crate::Graph::nodes_of).
#[derive(Clone)]
pub struct NodesOf<'a, I> {
    ids: Cow<'a, [NodeId]>,
    remaining: Range<usize>,
    id_type: PhantomData<I>,
}

impl<'a, I> NodesOf<'a, I> {
    #[inline]
    pub(crate) fn new(ids: Cow<'a, [NodeId]>) -> Self {
        NodesOf {
            remaining: 0..ids.len(),
            ids,
            id_type: PhantomData,
        }
    }
}

impl<I: AnyId> Iterator for NodesOf<'_, I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        let index = self.remaining.next()?;
        Some(I::__from_node(self.ids[index]))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }

    #[inline]
    fn fold<B, F: FnMut(B, I) -> B>(self, start: B, step: F) -> B {
        let ids = self.ids[self.remaining].iter();
        ids.map(|&id| I::__from_node(id)).fold(start, step)
    }
}

impl<I: AnyId> DoubleEndedIterator for NodesOf<'_, I> {
    fn next_back(&mut self) -> Option<I> {
        let index = self.remaining.next_back()?;
        Some(I::__from_node(self.ids[index]))
    }
}

impl<I: AnyId> ExactSizeIterator for NodesOf<'_, I> {}
