//! Watches a value being loaded, and tells a [`Reading`].
//!
//! [`Watched`] wraps a deserializer, and in turn everything that serde passes to and from it.
//! `serde_ignored` finds dropped fields in the same way, but fails on a map with compound keys.

use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::reading::{Reading, Step};

/// As bytes that are no UTF-8, it is no value of nearly any type.
const NONSENSE: &[u8] = b"\xff";

/// What the wrapped thing reads of its item.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Value,
    /// A value whose fields go by position.
    Tuple,
    /// A key or a variant, whose type has yet to say what it wants.
    Key,
    /// A key that is a name if it is a string.
    Name,
}

/// Where a wrapped thing is in the value.
#[derive(Clone, Copy)]
struct Place<'a> {
    reading: &'a Reading,
    item: usize,
    role: Role,
}

impl<'a> Place<'a> {
    #[inline]
    fn watch<T>(self, inner: T) -> Watched<'a, T> {
        Watched { inner, place: self }
    }

    #[inline]
    fn with_role(self, role: Role) -> Self {
        Place { role, ..self }
    }

    /// Starts an item inside this one.
    #[inline]
    fn enter(self, step: Step, role: Role) -> Self {
        let item = self.reading.start_item(self.item, step);
        Place { item, role, ..self }
    }

    /// For a request that a struct makes for the name of a field.
    #[inline]
    fn naming(self) -> Self {
        match self.role {
            Role::Key => self.with_role(Role::Name),
            _ => self.with_role(Role::Value),
        }
    }

    fn note_string(self, text: &str) {
        match self.role {
            Role::Name => self.reading.note_name(self.item, text),
            _ => self.reading.note_string(self.item, text),
        }
    }
}

pub struct Watched<'a, T> {
    inner: T,
    place: Place<'a>,
}

impl<'a, D> Watched<'a, D> {
    pub fn new(deserializer: D, reading: &'a Reading) -> Self {
        let place = Place {
            reading,
            item: Reading::WHOLE,
            role: Role::Value,
        };
        place.watch(deserializer)
    }
}

macro_rules! forward_requests {
    ($($method:ident($($argument:ident: $type:ty),*) as $role:ident)*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, D::Error> {
            let visitor = self.place.with_role(Role::$role).watch(visitor);
            self.inner.$method($($argument,)* visitor)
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
        let Place {
            reading,
            item,
            role,
        } = self.place;
        reading.note_untyped(item);
        if role != Role::Key && reading.is_spoiled(item) {
            self.inner.deserialize_ignored_any(IgnoredAny)?;
            return visitor.visit_bytes(NONSENSE);
        }
        self.inner
            .deserialize_any(self.place.naming().watch(visitor))
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner
            .deserialize_identifier(self.place.naming().watch(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.place.reading.note_ignored(self.place.item);
        self.inner.deserialize_ignored_any(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.place.reading.note_collection();
        self.inner.deserialize_seq(self.place.watch(visitor))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.place.reading.note_collection();
        self.inner.deserialize_map(self.place.watch(visitor))
    }

    forward_leaf_requests! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_f32 deserialize_f64 deserialize_bool deserialize_char deserialize_unit
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
    }

    forward_requests! {
        deserialize_option() as Value
        deserialize_tuple(len: usize) as Tuple
        deserialize_unit_struct(name: &'static str) as Value
        deserialize_newtype_struct(name: &'static str) as Value
        deserialize_tuple_struct(name: &'static str, len: usize) as Tuple
        deserialize_struct(name: &'static str, fields: &'static [&'static str]) as Value
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) as Value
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
        self.place.note_string(text);
        self.inner.visit_str(text)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<V::Value, E> {
        self.place.note_string(text);
        self.inner.visit_borrowed_str(text)
    }

    fn visit_string<E: Error>(self, text: String) -> Result<V::Value, E> {
        self.place.note_string(&text);
        self.inner.visit_string(text)
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        let place = self.place.with_role(Role::Value);
        self.inner.visit_some(place.watch(content))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        let place = self.place.with_role(Role::Value);
        self.inner.visit_newtype_struct(place.watch(content))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, elements: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Elements {
            inner: elements,
            holder: self.place,
            position: 0,
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Entries {
            inner: entries,
            holder: self.place,
            entry: self.place,
        })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(self.place.watch(variant))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Watched<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.place.watch(deserializer))
    }
}

struct Elements<'a, A> {
    inner: A,
    holder: Place<'a>,
    position: usize,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Elements<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let is_tuple = self.holder.role == Role::Tuple;
        let step = if is_tuple {
            Step::Position(self.position)
        } else {
            Step::Element
        };
        self.position += 1;
        let place = self.holder.enter(step, Role::Value);
        let element = self.inner.next_element_seed(place.watch(seed))?;
        if element.is_none() {
            place.reading.cancel_last_item();
            if is_tuple {
                place.reading.note_short_tuple();
            }
        }
        Ok(element)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

struct Entries<'a, A> {
    inner: A,
    holder: Place<'a>,
    /// The one whose key was read last.
    entry: Place<'a>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let place = self.holder.enter(Step::Element, Role::Key);
        let key = self.inner.next_key_seed(place.watch(seed))?;
        match key {
            Some(_) => self.entry = place.with_role(Role::Value),
            None => place.reading.cancel_last_item(),
        }
        Ok(key)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(self.entry.watch(seed))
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
        let place = self.place.enter(Step::Element, Role::Key);
        let (name, content) = self.inner.variant_seed(place.watch(seed))?;
        Ok((name, place.with_role(Role::Value).watch(content)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Watched<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(self.place.watch(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, A::Error> {
        let place = self.place.with_role(Role::Tuple);
        self.inner.tuple_variant(len, place.watch(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, self.place.watch(visitor))
    }
}
