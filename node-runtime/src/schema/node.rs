//! The `Node` trait, and the views through which a node is read.

use std::any::{Any, TypeId};
use std::fmt::Debug;

use crate::schema::{
    EdgeSlot, Field, FieldKind, InterfaceEntry, NodeClass, NodeHasher, NodeId, Visit, VisitMut,
};

/// A node class. Implement it with [`#[derive(Node)]`](macro@crate::Node), never by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no node class",
    note = "add `#[derive(Node)]` to the struct"
)]
pub trait Node: Sized + Send + Sync + 'static {
    /// The class's descriptor, a constant.
    #[inline]
    fn class() -> &'static NodeClass {
        Self::__CLASS
    }

    /// The targets of the struct's `#[input]` fields, in field order, without empty slots.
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
    #[inline(always)]
    fn __edges<V: Visit>(&self, _: &mut V) {}
    #[doc(hidden)]
    #[inline(always)]
    fn __edges_mut<V: VisitMut>(&mut self, _: &mut V) {}
    #[doc(hidden)]
    fn __data(&self, _field: usize) -> Option<&dyn Debug> {
        None
    }
    /// `None` if the field's type has no equality.
    #[doc(hidden)]
    fn __same_data(&self, _other: &Self, _field: usize) -> Option<bool> {
        None
    }
    #[doc(hidden)]
    fn __hash_data(&self, _: &mut NodeHasher) {}
}

fn targets<T: Node>(node: &T, kind: FieldKind) -> impl Iterator<Item = NodeId> {
    struct ReadSlot(usize, usize, Option<Option<NodeId>>);

    impl Visit for ReadSlot {
        #[inline(always)]
        fn slots<S: EdgeSlot>(&mut self, field: &'static Field, slots: &[S]) {
            if field.index() == self.0 {
                self.2 = slots.get(self.1).map(|slot| slot.__get());
            }
        }
    }

    let slots = move |field: &'static Field| {
        (0..).map_while(move |index| {
            let mut read = ReadSlot(field.index(), index, None);
            node.__edges(&mut read);
            read.2
        })
    };
    T::__CLASS.fields_of(kind).flat_map(slots).flatten()
}

/// What a node can be read as: its class, or `dyn Trait` for an [`#[interface]`](macro@crate::interface).
/// Only the macros implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a node class nor an interface",
    note = "add `#[derive(Node)]` to a struct, or `#[interface]` to a trait"
)]
pub trait View: 'static {
    #[doc(hidden)]
    fn __name() -> &'static str;
    #[doc(hidden)]
    fn __accepts(class: &NodeClass) -> bool;
    #[doc(hidden)]
    fn __view(place: Place<'_>) -> Option<&Self>;
}

/// Where a node's struct is.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub(crate) class: &'static NodeClass,
    pub(crate) column: &'a dyn Any,
    pub(crate) row: usize,
}

#[diagnostic::do_not_recommend]
impl<T: Node> View for T {
    fn __name() -> &'static str {
        T::__CLASS.name()
    }

    #[inline]
    fn __accepts(class: &NodeClass) -> bool {
        class.type_id == TypeId::of::<T>()
    }

    #[inline]
    fn __view(place: Place<'_>) -> Option<&T> {
        // Comparing first spares a miss the virtual call.
        if Self::__accepts(place.class) {
            place.column.downcast_ref::<Vec<T>>()?.get(place.row)
        } else {
            None
        }
    }
}

/// `dyn Trait`, for a trait marked [`#[interface]`](macro@crate::interface). Only that macro implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no interface",
    note = "add `#[interface]` to the trait"
)]
pub trait Interface: View {}

/// A class or interface that lists the interface `I` under `implements(..)`. Only the macros implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not list an interface that is needed here",
    note = "add it to `#[node(implements(..))]` on a struct, or to `#[interface(implements(..))]` on a trait"
)]
pub trait Implements<I: ?Sized> {
    #[doc(hidden)]
    fn __upcast(node: &Self) -> &I
    where
        Self: Sized;
}

struct Cast<I: ?Sized>(fn(&dyn Any, usize) -> Option<&I>);

/// What the descriptor of `T` lists for its interface `I`.
pub const fn interface_entry<T: Node + Implements<I>, I: Interface + ?Sized>() -> InterfaceEntry {
    let cast = const {
        &Cast::<I>(|column, row| column.downcast_ref::<Vec<T>>()?.get(row).map(T::__upcast))
    };
    InterfaceEntry {
        type_id: TypeId::of::<I>(),
        cast,
    }
}

/// `View::__accepts` for an interface.
#[inline]
pub fn has_interface<I: ?Sized + 'static>(class: &NodeClass) -> bool {
    class
        .interfaces
        .iter()
        .any(|entry| entry.type_id == TypeId::of::<I>())
}

/// `View::__view` for an interface.
#[inline]
pub fn view_interface<I: ?Sized + 'static>(place: Place<'_>) -> Option<&I> {
    let entry = place
        .class
        .interfaces
        .iter()
        .find(|entry| entry.type_id == TypeId::of::<I>())?;
    (entry.cast.downcast_ref::<Cast<I>>()?.0)(place.column, place.row)
}
