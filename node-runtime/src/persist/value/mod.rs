//! Saves and loads one data value through serde, as postcard or as RON.
//!
//! Serde does not promise that a value loads as it was saved. So saving loads the value again, and
//! refuses it unless the copy is the same.

mod compare;
mod printed;
mod trace;
mod watch;

use std::fmt::Debug;
use std::sync::LazyLock;

use postcard::ser_flavors::Size;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::compare::check_copy;
use self::watch::Observations;

/// Where a value is appended, and in which encoding.
pub enum ValueWriter<'a> {
    /// Compact, and without names or tags.
    Postcard(&'a mut Vec<u8>),
    /// The same, for a type that is known to load as it was saved and so needs no check.
    TrustedPostcard(&'a mut Vec<u8>),
    /// Text on one line.
    Ron(&'a mut String),
}

/// A value as a file holds it.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Postcard(&'a [u8]),
    Ron(&'a str),
}

/// The error is the cause, to which the caller adds the place.
pub fn save<T>(value: &T, out: ValueWriter<'_>) -> Result<(), String>
where
    T: Serialize + DeserializeOwned + Debug,
{
    let unloadable = |cause| format!("it could not be loaded again: {cause}");
    let observations = Observations::default();
    let copy: T = match out {
        ValueWriter::TrustedPostcard(bytes) => return to_postcard(value, bytes),
        ValueWriter::Postcard(bytes) => {
            let start = bytes.len();
            to_postcard(value, bytes)?;
            from_postcard(&bytes[start..]).map_err(unloadable)?
        }
        ValueWriter::Ron(text) => {
            let start = text.len();
            to_ron(value, text)?;
            from_ron(&text[start..], &observations).map_err(unloadable)?
        }
    };
    check_copy(value, &copy, observations.was_untyped())
        .map_err(|cause| format!("it would load as another value: {cause}"))
}

/// The error is the cause, to which the caller adds the place.
pub fn load<T: Serialize + DeserializeOwned>(value: Value<'_>) -> Result<T, String> {
    match value {
        Value::Postcard(bytes) => from_postcard(bytes),
        Value::Ron(text) => from_ron(text, &Observations::default()),
    }
}

fn to_postcard(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<(), String> {
    postcard::to_io(value, bytes).map_err(|error| error.to_string())?;
    Ok(())
}

fn from_postcard<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|error| error.to_string())?;
    // A set that was a list has dropped its repeats, and is shorter.
    let size = postcard::serialize_with_flavor(&value, Size::default());
    if !rest.is_empty() || size != Ok(bytes.len()) {
        return Err("the type does not hold all of the saved value".to_owned());
    }
    Ok(value)
}

fn to_ron(value: &impl Serialize, text: &mut String) -> Result<(), String> {
    static ONE_LINE: LazyLock<PrettyConfig> = LazyLock::new(|| PrettyConfig::new().depth_limit(0));
    ron::ser::to_writer_pretty(text, value, ONE_LINE.clone()).map_err(|error| error.to_string())
}

/// Unlike serde's default, a field that the type no longer has is an error, not dropped.
fn from_ron<T: DeserializeOwned>(text: &str, observations: &Observations) -> Result<T, String> {
    let value = read_watched(text, observations)?;
    if observations.has_unknown_field() {
        let second_look = Observations::with_path();
        read_watched::<T>(text, &second_look)?;
        let path = second_look.into_path();
        return Err(format!("the type has no field `{path}`"));
    }
    Ok(value)
}

fn read_watched<T: DeserializeOwned>(text: &str, observations: &Observations) -> Result<T, String> {
    let mut reader = ron::Deserializer::from_str(text).map_err(|error| error.code.to_string())?;
    let watched = observations.watch(&mut reader);
    let value = T::deserialize(watched).map_err(|error| error.to_string())?;
    reader.end().map_err(|error| error.to_string())?;
    Ok(value)
}
