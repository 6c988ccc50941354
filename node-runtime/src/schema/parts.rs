//! Takes a node's struct apart, whatever its type.
//!
//! A struct, an `#[edges]` value in it, and an `Option` or list of those all consist of numbered
//! *parts*. A part that has no parts of its own, an edge field or a data field, is a *leaf*. The
//! functions here recurse on the nesting of one value, as its `Drop` does, never on the graph.

use std::any::Any;
use std::fmt::Debug;

use super::{EdgesVariant, Field, Handover, IdMap, NodeHasher, NodeId, Port, port_slots};

/// What a value with parts is at the moment.
#[derive(Clone, Copy)]
pub enum Form {
    /// A struct, or one variant of an enum. Its parts are its fields.
    Record(&'static EdgesVariant),
    /// An `Option`, with one part or none.
    Optional {
        /// Whether it has the part.
        is_some: bool,
    },
    /// A `Vec` or an array.
    List {
        /// How many parts it has.
        len: usize,
    },
}

impl Form {
    #[inline]
    pub(crate) fn part_count(self) -> usize {
        match self {
            Form::Record(variant) => variant.fields().len(),
            Form::Optional { is_some } => usize::from(is_some),
            Form::List { len } => len,
        }
    }

    /// The field that a part is, unless it is an element.
    #[inline]
    pub(crate) fn field(self, index: usize) -> Option<&'static Field> {
        match self {
            Form::Record(variant) => variant.fields().get(index),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is_same(self, other: Form) -> bool {
        match (self, other) {
            (Form::Record(ours), Form::Record(theirs)) => ours.index() == theirs.index(),
            _ => self.part_count() == other.part_count(),
        }
    }
}

/// One part of a value.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// An edge field.
    Port(&'a dyn Port),
    /// An `#[edges]` field, or an element of one.
    Nested(&'a dyn Parts),
    /// A data field.
    Data(&'a dyn Debug),
    /// A `skip` field.
    Hidden,
}

/// One part of a value, to change its edges.
pub enum PartMut<'a> {
    /// An edge field.
    Port(&'a mut dyn Port),
    /// An `#[edges]` field, or an element of one.
    Nested(&'a mut dyn Parts),
    /// Any data field.
    Hidden,
}

impl PartMut<'_> {
    /// Leads each edge through `map`.
    #[inline]
    pub(crate) fn remap(self, map: &IdMap) {
        match self {
            PartMut::Port(port) => port.remap(map),
            PartMut::Nested(inner) => remap_parts(inner, map),
            PartMut::Hidden => {}
        }
    }
}

/// Leads from a `dyn Parts` back to its type. `Any` as a supertrait would, but would also give each
/// `T: Node` a method `type_id`, which a compiler's own traits are likely to have.
#[doc(hidden)]
pub trait AsAny: 'static {
    #[doc(hidden)]
    fn __as_any(&self) -> &dyn Any;
    #[doc(hidden)]
    fn __as_any_mut(&mut self) -> &mut dyn Any;
}

impl<T: Parts> AsAny for T {
    fn __as_any(&self) -> &dyn Any {
        self
    }

    fn __as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}

/// Both derives implement this.
#[doc(hidden)]
pub trait Parts: AsAny + Send + Sync + 'static {
    #[doc(hidden)]
    fn __form(&self) -> Form;

    #[doc(hidden)]
    #[inline]
    fn __part(&self, _index: usize) -> Part<'_> {
        Part::Hidden
    }

    #[doc(hidden)]
    #[inline]
    fn __part_mut(&mut self, _index: usize) -> PartMut<'_> {
        PartMut::Hidden
    }

    /// The two inputs that count in either order.
    #[doc(hidden)]
    #[inline]
    fn __commuting(&self) -> Option<[&dyn Any; 2]>
    where
        Self: Sized,
    {
        None
    }

    /// Whether value numbering takes this node and `other` for one.
    #[doc(hidden)]
    fn __same_value(&self, _other: &dyn Any) -> bool {
        false
    }

    /// Hashes all that `__same_value` compares.
    #[doc(hidden)]
    fn __hash_value(&self, _hasher: &mut NodeHasher) {}

    /// Compares a data field with that of `other`, a `Self` of the same form. `None` if the field's
    /// type has no equality.
    #[doc(hidden)]
    fn __same_data(&self, _other: &dyn Any, _index: usize) -> Option<bool> {
        None
    }

    /// Takes its own `skip` fields from `original`, a `Self` of the same form.
    #[doc(hidden)]
    fn __hand_over_skipped(&mut self, _original: &mut dyn Any, _how: Handover) {}
}

/// Shows `visit` each leaf, in declaration order.
pub(crate) fn walk_leaves<'a>(
    value: &'a dyn Parts,
    visit: &mut dyn FnMut(&'static Field, Part<'a>),
) {
    let form = value.__form();
    for index in 0..form.part_count() {
        match (value.__part(index), form.field(index)) {
            (Part::Nested(inner), _) => walk_leaves(inner, visit),
            (part, Some(field)) => visit(field, part),
            (_, None) => unreachable!("an element has parts"),
        }
    }
}

/// Leads each edge through `map`.
pub(crate) fn remap_parts(value: &mut dyn Parts, map: &IdMap) {
    for index in 0..value.__form().part_count() {
        value.__part_mut(index).remap(map);
    }
}

/// Compares two values of one type.
pub(crate) struct Likeness<'a> {
    /// The data fields that count.
    pub counts: fn(&Field) -> bool,
    /// What an edge of the first value must lead to in the second.
    pub partner: &'a dyn Fn(NodeId) -> NodeId,
}

impl Likeness<'_> {
    /// Data without an equality of its own is compared as it prints.
    pub fn holds(&self, ours: &dyn Parts, theirs: &dyn Parts) -> bool {
        let form = ours.__form();
        if !form.is_same(theirs.__form()) {
            return false;
        }
        (0..form.part_count()).all(|index| match (ours.__part(index), theirs.__part(index)) {
            (Part::Port(a), Part::Port(b)) => self.holds_for_ports(a, b),
            (Part::Nested(a), Part::Nested(b)) => self.holds(a, b),
            (Part::Data(a), Part::Data(b)) if form.field(index).is_some_and(self.counts) => {
                let prints_alike = || format!("{a:?}") == format!("{b:?}");
                ours.__same_data(theirs.__as_any(), index)
                    .unwrap_or_else(prints_alike)
            }
            _ => true,
        })
    }

    fn holds_for_ports(&self, ours: &dyn Port, theirs: &dyn Port) -> bool {
        let expected = port_slots(ours).map(|(_, target)| target.map(self.partner));
        expected.eq(port_slots(theirs).map(|(_, target)| target))
    }
}
