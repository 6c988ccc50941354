//! Constants outside a graph, and how `fold` and `taken` receive them.
//!
//! What the hooks call is kept out of line, or each of the user's classes would have a copy.

#![allow(
    missing_docs,
    reason = "much is reachable only through the hidden module"
)]

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use super::{
    EdgeField, EdgeSlot, KnownConstants, Node, NodeClass, NodeId, Part, Parts, Result, port_slots,
};

/// A class with `#[node(constant)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no class of constants",
    note = "add `#[node(constant)]` to the struct"
)]
pub trait Constant: Node {}

/// The struct of any `#[node(constant)]` class, outside a graph. A `fold` gives one where the class
/// of its result depends on data.
///
/// Two are equal if value numbering takes them for one, so 0.0 is not -0.0.
#[derive(Clone)]
pub struct AnyConstant(pub(crate) Rc<dyn ErasedConstant>);

pub trait ErasedConstant: Parts {
    fn class(&self) -> &'static NodeClass;
    /// Takes the graph.
    fn add_to(&self, graph: &mut dyn Any) -> Result<NodeId>;
}

impl AnyConstant {
    /// The struct, if it is a `C`.
    #[inline]
    pub fn get<C: Node>(&self) -> Option<&C> {
        self.0.__as_any().downcast_ref()
    }
}

impl PartialEq for AnyConstant {
    fn eq(&self, other: &Self) -> bool {
        self.0.__same_value(other.0.__as_any())
    }
}

impl Eq for AnyConstant {}

impl fmt::Debug for AnyConstant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = self.0.class();
        let mut tuple = f.debug_tuple(class.name());
        for field in class.fields() {
            if let Part::Data(value) = self.0.__part(field.index()) {
                tuple.field(value);
            }
        }
        tuple.finish()
    }
}

/// A parameter of `fold` or `taken`, for an input field of the type `F`. It may borrow from a
/// `Room`, which the caller provides.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot take the constants of an input of the type `{F}`",
    label = "write `&C` or `Option<&C>` for one input, and `&[C]` for a list",
    note = "`C` is a class with `#[node(constant)]`"
)]
pub trait FoldOperand<'room, F>: Sized {
    type Room: Default;

    /// `None` if the hook is not to be called.
    fn take(field: &F, known: KnownConstants<'_>, room: &'room mut Self::Room) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<'room, C: Constant, F: EdgeSlot> FoldOperand<'room, F> for &'room C {
    type Room = Option<AnyConstant>;

    #[inline(never)]
    fn take(field: &F, known: KnownConstants<'_>, room: &'room mut Self::Room) -> Option<Self> {
        room.insert(known(field.__get()?)?).get()
    }
}

#[diagnostic::do_not_recommend]
impl<'room, C: Constant, F: EdgeSlot> FoldOperand<'room, F> for Option<&'room C> {
    type Room = Option<AnyConstant>;

    #[inline]
    fn take(field: &F, known: KnownConstants<'_>, room: &'room mut Self::Room) -> Option<Self> {
        Some(<&C>::take(field, known, room))
    }
}

#[diagnostic::do_not_recommend]
impl<'room, C: Constant, F: EdgeField> FoldOperand<'room, F> for &'room [C] {
    type Room = Vec<C>;

    #[inline(never)]
    fn take(field: &F, known: KnownConstants<'_>, room: &'room mut Self::Room) -> Option<Self> {
        for (_, target) in port_slots(field.__port()) {
            room.push(known(target?)?.get::<C>()?.__copy());
        }
        Some(room)
    }
}

#[diagnostic::on_unimplemented(
    message = "`fold` cannot give a `{Self}`",
    label = "give an `Option` of a class with `#[node(constant)]`, or of an `AnyConstant`"
)]
pub trait Folded {
    fn into_constant(self) -> Option<AnyConstant>;
}

#[diagnostic::do_not_recommend]
impl<C: Into<AnyConstant>> Folded for Option<C> {
    #[inline(never)]
    fn into_constant(self) -> Option<AnyConstant> {
        self.map(Into::into)
    }
}

#[diagnostic::on_unimplemented(
    message = "`taken` cannot give a `{Self}`",
    label = "give the number of a successor, as a `usize` or an `Option<usize>`"
)]
pub trait Taken {
    fn into_index(self) -> Option<usize>;
}

#[diagnostic::do_not_recommend]
impl Taken for usize {
    fn into_index(self) -> Option<usize> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl Taken for Option<usize> {
    fn into_index(self) -> Option<usize> {
        self
    }
}

/// Gives the closure of an `implies` the types of its parameters.
pub fn run_implies<T, F: Folded>(
    hook: impl Fn(&T, usize) -> F,
    node: &T,
    index: usize,
) -> Option<AnyConstant> {
    hook(node, index).into_constant()
}
