//! Reading the graph.

use std::borrow::Cow;
use std::fmt::Debug;
use std::ops::Index;

use super::Graph;
use super::iter::{Edges, IncomingEdges, InputEdges, Nodes, NodesOf, Slots, Targets, Users};
use super::layout::locate;
use crate::schema::{Field, FieldKind, Id, Location, NodeClass, NodeId, Result, View, typed};

/// One edge, as found by iteration. `edge.field == Add::X` tells which field it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edge {
    /// The node that holds the edge: the user, predecessor or parent.
    pub source: NodeId,
    /// The node that it points at.
    pub target: NodeId,
    /// The field of `source`.
    pub field: &'static Field,
    /// The position in a list or array, and otherwise 0.
    pub index: usize,
}

/// Walks the nodes in id order without borrowing the graph. It skips removed nodes and visits new ones.
#[derive(Clone, Debug)]
pub struct Cursor(usize);

impl Cursor {
    /// The next live node.
    #[inline]
    pub fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        let id = graph.nodes_since(Mark(self.0)).next()?;
        self.0 = id.index() + 1;
        Some(id)
    }
}

/// A moment in a graph's life, from [`Graph::mark`]. It means nothing after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(usize);

impl Mark {
    /// Whether the node was added after this moment.
    pub fn precedes(self, id: impl Into<NodeId>) -> bool {
        id.into().index() >= self.0
    }
}

/// # Queries
impl Graph {
    /// How many nodes are alive.
    #[inline]
    pub fn len(&self) -> usize {
        self.headers.len() - self.dead
    }

    /// Whether no node is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the largest id given out: the length of an array by [`NodeId::index`].
    #[inline]
    pub fn id_bound(&self) -> usize {
        self.headers.len()
    }

    /// Whether the id names a live node.
    #[inline]
    pub fn contains(&self, id: impl Into<NodeId>) -> bool {
        self.find(id.into()).is_some()
    }

    /// The node as a class or an interface, if it is alive and is one. O(1).
    #[inline]
    pub fn get<T: View + ?Sized>(&self, id: impl Into<NodeId>) -> Option<&T> {
        T::__view(self.place(id.into())?)
    }

    /// The typed id, if the node is alive and is a `T`. O(1).
    #[inline]
    pub fn downcast<T: View + ?Sized>(&self, id: impl Into<NodeId>) -> Option<Id<T>> {
        let id = id.into();
        self.place(id)?.class.is::<T>().then(|| typed(id))
    }

    /// The node's descriptor. O(1).
    #[inline]
    #[track_caller]
    pub fn class_of(&self, id: impl Into<NodeId>) -> &'static NodeClass {
        self.store(self.header(id.into())).class
    }

    /// The live nodes. It costs the ids given out so far.
    #[inline]
    pub fn nodes(&self) -> Nodes<'_> {
        self.nodes_since(Mark(0))
    }

    /// The live nodes of a class, or of all classes with an interface, in id order.
    ///
    /// It costs only those nodes. They are sorted first if they are of several classes, or if some were removed.
    #[inline]
    pub fn nodes_of<T: View + ?Sized>(&self) -> NodesOf<'_, Id<T>> {
        NodesOf::new(self.ids_where(T::__accepts))
    }

    fn ids_where(&self, accepts: fn(&NodeClass) -> bool) -> Cow<'_, [NodeId]> {
        let stores = self.stores.iter().filter(|store| accepts(store.class));
        let mut first_two = stores.clone();
        if let (Some(only), None) = (first_two.next(), first_two.next())
            && only.is_in_id_order
        {
            return Cow::Borrowed(&only.ids);
        }
        let mut ids: Vec<_> = stores.flat_map(|store| &store.ids).copied().collect();
        ids.sort();
        Cow::Owned(ids)
    }

    /// A cursor before the first node, for a loop that edits the graph.
    pub fn cursor(&self) -> Cursor {
        Cursor(0)
    }

    /// This moment, to tell later which nodes are newer.
    pub fn mark(&self) -> Mark {
        Mark(self.headers.len())
    }

    /// The live nodes that were added after `mark`.
    #[inline]
    pub fn nodes_since(&self, mark: Mark) -> Nodes<'_> {
        Nodes {
            headers: self
                .headers
                .get(mark.0..)
                .unwrap_or_default()
                .iter()
                .enumerate(),
            first: mark.0,
        }
    }

    /// The nodes that `id` uses, in field order, without empty slots.
    #[inline]
    #[track_caller]
    pub fn inputs(&self, id: impl Into<NodeId>) -> Targets<'_> {
        Targets(self.slots(id.into(), FieldKind::Input).iter())
    }

    /// The nodes that control goes to from `id`, likewise.
    #[inline]
    #[track_caller]
    pub fn successors(&self, id: impl Into<NodeId>) -> Targets<'_> {
        Targets(self.slots(id.into(), FieldKind::Successor).iter())
    }

    /// The nodes that `id` owns, likewise.
    #[inline]
    #[track_caller]
    pub fn children(&self, id: impl Into<NodeId>) -> Targets<'_> {
        Targets(self.slots(id.into(), FieldKind::Child).iter())
    }

    /// The node's slots of one kind, padding included.
    #[inline]
    #[track_caller]
    pub(crate) fn slots(&self, id: NodeId, kind: FieldKind) -> &[Option<NodeId>] {
        let slots = self.tables[kind].slots_of(id);
        // A dead node has no slots and no uses, so only then is the header worth a load.
        if slots.is_empty() {
            self.header(id);
        }
        slots
    }

    /// The node's edges of all kinds, in field order.
    #[inline]
    #[track_caller]
    pub fn edges(&self, id: impl Into<NodeId>) -> Edges<'_> {
        let id = id.into();
        let header = self.header(id);
        Edges::new(
            self.node_slots(id, header),
            self.store(header).class.fields(),
        )
    }

    /// The node's input edges, in field order.
    #[inline]
    #[track_caller]
    pub fn input_edges(&self, id: impl Into<NodeId>) -> InputEdges<'_> {
        let source = id.into();
        let header = self.header(source);
        let (store, slots) = (
            self.store(header),
            self.tables[FieldKind::Input].slots_of(source).iter(),
        );
        InputEdges {
            source,
            slots,
            fields: store.class.fields(),
            spans: store.spans(header.row),
            index: 0,
        }
    }

    /// The slots of one field, empty ones too. A data field has none.
    ///
    /// # Panics
    /// If the field is not of the node's class.
    #[inline]
    #[track_caller]
    pub fn targets(&self, id: impl Into<NodeId>, field: &Field) -> Slots<'_> {
        Slots(self.field_slots(id.into(), field).iter())
    }

    #[inline]
    #[track_caller]
    pub(crate) fn field_slots(&self, id: NodeId, field: &Field) -> &[Option<NodeId>] {
        let header = self.header(id);
        assert!(
            field.owner == self.store(header).class.type_id,
            "`{}` is no field of {}",
            field.name(),
            self.label(id)
        );
        if field.is_edge() {
            self.node_slots(id, header).of(field)
        } else {
            &[]
        }
    }

    /// The input edges that point at `id`.
    #[inline]
    #[track_caller]
    pub fn uses(&self, id: impl Into<NodeId>) -> IncomingEdges<'_> {
        self.incoming(id.into(), FieldKind::Input)
    }

    /// The source of each of [`uses`](Self::uses), without the cost of finding the field. A user may repeat.
    #[inline]
    #[track_caller]
    pub fn users(&self, id: impl Into<NodeId>) -> Users<'_> {
        self.sources(id.into(), FieldKind::Input)
    }

    /// How many input edges point at `id`. O(1).
    #[inline]
    #[track_caller]
    pub fn use_count(&self, id: impl Into<NodeId>) -> usize {
        let id = id.into();
        let count = self.tables[FieldKind::Input].head(id).count as usize;
        if count == 0 {
            self.header(id);
        }
        count
    }

    /// The successor edges that point at `id`.
    #[inline]
    #[track_caller]
    pub fn predecessors(&self, id: impl Into<NodeId>) -> IncomingEdges<'_> {
        self.incoming(id.into(), FieldKind::Successor)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn sources(&self, id: NodeId, kind: FieldKind) -> Users<'_> {
        self.header(id);
        Users(self.tables[kind].incoming(id))
    }

    #[inline]
    #[track_caller]
    pub(super) fn incoming(&self, target: NodeId, kind: FieldKind) -> IncomingEdges<'_> {
        self.header(target);
        IncomingEdges {
            graph: self,
            kind,
            target,
            slots: self.tables[kind].incoming(target),
        }
    }

    #[inline(always)]
    pub(super) fn edge_at(
        &self,
        kind: FieldKind,
        slot: usize,
        source: NodeId,
        target: NodeId,
    ) -> Edge {
        let header = self.headers[source.index()];
        let (store, start) = (self.store(header), self.tables[kind].head(source).start);
        let (field, index) = locate(
            store.class,
            store.spans(header.row),
            kind,
            slot - start as usize,
        );
        Edge {
            source,
            target,
            field,
            index,
        }
    }

    /// The node that owns `id`. O(1).
    #[inline]
    #[track_caller]
    pub fn parent(&self, id: impl Into<NodeId>) -> Option<NodeId> {
        let id = id.into();
        self.header(id);
        self.tables[FieldKind::Child].parent(id)
    }

    /// The edge from the parent: the field and index in which the child sits. O(1).
    #[inline]
    #[track_caller]
    pub fn parent_edge(&self, id: impl Into<NodeId>) -> Option<Edge> {
        let id = id.into();
        let parent = self.parent(id)?;
        Some(self.edge_at(
            FieldKind::Child,
            self.tables[FieldKind::Child].head(id).first as usize,
            parent,
            id,
        ))
    }

    /// Every edge that points at `id`.
    pub(crate) fn all_incoming(&self, id: NodeId) -> impl Iterator<Item = Edge> {
        self.uses(id)
            .chain(self.predecessors(id))
            .chain(self.parent_edge(id))
    }

    /// The node's data fields and their values, without `skip` fields.
    #[track_caller]
    pub fn data(
        &self,
        id: impl Into<NodeId>,
    ) -> impl Iterator<Item = (&'static Field, &dyn Debug)> + Clone {
        let header = self.header(id.into());
        let store = self.store(header);
        let fields = store.class.fields_of(FieldKind::Data);
        fields.filter_map(move |field| {
            Some((
                field,
                store.column.data(header.row as usize, field.index())?,
            ))
        })
    }

    /// Whether two nodes are of one class and have equal data.
    pub(crate) fn same_data(&self, id: NodeId, other: &Graph, other_id: NodeId) -> bool {
        let (a, b) = (self.header(id), other.header(other_id));
        let (ours, theirs) = (self.store(a), other.store(b));
        ours.class == theirs.class
            && ours
                .column
                .same_data(a.row as usize, &*theirs.column, b.row as usize)
    }

    /// Where the node came from, if that was set.
    #[track_caller]
    pub fn location(&self, id: impl Into<NodeId>) -> Option<&Location> {
        let id = id.into();
        self.header(id);
        self.locations.get(id)
    }

    /// Sets or clears where the node came from. A graph with no locations pays nothing for them.
    ///
    /// The location stays through a morph, goes with a copy, passes to a replacement that has none, and appears
    /// in faults.
    pub fn set_location(
        &mut self,
        id: impl Into<NodeId>,
        location: impl Into<Option<Location>>,
    ) -> Result<()> {
        let id = id.into();
        self.live(id)?;
        match location.into() {
            Some(location) => self.locations.insert(id, location),
            None => self.locations.remove(id),
        };
        Ok(())
    }
}

/// # Panics
/// If the node is dead, or has been morphed into something that is no `T`.
impl<T: View + ?Sized> Index<Id<T>> for Graph {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, id: Id<T>) -> &T {
        let Some(node) = self.get(id) else {
            self.panic_on_index(id.into(), T::__name())
        };
        node
    }
}

impl Graph {
    #[cold]
    #[track_caller]
    fn panic_on_index(&self, id: NodeId, wanted: &str) -> ! {
        panic!("{}", self.not_a(id, wanted))
    }
}
