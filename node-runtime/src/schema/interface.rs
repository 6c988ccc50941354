//! Interfaces: which classes have them, and how a stored struct becomes a `&dyn Trait`.
//!
//! A class's descriptor lists its interfaces, and another crate adds more through `inventory`.
//! For casts, those lists are searched once for each class, and the result stays in the interface's
//! static table. A generic interface has no table, and checking a typed edge knows only the class's
//! descriptor: both search each time.

use std::any::{Any, TypeId};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{ClassTable, Node, NodeClass, StructRef, View};

/// `dyn Trait`, for a trait marked [`#[interface]`](macro@crate::interface). Only that macro
/// implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no interface",
    note = "add `#[interface]` to the trait"
)]
pub trait Interface: View {
    /// A generic interface has none, as a static cannot be generic.
    #[doc(hidden)]
    #[inline]
    fn __table() -> Option<&'static CastTable<Self>> {
        None
    }
}

/// A class or interface that lists the interface `I` under `implements(..)`, or a class that is
/// given it by an `#[interface] impl`. Only the macros implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not list an interface that is needed here",
    note = "add it to `#[node(implements(..))]` on a struct, or to \
            `#[interface(implements(..))]` on a trait",
    note = "for a class of another crate, put `#[interface]` on your `impl`"
)]
pub trait Implements<I: ?Sized> {
    #[doc(hidden)]
    fn __upcast(node: &Self) -> &I
    where
        Self: Sized;
}

/// Gives a row of one class's column as an `I`.
type Cast<I> = fn(&dyn Any, usize) -> Option<&I>;

/// For each class, its cast to `I` if it has that interface.
pub type CastTable<I> = ClassTable<Option<Cast<I>>>;

/// That a class has an interface.
#[derive(Debug)]
pub struct InterfaceEntry {
    interface: TypeId,
    /// A `Cast` to the interface.
    cast: &'static (dyn Any + Send + Sync),
}

impl InterfaceEntry {
    /// The entry of the class `T` for the interface `I`.
    pub const fn new<T: Node + Implements<I>, I: Interface + ?Sized>() -> Self {
        let cast: &'static Cast<I> = const { &(cast::<T, I> as Cast<I>) };
        InterfaceEntry {
            interface: TypeId::of::<I>(),
            cast,
        }
    }
}

fn cast<T: Node + Implements<I>, I: ?Sized>(column: &dyn Any, row: usize) -> Option<&I> {
    match column.downcast_ref::<Vec<T>>() {
        Some(structs) => Some(T::__upcast(&structs.as_slice()[row])),
        None => None,
    }
}

/// An entry from `#[interface] impl Trait for Class`, which the class's descriptor does not list.
pub struct ExternalEntry {
    class: TypeId,
    entry: InterfaceEntry,
}

inventory::collect!(ExternalEntry);

impl ExternalEntry {
    /// The entry of the class `T` for the interface `I`.
    pub const fn new<T: Node + Implements<I>, I: Interface + ?Sized>() -> Self {
        ExternalEntry {
            class: TypeId::of::<T>(),
            entry: InterfaceEntry::new::<T, I>(),
        }
    }
}

#[inline]
fn find_entry(class: &NodeClass, interface: TypeId) -> Option<&'static InterfaceEntry> {
    let mut listed = class.interfaces.iter();
    let found = listed.find(|entry| entry.interface == interface);
    found.or_else(|| find_external_entry(class, interface))
}

fn find_external_entry(class: &NodeClass, interface: TypeId) -> Option<&'static InterfaceEntry> {
    type ByClassAndInterface = FxHashMap<(TypeId, TypeId), &'static InterfaceEntry>;
    static ENTRIES: LazyLock<ByClassAndInterface> = LazyLock::new(|| {
        let mut entries = FxHashMap::default();
        for ExternalEntry { class, entry } in inventory::iter::<ExternalEntry> {
            entries.insert((*class, entry.interface), entry);
        }
        entries
    });
    ENTRIES.get(&(class.type_id, interface)).copied()
}

fn find_cast<I: Interface + ?Sized>(class: &NodeClass) -> Option<Cast<I>> {
    let cast: &dyn Any = find_entry(class, TypeId::of::<I>())?.cast;
    cast.downcast_ref().copied()
}

#[inline]
fn cast_at<I: Interface + ?Sized>(node: StructRef<'_>) -> Option<Cast<I>> {
    let class = node.class;
    match I::__table() {
        Some(table) => table.get_or_find(node.number, move || find_cast(class)),
        None => find_cast(class),
    }
}

/// `View::__accepts` for an interface.
#[inline]
pub fn has_interface<I: Interface + ?Sized>(class: &NodeClass) -> bool {
    find_entry(class, TypeId::of::<I>()).is_some()
}

/// `View::__is_at` for an interface.
#[inline]
pub fn is_interface_at<I: Interface + ?Sized>(node: StructRef<'_>) -> bool {
    cast_at::<I>(node).is_some()
}

/// `View::__view` for an interface.
#[inline]
pub fn view_interface<I: Interface + ?Sized>(node: StructRef<'_>) -> Option<&I> {
    let cast = cast_at::<I>(node)?;
    cast(node.column, node.row)
}
