//! Names a data type as serde sees it, so that a retyped field is noticed.
//!
//! `type_name` would change with the compiler and with a move to another module. `serde-reflection` overflows the
//! stack on an enum whose first variant is recursive, which IR types often are.

use serde::de::value::{Error, MapAccessDeserializer, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor,
};

/// A data type's name in a binary file, such as `seq<(i64,Span)>`. A struct or enum is given by its name alone.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) text: String,
    /// The text tells the whole type, and no value is empty, so values are safe in a format without tags.
    pub(crate) is_plain: bool,
}

impl Shape {
    /// For a field that holds no saved data.
    pub const UNKNOWN: Shape = Shape {
        text: String::new(),
        is_plain: false,
    };

    /// To get past an enum takes a sample of it, so each attempt tries another variant. If none gives a sample,
    /// the text ends there.
    pub(crate) fn of<T: DeserializeOwned>() -> Shape {
        let mut text = String::new();
        for variant in 0..MAX_ATTEMPTS {
            let mut trace = Trace {
                text: String::new(),
                is_plain: true,
                depth: 0,
                steps: 0,
                variant,
            };
            if T::deserialize(Tracer(&mut trace)).is_ok() {
                return Shape {
                    text: trace.text,
                    is_plain: trace.is_plain,
                };
            }
            text = trace.text;
        }
        Shape {
            text,
            is_plain: false,
        }
    }
}

const MAX_ATTEMPTS: usize = 16;
/// These end a recursive type.
const MAX_DEPTH: usize = 8;
const MAX_STEPS: usize = 200;

struct Trace {
    text: String,
    is_plain: bool,
    /// How many structs and enums enclose the present value. Inside one, nothing is written.
    depth: usize,
    steps: usize,
    variant: usize,
}

impl Trace {
    fn write(&mut self, text: &str) {
        self.text.push_str(if self.depth == 0 { text } else { "" });
    }
}

/// Writes down what it is asked for, and answers with a sample.
struct Tracer<'a>(&'a mut Trace);

impl Tracer<'_> {
    fn enclose<T>(
        self,
        open: &str,
        close: &str,
        inside: impl FnOnce(&mut Trace) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.0.steps += 1;
        if self.0.steps > MAX_STEPS || self.0.depth > MAX_DEPTH {
            return Err(Error::custom("the type is recursive"));
        }
        self.0.write(open);
        let result = inside(self.0);
        self.0.write(close);
        result
    }

    fn named<T>(
        self,
        name: &str,
        inside: impl FnOnce(&mut Trace) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.enclose(name, "", |trace| {
            (trace.is_plain, trace.depth) = (false, trace.depth + 1);
            let result = inside(trace);
            trace.depth -= 1;
            result
        })
    }
}

macro_rules! samples {
    ($($method:ident $visit:ident $name:literal $sample:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.0.write($name);
            visitor.$visit($sample)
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

    serde::forward_to_deserialize_any!(ignored_any identifier);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        // A unit variant asks this way.
        self.named("any", |_| visitor.visit_unit())
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit_struct("()", visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.named(name, |_| visitor.visit_unit())
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.named(name, |trace| visitor.visit_newtype_struct(Tracer(trace)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.named(name, |trace| visitor.visit_seq(Elements(trace, len)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple_struct(name, fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.named(name, |trace| {
            let variant = variants.iter().cycle().nth(trace.variant).copied();
            visitor.visit_enum(MapAccessDeserializer::new(Variant(trace, variant)))
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("option<", ">", |trace| {
            if trace.depth > 0 {
                visitor.visit_none()
            } else {
                visitor.visit_some(Tracer(trace))
            }
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("seq<", ">", |trace| {
            visitor.visit_seq(Elements::unless_unwritten(trace, 1))
        })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.0.is_plain &= len > 0;
        self.enclose("(", ")", |trace| visitor.visit_seq(Elements(trace, len)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("map<", ">", |trace| {
            visitor.visit_map(Elements::unless_unwritten(trace, 2))
        })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// An enum's variant, as a map of one entry.
struct Variant<'a>(&'a mut Trace, Option<&'a str>);

impl<'de> MapAccess<'de> for Variant<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.1
            .take()
            .map(|name| seed.deserialize(StrDeserializer::new(name)))
            .transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(Tracer(self.0))
    }
}

/// With the number of elements still to come.
struct Elements<'a>(&'a mut Trace, usize);

impl<'a> Elements<'a> {
    fn unless_unwritten(trace: &'a mut Trace, count: usize) -> Self {
        let count = if trace.depth == 0 { count } else { 0 };
        Elements(trace, count)
    }
}

impl<'de> SeqAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some(remaining) = self.1.checked_sub(1) else {
            return Ok(None);
        };
        self.1 = remaining;
        let value = seed.deserialize(Tracer(self.0))?;
        self.0.write(if remaining > 0 { "," } else { "" });
        Ok(Some(value))
    }
}

impl<'de> MapAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next_element_seed(seed)?
            .ok_or_else(|| Error::custom("a value with no key"))
    }
}
