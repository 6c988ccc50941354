//! Takes a struct apart into saved fields, and puts it together again.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::sync::LazyLock;

use postcard::ser_flavors::Size;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::persist::shape::Shape;
use crate::schema::{Node, NodeClass, NodeId};
use crate::storage::{Column, EdgeImage, rows, rows_mut};

/// The derive implements this for `#[node(persist)]`.
pub trait Persist: Node {
    fn shape(field: usize) -> Shape;
    fn save(&self, field: usize, out: ValueWriter<'_>) -> SaveResult;
    fn load(record: &Record<'_>) -> LoadResult<Self>;
}

#[derive(Clone, Copy)]
pub struct ClassCodec {
    pub shape: fn(usize) -> Shape,
    pub save: fn(&dyn Column, usize, usize, ValueWriter<'_>) -> SaveResult,
    pub load: fn(&mut dyn Column, &Record<'_>) -> LoadResult<()>,
}

impl NodeClass {
    #[doc(hidden)]
    pub const fn __persistent<T: Persist>(mut self) -> Self {
        self.codec = Some(ClassCodec {
            shape: T::shape,
            save: |column, row, field, out| rows::<T>(column)[row].save(field, out),
            load: |column, record| T::load(record).map(|node| rows_mut(column).push(node)),
        });
        self
    }
}

pub enum ValueWriter<'a> {
    Postcard(&'a mut Vec<u8>),
    Ron(&'a mut String),
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Postcard(&'a [u8]),
    Ron(&'a str),
}

/// One node as read from a file, by the index of each field in today's class.
#[derive(Default)]
pub struct Record<'a> {
    pub(crate) edges: EdgeImage,
    pub(crate) values: Vec<Value<'a>>,
}

impl Record<'_> {
    pub(crate) fn reset(&mut self, class: &NodeClass) {
        self.edges.reset(class);
        self.values.resize(class.fields().len(), Value::Ron(""));
    }

    pub fn targets(&self, field: usize) -> &[Option<NodeId>] {
        self.edges.of(field)
    }
}

pub type SaveResult = Result<(), String>;

/// The error is the field's index and the cause.
pub type LoadResult<T> = Result<T, (usize, String)>;

#[diagnostic::on_unimplemented(
    message = "`persist` cannot save a `{Self}`",
    label = "derive serde's `Serialize` and `Deserialize` for this type, or mark the field `#[data(skip)]`"
)]
pub trait Saved: Sized {
    fn shape() -> Shape;
    fn save(&self, out: ValueWriter<'_>) -> SaveResult;
    fn load(record: &Record<'_>, field: usize) -> LoadResult<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> Saved for T {
    fn shape() -> Shape {
        Shape::of::<T>()
    }

    fn save(&self, out: ValueWriter<'_>) -> SaveResult {
        static ONE_LINE: LazyLock<PrettyConfig> =
            LazyLock::new(|| PrettyConfig::new().depth_limit(0));
        match out {
            ValueWriter::Postcard(bytes) => postcard::to_io(self, bytes)
                .map(drop)
                .map_err(|error| error.to_string()),
            ValueWriter::Ron(text) => {
                let start = text.len();
                ron::ser::to_writer_pretty(&mut *text, self, ONE_LINE.clone())
                    .map_err(|error| error.to_string())?;
                let copy: T = from_ron(&text[start..])
                    .map_err(|cause| format!("it could not be loaded again: {cause}"))?;
                if content(&copy) == content(self) {
                    Ok(())
                } else {
                    Err(ALTERED.to_owned())
                }
            }
        }
    }

    fn load(record: &Record<'_>, field: usize) -> LoadResult<T> {
        match record.values[field] {
            Value::Postcard(bytes) => match postcard::take_from_bytes(bytes) {
                // A set that was a list has dropped its repeats, and is shorter.
                Ok((value, []))
                    if postcard::serialize_with_flavor(&value, Size::default())
                        == Ok(bytes.len()) =>
                {
                    Ok(value)
                }
                Ok(_) => Err("the type does not hold all of the saved value".to_owned()),
                Err(error) => Err(error.to_string()),
            },
            Value::Ron(text) => from_ron(text),
        }
        .map_err(|cause| (field, cause))
    }
}

const ALTERED: &str = "it would load as another value: RON keeps no NaN payload, and `untagged` enums may be ambiguous";

/// The bytes of a value, every bit of a float too. They are sorted, since a `HashMap` has no order.
fn content(value: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(value).ok()?;
    bytes.sort_unstable();
    Some(bytes)
}

/// Unlike serde's default, a field that the type no longer has is an error, not dropped.
fn from_ron<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut reader = ron::Deserializer::from_str(text).map_err(|error| error.code.to_string())?;
    let mut unknown = None;
    let value = serde_ignored::deserialize(&mut reader, |path| {
        _ = unknown.get_or_insert_with(|| path.to_string())
    });
    let value = value
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| error.to_string())?;
    unknown.map_or(Ok(value), |path| {
        Err(format!("the type has no field `{path}`"))
    })
}
