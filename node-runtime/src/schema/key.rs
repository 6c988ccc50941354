//! The constants that name edge fields.

use std::fmt;
use std::marker::PhantomData;

use super::{Field, Node};

/// Names the edge field of type `F` in the class `N`. The derive makes one for each: `Add::X`,
/// `Call::ARGS`.
pub struct Key<N, F>(pub(crate) usize, PhantomData<fn(N) -> F>);

impl<N, F> Key<N, F> {
    #[doc(hidden)]
    pub const fn __new(index: usize) -> Self {
        Key(index, PhantomData)
    }
}

impl<N: Node, F> Key<N, F> {
    /// The field's descriptor.
    #[inline]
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
