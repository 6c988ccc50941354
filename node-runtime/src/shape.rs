//! Names a data type as serde sees it, so that a retyped field is noticed.
//!
//! `type_name` would change with the compiler and with a move to another module. `serde-reflection` overflows the
//! stack on an enum whose first variant is recursive, which IR types often are.

use std::fmt::Write;

use serde::de::value::Error;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};

/// A data type's name in a binary file, such as `seq<(i64,str)>`.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) text: String,
    /// The text tells the whole type, and no value is empty, so values are safe in a format without tags.
    /// Otherwise the text stops at the first struct or enum.
    pub(crate) is_plain: bool,
}

impl Shape {
    /// For a field that holds no saved data.
    pub const UNKNOWN: Shape = Shape { text: String::new(), is_plain: false };

    pub(crate) fn of<T: DeserializeOwned>() -> Shape {
        let mut text = String::new();
        let is_plain = T::deserialize(Tracer(&mut text)).is_ok();
        Shape { text, is_plain }
    }
}

/// Writes down what it is asked for, and answers with a sample.
struct Tracer<'a>(&'a mut String);

/// Ends a type that is recursive without a name.
const MAX_TEXT: usize = 200;

impl Tracer<'_> {
    fn stop<T>(self, name: &str) -> Result<T, Error> {
        self.0.push_str(name);
        Err(Error::custom("not plain"))
    }

    fn enclose<T>(
        self,
        open: &str,
        close: &str,
        inside: impl FnOnce(Tracer<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.0.len() > MAX_TEXT {
            return self.stop("..");
        }
        self.0.push_str(open);
        let result = inside(Tracer(self.0));
        self.0.push_str(close);
        result
    }
}

macro_rules! samples {
    ($($method:ident $visit:ident $name:literal $sample:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.0.push_str($name);
            visitor.$visit($sample)
        }
    )*};
}

macro_rules! stops {
    ($($method:ident($($argument:ident: $ty:ty),*) $name:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* _: V) -> Result<V::Value, Error> {
            self.stop($name)
        }
    )*};
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Error;

    samples! {
        deserialize_bool visit_bool "bool" true;
        deserialize_i8 visit_i8 "i8" 1;
        deserialize_i16 visit_i16 "i16" 1;
        deserialize_i32 visit_i32 "i32" 1;
        deserialize_i64 visit_i64 "i64" 1;
        deserialize_i128 visit_i128 "i128" 1;
        deserialize_u8 visit_u8 "u8" 1;
        deserialize_u16 visit_u16 "u16" 1;
        deserialize_u32 visit_u32 "u32" 1;
        deserialize_u64 visit_u64 "u64" 1;
        deserialize_u128 visit_u128 "u128" 1;
        deserialize_f32 visit_f32 "f32" 1.0;
        deserialize_f64 visit_f64 "f64" 1.0;
        deserialize_char visit_char "char" 'a';
        deserialize_str visit_str "str" "a";
        deserialize_string visit_str "str" "a";
        deserialize_bytes visit_bytes "bytes" b"a";
        deserialize_byte_buf visit_bytes "bytes" b"a";
    }

    stops! {
        deserialize_any() "any";
        deserialize_ignored_any() "any";
        deserialize_identifier() "any";
        deserialize_unit() "()";
        deserialize_unit_struct(name: &'static str) name;
        deserialize_newtype_struct(name: &'static str) name;
        deserialize_tuple_struct(name: &'static str, _len: usize) name;
        deserialize_struct(name: &'static str, _fields: &'static [&'static str]) name;
        deserialize_enum(name: &'static str, _variants: &'static [&'static str]) name;
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("option<", ">", |inner| visitor.visit_some(inner))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("seq<", ">", |inner| visitor.visit_seq(Elements(inner.0, 1)))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        if len == 0 || len > 32 {
            _ = write!(self.0, "({len} items");
            return self.stop(")");
        }
        self.enclose("(", ")", |inner| visitor.visit_seq(Elements(inner.0, len)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("map<", ">", |inner| visitor.visit_map(Elements(inner.0, 2)))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// With the number of elements still to come.
struct Elements<'a>(&'a mut String, usize);

impl<'de> SeqAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some(remaining) = self.1.checked_sub(1) else { return Ok(None) };
        self.1 = remaining;
        let value = seed.deserialize(Tracer(self.0))?;
        self.0.push_str(if remaining > 0 { "," } else { "" });
        Ok(Some(value))
    }
}

impl<'de> MapAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next_element_seed(seed)?.ok_or_else(|| Error::custom("a value with no key"))
    }
}
