//! Names a data type as serde sees it, so that a retyped field is noticed.
//!
//! The type is asked to load itself from a [`Tracer`], which writes down each request and answers
//! it with a sample. `type_name` would change with the compiler and with a move to another module.
//! `serde-reflection` overflows the stack on an enum whose first variant is recursive, which IR
//! types often are.

use serde::de::value::{Error, MapAccessDeserializer, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor,
};

use crate::schema::foreign_parts;

const MAX_ATTEMPTS: usize = 16;
// These two end a recursive type.
const MAX_DEPTH: usize = 8;
const MAX_STEPS: usize = 200;

/// What the binary form knows of a data type.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Such as `seq<(i64,Span)>`. A struct or enum is given by its name alone.
    pub(crate) text: String,
    /// The text tells the whole type and no value is empty, so values need no tags.
    pub(crate) is_plain: bool,
    /// The type is made of the standard library's alone, so no user's code saves or loads it.
    pub(crate) is_standard: bool,
}

impl Shape {
    const UNKNOWN: Shape = Shape {
        text: String::new(),
        is_plain: false,
        is_standard: false,
    };

    /// To get past an enum takes a sample of it, so each attempt tries another variant. If none
    /// gives a sample, the text ends there.
    pub(crate) fn of<T: DeserializeOwned>() -> Shape {
        let mut shape = Shape::UNKNOWN;
        shape.is_standard = foreign_parts(std::any::type_name::<T>()).next().is_none();
        for variant in 0..MAX_ATTEMPTS {
            let mut trace = Trace::new(variant);
            let sample = T::deserialize(Tracer(&mut trace));
            shape.text = trace.text;
            if sample.is_ok() {
                shape.is_plain = trace.is_plain;
                break;
            }
        }
        shape
    }
}

/// The state of one attempt.
struct Trace {
    text: String,
    is_plain: bool,
    /// How many structs and enums enclose the present value.
    depth: usize,
    steps: usize,
    /// Which variant of each enum is sampled.
    variant: usize,
}

impl Trace {
    fn new(variant: usize) -> Self {
        Trace {
            text: String::new(),
            is_plain: true,
            depth: 0,
            steps: 0,
            variant,
        }
    }

    /// Inside a struct or an enum nothing is written, and samples are as small as they can be.
    fn is_writing(&self) -> bool {
        self.depth == 0
    }

    fn write(&mut self, text: &str) {
        if self.is_writing() {
            self.text.push_str(text);
        }
    }
}

/// Writes down what it is asked for, and answers with a sample.
struct Tracer<'a>(&'a mut Trace);

impl Tracer<'_> {
    /// Traces a type that has parts.
    fn enclose<T>(
        self,
        open: &str,
        close: &str,
        inside: impl FnOnce(&mut Trace) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Tracer(trace) = self;
        trace.steps += 1;
        if trace.steps > MAX_STEPS || trace.depth > MAX_DEPTH {
            return Err(Error::custom("the type is recursive"));
        }
        trace.write(open);
        let sample = inside(trace);
        trace.write(close);
        sample
    }

    /// Traces a type that is written by its name alone.
    fn named<T>(
        self,
        name: &str,
        inside: impl FnOnce(&mut Trace) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.enclose(name, "", |trace| {
            trace.is_plain = false;
            trace.depth += 1;
            let sample = inside(trace);
            trace.depth -= 1;
            sample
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
        self.named(name, |trace| visitor.visit_seq(Elements::new(trace, len)))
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
            let name = variants.iter().cycle().nth(trace.variant).copied();
            visitor.visit_enum(MapAccessDeserializer::new(Variant { trace, name }))
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("option<", ">", |trace| {
            if trace.is_writing() {
                visitor.visit_some(Tracer(trace))
            } else {
                visitor.visit_none()
            }
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("seq<", ">", |trace| {
            visitor.visit_seq(Elements::if_writing(trace, 1))
        })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.0.is_plain &= len > 0;
        self.enclose("(", ")", |trace| {
            visitor.visit_seq(Elements::new(trace, len))
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enclose("map<", ">", |trace| {
            visitor.visit_map(Elements::if_writing(trace, 2))
        })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// An enum's variant, as a map of one entry.
struct Variant<'a> {
    trace: &'a mut Trace,
    /// Until it has been read.
    name: Option<&'a str>,
}

impl<'de> MapAccess<'de> for Variant<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        match self.name.take() {
            Some(name) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(Tracer(self.trace))
    }
}

/// The samples in a sequence or a tuple, or the key and the value in a map.
struct Elements<'a> {
    trace: &'a mut Trace,
    remaining: usize,
}

impl<'a> Elements<'a> {
    fn new(trace: &'a mut Trace, remaining: usize) -> Self {
        Elements { trace, remaining }
    }

    fn if_writing(trace: &'a mut Trace, count: usize) -> Self {
        let count = if trace.is_writing() { count } else { 0 };
        Elements::new(trace, count)
    }
}

impl<'de> SeqAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.remaining == 0 {
            return Ok(None);
        }
        self.remaining -= 1;
        let value = seed.deserialize(Tracer(self.trace))?;
        if self.remaining > 0 {
            self.trace.write(",");
        }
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

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashSet};
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_a_type_without_names_or_empty_values_is_plain() {
        let plain = Shape::of::<BTreeMap<(u8, char), Vec<Option<String>>>>();
        assert_eq!(plain.text, "map<(u8,char),seq<option<str>>>");
        assert!(plain.is_plain);

        let named = Shape::of::<(Duration, Result<u8, u8>, f32)>();
        assert_eq!(named.text, "(Duration,Result,f32)");
        assert!(!named.is_plain);
        assert!(!Shape::of::<Vec<[u8; 0]>>().is_plain);
    }

    #[test]
    fn one_foreign_part_makes_a_type_not_standard() {
        assert!(Shape::of::<HashSet<(String, [u8; 2])>>().is_standard);
        assert!(!Shape::of::<Vec<(u8, ron::Value)>>().is_standard);
    }
}
