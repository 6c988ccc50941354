//! Reading functions from text.
//!
//! A function's nodes are first noted as the [loader](crate::persist) takes them, with their ids in
//! the order of the text, so that they may refer forwards. They then become a graph all at once.

mod build;
mod fields;
mod function;
mod regions;
mod values;

use std::any::type_name;
use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::function::FunctionReader;
use super::spelling::READY;
use crate::persist::names::codec_of;
use crate::persist::text::read::decode;
use crate::persist::text::scanner::Scanner;
use crate::phase::spelling::nearest;
use crate::registry;
use crate::schema::{Error, ErrorKind, Field, Location, NodeClass, Result};
use crate::ssa::Module;

/// Lines and columns are counted in 32 bits.
const MAX_BYTES: usize = u32::MAX as usize;
/// How many characters an error shows on each side of its place.
const MAX_SHOWN: usize = 60;

pub fn read(file: &str, bytes: &[u8]) -> Result<Module> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(ErrorKind::Malformed, "a text has at most 4 GiB"));
    }
    let text = decode(bytes)?;
    read_module(file, &text).map_err(|error| with_its_line(error, &text))
}

fn read_module(file: &str, text: &str) -> Result<Module> {
    let mut input = Scanner::new(text);
    let mut source = Source {
        text,
        file: file.into(),
        classes: FxHashMap::default(),
        counted: Place {
            offset: 0,
            line: 1,
            column: 1,
        },
    };
    let mut module = Module::new();
    while !input.is_at_end() {
        let start = input;
        let graph = FunctionReader::new(&mut input, &mut source).read()?;
        let added = module.add(graph);
        added.map_err(|error| start.error_at(start.offset(), error.kind(), error.to_string()))?;
    }
    Ok(module)
}

#[cold]
fn with_its_line(error: Error, text: &str) -> Error {
    let Some((line, column)) = error.line_and_column() else {
        return error;
    };
    let characters = text.split('\n').nth(line - 1).unwrap_or_default().chars();
    let skipped = (column - 1).saturating_sub(MAX_SHOWN);
    let shown = characters.skip(skipped).take(2 * MAX_SHOWN);
    let shown: String = shown
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    let margin = " ".repeat(column - 1 - skipped);
    error.followed_by(&format!("\n    {}\n    {margin}^", shown.trim_end()))
}

/// The whole text, and what all its functions share.
struct Source<'a> {
    text: &'a str,
    file: Arc<str>,
    /// Those named so far.
    classes: FxHashMap<Cow<'a, str>, &'static NodeClass>,
    /// How far lines and columns have been counted.
    counted: Place,
}

struct Place {
    offset: usize,
    line: u32,
    column: u32,
}

impl<'a> Source<'a> {
    /// Offsets must come in rising order.
    fn location(&mut self, offset: usize) -> Location {
        let place = &mut self.counted;
        let mut passed = &self.text[place.offset..offset];
        while let Some((_, next_line)) = passed.split_once('\n') {
            place.line += 1;
            place.column = 1;
            passed = next_line;
        }
        let characters = if passed.is_ascii() {
            passed.len()
        } else {
            passed.chars().count()
        };
        place.column += characters as u32;
        place.offset = offset;
        Location::new(self.file.clone(), place.line, place.column)
    }

    /// Reads the name of a class that can be loaded.
    fn class(&mut self, input: &mut Scanner<'a>, what: &str) -> Result<&'static NodeClass> {
        let offset = input.offset();
        let name = input.word_or_string(what)?;
        if let Some(&class) = self.classes.get(&name) {
            return Ok(class);
        }
        let at_name = |error: Error| input.error_at(offset, error.kind(), error.to_string());
        let class = find_class(&name).map_err(at_name)?;
        codec_of(class).map_err(at_name)?;
        self.classes.insert(name, class);
        Ok(class)
    }
}

fn find_class(name: &str) -> Result<&'static NodeClass> {
    let unknown = match registry::class(name) {
        Err(error) if error.kind() == ErrorKind::UnknownClass => error,
        found_or_ambiguous => return found_or_ambiguous,
    };
    if let Ok(ready) = registry::class(&format!("{READY}{name}")) {
        return Ok(ready);
    }
    let names = registry::classes().map(NodeClass::name);
    let Some(near) = nearest(name, names.map(|it| it.strip_prefix(READY).unwrap_or(it))) else {
        return Err(unknown);
    };
    let name = name.escape_debug();
    let message = format!("no class is named `{name}`; did you mean `{near}`?");
    Err(Error::new(ErrorKind::UnknownClass, message))
}

pub fn holds<T>(field: &Field) -> bool {
    field.type_name() == type_name::<T>()
}
