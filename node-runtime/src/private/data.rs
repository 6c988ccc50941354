//! What the type of a data field must be, and how its values are compared.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use super::Probe;
use crate::schema::NodeHasher;

#[diagnostic::on_unimplemented(
    message = "a data field must be `Debug + Clone`, and `{Self}` is not",
    label = "derive `Debug` and `Clone` for this type"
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
    message = "value numbering cannot compare a `{Self}`",
    label = "derive `PartialEq`, `Eq` and `Hash` for this type; hold a float inside it as its bits"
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

macro_rules! element_bits {
    ($([$($parameters:tt)*] $container:ty),*) => {$(
        impl<T: Bits, $($parameters)*> Bits for $container {
            fn same(&self, other: &Self) -> bool {
                let mut pairs = self.iter().zip(other);
                self.iter().len() == other.iter().len() && pairs.all(|(a, b)| a.same(b))
            }

            fn feed(&self, hasher: &mut NodeHasher) {
                hasher.number(self.iter().len());
                for element in self.as_slice() {
                    element.feed(hasher);
                }
            }
        }
    )*};
}

element_bits!([] Option<T>, [] Vec<T>, [const N: usize] [T; N]);

/// How values of one type are compared and hashed, as far as they can be.
pub struct Comparison<T> {
    same: Option<fn(&T, &T) -> bool>,
    feed: fn(&T, &mut NodeHasher),
}

impl<T> Comparison<T> {
    const NONE: Self = Comparison {
        same: None,
        feed: |_, _| {},
    };

    #[inline(always)]
    fn by_hash() -> Self
    where
        T: Numbered,
    {
        Comparison {
            same: Some(T::same),
            feed: T::feed,
        }
    }

    /// `None` if the type has no equality.
    #[inline(always)]
    pub fn same(&self, a: &T, b: &T) -> Option<bool> {
        self.same.map(|same| same(a, b))
    }

    #[inline(always)]
    pub fn holds(&self, a: &T, b: &T) -> bool {
        self.same(a, b) == Some(true)
    }

    #[inline(always)]
    pub fn feed(&self, value: &T, hasher: &mut NodeHasher) {
        (self.feed)(value, hasher);
    }
}

/// `numbering` must find a way to compare and hash; `numbering_if_any` and `equality` need not.
impl<T: Bits> Probe<T> {
    pub const __HAS_BITS: bool = true;

    #[inline(always)]
    pub fn numbering(self) -> Comparison<T> {
        Comparison {
            same: Some(T::same),
            feed: T::feed,
        }
    }

    #[inline(always)]
    pub fn numbering_if_any(self) -> Comparison<T> {
        self.numbering()
    }

    #[inline(always)]
    pub fn equality(self) -> Comparison<T> {
        self.numbering()
    }
}

impl<T: Eq + Hash> Probe<T> {
    pub const __HAS_HASH: bool = true;
}

pub mod fallbacks {
    use std::hash::Hash;

    use super::{Comparison, Numbered, Probe};

    pub trait __ByHash<T>: Sized {
        #[inline(always)]
        fn numbering(self) -> Comparison<T>
        where
            T: Numbered,
        {
            Comparison::by_hash()
        }
    }

    impl<T> __ByHash<T> for Probe<T> {}

    pub trait __ByHashIfAny<T> {
        fn numbering_if_any(self) -> Comparison<T>;
    }

    impl<T: Eq + Hash> __ByHashIfAny<T> for Probe<T> {
        #[inline(always)]
        fn numbering_if_any(self) -> Comparison<T> {
            Comparison::by_hash()
        }
    }

    pub trait __ByEq<T> {
        fn equality(self) -> Comparison<T>;
    }

    impl<T: Eq> __ByEq<T> for Probe<T> {
        fn equality(self) -> Comparison<T> {
            Comparison {
                same: Some(T::eq),
                ..Comparison::NONE
            }
        }
    }

    pub trait __ByNothing<T> {
        const __HAS_BITS: bool = false;
        const __HAS_HASH: bool = false;

        fn numbering_if_any(&self) -> Comparison<T> {
            Comparison::NONE
        }

        fn equality(&self) -> Comparison<T> {
            Comparison::NONE
        }
    }

    impl<T> __ByNothing<T> for Probe<T> {}
}

/// The obstacle, unless it is `overcome`.
pub const fn unless(overcome: bool, obstacle: &'static str) -> Option<&'static str> {
    if overcome { None } else { Some(obstacle) }
}

/// Stops the compilation if there is an obstacle.
#[track_caller]
pub const fn refuse(obstacle: Option<&str>) {
    if let Some(message) = obstacle {
        panic!("{}", message);
    }
}

/// Gives a hook of the wrong type an error that shows the right one.
#[inline(always)]
pub fn merge_hook<T>(hook: fn(&mut T, &T)) -> fn(&mut T, &T) {
    hook
}
