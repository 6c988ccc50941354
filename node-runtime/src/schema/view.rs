//! The ways in which a stored node is read: as its class, as an interface, or as one of a set.

use std::any::{Any, TypeId};

use super::{ClassNumber, ClassTable, Node, NodeClass};

/// What a node can be read as: its class, or `dyn Trait` for an
/// [`#[interface]`](macro@crate::interface). Only the macros implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a node class nor an interface",
    note = "add `#[derive(Node)]` to a struct, or `#[interface]` to a trait"
)]
pub trait View: 'static {
    #[doc(hidden)]
    const __NAME: &'static str;
    #[doc(hidden)]
    fn __accepts(class: &NodeClass) -> bool;
    /// As `__accepts`, but quicker for an interface, as a `StructRef` has the class's number.
    #[doc(hidden)]
    fn __is_at(node: StructRef<'_>) -> bool;
    /// The class, unless this is an interface.
    #[doc(hidden)]
    const __ONLY_CLASS: Option<&'static NodeClass> = None;
    #[doc(hidden)]
    fn __view(node: StructRef<'_>) -> Option<&Self>;
}

/// Where a node's struct is.
#[derive(Clone, Copy, Debug)]
pub struct StructRef<'a> {
    pub(crate) class: &'static NodeClass,
    pub(crate) number: ClassNumber,
    /// A `Vec` of the class.
    pub(crate) column: &'a dyn Any,
    pub(crate) row: usize,
}

#[diagnostic::do_not_recommend]
impl<T: Node> View for T {
    const __NAME: &'static str = T::__CLASS.name();
    const __ONLY_CLASS: Option<&'static NodeClass> = Some(T::__CLASS);

    #[inline]
    fn __accepts(class: &NodeClass) -> bool {
        class.type_id == TypeId::of::<T>()
    }

    #[inline]
    fn __is_at(node: StructRef<'_>) -> bool {
        Self::__accepts(node.class)
    }

    #[inline]
    fn __view(node: StructRef<'_>) -> Option<&T> {
        match node.column.downcast_ref::<Vec<T>>() {
            Some(structs) => Some(&structs.as_slice()[node.row]),
            None => None,
        }
    }
}

/// An enum of references to nodes, for [`Graph::one_of`](crate::Graph::one_of). Implement it with
/// [`#[derive(OneOf)]`](macro@crate::OneOf), never by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no set of classes",
    note = "add `#[derive(OneOf)]` to the enum"
)]
pub trait OneOf<'a>: Sized {
    #[doc(hidden)]
    fn __view(node: StructRef<'a>) -> Option<Self>;
}

/// The table of a `OneOf` enum: for each class, the first variant that accepts it.
pub type VariantTable = ClassTable<Option<usize>>;

/// The variant for `node`. `variants` has the test of each.
#[inline]
pub fn variant_at(
    table: &VariantTable,
    variants: &[fn(&NodeClass) -> bool],
    node: StructRef<'_>,
) -> Option<usize> {
    let class = node.class;
    let find = move || variants.iter().position(|accepts| accepts(class));
    table.get_or_find(node.number, find)
}
