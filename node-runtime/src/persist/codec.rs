//! Takes a struct apart into saved fields, and puts it together again.
//!
//! This is where saving meets the derive's output and the storage.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::shape::Shape;
use super::value;
pub use super::value::{Value, ValueWriter};
use crate::schema::{Field, Node, NodeClass, NodeId};
use crate::storage::{Column, EdgeImage, rows, rows_mut};

/// The error is the cause.
pub type SaveResult = Result<(), String>;

/// The error is the field's index and the cause.
pub type LoadResult<T> = Result<T, (usize, String)>;

/// The derive implements this for `#[node(persist)]`.
pub trait Persist: Node {
    fn shape(field: usize) -> Shape;
    fn save(&self, field: usize, out: ValueWriter<'_>) -> SaveResult;
    fn load(record: &Record<'_>) -> LoadResult<Self>;
}

/// A class's [`Persist`] methods, for code that does not know its type.
#[derive(Clone, Copy)]
pub struct ClassCodec {
    pub shape: fn(field: usize) -> Shape,
    pub save: fn(&dyn Column, row: usize, field: usize, ValueWriter<'_>) -> SaveResult,
    /// Appends a row to the column.
    pub load: fn(&mut dyn Column, &Record<'_>) -> LoadResult<()>,
}

impl NodeClass {
    #[doc(hidden)]
    pub const fn __persistent<T: Persist>(mut self) -> Self {
        self.codec = Some(ClassCodec {
            shape: T::shape,
            save: |column, row, field, out| rows::<T>(column)[row].save(field, out),
            load: |column, record| {
                rows_mut(column).push(T::load(record)?);
                Ok(())
            },
        });
        self
    }
}

/// One node as read from a file, by the index of each field in today's class.
#[derive(Default)]
pub struct Record<'a> {
    edges: EdgeImage,
    values: Vec<Value<'a>>,
}

impl<'a> Record<'a> {
    /// Starts another node. Each saved field of the class must then be set.
    pub(crate) fn reset(&mut self, class: &NodeClass) {
        self.edges.reset(class);
        self.values.resize(class.fields().len(), Value::Ron(""));
    }

    pub(crate) fn set_value(&mut self, field: &Field, value: Value<'a>) {
        debug_assert!(!field.is_edge());
        self.values[field.index()] = value;
    }

    /// Gives the field `count` slots, and asks `target` for each by its index.
    #[inline]
    pub(crate) fn set_targets<E>(
        &mut self,
        field: &Field,
        count: usize,
        mut target: impl FnMut(usize) -> Result<Option<NodeId>, E>,
    ) -> Result<(), E> {
        debug_assert!(field.is_edge());
        let start = self.edges.targets.len();
        for index in 0..count {
            self.edges.targets.push(target(index)?);
        }
        self.edges.close_field(field, start);
        Ok(())
    }

    pub fn targets(&self, field: usize) -> &[Option<NodeId>] {
        self.edges.of(field)
    }
}

/// The type of a saved data field.
#[diagnostic::on_unimplemented(
    message = "`persist` cannot save a `{Self}`",
    label = "derive serde's `Serialize` and `Deserialize` for this type, \
             or mark the field `#[data(skip)]`"
)]
pub trait Saved: Sized {
    fn shape() -> Shape;
    fn save(&self, out: ValueWriter<'_>) -> SaveResult;
    fn load(record: &Record<'_>, field: usize) -> LoadResult<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + Debug> Saved for T {
    fn shape() -> Shape {
        Shape::of::<T>()
    }

    fn save(&self, out: ValueWriter<'_>) -> SaveResult {
        value::save(self, out)
    }

    fn load(record: &Record<'_>, field: usize) -> LoadResult<T> {
        value::load(record.values[field]).map_err(|cause| (field, cause))
    }
}
