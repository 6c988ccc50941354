//! Lets a macro choose by what a type is, not by how it is spelled.

use std::marker::PhantomData;

/// A call on it goes to the first of these whose impl's bounds hold for `T`:
///
/// 1. an inherent method;
/// 2. a method of a trait in `fallbacks` that takes `self`;
/// 3. one that takes `&self`.
///
/// A bound on the chosen method itself then gives the compile error, if there is to be one.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Probe(PhantomData);
}
