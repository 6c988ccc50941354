//! Saves and loads one data value through serde, as postcard or as RON.
//!
//! Serde does not promise that a value loads as it was saved. So saving loads the value again, and
//! refuses it unless the copy is the same. Nor does serde tell what a type drops of a text. So
//! loading saves the value again, and refuses the text if something is missing.

mod compare;
mod losses;
mod reading;
mod trace;
mod watch;

use std::fmt::Debug;
use std::sync::LazyLock;

use postcard::ser_flavors::Size;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::compare::Equality;
use self::compare::check_copy;
use self::losses::{check_nothing_lost, unknown_field};
use self::reading::{Item, Reading};
use self::trace::{Order, Trace};
use self::watch::Watched;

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
pub fn save<T>(value: &T, equality: Equality<T>, out: ValueWriter<'_>) -> Result<(), String>
where
    T: Serialize + DeserializeOwned + Debug,
{
    let unloadable = |cause| format!("it could not be loaded again: {cause}");
    let reading = Reading::default();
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
            from_ron(&text[start..], &reading).map_err(|error| unloadable(error.to_string()))?
        }
    };
    check_copy(value, &copy, &reading, equality)
}

/// The error is the cause, to which the caller adds the place.
pub fn load<T: Serialize + DeserializeOwned>(value: Value<'_>) -> Result<T, String> {
    match value {
        Value::Postcard(bytes) => from_postcard(bytes),
        Value::Ron(text) => {
            let reading = Reading::default();
            let value = from_ron(text, &reading).map_err(|error| error.to_string())?;
            if reading.may_have_dropped() {
                check_holds_all(&value, text)?;
            }
            Ok(value)
        }
    }
}

/// Refuses only a field that the type says it lacks. It is for a [`Type`](crate::Type), which
/// cannot be saved again while it is being read.
pub fn load_known_fields<T: DeserializeOwned>(text: &str) -> ron::Result<T> {
    from_ron(text, &Reading::default())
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
fn from_ron<T: DeserializeOwned>(text: &str, reading: &Reading) -> ron::Result<T> {
    let value = read_watched(text, reading)?;
    if reading.has_ignored_item() {
        let items = items_of::<T>(text)?;
        if let Some(ignored) = items.iter().position(|item| item.is_ignored) {
            return Err(ron::Error::Message(unknown_field(&items, ignored)));
        }
    }
    Ok(value)
}

/// `value` was loaded from `text`.
fn check_holds_all<T: Serialize + DeserializeOwned>(value: &T, text: &str) -> Result<(), String> {
    let mut saved_again = String::new();
    let saving = to_ron(value, &mut saved_again);
    if saved_again == text {
        return Ok(());
    }
    // A type need not load what it saves. Then each field is a suspect.
    let kept = saving.ok().and_then(|()| items_of::<T>(&saved_again).ok());
    let trace = Trace::of(value, Order::Sorted);
    let is_read = |item| match read_watched::<T>(text, &Reading::spoiling(item)) {
        Ok(other) => Trace::of(&other, Order::Sorted) != trace,
        Err(_) => true,
    };
    let given = items_of::<T>(text).map_err(|error| error.to_string())?;
    check_nothing_lost(&given, &kept.unwrap_or_default(), &is_read)
}

fn items_of<T: DeserializeOwned>(text: &str) -> ron::Result<Vec<Item>> {
    let reading = Reading::with_items();
    read_watched::<T>(text, &reading)?;
    Ok(reading.into_items())
}

fn read_watched<T: DeserializeOwned>(text: &str, reading: &Reading) -> ron::Result<T> {
    let mut reader = ron::Deserializer::from_str(text).map_err(|error| error.code)?;
    let watched = Watched::new(&mut reader, reading);
    let value = T::deserialize(watched)?;
    reader.end()?;
    Ok(value)
}
