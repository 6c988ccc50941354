//! What the binary form's reader and writer share.

use crate::persist::codec::ClassCodec;
use crate::schema::{Arity, Field};

/// The high bit and the line ending show a file that was taken for text.
pub const MAGIC: &[u8; 8] = b"\x89NODES\r\n";

/// How a data field's values are written.
pub const POSTCARD: u64 = 0;
pub const RON: u64 = 1;

/// A field's kind and type as the file states them, and how its values are written.
pub fn declaration(field: &Field, codec: ClassCodec) -> (String, u64) {
    if !field.is_edge() {
        let shape = (codec.shape)(field.index());
        return (
            format!("data {}", shape.text),
            if shape.is_plain { POSTCARD } else { RON },
        );
    }
    let slot = format!(
        "{}{}",
        field.target_name().unwrap_or("*"),
        if field.is_optional() { "?" } else { "" }
    );
    let text = match field.arity() {
        Arity::One | Arity::Optional => format!("{} {slot}", field.kind()),
        Arity::List => format!("{} [{slot}]", field.kind()),
        Arity::Array(len) => format!("{} [{slot}; {len}]", field.kind()),
    };
    (text, POSTCARD)
}
