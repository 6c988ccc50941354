//! A [`Type`] as text: its value in RON, after as much of its Rust path as tells its kind.
//!
//! ```text
//! Pointer(Int)             the shortest that reads back in this program
//! Pointer(Scalar::Int)     as it is saved: always with the name of the struct or enum
//! Pointer(a::Scalar::Int)  if two kinds have that name, and both would read it
//! ```
//!
//! A type inside another meets serde with no way to pass on a context, so that is kept by thread.
//! While RON has the text, `a::b` is spelled `r#a.b`, which it takes for one name.

use std::cell::{Cell, RefCell};

use ron::ser::PrettyConfig;
use ron::value::RawValue;
use rustc_hash::FxHashMap;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::value::load_known_fields;
use crate::phase::spelling::{nearest, quoted_len};
use crate::schema::{Kind, RegisteredKind, Type, TypeCodec, TypeKind, Unread};

/// How many types may lie within each other.
const MAX_DEPTH: usize = 32;
const MAX_RECENT: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spelling {
    #[cfg_attr(not(feature = "ssa"), expect(dead_code))]
    Shortest,
    Saved,
}

thread_local! {
    /// How many types are being written or read, each within the one before.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static SPELLING: Cell<Spelling> = const { Cell::new(Spelling::Saved) };
    static WRITTEN: RefCell<FxHashMap<(Type, Spelling), String>> = RefCell::default();
    /// Each kind is tried at each depth, so without this the time could double with each.
    static READ: RefCell<FxHashMap<String, Result<Type, String>>> = RefCell::default();
    /// A file names few types, and those often. One inside another is not kept, as it has less room
    /// to nest.
    static RECENT: RefCell<FxHashMap<String, Type>> = RefCell::default();
}

/// One level of [`DEPTH`].
struct Level;

impl Level {
    fn enter() -> Result<Level, String> {
        if DEPTH.get() == MAX_DEPTH {
            return Err(format!("types nest at most {MAX_DEPTH} deep"));
        }
        DEPTH.set(DEPTH.get() + 1);
        Ok(Level)
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        if DEPTH.get() == 0 {
            READ.with_borrow_mut(FxHashMap::clear);
        }
    }
}

pub fn codec<T: TypeKind + Serialize + DeserializeOwned>() -> TypeCodec {
    TypeCodec {
        write: |ty| {
            let value: &T = ty.get().expect("it is its kind's codec");
            let config = PrettyConfig::new().depth_limit(0).struct_names(true);
            ron::ser::to_string_pretty(value, config).map_err(|error| error.to_string())
        },
        read: |text| match load_known_fields::<T>(text) {
            Ok(value) => Ok(value.into()),
            Err(error) => Err(why_unread(text, error)),
        },
    }
}

fn why_unread(text: &str, error: ron::Error) -> Unread {
    let first_word = &text[..word_length(text)];
    match error {
        ron::Error::NoSuchEnumVariant {
            expected, found, ..
        } if found == first_word => Unread::OtherName(expected.to_vec()),
        ron::Error::ExpectedDifferentStructName { expected, found } if found == first_word => {
            Unread::OtherName(vec![expected])
        }
        error => Unread::Cause(error.to_string()),
    }
}

/// The error is the cause.
pub fn write(ty: Type, spelling: Spelling) -> Result<String, String> {
    if let Some(text) = WRITTEN.with_borrow(|known| known.get(&(ty, spelling)).cloned()) {
        return Ok(text);
    }
    let kind = ty.kind();
    let Some(codec) = (kind.codec)() else {
        let name = kind.name;
        return Err(format!(
            "`{name}` lacks serde's `Serialize` and `Deserialize`"
        ));
    };
    SPELLING.set(spelling);
    let level = Level::enter()?;
    let value = from_ron_names(&(codec.write)(ty)?);
    drop(level);

    let path = path_of(kind);
    let fewest = usize::from(kind.is_enum && spelling == Spelling::Saved);
    for count in fewest..=path.len() {
        let segments = path[path.len() - count..].iter().copied();
        let text = Vec::from_iter(segments.chain([value.as_str()])).join("::");
        if read(&text) == Ok(ty) {
            WRITTEN.with_borrow_mut(|known| known.insert((ty, spelling), text.clone()));
            return Ok(text);
        }
    }
    Err(format!("the type `{value}` would not read back as itself"))
}

/// The value that the type holds, as a field of its kind would be saved.
#[cfg(feature = "ssa")]
pub fn value_of(ty: Type) -> Result<String, String> {
    let codec = (ty.kind().codec)().expect("it has been read");
    (codec.write)(ty)
}

/// The error is the cause.
pub fn read(text: &str) -> Result<Type, String> {
    if DEPTH.get() > 0 {
        return read_anew(text);
    }
    if let Some(ty) = RECENT.with_borrow(|recent| recent.get(text).copied()) {
        return Ok(ty);
    }
    let ty = read_anew(text)?;
    RECENT.with_borrow_mut(|recent| {
        if recent.len() == MAX_RECENT {
            recent.clear();
        }
        recent.insert(text.to_owned(), ty);
    });
    Ok(ty)
}

fn read_anew(text: &str) -> Result<Type, String> {
    let _level = Level::enter()?;
    if let Some(outcome) = READ.with_borrow(|known| known.get(text).cloned()) {
        return outcome;
    }
    let outcome = try_each_kind(text.trim());
    READ.with_borrow_mut(|known| known.insert(text.to_owned(), outcome.clone()));
    outcome
}

fn try_each_kind(text: &str) -> Result<Type, String> {
    let name_end = text.find(|c| !is_in_path(c)).unwrap_or(text.len());
    let value_start = text[..name_end].rfind("::").map_or(0, |at| at + 2);
    let qualifier: Vec<_> = text[..value_start].split_terminator("::").collect();
    let value = to_ron_names(&text[value_start..]);

    let mut readings = Vec::new();
    let mut causes = Vec::new();
    let mut names = Vec::new();
    for &RegisteredKind(kind) in inventory::iter::<RegisteredKind>() {
        let Some(codec) = (kind.codec)().filter(|_| path_of(kind).ends_with(&qualifier)) else {
            continue;
        };
        match (codec.read)(&value) {
            Ok(ty) => readings.push(ty),
            Err(Unread::Cause(cause)) => causes.push(cause),
            Err(Unread::OtherName(own)) => names.extend(own),
        }
    }
    match readings[..] {
        [ty] => Ok(ty),
        [] => Err(causes
            .into_iter()
            .min()
            .unwrap_or_else(|| no_such_type(text, names))),
        _ => {
            let path = |ty: &Type| format!("`{}::`", path_of(ty.kind()).join("::"));
            let mut paths: Vec<_> = readings.iter().map(path).collect();
            paths.sort();
            let paths = paths.join(" or ");
            Err(format!(
                "the type `{text}` is ambiguous; start it with the end of {paths}"
            ))
        }
    }
}

#[cold]
fn no_such_type(text: &str, mut names: Vec<&str>) -> String {
    let name = &text[..word_length(text)];
    names.sort_unstable();
    let unqualified = name.rsplit("::").next().unwrap_or(name);
    let near = nearest(unqualified, names.into_iter());
    let advice = near.map(|near| format!("; did you mean `{near}`?"));
    format!("no type is named `{name}`{}", advice.unwrap_or_default())
}

/// What may stand before a value. That of a struct starts with the struct's name already.
fn path_of(kind: &Kind) -> Vec<&'static str> {
    let own = kind.is_enum.then_some(kind.name);
    kind.module_path.split("::").chain(own).collect()
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == ':'
}

fn to_ron_names(text: &str) -> String {
    map_words(text, |word| {
        let is_path = word.contains("::");
        is_path.then(|| format!("r#{}", word.replace("::", ".")))
    })
}

fn from_ron_names(text: &str) -> String {
    map_words(text, |word| {
        let path = word.strip_prefix("r#").filter(|path| path.contains('.'))?;
        Some(path.replace('.', "::"))
    })
}

/// Offers `replace` each name or path outside strings and characters.
fn map_words(text: &str, replace: impl Fn(&str) -> Option<String>) -> String {
    let mut mapped = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' => quoted_len(rest),
            _ => word_length(rest).max(first.len_utf8()),
        };
        let (piece, later) = rest.split_at(length);
        let is_word = first.is_alphabetic() || first == '_';
        match replace(piece).filter(|_| is_word) {
            Some(replacement) => mapped.push_str(&replacement),
            None => mapped.push_str(piece),
        }
        rest = later;
    }
    mapped
}

fn word_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_#.".contains(c));
        match rest.strip_prefix("::") {
            Some(later) => rest = later,
            None => return text.len() - rest.len(),
        }
    }
}

/// A string such as `"Scalar::Int"`.
impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if DEPTH.get() == 0 {
            let text = write(*self, Spelling::Saved).map_err(ser::Error::custom)?;
            return serializer.serialize_str(&text);
        }
        let text = write(*self, SPELLING.get()).map_err(ser::Error::custom)?;
        let text = to_ron_names(&text);
        let raw = RawValue::from_ron(&text).map_err(ser::Error::custom)?;
        raw.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        let text = match DEPTH.get() {
            0 => String::deserialize(deserializer)?,
            _ => from_ron_names(Box::<RawValue>::deserialize(deserializer)?.get_ron()),
        };
        read(&text).map_err(de::Error::custom)
    }
}
