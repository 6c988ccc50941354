//! Lets the derive choose by a field's type, not its spelling.
//!
//! On a `Probe<T>` an inherent method wins if its impl's bounds hold; otherwise a trait in `fallbacks` answers.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use rustc_hash::FxHasher;

use crate::schema::{EdgeField, EdgeSlot};

#[diagnostic::on_unimplemented(
    message = "a data field must be `Debug + Clone`, and `{Self}` is not",
    label = "derive `Debug` and `Clone` for this type, or mark the field `#[data(skip)]`"
)]
pub trait Data: Sized {
    fn debug(&self) -> &dyn Debug;
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Debug + Clone> Data for T {
    fn debug(&self) -> &dyn Debug {
        self
    }

    #[inline]
    fn copy(&self) -> Self {
        self.clone()
    }
}

#[diagnostic::on_unimplemented(
    message = "a `skip` field must be `Default`, and `{Self}` is not",
    label = "every copy resets this field; implement `Default`, or put the value in an `Option`"
)]
pub trait Skipped {
    fn reset() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Skipped for T {
    fn reset() -> Self {
        T::default()
    }
}

#[diagnostic::on_unimplemented(
    message = "`value_number` cannot compare a `{Self}`",
    label = "derive `PartialEq`, `Eq` and `Hash` for this type, or mark the field `#[data(no_compare)]`"
)]
pub trait Numbered {
    fn same(&self, other: &Self) -> bool;
    fn feed(&self, hasher: &mut NodeHasher);
}

#[diagnostic::do_not_recommend]
impl<T: Eq + Hash> Numbered for T {
    #[inline]
    fn same(&self, other: &Self) -> bool {
        self == other
    }

    #[inline]
    fn feed(&self, hasher: &mut NodeHasher) {
        self.hash(&mut hasher.0);
    }
}

/// Floats, compared by their bits so that NaN equals itself and 0.0 differs from -0.0.
pub trait Bits {
    fn same(&self, other: &Self) -> bool;
    fn feed(&self, hasher: &mut NodeHasher);
}

macro_rules! float_bits {
    ($($float:ty),*) => {$(
        impl Bits for $float {
            fn same(&self, other: &Self) -> bool {
                self.to_bits() == other.to_bits()
            }

            fn feed(&self, hasher: &mut NodeHasher) {
                hasher.0.write_u64(self.to_bits().into());
            }
        }
    )*};
}

float_bits!(f32, f64);

macro_rules! sequence_bits {
    ($([$($parameters:tt)*] $sequence:ty),*) => {$(
        impl<T: Bits, $($parameters)*> Bits for $sequence {
            fn same(&self, other: &Self) -> bool {
                self.iter().len() == other.iter().len() && self.iter().zip(other).all(|(a, b)| a.same(b))
            }

            fn feed(&self, hasher: &mut NodeHasher) {
                hasher.0.write_usize(self.iter().len());
                self.iter().for_each(|item| item.feed(hasher));
            }
        }
    )*};
}

sequence_bits!([] Option<T>, [] Vec<T>, [const N: usize] [T; N]);

#[derive(Default)]
pub struct NodeHasher(pub(crate) FxHasher);

pub struct Comparison<T>(Option<fn(&T, &T) -> bool>, fn(&T, &mut NodeHasher));

impl<T> Comparison<T> {
    #[inline(always)]
    pub fn same(&self, a: &T, b: &T) -> Option<bool> {
        self.0.map(|same| same(a, b))
    }

    #[inline(always)]
    pub fn hash(&self, value: &T, hasher: &mut NodeHasher) {
        (self.1)(value, hasher);
    }
}

#[diagnostic::on_unimplemented(
    message = "this field holds node ids but has no attribute",
    label = "add `#[input]`, `#[successor]` or `#[child]`, or `#[data]` if `{Self}` is meant to be no edge"
)]
pub trait Marked {}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` inside this type is no edge, and nothing would keep it right",
    label = "move the ids to an edge field of their own, or mark this field `#[data]`"
)]
pub trait MarkedAround {}

#[diagnostic::on_unimplemented(
    message = "`required` needs an `Option`, and a `{Self}` can never be empty",
    label = "remove `required`, or put the id in an `Option`"
)]
pub trait MayBeEmpty {}

#[diagnostic::do_not_recommend]
impl<T> MayBeEmpty for Option<T> where Option<T>: EdgeSlot {}

pub struct Probe<T: ?Sized>(PhantomData<T>);

/// No id has been found so far, so the next part of the type is probed.
pub struct Clean;

/// An id was found and reported; the remaining parts stay silent.
pub struct Reported;

impl Clean {
    pub fn then<T: ?Sized>(self) -> Probe<T> {
        Probe::NEW
    }
}

impl Reported {
    pub fn then<T: ?Sized>(self) -> Silent<T> {
        Silent(PhantomData)
    }
}

pub struct Silent<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Silent<T> {
    pub fn nested(self) -> Reported {
        Reported
    }
}

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Probe(PhantomData);
}

impl<T: EdgeField> Probe<T> {
    pub fn unmarked(self) -> Reported
    where
        T: Marked,
    {
        Reported
    }

    pub fn nested(self) -> Reported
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

impl<T: Bits> Probe<T> {
    #[inline(always)]
    pub fn numbering(self) -> Comparison<T> {
        Comparison(Some(T::same), T::feed)
    }

    #[inline(always)]
    pub fn equality(self) -> Comparison<T> {
        self.numbering()
    }
}

pub mod fallbacks {
    use super::{Clean, Comparison, Numbered, Probe};

    pub trait __NoEdge: Sized {
        fn unmarked(self) -> Clean {
            Clean
        }

        fn nested(self) -> Clean {
            Clean
        }

        fn required(self) {}
    }

    impl<T: ?Sized> __NoEdge for Probe<T> {}

    pub trait __ByHash<T>: Sized {
        #[inline(always)]
        fn numbering(self) -> Comparison<T>
        where
            T: Numbered,
        {
            Comparison(Some(T::same), T::feed)
        }
    }

    impl<T> __ByHash<T> for Probe<T> {}

    pub trait __ByEq<T> {
        fn equality(self) -> Comparison<T>;
    }

    impl<T: Eq> __ByEq<T> for Probe<T> {
        fn equality(self) -> Comparison<T> {
            Comparison(Some(T::eq), |_, _| {})
        }
    }

    /// Takes `&self`, so it is tried after `__ByEq`.
    pub trait __ByText<T> {
        fn equality(&self) -> Comparison<T> {
            Comparison(None, |_, _| {})
        }
    }

    impl<T> __ByText<T> for Probe<T> {}
}
