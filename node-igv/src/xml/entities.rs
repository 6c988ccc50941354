//! The entities that a document declares. No external one is ever fetched.

use std::cell::Cell;

use quick_xml::escape::{resolve_xml_entity, unescape_with};
use quick_xml::events::BytesRef;
use rustc_hash::FxHashMap;

use crate::budget::cost;
use crate::error::{Error, Result};
use crate::limits;

#[derive(Default)]
pub struct Entities {
    values: FxHashMap<String, String>,
    /// Of all declarations and expansions so far.
    bytes: Cell<u64>,
}

impl Entities {
    /// Takes the entities of a `DOCTYPE` that stand for plain text.
    pub fn declare(&mut self, doctype: &str) -> Result<()> {
        for declaration in doctype.split("<!ENTITY").skip(1) {
            let Some((name, escaped)) = name_and_text(declaration) else {
                continue;
            };
            let value = unescape_with(escaped, |name| self.resolve(name))
                .map_err(|error| self.explain(error))?
                .into_owned();
            self.count(cost::ITEM + name.len() + escaped.len());
            self.check_limit()?;
            self.values.entry(name.to_owned()).or_insert(value);
        }
        Ok(())
    }

    /// `None` for an unknown entity, and past the limit on expansion.
    pub fn resolve(&self, name: &str) -> Option<&str> {
        if let Some(standard) = resolve_xml_entity(name) {
            return Some(standard);
        }
        let value = self.values.get(name)?;
        self.count(value.len());
        self.check_limit().ok()?;
        Some(value)
    }

    /// Appends what `&reference;` stands for.
    pub fn expand(&self, reference: &BytesRef<'_>, text: &mut String) -> Result<()> {
        let character = reference.resolve_char_ref();
        if let Some(character) = character.map_err(|error| self.explain(error))? {
            text.push(character);
            return Ok(());
        }
        let name: &str = reference;
        let Some(value) = self.resolve(name) else {
            self.check_limit()?;
            return Err(Error::malformed(format!("unknown entity `&{name};`")));
        };
        text.push_str(value);
        Ok(())
    }

    /// To quick-xml, an entity past the limit looks unknown.
    pub fn explain(&self, error: impl std::error::Error) -> Error {
        match self.check_limit() {
            Err(exceeded) => exceeded,
            Ok(()) => Error::malformed(root_cause(&error)),
        }
    }

    fn count(&self, len: usize) {
        self.bytes.update(|bytes| bytes + len as u64);
    }

    fn check_limit(&self) -> Result<()> {
        limits::ENTITY_BYTES.check(self.bytes.get())
    }
}

/// Splits ` name 'text'>`. `None` for an external entity, or one that holds markup.
fn name_and_text(declaration: &str) -> Option<(&str, &str)> {
    let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
    let mut rest = rest.trim_start().chars();
    let quote = rest.next().filter(|c| matches!(c, '"' | '\''))?;
    let (text, _) = rest.as_str().split_once(quote)?;
    (!text.contains('<')).then_some((name, text))
}

/// quick-xml's own message is only a heading, such as "ill-formed XML".
pub fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
