//! Our layer over quick-xml: encodings, entities, limits and the place of an error.

use std::borrow::Cow;
use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::XmlVersion;
use quick_xml::escape::{resolve_xml_entity, unescape_with};
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use super::escape::Escaped;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::snapshot::Markup;
use crate::source::{Source, Stream};

/// Reads element by element. After `child` has found one, the caller must read it to its end: with `child` until
/// there are no more, or with `text`, `markup` or `skip`.
pub struct Tokens<'a> {
    reader: quick_xml::Reader<Source<'a>>,
    buffer: Vec<u8>,
    entities: Entities,
    depth: usize,
    /// The element just found was written `<empty/>`.
    is_empty: bool,
}

/// A start tag.
pub struct Tag<'a> {
    start: &'a BytesStart<'a>,
    entities: &'a Entities,
}

#[derive(Default)]
struct Entities {
    values: FxHashMap<String, String>,
    expanded: std::cell::Cell<u64>,
}

impl Entities {
    fn resolve(&self, name: &str) -> Option<&str> {
        resolve_xml_entity(name).or_else(|| {
            let value = self.values.get(name)?;
            self.expanded.set(self.expanded.get() + value.len() as u64);
            self.check().is_ok().then_some(value.as_str())
        })
    }

    fn check(&self) -> Result<()> {
        limits::ENTITY_BYTES.check(self.expanded.get())
    }

    fn explain(&self, error: impl std::error::Error) -> Error {
        self.check()
            .err()
            .unwrap_or_else(|| Error::malformed(root_cause(&error)))
    }

    /// Takes the entities of a `DOCTYPE` that stand for plain text. No external one is ever fetched.
    fn declare(&mut self, doctype: &str) -> Result<()> {
        for declaration in doctype.split("<!ENTITY").skip(1) {
            let Some((name, rest)) = declaration.trim_start().split_once(char::is_whitespace)
            else {
                continue;
            };
            let mut rest = rest.trim_start().chars();
            let Some(quote @ ('"' | '\'')) = rest.next() else {
                continue;
            };
            if let Some((value, _)) = rest
                .as_str()
                .split_once(quote)
                .filter(|(value, _)| !value.contains('<'))
            {
                let value = unescape_with(value, |name| self.resolve(name))
                    .map_err(|error| self.explain(error))?;
                self.values
                    .entry(name.to_owned())
                    .or_insert(value.into_owned());
            }
        }
        Ok(())
    }
}

impl<'a> Tag<'a> {
    #[inline]
    pub fn name(&self) -> &'a str {
        self.start.name().0
    }

    #[inline]
    pub fn each_attribute(
        &self,
        mut visit: impl FnMut(&'a str, Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute
                .map_err(|error| Error::malformed(format!("in <{}>: {error}", self.name())))?;
            let is_plain = attribute
                .value
                .bytes()
                .all(|byte| byte != b'&' && byte >= b' ');
            visit(
                attribute.key.0,
                if is_plain {
                    attribute.value
                } else {
                    self.normalized(&attribute)?
                },
            )?;
        }
        Ok(())
    }

    fn normalized(&self, attribute: &Attribute<'a>) -> Result<Cow<'a, str>> {
        let value = attribute.normalized_value_with(XmlVersion::Implicit1_0, 2, |name| {
            self.entities.resolve(name)
        });
        value.map_err(|error| self.entities.explain(error))
    }

    #[inline]
    pub fn optional(&self, name: &str) -> Result<Option<Cow<'a, str>>> {
        // Nearly every tag is `<p name='..'>` or `<node id='..'>`, and the general parser would double their cost.
        let only = self
            .start
            .attributes_raw()
            .strip_prefix(' ')
            .and_then(|rest| rest.strip_prefix(name))
            .map(str::as_bytes);
        if let Some([b'=', quote @ (b'"' | b'\''), value @ .., last]) = only
            && quote == last
            && value
                .iter()
                .all(|byte| byte != quote && *byte != b'&' && *byte >= b' ')
        {
            let raw = self.start.attributes_raw();
            return Ok(Some(raw[name.len() + 3..raw.len() - 1].into()));
        }
        let mut found = None;
        self.each_attribute(|key, value| {
            found = if key == name {
                Some(value)
            } else {
                found.take()
            };
            Ok(())
        })?;
        Ok(found)
    }

    #[inline]
    pub fn required(&self, name: &str) -> Result<Cow<'a, str>> {
        self.optional(name)?.ok_or_else(|| self.missing(name))
    }

    pub fn missing(&self, name: &str) -> Error {
        Error::malformed(format!("<{}> needs the attribute `{name}`", self.name()))
    }

    /// The start tag, written again.
    pub fn opening(&self) -> Result<Markup> {
        let mut markup = format!("<{}", self.name());
        self.each_attribute(|key, value| {
            write!(markup, r#" {key}="{}""#, Escaped(value)).or(Ok(()))
        })?;
        Ok(markup + ">")
    }
}

enum Token<T> {
    Start(T),
    End,
}

impl<'a> Tokens<'a> {
    pub fn new(start: &[u8], stream: Stream<'a>) -> Result<Self> {
        let encoding = declared_encoding(start)?;
        if encoding
            .decode(start)
            .0
            .trim_start()
            .chars()
            .next()
            .is_some_and(|first| first != '<')
        {
            return Err(Error::malformed(
                "this is neither IGV XML, which starts with `<`, nor BGV, which starts with `BIGV`",
            ));
        }
        // Decoding UTF-8 too replaces the stray bytes that C2 can write.
        let stream = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(stream, vec![0; 1 << 16])?;
        let reader = quick_xml::Reader::from_reader(Source::new(Box::new(stream)));
        Ok(Tokens {
            reader,
            buffer: Vec::new(),
            entities: Entities::default(),
            depth: 0,
            is_empty: false,
        })
    }

    pub fn source(&mut self) -> &mut Source<'a> {
        self.reader.get_mut()
    }

    /// The next tag. Text before it goes to `text`, if that is given. The end of the file ends the document.
    #[inline(always)]
    fn next<T>(
        &mut self,
        mut text: Option<&mut String>,
        read: impl FnOnce(Tag<'_>) -> Result<T>,
    ) -> Result<Token<T>> {
        if std::mem::take(&mut self.is_empty) {
            return Ok(Token::End);
        }
        self.reader.config_mut().trim_text_start = text.is_none();
        self.reader.get_mut().start_token();
        loop {
            self.buffer.clear();
            let event = match self.reader.read_event_into(&mut self.buffer) {
                Ok(event) => event,
                Err(quick_xml::Error::Io(error)) => return Err(Error::from_io(&error)),
                Err(_) if self.reader.get_ref().is_at_end => {
                    return Err(unfinished(&self.buffer, self.reader.get_ref().line()));
                }
                Err(error) => return Err(Error::malformed(root_cause(&error))),
            };
            match (&event, &mut text) {
                (Event::Start(start) | Event::Empty(start), _) => {
                    self.is_empty = matches!(event, Event::Empty(_));
                    self.depth += usize::from(!self.is_empty);
                    limits::NESTING.check(self.depth)?;
                    return read(Tag {
                        start,
                        entities: &self.entities,
                    })
                    .map(Token::Start);
                }
                (Event::End(_), _) => {
                    self.depth -= 1;
                    return Ok(Token::End);
                }
                (Event::Eof, _) => {
                    return if self.depth == 0 {
                        Ok(Token::End)
                    } else {
                        Err(Error::cut_short())
                    };
                }
                (Event::Text(part), Some(text)) if !part.as_bytes().contains(&b'\r') => {
                    text.push_str(part)
                }
                (Event::Text(part), Some(text)) => text.push_str(&part.xml10_content()),
                (Event::CData(part), Some(text)) => text.push_str(&part.xml10_content()),
                (Event::GeneralRef(name), Some(text)) => {
                    match name
                        .resolve_char_ref()
                        .map_err(|error| self.entities.explain(error))?
                    {
                        Some(character) => text.push(character),
                        None => text.push_str(self.entities.resolve(name).ok_or_else(|| {
                            self.entities.explain(Error::malformed(format!(
                                "unknown entity `&{};`",
                                &**name
                            )))
                        })?),
                    }
                }
                (Event::DocType(doctype), _) => self.entities.declare(doctype)?,
                _ => {}
            }
        }
    }

    /// Shows the next child of the open element to `read`, or consumes the element's end.
    #[inline]
    pub fn child<T>(&mut self, read: impl FnOnce(Tag<'_>) -> Result<T>) -> Result<Option<T>> {
        Ok(if let Token::Start(value) = self.next(None, read)? {
            Some(value)
        } else {
            None
        })
    }

    /// Skips the rest of the open element.
    #[inline]
    pub fn skip(&mut self) -> Result<()> {
        let mut open = usize::from(!std::mem::take(&mut self.is_empty));
        while open > 0 {
            open = if self.any_child()? {
                open + 1
            } else {
                open - 1
            };
        }
        Ok(())
    }

    #[inline(never)]
    fn any_child(&mut self) -> Result<bool> {
        self.child(|_| Ok(())).map(|child| child.is_some())
    }

    /// Puts the open element's own text in `text`.
    #[inline]
    pub fn text(&mut self, text: &mut String) -> Result<()> {
        text.clear();
        while let Token::Start(()) = self.next(Some(text), |_| Ok(()))? {
            self.skip()?;
        }
        Ok(())
    }

    /// The whole open element, whose start tag was `opening`.
    pub fn markup(&mut self, opening: Markup) -> Result<Markup> {
        let closing = |opening: &str| {
            format!(
                "</{}>",
                opening[1..].split([' ', '>']).next().unwrap_or_default()
            )
        };
        let (mut closings, mut markup, mut text) =
            (vec![closing(&opening)], opening, String::new());
        while !closings.is_empty() {
            let token = self.next(Some(&mut text), |tag| tag.opening())?;
            text.split('\n').enumerate().for_each(|(i, line)| {
                _ = write!(markup, "{}{}", if i > 0 { "\n" } else { "" }, Escaped(line))
            });
            text.clear();
            match token {
                Token::Start(opening) => {
                    closings.push(closing(&opening));
                    markup.push_str(&opening);
                }
                Token::End => markup.extend(closings.pop()),
            }
        }
        Ok(markup)
    }
}

/// A byte order mark overrides this.
fn declared_encoding(start: &[u8]) -> Result<&'static Encoding> {
    match start {
        [b'<', 0, ..] => return Ok(UTF_16LE),
        [0, b'<', ..] => return Ok(UTF_16BE),
        _ => {}
    }
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(start).read_event() else {
        return Ok(UTF_8);
    };
    let Some(Ok(label)) = declaration.encoding() else {
        return Ok(UTF_8);
    };
    // A declaration that could be read as bytes is not UTF-16, whatever it says.
    let encoding =
        Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding);
    encoding.ok_or_else(|| {
        Error::new(
            ErrorKind::Unsupported,
            format!("line 1: unknown encoding `{label}`"),
        )
    })
}

/// quick-xml's own message is only a heading, such as "ill-formed XML".
fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// The file ends inside `token`. That is a cut, unless a missing quote or bracket has swallowed the rest.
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
