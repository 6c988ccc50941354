//! Takes a struct apart into saved fields, and puts it together again.
//!
//! This is where saving meets the derive's output and the storage.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::shape::Shape;
use super::value;
pub use super::value::{Value, ValueWriter};
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind, Field, Node, NodeClass, NodeId, Parts};
use crate::storage::Column;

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
    pub save: fn(&dyn Parts, field: usize, ValueWriter<'_>) -> SaveResult,
    /// Appends a row to the column.
    pub load: fn(&mut dyn Column, &Record<'_>) -> LoadResult<()>,
}

impl NodeClass {
    #[doc(hidden)]
    pub const fn __persistent<T: Persist>(mut self) -> Self {
        let codec = const {
            &ClassCodec {
                shape: T::shape,
                save: |node, field, out| {
                    let node: &T = node.__as_any().downcast_ref().expect("it is of its class");
                    node.save(field, out)
                },
                load: |column, record| {
                    column.structs_mut().push(T::load(record)?);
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

    /// Saves a data field of a node of this class.
    pub fn save_value(
        self,
        graph: &Graph,
        id: NodeId,
        field: &Field,
        out: ValueWriter<'_>,
    ) -> Result<(), Error> {
        (self.save)(graph.node(id).parts(), field.index(), out).map_err(|cause| {
            let message = format!(
                "cannot save `{}` of {}: {cause}",
                field.name(),
                graph.label(id)
            );
            Error::new(ErrorKind::NotPersistent, message).about([id])
        })
    }
}

/// One node as read from a file, by the index of each field in today's class.
#[derive(Default)]
pub struct Record<'a> {
    targets: Vec<Option<NodeId>>,
    /// For each edge field, its part of `targets`.
    ranges: Vec<Range<usize>>,
    values: Vec<Value<'a>>,
}

impl<'a> Record<'a> {
    /// Starts another node. Each saved field of the class must then be set.
    pub(crate) fn reset(&mut self, class: &NodeClass) {
        self.targets.clear();
        self.ranges.resize(class.fields().len(), 0..0);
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
        let start = self.targets.len();
        for index in 0..count {
            self.targets.push(target(index)?);
        }
        self.ranges[field.index()] = start..self.targets.len();
        Ok(())
    }

    pub fn targets(&self, field: usize) -> &[Option<NodeId>] {
        &self.targets[self.ranges[field].clone()]
    }
}

/// The type of a saved `#[edges]` field.
pub trait SavedNested: Sized {
    fn load(record: &Record<'_>, field: usize) -> LoadResult<Self>;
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
