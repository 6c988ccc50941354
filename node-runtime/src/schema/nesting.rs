//! The descriptors of `#[edges]` fields, and the trait that their types have.

use std::any::{TypeId, type_name};
use std::fmt;

use super::{Arity, Field, FieldType, Form, Inside, Part, PartMut, Parts, Visit};

/// The shape of an `#[edges]` field, from [`Field::nesting`]. A `Box` does not show.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Nesting {
    /// A struct or an enum that derives [`Edges`](macro@crate::Edges).
    Type(&'static EdgesType),
    /// An `Option`.
    Optional(&'static Nesting),
    /// A `Vec`.
    List(&'static Nesting),
    /// An array of this length.
    Array(&'static Nesting, usize),
}

impl Nesting {
    /// The struct or enum inside all `Option`s, `Vec`s and arrays.
    #[inline]
    pub const fn innermost(&self) -> &'static EdgesType {
        let mut nesting = self;
        loop {
            match *nesting {
                Nesting::Type(ty) => return ty,
                Nesting::Optional(inner) | Nesting::List(inner) | Nesting::Array(inner, _) => {
                    nesting = inner;
                }
            }
        }
    }
}

/// Describes a struct or an enum that derives [`Edges`](macro@crate::Edges). It may contain itself.
pub struct EdgesType {
    name: &'static str,
    doc: &'static str,
    is_enum: bool,
    variants: &'static [EdgesVariant],
    type_name: fn() -> &'static str,
    pub(crate) type_id: TypeId,
}

impl EdgesType {
    /// The type's name, without `r#`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The type's full Rust name, with its generic arguments, as [`type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.type_name)()
    }

    /// The type's doc comment.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// Whether it is an enum.
    pub const fn is_enum(&self) -> bool {
        self.is_enum
    }

    /// The variants in declaration order. A struct has one, of its own name.
    pub const fn variants(&self) -> &'static [EdgesVariant] {
        self.variants
    }

    #[doc(hidden)]
    pub const fn __new<T: 'static>(
        name: &'static str,
        doc: &'static str,
        is_enum: bool,
        variants: &'static [EdgesVariant],
    ) -> Self {
        EdgesType {
            name,
            doc,
            is_enum,
            variants,
            type_name: type_name::<T>,
            type_id: TypeId::of::<T>(),
        }
    }
}

impl fmt::Debug for EdgesType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EdgesType")
            .field("name", &self.name)
            .field("variants", &self.variants)
            .finish_non_exhaustive()
    }
}

/// Describes one variant of an [`EdgesType`].
#[derive(Clone, Copy, Debug)]
pub struct EdgesVariant {
    name: &'static str,
    doc: &'static str,
    fields: &'static [Field],
    index: u32,
    /// Whether it is a variant of an enum, rather than a struct.
    pub(crate) is_of_enum: bool,
}

impl EdgesVariant {
    /// The variant's name, without `r#`.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The variant's doc comment.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// The fields, in declaration order.
    #[inline]
    pub const fn fields(&self) -> &'static [Field] {
        self.fields
    }

    /// The position in [`EdgesType::variants`].
    pub const fn index(&self) -> usize {
        self.index as usize
    }

    /// Whether the fields have numbers for names.
    pub(crate) fn is_tuple(&self) -> bool {
        self.fields.first().is_some_and(|field| field.name() == "0")
    }

    #[doc(hidden)]
    pub const fn __new(name: &'static str, doc: &'static str, fields: &'static [Field]) -> Self {
        EdgesVariant {
            name,
            doc,
            fields,
            index: 0,
            is_of_enum: false,
        }
    }

    #[doc(hidden)]
    pub const fn __of_enum(mut self, index: u32) -> Self {
        self.index = index;
        self.is_of_enum = true;
        self
    }
}

/// The fields of every type inside the `#[edges]` ones of `fields`, each once.
pub(crate) fn fields_inside(fields: &'static [Field]) -> Vec<&'static Field> {
    let mut seen = Vec::new();
    let mut inside = Vec::new();
    let mut unopened: Vec<_> = fields.iter().rev().filter_map(Field::nesting).collect();
    while let Some(nesting) = unopened.pop() {
        let ty = nesting.innermost();
        if seen.contains(&ty.type_id) {
            continue;
        }
        seen.push(ty.type_id);
        let fields = ty.variants.iter().flat_map(EdgesVariant::fields);
        inside.extend(fields.clone());
        unopened.extend(fields.rev().filter_map(Field::nesting));
    }
    inside
}

/// A type that an `#[edges]` field may have.
#[diagnostic::on_unimplemented(
    message = "`#[edges]` needs a type that derives `Edges`, and `{Self}` is none",
    label = "add `#[derive(Edges)]` to the type; for plain ids write `#[input]`, `#[successor]` \
             or `#[child]`",
    note = "the type may be alone, or in an `Option`, a `Vec`, an array or a `Box`, to any depth"
)]
pub trait Nested: Sized + Send + Sync + 'static {
    /// The shape of the type.
    const NESTING: &'static Nesting;
    /// That of its outermost container.
    const ARITY: Arity = Arity::One;
    /// For the descriptor of a field of the type.
    const TYPE: FieldType = FieldType {
        arity: Self::ARITY,
        nesting: Some(|| Self::NESTING),
        ..FieldType::plain::<Self>()
    };

    /// A clone in which `skip` fields are reset.
    fn copy(&self) -> Self;

    /// The value, out of any `Box`.
    fn parts(&self) -> &dyn Parts;

    /// Likewise.
    fn parts_mut(&mut self) -> &mut dyn Parts;

    /// Shows the edge fields in the value.
    fn walk<V: Visit>(&self, inside: &mut Inside<'_, V>);
}

/// The variant with this index of a type that derives `Edges`.
#[inline]
pub const fn variant_of<T: Nested>(index: usize) -> &'static EdgesVariant {
    let variants = const { T::NESTING.innermost().variants };
    &variants[index]
}

/// The form of a value whose type derives `Edges`, and which is of the variant with this index.
#[inline]
pub const fn variant_form<T: Nested>(index: usize) -> Form {
    Form::Record(variant_of::<T>(index))
}

/// A field of a struct that derives `Edges`.
pub const fn struct_field<T: Nested>(index: usize) -> &'static Field {
    &T::NESTING.innermost().variants[0].fields[index]
}

/// Implements `Parts` and `Nested` for a type whose parts are a slice.
macro_rules! container {
    (
        [$($parameters:tt)*] $container:ty, $nesting:expr, $arity:expr,
        |$value:ident| form: $form:expr, copy: $copy:expr
    ) => {
        impl<T: Nested, $($parameters)*> Parts for $container {
            fn __form(&self) -> Form {
                let $value = self;
                $form
            }

            fn __part(&self, index: usize) -> Part<'_> {
                Part::Nested(self.as_slice()[index].parts())
            }

            fn __part_mut(&mut self, index: usize) -> PartMut<'_> {
                PartMut::Nested(self.as_mut_slice()[index].parts_mut())
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Nested, $($parameters)*> Nested for $container {
            const NESTING: &'static Nesting = &$nesting;
            const ARITY: Arity = $arity;

            fn copy(&self) -> Self {
                let $value = self;
                $copy
            }

            fn parts(&self) -> &dyn Parts {
                self
            }

            fn parts_mut(&mut self) -> &mut dyn Parts {
                self
            }

            #[inline]
            fn walk<V: Visit>(&self, inside: &mut Inside<'_, V>) {
                inside.elements(self.as_slice());
            }
        }
    };
}

container! {
    [] Option<T>, Nesting::Optional(T::NESTING), Arity::Optional,
    |value| form: Form::Optional { is_some: value.is_some() }, copy: value.as_ref().map(T::copy)
}
container! {
    [] Vec<T>, Nesting::List(T::NESTING), Arity::List,
    |value| form: Form::List { len: value.len() }, copy: value.iter().map(T::copy).collect()
}
container! {
    [const N: usize] [T; N], Nesting::Array(T::NESTING, N), Arity::Array(N),
    |value| form: Form::List { len: value.len() }, copy: value.each_ref().map(T::copy)
}

/// The runtime is only ever shown what is in the box.
#[diagnostic::do_not_recommend]
impl<T: Nested> Nested for Box<T> {
    const NESTING: &'static Nesting = T::NESTING;
    const TYPE: FieldType = FieldType {
        name: type_name::<Self>,
        ..T::TYPE
    };

    fn copy(&self) -> Self {
        Box::new(T::copy(self))
    }

    fn parts(&self) -> &dyn Parts {
        T::parts(self)
    }

    fn parts_mut(&mut self) -> &mut dyn Parts {
        T::parts_mut(self)
    }

    fn walk<V: Visit>(&self, inside: &mut Inside<'_, V>) {
        T::walk(self, inside);
    }
}
