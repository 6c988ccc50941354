//! How a file's table of classes describes a field.

use crate::persist::codec::ClassCodec;
use crate::schema::{Arity, Field};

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
    pub fn of(field: &Field, codec: ClassCodec) -> Self {
        if field.is_edge() {
            return Declaration {
                text: edge_text(field),
                encoding: Encoding::Postcard,
                is_trusted: true,
            };
        }
        let shape = (codec.shape)(field.index());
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
