//! A start tag and its attributes.

use std::borrow::Cow;
use std::fmt::Write;

use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;
use quick_xml::events::attributes::Attribute;

use super::entities::Entities;
use super::escape::Escaped;
use crate::error::{Error, Result};
use crate::model::Markup;

/// How deep quick-xml follows entities in an attribute. Ours are expanded when they are declared.
const ENTITY_DEPTH: usize = 2;

pub struct Tag<'a> {
    pub start: &'a BytesStart<'a>,
    pub entities: &'a Entities,
}

impl<'a> Tag<'a> {
    #[inline]
    pub fn name(&self) -> &'a str {
        self.start.name().0
    }

    /// Shows each attribute's name and value to `visit`.
    #[inline]
    pub fn each_attribute(
        &self,
        mut visit: impl FnMut(&'a str, Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute
                .map_err(|error| Error::malformed(format!("in <{}>: {error}", self.name())))?;
            let name = attribute.key.0;
            if attribute.value.bytes().all(stands_for_itself) {
                visit(name, attribute.value)?;
            } else {
                visit(name, self.normalized(&attribute)?)?;
            }
        }
        Ok(())
    }

    fn normalized(&self, attribute: &Attribute<'a>) -> Result<Cow<'a, str>> {
        let resolve = |name: &str| self.entities.resolve(name);
        attribute
            .normalized_value_with(XmlVersion::Implicit1_0, ENTITY_DEPTH, resolve)
            .map_err(|error| self.entities.explain(error))
    }

    #[inline]
    pub fn optional(&self, name: &str) -> Result<Option<Cow<'a, str>>> {
        if let Some(value) = self.only_attribute(name) {
            return Ok(Some(value.into()));
        }
        let mut found = None;
        self.each_attribute(|key, value| {
            if key == name {
                found = Some(value);
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// The value, if the tag is exactly `<tag name='plain text'>`. Nearly every tag is, and the
    /// general parser would double their cost.
    #[inline]
    fn only_attribute(&self, name: &str) -> Option<&'a str> {
        let after_name = self
            .start
            .attributes_raw()
            .strip_prefix(' ')?
            .strip_prefix(name)?;
        let [b'=', quote @ (b'"' | b'\''), value @ .., last] = after_name.as_bytes() else {
            return None;
        };
        let is_plain = value
            .iter()
            .all(|byte| byte != quote && stands_for_itself(*byte));
        (last == quote && is_plain).then(|| &after_name[2..after_name.len() - 1])
    }

    #[inline]
    pub fn required(&self, name: &str) -> Result<Cow<'a, str>> {
        self.optional(name)?.ok_or_else(|| self.missing(name))
    }

    pub fn missing(&self, name: &str) -> Error {
        Error::malformed(format!("<{}> needs the attribute `{name}`", self.name()))
    }

    /// The name of the first attribute that is not one of `known`.
    pub fn first_attribute_besides(&self, known: &[&str]) -> Option<&'a str> {
        let mut attributes = self.start.attributes();
        let mut names = attributes.with_checks(false).flatten().map(|it| it.key.0);
        names.find(|name| !known.contains(name))
    }

    /// The start tag, written again.
    pub fn opening(&self) -> Result<Markup> {
        let mut markup = format!("<{}", self.name());
        self.each_attribute(|key, value| {
            _ = write!(markup, r#" {key}="{}""#, Escaped(value));
            Ok(())
        })?;
        Ok(markup + ">")
    }
}

/// Whether a byte of an attribute needs neither expanding nor normalizing.
#[inline]
fn stands_for_itself(byte: u8) -> bool {
    byte != b'&' && byte >= b' '
}
