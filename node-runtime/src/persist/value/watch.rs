//! Watches a value being loaded, for fields that its type drops and for types that it guesses.
//!
//! [`Watched`] wraps a deserializer, and in turn everything that serde passes to and from it.
//! `serde_ignored` finds dropped fields in the same way, but fails on a map with compound keys.

use std::cell::{Cell, RefCell, RefMut};
use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

#[derive(Default)]
pub struct Observations {
    has_unknown_field: Cell<bool>,
    was_untyped: Cell<bool>,
    /// Only kept on request, since it takes time and only an error needs it.
    path: Option<RefCell<Path>>,
}

/// The fields and variants that lead to the present value. It stops at the first unknown field.
#[derive(Default)]
struct Path {
    names: Vec<String>,
    /// The next string is such a name.
    is_at_name: bool,
}

impl Observations {
    pub fn with_path() -> Self {
        Observations {
            path: Some(RefCell::default()),
            ..Observations::default()
        }
    }

    #[inline]
    pub fn watch<T>(&self, inner: T) -> Watched<'_, T> {
        Watched {
            inner,
            seen: self,
            path_len: self.open_path().map_or(0, |path| path.names.len()),
        }
    }

    /// Whether the text has a field that the type did not want.
    pub fn has_unknown_field(&self) -> bool {
        self.has_unknown_field.get()
    }

    /// Whether some part was read without saying which type is expected.
    pub fn was_untyped(&self) -> bool {
        self.was_untyped.get()
    }

    /// The path of the first unknown field, as in `span.column`.
    pub fn into_path(self) -> String {
        self.path.unwrap_or_default().into_inner().names.join(".")
    }

    /// The path, if it is kept and has not stopped.
    #[inline]
    fn open_path(&self) -> Option<RefMut<'_, Path>> {
        let path = self.path.as_ref()?;
        (!self.has_unknown_field()).then(|| path.borrow_mut())
    }

    #[inline]
    fn note_string(&self, text: &str) {
        if let Some(mut path) = self.open_path()
            && path.is_at_name
        {
            path.is_at_name = false;
            path.names.push(text.to_owned());
        }
    }
}

pub struct Watched<'a, T> {
    inner: T,
    seen: &'a Observations,
    /// The length of the path that leads here.
    path_len: usize,
}

impl<T> Watched<'_, T> {
    /// Takes the names within the previous element or entry off the path.
    fn start_item(&self) {
        if let Some(mut path) = self.seen.open_path() {
            path.names.truncate(self.path_len);
        }
    }
}

macro_rules! forward_requests {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, D::Error> {
            self.inner.$method($($argument,)* self.seen.watch(visitor))
        }
    )*};
}

/// These have no parts, so their visitors need no watching.
macro_rules! forward_leaf_requests {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method(visitor)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Watched<'_, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.seen.was_untyped.set(true);
        self.inner.deserialize_any(self.seen.watch(visitor))
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if let Some(mut path) = self.seen.open_path() {
            path.is_at_name = true;
        }
        self.inner.deserialize_identifier(self.seen.watch(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.seen.has_unknown_field.set(true);
        self.inner.deserialize_ignored_any(visitor)
    }

    forward_leaf_requests! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_f32 deserialize_f64 deserialize_bool deserialize_char deserialize_unit
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
    }

    forward_requests! {
        deserialize_option()
        deserialize_seq()
        deserialize_map()
        deserialize_tuple(len: usize)
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

macro_rules! forward_visits {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        fn $method<E: Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Watched<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    forward_visits! {
        visit_i8(value: i8)
        visit_i16(value: i16)
        visit_i32(value: i32)
        visit_i64(value: i64)
        visit_i128(value: i128)
        visit_u8(value: u8)
        visit_u16(value: u16)
        visit_u32(value: u32)
        visit_u64(value: u64)
        visit_u128(value: u128)
        visit_f32(value: f32)
        visit_f64(value: f64)
        visit_bool(value: bool)
        visit_char(value: char)
        visit_bytes(value: &[u8])
        visit_borrowed_bytes(value: &'de [u8])
        visit_byte_buf(value: Vec<u8>)
        visit_none()
        visit_unit()
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        self.seen.note_string(text);
        self.inner.visit_str(text)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<V::Value, E> {
        self.seen.note_string(text);
        self.inner.visit_borrowed_str(text)
    }

    fn visit_string<E: Error>(self, text: String) -> Result<V::Value, E> {
        self.seen.note_string(&text);
        self.inner.visit_string(text)
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.seen.watch(content))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(self.seen.watch(content))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, elements: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(self.seen.watch(elements))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(self.seen.watch(entries))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(self.seen.watch(variant))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Watched<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.seen.watch(deserializer))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Watched<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.start_item();
        self.inner.next_element_seed(self.seen.watch(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Watched<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.start_item();
        self.inner.next_key_seed(self.seen.watch(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(self.seen.watch(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Watched<'a, A> {
    type Error = A::Error;
    type Variant = Watched<'a, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, content) = self.inner.variant_seed(self.seen.watch(seed))?;
        Ok((name, self.seen.watch(content)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Watched<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(self.seen.watch(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.inner.tuple_variant(len, self.seen.watch(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, self.seen.watch(visitor))
    }
}
