//! Takes a struct apart into saved fields, and puts it together again.
//!
//! This is where saving meets the derive's output and the storage.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::any::Any;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use super::contents::Record;
use super::shape::Shape;
use super::value;
use super::value::Equality;
pub use super::value::{Value, ValueWriter};
use crate::schema::{Node, NodeClass, Parts};
use crate::storage::Column;

/// The error is the cause.
pub type SaveResult = Result<(), String>;

/// The error is the place of a value among the entries that were read, and the cause.
pub type LoadResult<T> = Result<T, (usize, String)>;

/// The derives implement this for `#[node(persist)]` and `#[edges(persist)]`.
pub trait Persist: Parts + Sized {
    fn content(variant: usize, field: usize) -> Content;
    fn save(&self, field: usize, out: ValueWriter<'_>) -> SaveResult;
    fn load(record: &Record<'_>) -> LoadResult<Self>;
}

/// What saving must know of a field's type, beyond its descriptor.
pub enum Content {
    Data(Shape),
    /// For the struct or enum inside all containers.
    Nested(Codec),
    Other,
}

/// A type's [`Persist`] methods, for code that does not know the type.
#[derive(Clone, Copy)]
pub struct Codec {
    pub(crate) content: fn(variant: usize, field: usize) -> Content,
    pub(crate) save: fn(&dyn Parts, field: usize, ValueWriter<'_>) -> SaveResult,
}

impl Codec {
    pub const fn of<T: Persist>() -> Codec {
        Codec {
            content: T::content,
            save: |holder, field, out| {
                let holder: &T = holder.__as_any().downcast_ref().expect("it is its codec");
                holder.save(field, out)
            },
        }
    }

    /// The codec of the type in an `#[edges]` field.
    pub(crate) fn inside(self, variant: usize, field: usize) -> Codec {
        match (self.content)(variant, field) {
            Content::Nested(codec) => codec,
            _ => unreachable!("the field is an `#[edges]` one"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct ClassCodec {
    pub fields: Codec,
    /// Appends a row to the column.
    pub load: fn(&mut dyn Column, &Record<'_>) -> LoadResult<()>,
}

impl NodeClass {
    #[doc(hidden)]
    pub const fn __persistent<T: Node + Persist>(mut self) -> Self {
        let codec = const {
            &ClassCodec {
                fields: Codec::of::<T>(),
                load: |column, record| {
                    column.push(T::load(record)?);
                    Ok(())
                },
            }
        };
        self.codec = Some(codec);
        self
    }
}

impl ClassCodec {
    pub fn of(class: &NodeClass) -> Option<ClassCodec> {
        let codec: &dyn Any = class.codec?;
        codec.downcast_ref().copied()
    }
}

/// The type of a saved `#[edges]` field.
#[diagnostic::on_unimplemented(
    message = "`persist` cannot save the edges in a `{Self}`",
    label = "add `#[edges(persist)]` to the struct or enum that derives `Edges`"
)]
pub trait SavedNested: Sized {
    fn codec() -> Codec;
    fn load(record: &Record<'_>, part: usize) -> LoadResult<Self>;
}

/// Implements `SavedNested` for a container of a `T`.
macro_rules! container {
    ([$($parameters:tt)*] $container:ty, |$record:ident, $part:ident| $load:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: SavedNested, $($parameters)*> SavedNested for $container {
            fn codec() -> Codec {
                T::codec()
            }

            fn load($record: &Record<'_>, $part: usize) -> LoadResult<Self> {
                $load
            }
        }
    };
}

container!([] Box<T>, |record, part| T::load(record, part).map(Box::new));
container!([] Option<T>, |record, part| {
    let inside = record.open(part);
    (inside.part_count() > 0).then(|| T::load(&inside, 0)).transpose()
});
container!([] Vec<T>, |record, part| {
    let list = record.open(part);
    let mut elements = Vec::with_capacity(list.part_count());
    for index in 0..list.part_count() {
        elements.push(T::load(&list, index)?);
    }
    Ok(elements)
});
container!([const N: usize] [T; N], |record, part| {
    let elements = <Vec<T> as SavedNested>::load(record, part)?;
    Ok(elements.try_into().ok().expect("the length was checked"))
});

/// The type of a saved data field.
#[diagnostic::on_unimplemented(
    message = "`persist` cannot save a `{Self}`",
    label = "derive serde's `Serialize` and `Deserialize` for this type"
)]
pub trait Saved: Sized {
    fn shape() -> Shape;
    fn save(&self, equality: Equality<Self>, out: ValueWriter<'_>) -> SaveResult;
    fn load(record: &Record<'_>, field: usize) -> LoadResult<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + Debug> Saved for T {
    fn shape() -> Shape {
        Shape::of::<T>()
    }

    fn save(&self, equality: Equality<Self>, out: ValueWriter<'_>) -> SaveResult {
        value::save(self, equality, out)
    }

    fn load(record: &Record<'_>, field: usize) -> LoadResult<T> {
        value::load(record.value(field)).map_err(|cause| (record.place(field), cause))
    }
}
