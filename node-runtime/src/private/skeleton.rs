//! The bones and limbs of a skeleton.
//!
//! A field of the wrong type gets an empty one. The derive's other uses of the field report it,
//! and otherwise `__skeleton`'s `impl Skeleton` would report it again, at the wrong place.

use super::Probe;
use crate::schema::{EdgeField, Limb, Nested, Skeleton};

impl<T: EdgeField> Probe<T> {
    #[inline(always)]
    pub fn bone<const KIND: u8, const INDEX: u32>(self, field: &T) -> impl Skeleton {
        field.__bone::<KIND, INDEX>()
    }
}

impl<T: Nested> Probe<T> {
    #[inline(always)]
    pub fn limb<const INDEX: u32>(self, field: &T) -> Limb<'_, INDEX, T> {
        Limb(field)
    }
}

pub trait __NoSkeleton<T>: Sized {
    fn bone<const KIND: u8, const INDEX: u32>(self, _: &T) {}
    fn limb<const INDEX: u32>(self, _: &T) {}
}

impl<T> __NoSkeleton<T> for Probe<T> {}
