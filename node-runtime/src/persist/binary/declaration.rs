//! How a file's table of classes describes a field.

use crate::persist::codec::{Codec, Content};
use crate::schema::{Arity, Field, Nesting};

/// How a data field's values are written. The file holds the number, which is 0 for an edge field.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Postcard = 0,
    Ron = 1,
}

impl Encoding {
    pub fn from_number(number: u64) -> Option<Encoding> {
        match number {
            0 => Some(Encoding::Postcard),
            1 => Some(Encoding::Ron),
            _ => None,
        }
    }
}

pub struct Declaration {
    /// The field's kind and type, as in `input [Value]` or `data seq<i64>`.
    pub text: String,
    pub encoding: Encoding,
    /// Its values are known to load as they were saved.
    pub is_trusted: bool,
}

impl Declaration {
    /// `field` is of the type that `codec` is for, and of its variant with this index.
    pub fn of(field: &Field, codec: Codec, variant: usize) -> Self {
        let Content::Data(shape) = (codec.content)(variant, field.index()) else {
            let text = match field.nesting() {
                Some(nesting) => format!("edges {}", nesting_text(nesting)),
                None => edge_text(field),
            };
            return Declaration {
                text,
                encoding: Encoding::Postcard,
                is_trusted: true,
            };
        };
        Declaration {
            text: format!("data {}", shape.text),
            encoding: if shape.is_plain {
                Encoding::Postcard
            } else {
                Encoding::Ron
            },
            is_trusted: shape.is_plain && shape.is_standard,
        }
    }
}

fn nesting_text(nesting: &Nesting) -> String {
    match *nesting {
        Nesting::Type(ty) => ty.name().to_owned(),
        Nesting::Optional(inner) => format!("{}?", nesting_text(inner)),
        Nesting::List(inner) => format!("[{}]", nesting_text(inner)),
        Nesting::Array(inner, len) => format!("[{}; {len}]", nesting_text(inner)),
    }
}

fn edge_text(field: &Field) -> String {
    let kind = field.kind();
    let target = field.target_name().unwrap_or("*");
    let optional = if field.is_optional() { "?" } else { "" };
    match field.arity() {
        Arity::One | Arity::Optional => format!("{kind} {target}{optional}"),
        Arity::List => format!("{kind} [{target}{optional}]"),
        Arity::Array(len) => format!("{kind} [{target}{optional}; {len}]"),
    }
}
