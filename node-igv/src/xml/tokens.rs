//! Our layer over quick-xml: element by element, within the limits, noting what is passed over.

use std::fmt::{Display, Write};

use quick_xml::events::Event;

use super::decode::{Decoded, declared_encoding};
use super::element::first_unknown_attribute;
use super::entities::{Entities, root_cause};
use super::escape::Escaped;
use super::tag::Tag;
use crate::budget::{Budget, cost};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Markup;
use crate::source::{Source, Stream};

/// After `child` has found an element, the caller must read it to its end: with `child` until there
/// are no more, or with `text`, `markup`, `close` or `skip`.
pub struct Tokens<'a> {
    reader: quick_xml::Reader<Source<Decoded<'a>>>,
    buffer: Vec<u8>,
    entities: Entities,
    depth: usize,
    /// The element just found was written `<empty/>`.
    is_empty: bool,
    /// Whether to look for unknown attributes, which takes a second pass over each tag.
    pub watches_attributes: bool,
    pub omission: Omission,
}

/// The first thing in the file that means nothing in a dump, and that a copy would so lack.
#[derive(Default)]
pub struct Omission(pub Option<Error>);

impl Omission {
    #[cold]
    fn note(&mut self, source: &Source<Decoded<'_>>, what: impl Display) {
        self.0.get_or_insert_with(|| {
            Error::unsupported(format!("line {}: {what} is not copied", source.line()))
        });
    }
}

impl<'a> Tokens<'a> {
    /// `start` is a copy of the stream's first bytes.
    pub fn new(start: &[u8], stream: Stream<'a>) -> Result<Self> {
        let encoding = declared_encoding(start)?;
        let (start, ..) = encoding.decode(start);
        let start = start.trim_start();
        if !start.is_empty() && !start.starts_with('<') {
            return Err(Error::malformed(
                "this is neither IGV XML, which starts with `<`, \
                 nor BGV, which starts with `BIGV`",
            ));
        }
        let source = Source::new(Decoded::new(stream, encoding));
        Ok(Tokens {
            reader: quick_xml::Reader::from_reader(source),
            buffer: Vec::new(),
            entities: Entities::default(),
            depth: 0,
            is_empty: false,
            watches_attributes: false,
            omission: Omission::default(),
        })
    }

    pub fn source(&mut self) -> &mut Source<Decoded<'a>> {
        self.reader.get_mut()
    }

    /// Notes that `what`, which has just been read, will be in no snapshot.
    pub fn omit(&mut self, what: &str) {
        self.omission.note(self.reader.get_ref(), what);
    }

    /// Shows the next start tag to `read`, or gives `None` at an end tag or the end of the file.
    /// Text before the tag goes to `text`, if that is given.
    #[inline(always)]
    fn next<T>(
        &mut self,
        mut text: Option<&mut String>,
        read: impl FnOnce(Tag<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        if std::mem::take(&mut self.is_empty) {
            return Ok(None);
        }
        self.reader.config_mut().trim_text_start = text.is_none();
        self.reader.get_mut().start_token();
        loop {
            self.buffer.clear();
            let event = match self.reader.read_event_into(&mut self.buffer) {
                Ok(event) => event,
                Err(error) => return Err(explain(&error, self.reader.get_ref(), &self.buffer)),
            };
            let source = self.reader.get_ref();
            match (&event, &mut text) {
                (Event::Start(start) | Event::Empty(start), _) => {
                    self.is_empty = matches!(event, Event::Empty(_));
                    self.depth += usize::from(!self.is_empty);
                    limits::NESTING.check(self.depth)?;
                    let entities = &self.entities;
                    let tag = Tag { start, entities };
                    limits::NAME_BYTES.check(tag.name().len())?;
                    // Where text is wanted, tags are carried whole or skipped whole.
                    if self.watches_attributes
                        && text.is_none()
                        && let Some(name) = first_unknown_attribute(&tag)
                    {
                        self.omission
                            .note(source, format_args!("the attribute `{name}`"));
                    }
                    return read(tag).map(Some);
                }
                (Event::End(_), _) => {
                    self.depth -= 1;
                    return Ok(None);
                }
                (Event::Eof, _) if self.depth == 0 => return Ok(None),
                (Event::Eof, _) => return Err(Error::cut_short()),
                (Event::Text(part), Some(text)) if !part.as_bytes().contains(&b'\r') => {
                    text.push_str(part);
                }
                (Event::Text(part), Some(text)) => text.push_str(&part.xml10_content()),
                (Event::CData(part), Some(text)) => text.push_str(&part.xml10_content()),
                (Event::GeneralRef(name), Some(text)) => self.entities.expand(name, text)?,
                (Event::Decl(_), _) => {}
                (Event::DocType(doctype), _) => {
                    self.entities.declare(doctype)?;
                    self.omission.note(source, "the DOCTYPE");
                }
                (Event::Comment(_), _) => self.omission.note(source, "a comment"),
                (Event::PI(_), _) => self.omission.note(source, "a processing instruction"),
                (_, None) => self.omission.note(source, "text between elements"),
            }
        }
    }

    /// Shows the next child of the open element to `read`, or consumes the element's end.
    #[inline]
    pub fn child<T>(&mut self, read: impl FnOnce(Tag<'_>) -> Result<T>) -> Result<Option<T>> {
        self.next(None, read)
    }

    /// Reads to the end of the open element, which should hold nothing more.
    #[inline]
    pub fn close(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_empty) {
            return Ok(());
        }
        while self.enter_child()? {
            self.skip()?;
        }
        Ok(())
    }

    /// Passes over the element just found, which is unknown or out of place.
    pub fn skip(&mut self) -> Result<()> {
        self.omit("an unknown element");
        let mut open = 1;
        while open > 0 {
            if self.enter_child()? {
                open += 1;
            } else {
                open -= 1;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn enter_child(&mut self) -> Result<bool> {
        Ok(self.child(|_| Ok(()))?.is_some())
    }

    /// Puts the open element's own text in `text`.
    #[inline]
    pub fn text(&mut self, text: &mut String) -> Result<()> {
        text.clear();
        while self.next(Some(text), |_| Ok(()))?.is_some() {
            limits::TOKEN_BYTES.check(text.len())?;
            self.skip()?;
        }
        limits::TOKEN_BYTES.check(text.len())
    }

    /// The whole open element, whose start tag was `opening`.
    pub fn markup(&mut self, opening: Markup, budget: &mut Budget) -> Result<Markup> {
        budget.spend(cost::text(opening.len()))?;
        let mut closings = vec![closing_tag(&opening)];
        let mut markup = opening;
        let mut text = String::new();
        while let Some(closing) = closings.last() {
            let len_before = markup.len();
            text.clear();
            let child = self.next(Some(&mut text), |tag| tag.opening())?;
            // Line by line, so that a listing keeps its line breaks readable.
            for (number, line) in text.split('\n').enumerate() {
                let separator = if number > 0 { "\n" } else { "" };
                _ = write!(markup, "{separator}{}", Escaped(line));
            }
            if let Some(opening) = child {
                markup.push_str(&opening);
                closings.push(closing_tag(&opening));
            } else {
                markup.push_str(closing);
                closings.pop();
            }
            // Twice, for the spare capacity of a string that grows.
            budget.spend(2 * (markup.len() - len_before))?;
        }
        markup.shrink_to_fit();
        Ok(markup)
    }
}

fn closing_tag(opening: &str) -> String {
    let name = opening[1..].split([' ', '>']).next().unwrap_or_default();
    format!("</{name}>")
}

/// Our error for quick-xml's, which arose inside `token`.
#[cold]
fn explain(error: &quick_xml::Error, source: &Source<Decoded<'_>>, token: &[u8]) -> Error {
    match error {
        quick_xml::Error::Io(error) => Error::from_io(error),
        _ if source.is_at_end() => unfinished(token, source.line()),
        _ => Error::malformed(root_cause(error)),
    }
}

/// The file ends inside `token`. That is a cut, unless a missing quote or bracket has swallowed the
/// rest.
fn unfinished(token: &[u8], last_line: u64) -> Error {
    let token = String::from_utf8_lossy(token);
    let inside = token.strip_prefix('<').unwrap_or(&token);
    let may_hold_tags = inside.starts_with(['!', '?']) && !inside.contains("</graph>");
    if may_hold_tags || !inside.contains('<') {
        return Error::cut_short();
    }
    let line = last_line - token.matches('\n').count() as u64;
    Error::malformed(format!(
        "the tag that starts on line {line} never ends; a quote or a bracket is missing"
    ))
}
