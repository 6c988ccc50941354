//! The compile errors for a field whose attribute does not suit its type.
//!
//! For a field without an attribute the derive writes `Probe::<Type>::NEW.unmarked()`, and then
//! `.then::<Part>().inside()` for each type named inside. Nothing implements the traits that these
//! ask for, so each stands for its message. Last comes `.without_ids::<Type>()`, for the ids that
//! the type's spelling does not show.

use std::marker::PhantomData;

use super::Probe;
use crate::schema::{EdgeField, EdgeSlot};

#[diagnostic::on_unimplemented(
    message = "this field holds node ids but has no attribute",
    label = "add `#[input]`, `#[successor]` or `#[child]`, or `#[data]` if `{Self}` is meant to \
             be no edge"
)]
pub trait Marked {}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` inside this type is no edge, and nothing would keep it right",
    label = "move the ids to an edge field or to a type that derives `Edges`, or mark this field \
             `#[data]`"
)]
pub trait MarkedAround {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has edges, but this field has no attribute",
    label = "add `#[edges]`"
)]
pub trait MarkedEdges {}

#[diagnostic::on_unimplemented(
    message = "the edges of a `{Self}` inside this type would be lost",
    label = "an `#[edges]` field holds it alone, or in an `Option`, a `Vec`, an array or a `Box`"
)]
pub trait MarkedAroundEdges {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` holds node ids that are no edges, and nothing would keep them right",
    label = "derive `Edges` for the type that has the ids and mark this field `#[edges]`, or mark \
             it `#[data]`",
    note = "a type is taken to hold ids if it is not `Unpin`"
)]
pub trait WithoutIds {}

#[diagnostic::do_not_recommend]
impl<T: Unpin> WithoutIds for T {}

#[diagnostic::on_unimplemented(
    message = "`required` needs an `Option`, and a `{Self}` can never be empty",
    label = "remove `required`, or put the id in an `Option`"
)]
pub trait MayBeEmpty {}

#[diagnostic::do_not_recommend]
impl<T> MayBeEmpty for Option<T> where Option<T>: EdgeSlot {}

/// No id has been found so far, so the next part of the type is probed.
pub struct Clean;

/// An id was found and reported, so the remaining parts stay silent.
pub struct Reported;

pub struct Silent<T: ?Sized>(PhantomData<T>);

impl Clean {
    pub fn then<T: ?Sized>(self) -> Probe<T> {
        Probe::NEW
    }

    pub fn without_ids<T: WithoutIds>(self) {}
}

impl Reported {
    pub fn then<T: ?Sized>(self) -> Silent<T> {
        Silent(PhantomData)
    }

    pub fn without_ids<T>(self) {}
}

impl<T: ?Sized> Silent<T> {
    pub fn inside(self) -> Reported {
        Reported
    }
}

impl<T: EdgeField> Probe<T> {
    pub fn unmarked(self) -> Reported
    where
        T: Marked,
    {
        Reported
    }

    pub fn inside(self) -> Reported
    where
        T: MarkedAround,
    {
        Reported
    }

    pub fn required(self)
    where
        T::Slot: MayBeEmpty,
    {
    }
}

impl<T: Unpin> Probe<T> {
    pub const __IS_UNPIN: bool = true;
}

pub mod fallbacks {
    use super::{Clean, MarkedAroundEdges, MarkedEdges, Probe, Reported};
    use crate::schema::Nested;

    pub trait __HasEdges<T>: Sized {
        fn unmarked(self) -> Reported
        where
            T: MarkedEdges,
        {
            Reported
        }

        fn inside(self) -> Reported
        where
            T: MarkedAroundEdges,
        {
            Reported
        }
    }

    impl<T: Nested> __HasEdges<T> for Probe<T> {}

    pub trait __NoEdge {
        const __IS_UNPIN: bool = false;

        fn unmarked(&self) -> Clean {
            Clean
        }

        fn inside(&self) -> Clean {
            Clean
        }

        fn required(&self) {}
    }

    impl<T: ?Sized> __NoEdge for Probe<T> {}
}
