//! Changing the fields of one node.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::refusals::SlotName;
use super::store::Header;
use super::{Change, Edge, Graph};
use crate::schema::{
    EdgeField, EdgeSlot, Error, ErrorKind, Field, FieldKind, Fits, Id, Key, Node, NodeId, Result,
};
use crate::storage::{SlotEdit, has_edges, rows, rows_mut, write_slot};

/// # Changing a node
///
/// Attaching a child gives [`HasParent`](ErrorKind::HasParent) if it has a parent, and [`Cycle`](ErrorKind::Cycle)
/// if it is the node itself or above it. That check costs the lesser of the node's depth and the child's subtree.
impl Graph {
    /// Points a single edge at `target`; `None` clears an optional one. O(1), however many uses either target has.
    #[inline]
    pub fn set<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, S>,
        target: impl Fits<S>,
    ) -> Result<()> {
        self.set_typed(id, key.field(), 0, target.__target())
    }

    /// Points one element of a list or array at `target`. O(1).
    ///
    /// # Errors
    /// [`OutOfRange`](ErrorKind::OutOfRange) if there is no such element.
    #[inline]
    pub fn set_at<N: Node, F: EdgeField>(
        &mut self,
        id: Id<N>,
        key: Key<N, F>,
        index: usize,
        target: impl Fits<F::Slot>,
    ) -> Result<()> {
        self.set_typed(id, key.field(), index, target.__target())
    }

    #[inline(always)]
    fn set_typed<N: Node>(
        &mut self,
        id: Id<N>,
        field: &'static Field,
        index: usize,
        target: Option<NodeId>,
    ) -> Result<()> {
        let (node, header) = (id.into(), self.live_as::<N>(id.into())?);
        if let Some(slot) = self.check_set(
            header,
            SlotName {
                node,
                class: N::__CLASS,
                field,
                index,
            },
            target,
        )? {
            let row = &mut rows_mut::<N>(&mut *self.store_mut(header).column)[header.row as usize];
            write_slot(row, field.index(), index, SlotEdit::Set(target));
            let former = self.relink(field.kind(), slot, node, target);
            self.edge_changed(node, field.kind(), former);
        }
        Ok(())
    }

    /// Points an edge that was found by iteration at `target`; `None` clears an optional one. O(1).
    ///
    /// # Errors
    /// [`StaleEdge`](ErrorKind::StaleEdge) if the slot no longer holds `edge.target`, and
    /// [`NotOptional`](ErrorKind::NotOptional) if it cannot be cleared.
    pub fn set_edge(&mut self, edge: Edge, target: impl Fits<Option<NodeId>>) -> Result<()> {
        self.set_untyped(edge, target.__target())
    }

    fn set_untyped(&mut self, edge: Edge, target: Option<NodeId>) -> Result<()> {
        let header = self.live(edge.source)?;
        let name = self.slot_name(edge);
        let is_own = edge.field.owner == name.class.type_id;
        if !is_own
            || self.field_slots(edge.source, edge.field).get(edge.index) != Some(&Some(edge.target))
        {
            let message = format!(
                "{} no longer points at {}",
                self.describe(name),
                edge.target
            );
            return Err(Error::new(ErrorKind::StaleEdge, message).about([edge.source, edge.target]));
        }
        if target.is_none() && !edge.field.is_optional() {
            let message = format!(
                "{} is no `Option`, so it cannot be left empty",
                self.describe(name)
            );
            return Err(Error::new(ErrorKind::NotOptional, message).about([edge.source]));
        }
        if self.check_set(header, name, target)?.is_some() {
            let former = self.write_edge(edge, target);
            self.edge_changed(edge.source, edge.field.kind(), former);
        }
        Ok(())
    }

    pub(super) fn slot_name(&self, edge: Edge) -> SlotName {
        SlotName {
            node: edge.source,
            class: self.class_of(edge.source),
            field: edge.field,
            index: edge.index,
        }
    }

    /// Writes struct and table, unchecked and unreported. Returns what the slot held.
    pub(super) fn write_edge(&mut self, edge: Edge, target: Option<NodeId>) -> Option<NodeId> {
        let header = self.header(edge.source);
        let slot = self.node_slots(edge.source, header).range(edge.field).start + edge.index;
        let column = &mut self.store_mut(header).column;
        column.write_slot(
            header.row as usize,
            edge.field.index(),
            edge.index,
            SlotEdit::Set(target),
        );
        self.relink(edge.field.kind(), slot, edge.source, target)
    }

    /// The slot to write, or nothing if it holds `target` already.
    #[inline(always)]
    fn check_set(
        &self,
        header: Header,
        name: SlotName,
        target: Option<NodeId>,
    ) -> Result<Option<usize>> {
        let range = self.node_slots(name.node, header).range(name.field);
        if name.index >= range.len() {
            return Err(self.out_of_range(name, range.len()));
        }
        let slot = range.start + name.index;
        if self.tables[name.field.kind()].targets[slot] == target {
            return Ok(None);
        }
        self.check_new_edge(name, target).map(|()| Some(slot))
    }

    #[inline(always)]
    fn check_new_edge(&self, name: SlotName, target: Option<NodeId>) -> Result<()> {
        let Some(target) = target else { return Ok(()) };
        if name.field.is_typed() || !self.contains(target) {
            self.check_target(name, target)?;
        }
        if name.field.kind() == FieldKind::Child {
            self.check_adoption(name, target)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn out_of_range(&self, name: SlotName, len: usize) -> Error {
        let message = format!("there is no {}: the length is {len}", self.describe(name));
        Error::new(ErrorKind::OutOfRange, message).about([name.node])
    }

    /// Appends to a list. O(1).
    pub fn push<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, Vec<S>>,
        target: impl Fits<S>,
    ) -> Result<()> {
        let header = self.live_as::<N>(id.into())?;
        self.insert_slot(id.into(), header, key.field(), None, target.__target())
    }

    /// Inserts into a list. It costs the elements after `index`, as in a `Vec`.
    ///
    /// # Errors
    /// [`OutOfRange`](ErrorKind::OutOfRange) if `index` is more than the length.
    pub fn insert<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, Vec<S>>,
        index: usize,
        target: impl Fits<S>,
    ) -> Result<()> {
        let header = self.live_as::<N>(id.into())?;
        self.insert_slot(
            id.into(),
            header,
            key.field(),
            Some(index),
            target.__target(),
        )
    }

    fn insert_slot(
        &mut self,
        node: NodeId,
        header: Header,
        field: &'static Field,
        index: Option<usize>,
        target: Option<NodeId>,
    ) -> Result<()> {
        let (store, kind) = (self.store(header), field.kind());
        let span = store.spans(header.row)[field.list as usize];
        let index = index.unwrap_or(span.len as usize);
        let name = SlotName {
            node,
            class: store.class,
            field,
            index,
        };
        if index > span.len as usize {
            return Err(self.out_of_range(name, span.len as usize));
        }
        self.check_new_edge(name, target)?;
        if span.len == span.capacity {
            self.make_room(node, header, kind);
        }
        let range = self.node_slots(node, header).range(field);
        (range.start + index..range.end)
            .rev()
            .for_each(|slot| self.tables[kind].move_slot(node, slot, slot + 1));
        self.relink(kind, range.start + index, node, target);
        let store = self.store_mut(header);
        store.spans_mut(header.row)[field.list as usize].len += 1;
        store.column.write_slot(
            header.row as usize,
            field.index(),
            index,
            SlotEdit::Insert(target),
        );
        self.edge_changed(node, kind, None);
        Ok(())
    }

    /// Takes an element out of a list and returns it. It costs the elements after `index`, as in a `Vec`.
    ///
    /// # Errors
    /// [`OutOfRange`](ErrorKind::OutOfRange) if there is no such element.
    pub fn remove_at<N: Node, S: EdgeSlot>(
        &mut self,
        id: Id<N>,
        key: Key<N, Vec<S>>,
        index: usize,
    ) -> Result<S> {
        let header = self.live_as::<N>(id.into())?;
        self.remove_slot(id.into(), header, key.field(), index)
            .map(S::__new)
    }

    fn remove_slot(
        &mut self,
        node: NodeId,
        header: Header,
        field: &'static Field,
        index: usize,
    ) -> Result<Option<NodeId>> {
        let (range, kind) = (self.node_slots(node, header).range(field), field.kind());
        if index >= range.len() {
            return Err(self.out_of_range(
                SlotName {
                    node,
                    class: self.store(header).class,
                    field,
                    index,
                },
                range.len(),
            ));
        }
        let former = self.unlink(kind, range.start + index);
        (range.start + index + 1..range.end)
            .for_each(|slot| self.tables[kind].move_slot(node, slot, slot - 1));
        let store = self.store_mut(header);
        store.spans_mut(header.row)[field.list as usize].len -= 1;
        store
            .column
            .write_slot(header.row as usize, field.index(), index, SlotEdit::Remove);
        if self.is_mostly_padding(node, header, kind) {
            self.make_room(node, header, kind);
        }
        self.edge_changed(node, kind, former);
        Ok(former)
    }

    /// Takes a node from its parent, if it has one. An `Option` slot is cleared, and any other list is shortened.
    ///
    /// # Errors
    /// [`NotOptional`](ErrorKind::NotOptional) if the parent cannot do without it; [`replace`](Self::replace) it.
    pub fn detach(&mut self, id: impl Into<NodeId>) -> Result<()> {
        let id = id.into();
        self.live(id)?;
        match self.parent_edge(id) {
            Some(Edge {
                source,
                field,
                index,
                ..
            }) if field.is_list() && !field.is_optional() => self
                .remove_slot(source, self.header(source), field, index)
                .map(drop),
            Some(edge) => self.set_untyped(edge, None),
            None => Ok(()),
        }
    }

    /// Makes any change to the struct, and returns the closure's result. It costs the node's edges.
    ///
    /// If the new edges are refused, or the closure panics, the edge fields are put back; changes to data stay.
    /// For a class that has data, every call counts as a change.
    pub fn update<N: Node, R>(&mut self, id: Id<N>, change: impl FnOnce(&mut N) -> R) -> Result<R> {
        let (id, header) = (id.into(), self.live_as::<N>(id.into())?);
        let node = &mut rows_mut::<N>(&mut *self.store_mut(header).column)[header.row as usize];
        let outcome = catch_unwind(AssertUnwindSafe(|| change(node)));
        let node = &rows::<N>(&*self.store(header).column)[header.row as usize];
        let mut verdict = Ok(());
        if !has_edges(node, self.node_slots(id, header)) {
            verdict = self.settle_edges(id, header, outcome.is_ok());
        }
        if N::__CLASS
            .fields_of(FieldKind::Data)
            .any(|field| !field.is_skipped())
        {
            self.edits += 1;
            self.report(Change::DataChanged(id));
        }
        let result = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        verdict.map(|()| result)
    }

    /// Brings the tables in line with a changed struct if that is wanted and allowed, else the struct with them.
    fn settle_edges(&mut self, id: NodeId, header: Header, is_wanted: bool) -> Result<()> {
        let mut image = std::mem::take(&mut self.scratch);
        let class = self.store(header).class;
        self.store(header)
            .column
            .read_edges(header.row as usize, &mut image);
        let verdict = self.check_image(id, class, &image);
        if is_wanted && verdict.is_ok() {
            let inputs = self.inputs_if_watched([id]);
            self.unlink_all(id, false);
            self.link_image(id, header, &image);
            self.edge_changed(id, FieldKind::Input, None);
            self.report_unused(inputs);
        } else {
            image.read_slots(class, self.node_slots(id, header));
            self.store_mut(header)
                .column
                .write_edges(header.row as usize, &image);
        }
        self.scratch = image;
        verdict
    }
}
