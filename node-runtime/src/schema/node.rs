//! The trait that `#[derive(Node)]` implements.

use super::{FieldKind, NodeClass, NodeId, Part, Parts, Port, Skeleton, port_slots, walk_leaves};

/// A node class. Implement it with [`#[derive(Node)]`](macro@crate::Node), never by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no node class",
    note = "add `#[derive(Node)]` to the struct"
)]
pub trait Node: Parts + Sized + Send + Sync + 'static {
    /// The class's descriptor, a constant.
    #[inline]
    fn class() -> &'static NodeClass {
        Self::__CLASS
    }

    /// The targets of the struct's `#[input]` fields, in field order, without empty slots. Those
    /// inside `#[edges]` fields are among them.
    fn inputs(&self) -> impl Iterator<Item = NodeId> {
        targets(self, FieldKind::Input)
    }

    /// The targets of the `#[successor]` fields, likewise.
    fn successors(&self) -> impl Iterator<Item = NodeId> {
        targets(self, FieldKind::Successor)
    }

    /// The targets of the `#[child]` fields, likewise.
    fn children(&self) -> impl Iterator<Item = NodeId> {
        targets(self, FieldKind::Child)
    }

    #[doc(hidden)]
    const __CLASS: &'static NodeClass;

    #[doc(hidden)]
    fn __copy(&self) -> Self;

    #[doc(hidden)]
    #[inline]
    fn __skeleton(&self) -> impl Skeleton {}

    /// The hook of `#[node(merge = ..)]`.
    #[doc(hidden)]
    fn __merge(&mut self, _gone: &Self) {}
}

fn targets<T: Node>(node: &T, kind: FieldKind) -> impl Iterator<Item = NodeId> {
    T::__CLASS.fields().iter().flat_map(move |field| {
        let mut own: Option<&dyn Port> = None;
        let mut nested = Vec::new();
        match node.__part(field.index()) {
            Part::Port(port) if field.kind() == kind => own = Some(port),
            Part::Nested(value) => walk_leaves(value, &mut |field, part| match part {
                Part::Port(port) if field.kind() == kind => nested.push(port),
                _ => {}
            }),
            _ => {}
        }
        let slots = own.into_iter().chain(nested).flat_map(port_slots);
        slots.filter_map(|(_, target)| target)
    })
}
