//! The types that an edge field may have.

use std::marker::PhantomData;

use super::{
    Arity, Bone, Choosiness, FieldType, Id, NodeClass, NodeHasher, NodeId, Port, Sequence,
    Skeleton, Target, Typed, Untyped, View, same_edges, typed,
};

pub trait Sealed: Send + Sync {}

impl Sealed for NodeId {}
impl<T: ?Sized> Sealed for Id<T> {}
impl<T: Sealed> Sealed for Option<T> {}
impl<T: Sealed> Sealed for Vec<T> {}
impl<T: Sealed, const N: usize> Sealed for [T; N] {}
impl<I> Sealed for Sequence<I> {}

/// A [`NodeId`] or an [`Id`]. Sealed.
pub trait AnyId: Sealed + Copy + Into<NodeId> + 'static {
    #[doc(hidden)]
    type __Choosiness: Choosiness;
    #[doc(hidden)]
    const __TARGET: Option<Target>;
    #[doc(hidden)]
    fn __from_node(id: NodeId) -> Self;
    #[doc(hidden)]
    fn __accepts(class: &NodeClass) -> bool;
}

impl AnyId for NodeId {
    type __Choosiness = Untyped;
    const __TARGET: Option<Target> = None;

    #[inline]
    fn __from_node(id: NodeId) -> Self {
        id
    }

    #[inline]
    fn __accepts(_: &NodeClass) -> bool {
        true
    }
}

impl<T: View + ?Sized> AnyId for Id<T> {
    type __Choosiness = Typed;
    const __TARGET: Option<Target> = Some(Target {
        name: || T::__NAME,
        accepts: T::__accepts,
    });

    #[inline]
    fn __from_node(id: NodeId) -> Self {
        typed(id)
    }

    #[inline]
    fn __accepts(class: &NodeClass) -> bool {
        T::__accepts(class)
    }
}

/// The place of one edge: an id, or an `Option` of one. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a single edge",
    label = "this field holds several edges",
    note = "use `set_at`, `push`, `insert` or `remove_at` on a list"
)]
pub trait EdgeSlot: Sealed + Copy + 'static {
    #[doc(hidden)]
    type __Id: AnyId;
    #[doc(hidden)]
    const __OPTIONAL: bool;
    #[doc(hidden)]
    fn __get(self) -> Option<NodeId>;
    /// Panics on `None` unless the slot is optional; callers check first.
    #[doc(hidden)]
    fn __new(target: Option<NodeId>) -> Self;
}

macro_rules! plain_slot {
    ([$($parameters:tt)*] $id:ty) => {
        impl<$($parameters)*> EdgeSlot for $id {
            type __Id = Self;
            const __OPTIONAL: bool = false;

            #[inline]
            fn __get(self) -> Option<NodeId> {
                Some(self.into())
            }

            #[inline]
            fn __new(target: Option<NodeId>) -> Self {
                Self::__from_node(target.expect("an edge that is no `Option` cannot be empty"))
            }
        }
    };
}

plain_slot!([] NodeId);
plain_slot!([T: View + ?Sized] Id<T>);

impl<I: AnyId> EdgeSlot for Option<I> {
    type __Id = I;
    const __OPTIONAL: bool = true;

    #[inline]
    fn __get(self) -> Option<NodeId> {
        self.map(Into::into)
    }

    #[inline]
    fn __new(target: Option<NodeId>) -> Self {
        target.map(I::__from_node)
    }
}

/// A type that an edge field may have: an [`EdgeSlot`], a `Vec` or array of them, or a
/// [`Sequence`]. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no edge type",
    label = "change this type, or if it holds no ids remove the edge attribute",
    note = "an edge is a `NodeId`, an `Id<Class>` or an `Id<dyn Interface>`, \
            alone or in an `Option`, a `Vec`, a `Vec<Option<_>>` or an array",
    note = "for ids inside a type of your own, derive `Edges` for it and mark the field `#[edges]`"
)]
pub trait EdgeField: Sealed + Sized + 'static {
    /// The type of one element.
    type Slot: EdgeSlot;

    // None of these names the port's type, or a field of the wrong type would be several errors.
    #[doc(hidden)]
    const __TYPE: FieldType;
    #[doc(hidden)]
    fn __port(&self) -> &dyn Port;
    #[doc(hidden)]
    fn __port_mut(&mut self) -> &mut dyn Port;
    #[doc(hidden)]
    fn __bone<const KIND: u8, const INDEX: u32>(&self) -> impl Skeleton;
    #[doc(hidden)]
    fn __same(&self, other: &Self) -> bool;
    #[doc(hidden)]
    fn __feed(&self, hasher: &mut NodeHasher);
    #[doc(hidden)]
    fn __copy(&self) -> Self;
    /// Panics unless `targets` suit the type; callers check first.
    #[doc(hidden)]
    fn __from_targets(targets: &[Option<NodeId>]) -> Self;
}

const fn edge_type<F: EdgeField>(arity: Arity) -> FieldType {
    FieldType {
        arity,
        is_optional: F::Slot::__OPTIONAL,
        target: <F::Slot as EdgeSlot>::__Id::__TARGET,
        ..FieldType::plain::<F>()
    }
}

/// Not inlined, or each class that has such a list would compile its copying again.
#[inline(never)]
fn copy_list<L: Clone>(list: &L) -> L {
    list.clone()
}

/// The methods of `EdgeField` that only need the port: the type itself, or one field of it.
macro_rules! through_port {
    ($is_list:literal $(, .$port:tt)?) => {
        #[inline]
        fn __port(&self) -> &dyn Port {
            &(*self)$(.$port)?
        }

        #[inline]
        fn __port_mut(&mut self) -> &mut dyn Port {
            &mut (*self)$(.$port)?
        }

        #[inline]
        fn __bone<const KIND: u8, const INDEX: u32>(&self) -> impl Skeleton {
            let choosiness = PhantomData::<<<Self::Slot as EdgeSlot>::__Id as AnyId>::__Choosiness>;
            Bone::<KIND, INDEX, $is_list, _, _>(&(*self)$(.$port)?, choosiness)
        }

        #[inline]
        fn __same(&self, other: &Self) -> bool {
            same_edges(&(*self)$(.$port)?, &(*other)$(.$port)?)
        }

        #[inline]
        fn __feed(&self, hasher: &mut NodeHasher) {
            hasher.edges(&(*self)$(.$port)?);
        }

        #[inline]
        fn __copy(&self) -> Self {
            if $is_list { copy_list(self) } else { Clone::clone(self) }
        }
    };
}

/// Implements `EdgeField` for a type that is its own port.
macro_rules! edge_field {
    (
        [$($parameters:tt)*] $field:ty, $slot:ty, $arity:expr, is_list: $is_list:literal,
        |$targets:ident| $build:expr
    ) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> EdgeField for $field {
            type Slot = $slot;
            const __TYPE: FieldType = edge_type::<Self>($arity);

            through_port!($is_list);

            #[inline]
            fn __from_targets($targets: &[Option<NodeId>]) -> Self {
                $build
            }
        }
    };
}

edge_field!([] NodeId, Self, Arity::One, is_list: false, |targets| Self::__new(targets[0]));
edge_field!([I: AnyId] Option<I>, Self, Arity::Optional, is_list: false, |targets| {
    Self::__new(targets[0])
});
edge_field!([S: EdgeSlot] Vec<S>, S, Arity::List, is_list: true, |targets| {
    targets.iter().copied().map(S::__new).collect()
});
edge_field!([S: EdgeSlot, const N: usize] [S; N], S, Arity::Array(N), is_list: false, |targets| {
    std::array::from_fn(|index| S::__new(targets[index]))
});

/// Its port is the `NodeId` inside, so that ids of all classes share their code.
#[diagnostic::do_not_recommend]
impl<T: View + ?Sized> EdgeField for Id<T> {
    type Slot = Self;
    const __TYPE: FieldType = edge_type::<Self>(Arity::One);

    through_port!(false, .0);

    #[inline]
    fn __from_targets(targets: &[Option<NodeId>]) -> Self {
        Self::__new(targets[0])
    }
}

#[diagnostic::do_not_recommend]
impl<I: AnyId + EdgeSlot> EdgeField for Sequence<I> {
    type Slot = I;
    const __TYPE: FieldType = FieldType {
        is_sequence: true,
        ..edge_type::<Self>(Arity::List)
    };

    through_port!(true, .chain);

    fn __from_targets(targets: &[Option<NodeId>]) -> Self {
        targets.iter().copied().map(I::__new).collect()
    }
}

/// An edge field that can grow and shrink: a `Vec` or a [`Sequence`]. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no list of edges",
    label = "this field is neither a `Vec` nor a `Sequence`",
    note = "use `set` on a single edge, and `set_at` on an array"
)]
pub trait EdgeList: EdgeField {}

impl<S: EdgeSlot> EdgeList for Vec<S> {}
impl<I: AnyId + EdgeSlot> EdgeList for Sequence<I> {}

/// A value that may be stored in a slot of type `S`. Sealed.
///
/// Any id fits a `NodeId`, and an `Id<T>` fits an `Id<T>`. An `Option` slot takes those too, or a
/// value of its own type, such as `None`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` does not fit an edge of type `{S}`",
    label = "not the type of id that the field has",
    note = "`id.upcast()` gives an interface's id, and `graph.downcast(id)` checks the class of a \
            `NodeId`"
)]
pub trait Fits<S>: Sealed {
    #[doc(hidden)]
    fn __target(self) -> Option<NodeId>;
}

macro_rules! fits {
    ($([$($parameters:tt)*] $value:ty => $slot:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> Fits<$slot> for $value {
            #[inline]
            fn __target(self) -> Option<NodeId> {
                self.__get()
            }
        }
    )*};
}

fits! {
    [] NodeId => NodeId;
    [] NodeId => Option<NodeId>;
    [T: View + ?Sized] Id<T> => NodeId;
    [T: View + ?Sized] Id<T> => Option<NodeId>;
    [T: View + ?Sized] Id<T> => Id<T>;
    [T: View + ?Sized] Id<T> => Option<Id<T>>;
    [I: AnyId] Option<I> => Option<I>;
}
