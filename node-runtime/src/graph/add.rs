//! Adding nodes.

use std::any::TypeId;

use super::{Change, Graph};
use crate::schema::{
    AnyId, EdgeSlot, Error, Field, FieldKind, Id, Node, NodeClass, NodeId, Result, Visit, typed,
};
use crate::storage::{Appender, EdgeImage, rows_mut};

impl Graph {
    /// Adds a node, without value numbering. It costs the node's edges.
    ///
    /// # Errors
    /// [`HasParent`](crate::ErrorKind::HasParent) if one of its children has a parent or is listed twice.
    #[inline]
    pub fn add<T: Node>(&mut self, node: T) -> Result<Id<T>> {
        let id = self.next_id();
        let mut check = Check {
            graph: self,
            id,
            is_valid: true,
        };
        node.__edges(&mut check);
        if !check.is_valid {
            let mut image = EdgeImage::default();
            image.read(&node);
            return Err(self.refuse_addition(id, T::__CLASS, &image));
        }

        let index = self.store_for(T::__CLASS, TypeId::of::<T>());
        let store = &mut self.stores[index as usize];
        let row = store.ids.len() as u32;
        Appender {
            tables: &mut self.tables,
            spans: &mut store.spans,
            id,
            id_bound: id.index() + 1,
        }
        .append(&node);
        if store.ids.len() == store.ids.capacity() {
            store.grow();
        }
        store.ids.push(id);
        rows_mut::<T>(&mut *store.column).push(node);
        self.headers
            .push(super::store::Header { store: index, row });
        if store.is_indexed || self.watch.is_active {
            self.report(Change::Added(id));
        }
        Ok(typed(id))
    }

    #[cold]
    fn refuse_addition(
        &mut self,
        id: NodeId,
        class: &'static NodeClass,
        image: &EdgeImage,
    ) -> Error {
        let children = &mut self.tables[FieldKind::Child];
        for &target in image.targets.iter().flatten() {
            if children.parent(target) == Some(id) {
                children.set_parent(target, None);
            }
        }
        self.check_image(id, class, image)
            .expect_err("both checks refuse the same nodes")
    }
}

/// The quick form of `check_image`. It claims each child at once, which finds one that is listed twice.
struct Check<'a> {
    graph: &'a mut Graph,
    id: NodeId,
    is_valid: bool,
}

impl Visit for Check<'_> {
    #[inline(always)]
    fn slots<S: EdgeSlot>(&mut self, field: &'static Field, slots: &[S]) {
        let graph = &mut *self.graph;
        for slot in slots {
            let Some(target) = slot.__get() else { continue };
            let header = graph.find(target);
            self.is_valid &= header
                .is_some_and(|it| !field.is_typed() || S::__Id::__accepts(graph.store(it).class));
            if field.kind() == FieldKind::Child && self.is_valid {
                let children = &mut graph.tables[FieldKind::Child];
                children.cover(self.id.index());
                self.is_valid = children.parent(target).is_none();
                if self.is_valid {
                    children.set_parent(target, Some((0, self.id)));
                }
            }
        }
    }
}
