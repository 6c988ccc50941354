//! Records all that a value tells serde: types, names, variants and every bit of each number.
//!
//! ```text
//! Span { line: 3u8 }   is   Struct "Span"  Field "line"  U8 03  End
//! vec![Some(true)]     is   Seq  Some  Bool 01  End
//! ```
//!
//! Each step is a tag and then bytes of a fixed or stated length, so two values have one trace only
//! if they make the same calls.

use std::any::type_name;

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

/// What becomes of the order within sequences and maps.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Only a `HashSet` or a `HashMap` is sorted, as its copy has another order.
    Kept,
    /// For other collections that may have no order.
    Sorted,
}

pub struct Trace {
    bytes: Vec<u8>,
    order: Order,
    is_human_readable: bool,
    omitted_field: Option<&'static str>,
    has_flattened_part: bool,
}

enum Tag {
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    F32,
    F64,
    Char,
    Str,
    Bytes,
    None,
    Some,
    Unit,
    Seq,
    Tuple,
    Map,
    Struct,
    Variant,
    Field,
    End,
}

impl Trace {
    /// Takes a type's compact form, since a readable one may round, unless it has none.
    pub fn of(value: &impl Serialize, order: Order) -> Result<Trace, String> {
        let record = |is_human_readable| -> Result<Trace, Error> {
            let mut trace = Trace {
                bytes: Vec::with_capacity(256),
                order,
                is_human_readable,
                omitted_field: None,
                has_flattened_part: false,
            };
            value.serialize(&mut trace)?;
            Ok(trace)
        };
        let trace = record(false).or_else(|_| record(true));
        trace.map_err(|error| error.to_string())
    }

    /// The first field that a `skip_serializing_if` left out.
    pub fn omitted_field(&self) -> Option<&'static str> {
        self.omitted_field
    }

    pub fn has_flattened_part(&self) -> bool {
        self.has_flattened_part
    }

    #[inline]
    fn step(&mut self, tag: Tag, bytes: &[u8]) -> Result<(), Error> {
        self.bytes.push(tag as u8);
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn sized_step(&mut self, tag: Tag, bytes: &[u8]) -> Result<(), Error> {
        self.step(tag, &bytes.len().to_le_bytes())?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn collection(&mut self, tag: Tag) -> Result<Collection<'_>, Error> {
        self.step(tag, &[])?;
        Ok(Collection {
            is_sorted: self.order == Order::Sorted,
            trace: self,
            item_starts: Vec::new(),
        })
    }
}

impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

macro_rules! numbers {
    ($($method:ident($number:ty) as $tag:ident;)*) => {$(
        #[inline]
        fn $method(self, number: $number) -> Result<(), Error> {
            self.step(Tag::$tag, &number.to_le_bytes())
        }
    )*};
}

impl<'a> Serializer for &'a mut Trace {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Collection<'a>;
    type SerializeMap = Collection<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers! {
        serialize_i8(i8) as I8;
        serialize_i16(i16) as I16;
        serialize_i32(i32) as I32;
        serialize_i64(i64) as I64;
        serialize_i128(i128) as I128;
        serialize_u8(u8) as U8;
        serialize_u16(u16) as U16;
        serialize_u32(u32) as U32;
        serialize_u64(u64) as U64;
        serialize_u128(u128) as U128;
        serialize_f32(f32) as F32;
        serialize_f64(f64) as F64;
    }

    fn serialize_bool(self, value: bool) -> Result<(), Error> {
        self.step(Tag::Bool, &[value.into()])
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.step(Tag::Char, &u32::from(value).to_le_bytes())
    }

    fn serialize_str(self, value: &str) -> Result<(), Error> {
        self.sized_step(Tag::Str, value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.sized_step(Tag::Bytes, value)
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.step(Tag::None, &[])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.step(Tag::Some, &[])?;
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.step(Tag::Unit, &[])
    }

    #[inline]
    fn serialize_unit_struct(self, name: &str) -> Result<(), Error> {
        self.sized_step(Tag::Struct, name.as_bytes())?;
        self.step(Tag::End, &[])
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &str,
        value: &T,
    ) -> Result<(), Error> {
        self.sized_step(Tag::Struct, name.as_bytes())?;
        value.serialize(&mut *self)?;
        self.step(Tag::End, &[])
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Self, Error> {
        self.sized_step(Tag::Struct, name.as_bytes())?;
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, len: usize) -> Result<Self, Error> {
        self.serialize_tuple_struct(name, len)
    }

    // A variant is its enum's name and its index, and then a struct of the variant's name.

    #[inline]
    fn serialize_unit_variant(
        self,
        name: &str,
        index: u32,
        variant: &'static str,
    ) -> Result<(), Error> {
        start_variant(self, name, index)?.serialize_unit_struct(variant)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        start_variant(self, name, index)?.serialize_newtype_struct(variant, value)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        name: &str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self, Error> {
        start_variant(self, name, index)?.serialize_tuple_struct(variant, len)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        name: &str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self, Error> {
        start_variant(self, name, index)?.serialize_struct(variant, len)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.step(Tag::Tuple, &[])?;
        Ok(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Collection<'a>, Error> {
        self.collection(Tag::Seq)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Collection<'a>, Error> {
        // A struct with a `flatten` field poses as a map of unknown length.
        self.has_flattened_part |= len.is_none();
        self.collection(Tag::Map)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, elements: I) -> Result<(), Error> {
        let mut collection = self.collection(Tag::Seq)?;
        collection.is_sorted |= is_hashed(type_name::<I>());
        for element in elements {
            element.serialize(collection.start_item())?;
        }
        collection.close()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result<(), Error> {
        let mut collection = self.collection(Tag::Map)?;
        collection.is_sorted |= is_hashed(type_name::<I>());
        for (key, value) in entries {
            key.serialize(collection.start_item())?;
            value.serialize(&mut *collection.trace)?;
        }
        collection.close()
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

/// Serde shows a set just as it shows a list, so only the Rust name tells.
fn is_hashed(type_name: &str) -> bool {
    let (path, _) = type_name.split_once('<').unwrap_or_default();
    path.ends_with("::HashSet") || path.ends_with("::HashMap")
}

#[inline]
fn start_variant<'a>(trace: &'a mut Trace, name: &str, index: u32) -> Result<&'a mut Trace, Error> {
    trace.sized_step(Tag::Variant, name.as_bytes())?;
    trace.step(Tag::U32, &index.to_le_bytes())?;
    Ok(trace)
}

macro_rules! unnamed_fields {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for &mut Trace {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                value.serialize(&mut **self)
            }

            fn end(self) -> Result<(), Error> {
                self.step(Tag::End, &[])
            }
        }
    )*};
}

unnamed_fields!(
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! named_fields {
    ($($kind:ident),*) => {$(
        impl ser::$kind for &mut Trace {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                self.sized_step(Tag::Field, name.as_bytes())?;
                value.serialize(&mut **self)
            }

            fn skip_field(&mut self, name: &'static str) -> Result<(), Error> {
                self.omitted_field.get_or_insert(name);
                Ok(())
            }

            fn end(self) -> Result<(), Error> {
                self.step(Tag::End, &[])
            }
        }
    )*};
}

named_fields!(SerializeStruct, SerializeStructVariant);

/// An open sequence or map. An item is an element, or a key with its value.
pub struct Collection<'a> {
    trace: &'a mut Trace,
    is_sorted: bool,
    /// Where each item starts in the trace, if they are to be sorted.
    item_starts: Vec<usize>,
}

impl Collection<'_> {
    #[inline]
    fn start_item(&mut self) -> &mut Trace {
        if self.is_sorted {
            self.item_starts.push(self.trace.bytes.len());
        }
        self.trace
    }

    #[inline]
    fn close(mut self) -> Result<(), Error> {
        if self.item_starts.len() > 1 {
            self.sort_items();
        }
        self.trace.step(Tag::End, &[])
    }

    fn sort_items(&mut self) {
        let mut items = Vec::new();
        for &start in self.item_starts.iter().rev() {
            items.push(self.trace.bytes.drain(start..).collect::<Vec<_>>());
        }
        items.sort_unstable();
        for item in items {
            self.trace.bytes.extend(item);
        }
    }
}

impl ser::SerializeSeq for Collection<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, element: &T) -> Result<(), Error> {
        element.serialize(self.start_item())
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        key.serialize(self.start_item())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut *self.trace)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn agree(a: impl Serialize, b: impl Serialize, order: Order) -> bool {
        Trace::of(&a, order).unwrap() == Trace::of(&b, order).unwrap()
    }

    #[test]
    fn types_bits_and_boundaries_count() {
        assert!(agree(f64::NAN, f64::NAN, Order::Kept));
        assert!(!agree(0.0, -0.0, Order::Kept));
        assert!(!agree(5u32, 5i32, Order::Kept));
        assert!(!agree(("ab", "c"), ("a", "bc"), Order::Kept));
        assert!(!agree(Ok::<u8, u8>(1), Err::<u8, u8>(1), Order::Kept));
    }

    #[test]
    fn sorting_moves_whole_items_within_their_collection() {
        let lists = vec![vec![1, 2], vec![3]];
        assert!(!agree(&lists, vec![vec![3], vec![2, 1]], Order::Kept));
        assert!(agree(&lists, vec![vec![3], vec![2, 1]], Order::Sorted));
        assert!(!agree(&lists, vec![vec![1], vec![2, 3]], Order::Sorted));
        assert!(!agree((1, 2), (2, 1), Order::Sorted));

        let straight = BTreeMap::from([(1, 'a'), (2, 'b')]);
        let crossed = BTreeMap::from([(1, 'b'), (2, 'a')]);
        assert!(!agree(straight, crossed, Order::Sorted));
    }
}
