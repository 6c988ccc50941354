//! A struct's edge fields, without the struct.
//!
//! ```text
//! struct Load { #[input] address: Id<Pointer>, offset: u32, #[successor] next: Option<NodeId> }
//!
//! skeleton:   ( input 0: a typed `NodeId`, successor 2: an untyped `Option<NodeId>` )
//! ```
//!
//! Code that is generic over a skeleton is as quick as code that is generic over a class, since it
//! knows each field's kind and type. But most classes have the same skeleton as some other, so
//! there is much less of it to compile, and to keep in the cache.

use std::marker::PhantomData;

use super::{FieldKind, Known, Nested, Port, Visit, Walker};

/// References to the fields that hold edges, in declaration order: none, one, or a pair of these.
pub trait Skeleton: Copy {
    /// A bit for the kind of each field.
    const KINDS: u8;
    /// That of the class.
    const SPAN_COUNT: usize;

    /// Hands each field to `walker`.
    fn show<V: Visit>(self, walker: &mut Walker<'_, V>);
}

/// Whether a struct could have edges of this kind. An `#[edges]` field is taken to have any.
pub(crate) const fn may_have<S: Skeleton>(kind: FieldKind) -> bool {
    S::KINDS & (kind.bit() | FieldKind::Nested.bit()) != 0
}

impl Skeleton for () {
    const KINDS: u8 = 0;
    const SPAN_COUNT: usize = 0;

    #[inline(always)]
    fn show<V: Visit>(self, _: &mut Walker<'_, V>) {}
}

impl<A: Skeleton, B: Skeleton> Skeleton for (A, B) {
    const KINDS: u8 = A::KINDS | B::KINDS;
    const SPAN_COUNT: usize = A::SPAN_COUNT + B::SPAN_COUNT;

    #[inline(always)]
    fn show<V: Visit>(self, walker: &mut Walker<'_, V>) {
        self.0.show(walker);
        self.1.show(walker);
    }
}

/// [`FieldKind::Input`] as a constant parameter.
pub const INPUT: u8 = FieldKind::Input as u8;
/// [`FieldKind::Successor`] as a constant parameter.
pub const SUCCESSOR: u8 = FieldKind::Successor as u8;
/// [`FieldKind::Child`] as a constant parameter.
pub const CHILD: u8 = FieldKind::Child as u8;

/// Whether an edge takes only some classes.
pub trait Choosiness: 'static {
    const IS_TYPED: bool;
}

pub struct Typed;
pub struct Untyped;

impl Choosiness for Typed {
    const IS_TYPED: bool = true;
}

impl Choosiness for Untyped {
    const IS_TYPED: bool = false;
}

/// The edge field with this index.
pub struct Bone<'a, const KIND: u8, const INDEX: u32, const IS_LIST: bool, P, C>(
    pub(crate) &'a P,
    pub(crate) PhantomData<C>,
);

impl<const KIND: u8, const INDEX: u32, const IS_LIST: bool, P, C> Clone
    for Bone<'_, KIND, INDEX, IS_LIST, P, C>
{
    fn clone(&self) -> Self {
        *self
    }
}

impl<const KIND: u8, const INDEX: u32, const IS_LIST: bool, P, C> Copy
    for Bone<'_, KIND, INDEX, IS_LIST, P, C>
{
}

impl<const KIND: u8, const INDEX: u32, const IS_LIST: bool, P: Port, C: Choosiness> Skeleton
    for Bone<'_, KIND, INDEX, IS_LIST, P, C>
{
    const KINDS: u8 = 1 << KIND;
    const SPAN_COUNT: usize = (IS_LIST && KIND != CHILD) as usize;

    #[inline(always)]
    fn show<V: Visit>(self, walker: &mut Walker<'_, V>) {
        let known = const {
            Known {
                kind: [FieldKind::Input, FieldKind::Successor, FieldKind::Child][KIND as usize],
                is_typed: C::IS_TYPED,
                has_span: Self::SPAN_COUNT > 0,
            }
        };
        walker.port(known, INDEX, self.0);
    }
}

/// The `#[edges]` field with this index.
pub struct Limb<'a, const INDEX: u32, N>(pub(crate) &'a N);

impl<const INDEX: u32, N> Clone for Limb<'_, INDEX, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<const INDEX: u32, N> Copy for Limb<'_, INDEX, N> {}

impl<const INDEX: u32, N: Nested> Skeleton for Limb<'_, INDEX, N> {
    const KINDS: u8 = FieldKind::Nested.bit();
    const SPAN_COUNT: usize = FieldKind::LINKED.len();

    #[inline(always)]
    fn show<V: Visit>(self, walker: &mut Walker<'_, V>) {
        walker.nested(INDEX, self.0);
    }
}
