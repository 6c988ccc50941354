//! Putting one node in the place of another.

use std::any::TypeId;

use super::layout::locate;
use super::{Change, Edge, Graph};
use crate::schema::{
    AnyId, Error, ErrorKind, FieldKind, Id, Node, NodeClass, NodeId, Result, typed,
};
use crate::storage::{EdgeImage, SlotEdit, rows_mut};

/// # Replacing
impl Graph {
    /// Points every input edge that holds `old` at `new`, those of `new` itself included. It costs the edges moved.
    pub fn replace_uses(&mut self, old: impl Into<NodeId>, new: impl Into<NodeId>) -> Result<()> {
        self.move_uses(old.into(), new.into())
    }

    fn move_uses(&mut self, old: NodeId, new: NodeId) -> Result<()> {
        self.live(old)?;
        self.live(new)?;
        if old == new || self.use_count(old) == 0 {
            return Ok(());
        }
        if self.may_be_refused(old, self.class_of(new)) {
            self.check_moves(self.uses(old), new, self.class_of(new))?;
        }
        let users: Vec<_> = if self.is_watched() {
            self.users(old).collect()
        } else {
            Vec::new()
        };
        self.move_incoming(FieldKind::Input, old, new);
        self.edits += 1;
        users
            .into_iter()
            .for_each(|user| self.report(Change::EdgeChanged(user)));
        self.report_if_unused(old);
        Ok(())
    }

    /// As [`replace_uses`](Self::replace_uses), for the uses that pass `test`. It costs the uses of `old`.
    pub fn replace_uses_if(
        &mut self,
        old: impl Into<NodeId>,
        new: impl Into<NodeId>,
        mut test: impl FnMut(&Graph, Edge) -> bool,
    ) -> Result<()> {
        let (old, new) = (old.into(), new.into());
        self.live(old)?;
        self.live(new)?;
        let edges: Vec<_> = self
            .uses(old)
            .filter(|&edge| old != new && test(self, edge))
            .collect();
        self.check_moves(edges.iter().copied(), new, self.class_of(new))?;
        for edge in edges {
            self.write_edge(edge, Some(new));
            self.edge_changed(edge.source, FieldKind::Input, Some(old));
        }
        Ok(())
    }

    /// Gives `new` the uses, the predecessors and the place in the parent of `old`, then removes `old`.
    ///
    /// It costs the edges moved. `new` may be a child of `old`, whose other children live on without a parent.
    /// `replace(a, a)` does nothing.
    ///
    /// # Errors
    /// If `old` has a parent: [`HasParent`](ErrorKind::HasParent) if `new` is the child of another node, and
    /// [`Cycle`](ErrorKind::Cycle) if it is above `old`. Between instructions in blocks, use
    /// [`supersede`](Self::supersede).
    #[inline]
    pub fn replace(&mut self, old: impl Into<NodeId>, new: impl Into<NodeId>) -> Result<()> {
        self.replace_node(old.into(), new.into())
    }

    /// As [`replace`](Self::replace), except that a `new` that already has a place stays there, and `old` is
    /// [detached](Self::detach). So one call serves both `x + 0` to `x` and `1 + 2` to a fresh `3`.
    ///
    /// # Errors
    /// As `replace` and `detach`.
    pub fn supersede(&mut self, old: impl Into<NodeId>, new: impl Into<NodeId>) -> Result<()> {
        let (old, new) = (old.into(), new.into());
        self.live(old)?;
        self.live(new)?;
        if old != new && self.parent(new).is_some_and(|parent| parent != old) {
            let moved = self
                .uses(old)
                .chain(self.predecessors(old))
                .filter(|edge| edge.source != old);
            self.check_moves(moved, new, self.class_of(new))?;
            self.detach(old)?;
        }
        self.replace_node(old, new)
    }

    fn replace_node(&mut self, old: NodeId, new: NodeId) -> Result<()> {
        let (header, new_header) = (self.live(old)?, self.live(new)?);
        if old == new {
            return Ok(());
        }
        let (old_class, new_class) = (self.store(header).class, self.store(new_header).class);
        if self.may_be_refused(old, new_class) {
            self.check_moves(
                self.all_incoming(old).filter(|edge| edge.source != old),
                new,
                new_class,
            )?;
        }
        let place = self.parent_edge(old);
        if let Some(edge) = place.filter(|_| self.tables[FieldKind::Child].parent(new) != Some(old))
        {
            self.check_adoption(self.slot_name(edge), new)
                .map_err(|error| match error.kind() {
                    ErrorKind::HasParent => error.with_hint("`supersede` leaves it there"),
                    _ => error,
                })?;
        }

        let inputs = self.inputs_if_watched([old]);
        self.unlink_all(old, true);
        let mut sources = Vec::new();
        if self.is_watched() {
            sources.extend(
                self.users(old)
                    .chain(self.sources(old, FieldKind::Successor))
                    .chain(self.parent(old)),
            );
        }
        self.move_incoming(FieldKind::Input, old, new);
        self.move_incoming(FieldKind::Successor, old, new);
        if let Some(Edge {
            source,
            field,
            index,
            ..
        }) = place
        {
            let (parent, slot) = (
                self.headers[source.index()],
                self.tables[FieldKind::Child].head(old).first as usize,
            );
            self.store_mut(parent).column.write_slot(
                parent.row as usize,
                field.index(),
                index,
                SlotEdit::Set(Some(new)),
            );
            self.relink(FieldKind::Child, slot, source, Some(new));
        }
        if let Some(location) = self.locations.remove(old) {
            self.locations.get_or_insert_with(new, || location);
        }
        self.bury(old, header);
        if self.is_watched() {
            sources
                .into_iter()
                .for_each(|source| self.report(Change::EdgeChanged(source)));
            self.report_replacement(old, old_class, new);
            self.report(Change::Removed(old));
            self.report_unused(inputs);
        }
        Ok(())
    }

    /// Turns a node into another class in place. It keeps its id, its location and the edges that point at it.
    ///
    /// `node` may take over any of the children; the rest live on without a parent. It costs the node's own edges,
    /// and if the graph has typed edges, those that point at it. Repeated morphs do not grow the graph.
    ///
    /// # Errors
    /// [`WrongClass`](ErrorKind::WrongClass) if a typed edge to the node does not accept `T`; also as
    /// [`set`](Self::set) for each new edge.
    pub fn morph<T: Node>(&mut self, id: impl Into<NodeId>, node: T) -> Result<Id<T>> {
        let id = id.into();
        let mut image = std::mem::take(&mut self.scratch);
        image.read(&node);
        self.check_morph(id, T::__CLASS, &image)?;
        let store = self.store_for(T::__CLASS, TypeId::of::<T>());
        rows_mut::<T>(&mut *self.stores[store as usize].column).push(node);
        self.finish_morph(id, store, &image);
        self.scratch = image;
        Ok(typed(id))
    }

    fn check_morph(&self, id: NodeId, class: &'static NodeClass, image: &EdgeImage) -> Result<()> {
        self.live(id)?;
        if self.may_be_refused(id, class) {
            self.check_moves(
                self.all_incoming(id).filter(|edge| edge.source != id),
                id,
                class,
            )?;
        }
        self.check_image(id, class, image)
    }

    fn finish_morph(&mut self, id: NodeId, store: u32, image: &EdgeImage) {
        let (former, former_class) = (self.header(id), self.class_of(id));
        let inputs = self.inputs_if_watched([id]);
        self.unlink_all(id, false);
        let header = self.claim_row(store, id);
        self.headers[id.index()] = header;
        self.link_image(id, header, image);
        self.edits += 1;
        self.vacate_row(former);
        if self.is_watched() {
            self.report_replacement(id, former_class, id);
            self.report_unused(inputs);
        }
    }

    /// Puts a new node between a child and its parent. `make` is given the child, and should keep it as its own.
    ///
    /// If the child has no parent, this only adds the new node. Uses of the child stay as they are.
    ///
    /// # Errors
    /// As [`add`](Self::add) for the new node, and as [`set`](Self::set) for the parent's edge.
    pub fn wrap<I: AnyId, T: Node>(
        &mut self,
        child: I,
        make: impl FnOnce(I) -> T,
    ) -> Result<Id<T>> {
        self.live(child.into())?;
        let wrapper = make(child);
        let Some(edge) = self.parent_edge(child) else {
            return self.add(wrapper);
        };
        let name = self.slot_name(edge);
        if !edge.field.accepts(T::__CLASS) {
            let message = format!("{} cannot hold a {}", self.describe(name), T::__CLASS);
            return Err(Error::new(ErrorKind::WrongClass, message).about([edge.source]));
        }
        for other in wrapper
            .children()
            .filter(|&other| other != edge.target && self.contains(other))
        {
            self.check_adoption(name, other)?;
        }
        // The parent's slot is empty while the wrapper is added, so that the child is free to be taken.
        let children = &mut self.tables[FieldKind::Child];
        let slot = children.head(edge.target).first as usize;
        children.unlink(slot);
        let added = self.add(wrapper);
        self.write_edge(
            edge,
            Some(added.as_ref().map_or(edge.target, |&id| id.into())),
        );
        if added.is_ok() {
            self.requeue(edge.target);
            self.edge_changed(edge.source, FieldKind::Child, None);
        }
        added
    }

    /// Whether an edge that accepts `id` might not accept a `class`.
    #[inline]
    fn may_be_refused(&self, id: NodeId, class: &NodeClass) -> bool {
        self.has_typed_edges && self.class_of(id) != class
    }

    fn check_moves(
        &self,
        edges: impl Iterator<Item = Edge>,
        target: NodeId,
        class: &NodeClass,
    ) -> Result<()> {
        let mut typed = edges.filter(|edge| edge.field.is_typed());
        typed.try_for_each(|edge| self.check_class(self.slot_name(edge), target, class))
    }

    #[inline(always)]
    fn move_incoming(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        if self.tables[kind].head(old).count != 0 {
            self.move_some_incoming(kind, old, new);
        }
    }

    fn move_some_incoming(&mut self, kind: FieldKind, old: NodeId, new: NodeId) {
        let (headers, stores) = (&self.headers, &mut self.stores);
        self.tables[kind].move_incoming(old, new, |source, offset| {
            let header = headers[source.index()];
            let store = &mut stores[header.store as usize];
            let (field, index) = locate(store.class, store.spans(header.row), kind, offset);
            store.column.write_slot(
                header.row as usize,
                field.index(),
                index,
                SlotEdit::Set(Some(new)),
            );
        });
    }
}
