//! Reads the text form.

use std::borrow::Cow;

use super::build::build;
use super::parser::parse;
use super::scanner::Scanner;
use crate::persist::{Loaded, is_binary};
use crate::registry::class_map::ClassMap;
use crate::schema::{Error, ErrorKind, Result};

/// Loads a graph from text: UTF-8, or UTF-16 with a byte order mark. Its classes are looked up in
/// `classes`.
///
/// Nodes may have any names and refer forwards. Fields may come in any order, and the first and
/// last lines may be left out together. Children may stand in braces after their parent, as
/// [`to_outline`](crate::persist::to_outline) writes them.
///
/// # Errors
/// As [`from_bytes`](crate::persist::from_bytes), each with its
/// [line and column](Error::line_and_column).
pub fn from_text(text: impl AsRef<[u8]>, classes: &ClassMap) -> Result<Loaded> {
    read(text.as_ref(), classes)
}

fn read(bytes: &[u8], classes: &ClassMap) -> Result<Loaded> {
    let text = decode(bytes)?;
    let input = Scanner::new(&text);
    let syntax = parse(input, classes)?;
    build(syntax, input)
}

/// The text, with `\n` at the ends of its lines.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if is_binary(bytes) {
        let message = "this is the binary form; read it with `from_bytes`";
        return Err(Error::new(ErrorKind::Malformed, message).at(1, 1));
    }
    let (mut text, encoding, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    // A line break within quotes, or after a comment in a value, must not depend on the editor.
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if is_garbled {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let encoding = encoding.name();
        let message = format!("this character is not {encoding}; save the text as UTF-8");
        return Err(Scanner::new(&text).malformed(offset, message));
    }
    Ok(text)
}
