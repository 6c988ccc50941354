//! The types that an edge field may have, and the keys that name such a field.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use crate::schema::{Arity, EdgeShape, Field, Id, Node, NodeClass, NodeId, Target, View, typed};

pub trait Sealed {}

impl Sealed for NodeId {}
impl<T: ?Sized> Sealed for Id<T> {}
impl<T> Sealed for Option<T> {}
impl<T> Sealed for Vec<T> {}
impl<T, const N: usize> Sealed for [T; N] {}

/// A [`NodeId`] or an [`Id`]. Sealed.
pub trait AnyId: Sealed + Copy + Into<NodeId> + 'static {
    #[doc(hidden)]
    const __TARGET: Option<Target>;
    #[doc(hidden)]
    fn __from_node(id: NodeId) -> Self;
    #[doc(hidden)]
    fn __accepts(class: &NodeClass) -> bool;
}

impl AnyId for NodeId {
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
    const __TARGET: Option<Target> = Some(Target {
        name: T::__name,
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

/// A type that an edge field may have: an [`EdgeSlot`], or a `Vec` or array of them. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no edge type",
    label = "change this type, or if it holds no ids remove the edge attribute",
    note = "an edge is a `NodeId`, an `Id<Class>` or an `Id<dyn Interface>`, \
            alone or in an `Option`, a `Vec`, a `Vec<Option<_>>` or an array",
    note = "for pairs of ids use two lists in step, and for a list of lists a helper node"
)]
pub trait EdgeField: Sealed + Sized + 'static {
    /// The type of one element.
    type Slot: EdgeSlot;

    #[doc(hidden)]
    const __ARITY: Arity;
    #[doc(hidden)]
    const __SHAPE: EdgeShape = EdgeShape {
        arity: Self::__ARITY,
        is_optional: Self::Slot::__OPTIONAL,
        target: <Self::Slot as EdgeSlot>::__Id::__TARGET,
        type_name: type_name::<Self>,
    };
    #[doc(hidden)]
    fn __slots(&self) -> &[Self::Slot];
    #[doc(hidden)]
    fn __slots_mut(&mut self) -> &mut [Self::Slot];
    #[doc(hidden)]
    fn __copy(&self) -> Self;
    /// Panics unless `targets` suit the type; callers check first.
    #[doc(hidden)]
    fn __from_targets(targets: &[Option<NodeId>]) -> Self;
    #[doc(hidden)]
    #[inline]
    fn __list_mut(&mut self) -> Option<&mut Vec<Self::Slot>> {
        None
    }
    #[doc(hidden)]
    #[inline(always)]
    fn __visit<V: Visit>(&self, field: &'static Field, visitor: &mut V) {
        visitor.slots(field, self.__slots());
    }
    #[doc(hidden)]
    #[inline(always)]
    fn __visit_mut<V: VisitMut>(&mut self, field: &'static Field, visitor: &mut V) {
        visitor.field(field, self);
    }
}

/// Is shown each edge field of a struct. Once inlined, `field` is a constant.
pub trait Visit {
    /// One field's slots.
    fn slots<S: EdgeSlot>(&mut self, field: &'static Field, slots: &[S]);
}

/// As `Visit`, to change the fields.
pub trait VisitMut {
    /// One field.
    fn field<F: EdgeField>(&mut self, field: &'static Field, value: &mut F);
}

macro_rules! single_field {
    ([$($parameters:tt)*] $slot:ty, $arity:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> EdgeField for $slot {
            type Slot = Self;
            const __ARITY: Arity = $arity;

            #[inline]
            fn __slots(&self) -> &[Self] {
                std::slice::from_ref(self)
            }

            #[inline]
            fn __slots_mut(&mut self) -> &mut [Self] {
                std::slice::from_mut(self)
            }

            #[inline]
            fn __copy(&self) -> Self {
                *self
            }

            #[inline]
            fn __from_targets(targets: &[Option<NodeId>]) -> Self {
                Self::__new(targets[0])
            }
        }
    };
}

single_field!([] NodeId, Arity::One);
single_field!([T: View + ?Sized] Id<T>, Arity::One);
single_field!([I: AnyId] Option<I>, Arity::Optional);

#[diagnostic::do_not_recommend]
impl<S: EdgeSlot> EdgeField for Vec<S> {
    type Slot = S;
    const __ARITY: Arity = Arity::List;

    fn __slots(&self) -> &[S] {
        self
    }

    fn __slots_mut(&mut self) -> &mut [S] {
        self
    }

    fn __copy(&self) -> Self {
        self.clone()
    }

    fn __from_targets(targets: &[Option<NodeId>]) -> Self {
        targets.iter().map(|&target| S::__new(target)).collect()
    }

    fn __list_mut(&mut self) -> Option<&mut Vec<S>> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<S: EdgeSlot, const N: usize> EdgeField for [S; N] {
    type Slot = S;
    const __ARITY: Arity = Arity::Array(N);

    fn __slots(&self) -> &[S] {
        self
    }

    fn __slots_mut(&mut self) -> &mut [S] {
        self
    }

    fn __copy(&self) -> Self {
        *self
    }

    fn __from_targets(targets: &[Option<NodeId>]) -> Self {
        std::array::from_fn(|index| S::__new(targets[index]))
    }
}

/// A value that may be stored in a slot of type `S`. Sealed.
///
/// Any id fits a `NodeId`, and an `Id<T>` fits an `Id<T>`. An `Option` slot takes those too, or a value of its own
/// type, such as `None`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` does not fit an edge of type `{S}`",
    label = "not the type of id that the field has",
    note = "`id.upcast()` gives an interface's id, and `graph.downcast(id)` checks the class of a `NodeId`"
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

/// Names the edge field of type `F` in the class `N`. The derive makes one for each: `Add::X`, `Call::ARGS`.
pub struct Key<N, F>(usize, PhantomData<fn(N) -> F>);

impl<N, F> Key<N, F> {
    #[doc(hidden)]
    pub const fn __new(index: usize) -> Self {
        Key(index, PhantomData)
    }
}

impl<N: Node, F> Key<N, F> {
    /// The field's descriptor.
    #[inline(always)]
    pub const fn field(self) -> &'static Field {
        &N::__CLASS.fields()[self.0]
    }
}

impl<N, F> Clone for Key<N, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N, F> Copy for Key<N, F> {}

impl<N, F> PartialEq for Key<N, F> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<N, F> Eq for Key<N, F> {}

impl<N: Node, F> PartialEq<Key<N, F>> for &Field {
    #[inline]
    fn eq(&self, key: &Key<N, F>) -> bool {
        *self == key.field()
    }
}

impl<N: Node, F> fmt::Debug for Key<N, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", N::__CLASS.name(), self.field().name())
    }
}
