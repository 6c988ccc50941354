//! The iterators of the graph's queries.
//!
//! They are named types because an `impl Iterator` might have a destructor, and the borrow checker would then refuse
//! `if let Some(edge) = graph.uses(id).next() { graph.set_edge(edge, ..) }`.

use std::borrow::Cow;
use std::iter::{Enumerate, FusedIterator};
use std::marker::PhantomData;
use std::ops::Range;
use std::{fmt, slice};

use super::store::Header;
use super::{Edge, Graph};
use crate::schema::{AnyId, Field, FieldKind, NodeId};
use crate::storage::{Incoming, NodeSlots, Span, room};

/// Live nodes in id order, from [`Graph::nodes`] and [`Graph::nodes_since`].
#[derive(Clone)]
pub struct Nodes<'a> {
    pub(super) headers: Enumerate<slice::Iter<'a, Header>>,
    pub(super) first: usize,
}

#[inline(always)]
fn live_id(index: usize, header: &Header) -> Option<NodeId> {
    NodeId::unpack(index as u32 + 1).filter(|_| header.is_live())
}

impl Iterator for Nodes<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        self.headers
            .find_map(|(offset, header)| live_id(self.first + offset, header))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.headers.len()))
    }
}

impl DoubleEndedIterator for Nodes<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<NodeId> {
        self.headers
            .by_ref()
            .rev()
            .find_map(|(offset, header)| live_id(self.first + offset, header))
    }
}

/// The nodes of a class or interface in id order, from [`Graph::nodes_of`].
#[derive(Clone)]
pub struct NodesOf<'a, I> {
    ids: Cow<'a, [NodeId]>,
    remaining: Range<usize>,
    id_type: PhantomData<I>,
}

impl<'a, I> NodesOf<'a, I> {
    #[inline]
    pub(super) fn new(ids: Cow<'a, [NodeId]>) -> Self {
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
        self.remaining
            .next()
            .map(|index| I::__from_node(self.ids[index]))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }

    #[inline]
    fn fold<B, F: FnMut(B, I) -> B>(self, start: B, step: F) -> B {
        self.ids[self.remaining]
            .iter()
            .map(|&id| I::__from_node(id))
            .fold(start, step)
    }
}

impl<I: AnyId> DoubleEndedIterator for NodesOf<'_, I> {
    fn next_back(&mut self) -> Option<I> {
        self.remaining
            .next_back()
            .map(|index| I::__from_node(self.ids[index]))
    }
}

impl<I: AnyId> ExactSizeIterator for NodesOf<'_, I> {}

/// The targets of one kind of edge, from [`Graph::inputs`], [`Graph::successors`] and [`Graph::children`].
#[derive(Clone)]
pub struct Targets<'a>(pub(super) slice::Iter<'a, Option<NodeId>>);

impl Iterator for Targets<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        self.0.find_map(|&slot| slot)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.0.len()))
    }
}

impl DoubleEndedIterator for Targets<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<NodeId> {
        self.0.by_ref().rev().find_map(|&slot| slot)
    }
}

/// The slots of one field, from [`Graph::targets`].
#[derive(Clone)]
pub struct Slots<'a>(pub(super) slice::Iter<'a, Option<NodeId>>);

impl Iterator for Slots<'_> {
    type Item = Option<NodeId>;

    #[inline]
    fn next(&mut self) -> Option<Option<NodeId>> {
        self.0.next().copied()
    }

    fn nth(&mut self, index: usize) -> Option<Option<NodeId>> {
        self.0.nth(index).copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Slots<'_> {
    fn next_back(&mut self) -> Option<Option<NodeId>> {
        self.0.next_back().copied()
    }
}

impl ExactSizeIterator for Slots<'_> {}

/// A node's own edges, from [`Graph::edges`] .
#[derive(Clone)]
pub struct Edges<'a> {
    slots: NodeSlots<'a>,
    fields: &'static [Field],
    /// How many fields have been started.
    started: usize,
    targets: Enumerate<slice::Iter<'a, Option<NodeId>>>,
}

impl<'a> Edges<'a> {
    #[inline]
    pub(super) fn new(slots: NodeSlots<'a>, fields: &'static [Field]) -> Self {
        Edges {
            slots,
            fields,
            started: 0,
            targets: [].iter().enumerate(),
        }
    }
}

impl Iterator for Edges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        loop {
            if let Some((index, target)) =
                self.targets.find_map(|(index, &slot)| Some((index, slot?)))
            {
                return Some(Edge {
                    source: self.slots.id,
                    target,
                    field: &self.fields[self.started - 1],
                    index,
                });
            }
            let field = self.fields.get(self.started)?;
            self.started += 1;
            if field.is_edge() {
                self.targets = self.slots.of(field).iter().enumerate();
            }
        }
    }
}

/// A node's input edges, from [`Graph::input_edges`].
#[derive(Clone)]
pub struct InputEdges<'a> {
    pub(super) source: NodeId,
    pub(super) slots: slice::Iter<'a, Option<NodeId>>,
    /// From the field of the last slot on.
    pub(super) fields: &'static [Field],
    pub(super) spans: &'a [Span],
    /// The slots of that field that have been passed.
    pub(super) index: u32,
}

impl Iterator for InputEdges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        loop {
            let slot = self.slots.next()?;
            let mut field = self.fields.first()?;
            while field.kind() != FieldKind::Input || self.index == room(field, self.spans) {
                (self.fields, self.index) = (&self.fields[1..], 0);
                field = self.fields.first()?;
            }
            self.index += 1;
            if let Some(target) = *slot {
                return Some(Edge {
                    source: self.source,
                    target,
                    field,
                    index: self.index as usize - 1,
                });
            }
        }
    }
}

/// The edges that point at a node, from [`Graph::uses`] and [`Graph::predecessors`].
#[derive(Clone)]
pub struct IncomingEdges<'a> {
    pub(super) graph: &'a Graph,
    pub(super) kind: FieldKind,
    pub(super) target: NodeId,
    pub(super) slots: Incoming<'a>,
}

impl Iterator for IncomingEdges<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        self.slots
            .next()
            .map(|(slot, source)| self.graph.edge_at(self.kind, slot, source, self.target))
    }
}

/// The source of each use, from [`Graph::users`].
#[derive(Clone)]
pub struct Users<'a>(pub(super) Incoming<'a>);

impl Iterator for Users<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        self.0.next().map(|(_, source)| source)
    }
}

#[inline]
fn accepted<I: AnyId>(graph: &Graph, id: NodeId) -> Option<I> {
    (I::__TARGET.is_none() || I::__accepts(graph.class_of(id))).then(|| I::__from_node(id))
}

/// The nodes above one, the nearest first, from [`Graph::ancestors`] and [`Graph::ancestors_of`].
#[derive(Clone)]
pub struct Ancestors<'a, I = NodeId>(&'a Graph, Option<NodeId>, PhantomData<I>);

impl<'a, I> Ancestors<'a, I> {
    #[track_caller]
    pub(crate) fn new(graph: &'a Graph, id: NodeId) -> Self {
        Ancestors(graph, graph.parent(id), PhantomData)
    }
}

impl<I: AnyId> Iterator for Ancestors<'_, I> {
    type Item = I;

    fn next(&mut self) -> Option<I> {
        loop {
            let id = self.1?;
            self.1 = self.0.parent(id);
            if let Some(id) = accepted(self.0, id) {
                return Some(id);
            }
        }
    }
}

/// The nodes below one, in pre-order, from [`Graph::descendants`] and [`Graph::descendants_of`].
#[derive(Clone)]
pub struct Descendants<'a, I = NodeId>(&'a Graph, Vec<NodeId>, PhantomData<I>);

impl<'a, I> Descendants<'a, I> {
    #[track_caller]
    pub(crate) fn new(graph: &'a Graph, id: NodeId) -> Self {
        Descendants(graph, graph.children(id).rev().collect(), PhantomData)
    }

    #[track_caller]
    pub(crate) fn including(graph: &'a Graph, root: NodeId) -> Self {
        graph.header(root);
        Descendants(graph, vec![root], PhantomData)
    }
}

impl<I: AnyId> Iterator for Descendants<'_, I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        loop {
            let id = self.1.pop()?;
            for &child in self.0.tables[FieldKind::Child]
                .slots_of(id)
                .iter()
                .rev()
                .flatten()
            {
                self.1.push(child);
            }
            if let Some(id) = accepted(self.0, id) {
                return Some(id);
            }
        }
    }
}

macro_rules! usual_traits {
    ($($name:ident $(<$id:ident>)?),*) => {$(
        impl<$($id: AnyId)?> FusedIterator for $name<'_ $(, $id)?> {}

        impl<$($id: AnyId + fmt::Debug)?> fmt::Debug for $name<'_ $(, $id)?> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.clone()).finish()
            }
        }
    )*};
}

usual_traits!(
    Nodes,
    NodesOf<I>,
    Targets,
    Slots,
    Edges,
    InputEdges,
    IncomingEdges,
    Users,
    Ancestors<I>,
    Descendants<I>
);
