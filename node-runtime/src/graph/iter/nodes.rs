//! Over the nodes of a graph.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;

use crate::schema::{AnyId, NodeId};
use crate::storage::{Header, Lineage, Storage};

/// Live nodes in id order, from [`Graph::nodes`](crate::Graph::nodes) and
/// [`Graph::nodes_since`](crate::Graph::nodes_since).
#[derive(Clone)]
pub struct Nodes<'a> {
    /// By id, up to the last that is left.
    headers: &'a [Header],
    /// The index of the first that is left.
    front: usize,
    lineage: &'a Lineage,
}

impl<'a> Nodes<'a> {
    #[inline]
    pub(crate) fn new(storage: &'a Storage, front: usize) -> Self {
        Nodes {
            headers: storage.headers(),
            front,
            lineage: storage.lineage(),
        }
    }

    /// There is a header only for a valid id, so `from_index` would check in vain.
    #[inline]
    fn id_at(&self, index: usize) -> Option<NodeId> {
        let id = NodeId::unpack(index as u32 + 1)?;
        Some(self.lineage.stamped(id))
    }
}

impl Iterator for Nodes<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        loop {
            let index = self.front;
            let header = self.headers.get(index)?;
            self.front += 1;
            if header.is_live() {
                return self.id_at(index);
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.headers.len().saturating_sub(self.front)))
    }
}

impl DoubleEndedIterator for Nodes<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<NodeId> {
        while self.front < self.headers.len() {
            let header = self.headers.split_off_last()?;
            if header.is_live() {
                return self.id_at(self.headers.len());
            }
        }
        None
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
