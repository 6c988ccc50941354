//! The tokens of the text form.

use crate::schema::{Error, ErrorKind, Result};

/// Whether a class, field or node name may have this character without quotes.
pub fn is_word(c: char) -> bool {
    c.is_alphanumeric()
        || matches!(c, '_' | '.' | '$' | '-')
        || !c.is_ascii() && !c.is_whitespace() && !c.is_control()
}

/// Each method skips blanks and comments after its token, so `offset` is always where the next one starts.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Scanner { text, offset: 0 };
        scanner.advance(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn advance(&mut self, len: usize) -> &'a str {
        let (token, mut rest) = self.rest().split_at(len);
        rest = rest.trim_start();
        while rest.starts_with("//") {
            rest = rest
                .trim_start_matches(|c| c != '\n' && c != '\r')
                .trim_start();
        }
        self.offset = self.text.len() - rest.len();
        token
    }

    #[cold]
    pub fn error_at(&self, offset: usize, kind: ErrorKind, message: impl Into<String>) -> Error {
        let before = &self.text[..offset];
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        Error::new(kind, message).at(
            line,
            1 + before
                .chars()
                .rev()
                .take_while(|&c| c != '\n' && c != '\r')
                .count(),
        )
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let word: String = self
            .rest()
            .chars()
            .take_while(|&c| is_word(c))
            .take(40)
            .collect();
        let found = match self.rest().chars().next() {
            None => "the end of the text".to_owned(),
            Some(c) if word.is_empty() => format!("`{}`", c.escape_debug()),
            Some(_) => format!("`{word}`"),
        };
        self.error_at(
            self.offset,
            ErrorKind::Malformed,
            format!("expected {what}, found {found}"),
        )
    }

    pub fn eat(&mut self, symbol: char) -> bool {
        self.rest().starts_with(symbol) && !self.advance(symbol.len_utf8()).is_empty()
    }

    pub fn expect(&mut self, symbol: char) -> Result<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        match self
            .rest()
            .find(|c| !is_word(c))
            .unwrap_or(self.rest().len())
        {
            0 => Err(self.expected(what)),
            len => Ok(self.advance(len)),
        }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.rest()
            .strip_prefix(word)
            .is_some_and(|rest| !rest.starts_with(is_word))
            && !self.advance(word.len()).is_empty()
    }

    pub fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T> {
        let start = *self;
        self.word(what)?.parse().map_err(|_| start.expected(what))
    }

    pub fn string(&mut self, what: &str) -> Result<String> {
        let len = literal_len(self.rest())
            .filter(|_| self.rest().starts_with('"'))
            .ok_or_else(|| self.expected(what))?;
        let start = self.offset;
        ron::from_str(self.advance(len))
            .map_err(|error| self.error_at(start, ErrorKind::Malformed, error.code.to_string()))
    }

    /// One RON value, unparsed: all up to the next comma or closing bracket that is not nested or quoted.
    pub fn value(&mut self) -> Result<&'a str> {
        let (start, mut end, mut depth) = (self.offset, self.offset, 0usize);
        loop {
            let rest = self.rest();
            let len = match rest.chars().next() {
                None => {
                    return Err(self.error_at(
                        start,
                        ErrorKind::Malformed,
                        "this value does not end; expected `,` or `)`",
                    ));
                }
                Some(',' | ')' | ']' | '}') if depth == 0 => break,
                // No value has these outside quotes, so a bracket or a comma is missing before them.
                Some('%' | '=' | '@') => {
                    return Err(self.expected(if end == start {
                        "a value"
                    } else {
                        "`,` or `)`"
                    }));
                }
                Some('(' | '[' | '{') if depth == MAX_NESTING => {
                    return Err(self.error_at(
                        self.offset,
                        ErrorKind::Malformed,
                        format!("a value nests at most {MAX_NESTING} deep"),
                    ));
                }
                Some(c @ ('(' | '[' | '{' | ')' | ']' | '}')) => {
                    depth = if matches!(c, '(' | '[' | '{') {
                        depth + 1
                    } else {
                        depth - 1
                    };
                    1
                }
                Some(_) if opens_literal(rest) => literal_len(rest).ok_or_else(|| {
                    self.error_at(
                        self.offset,
                        ErrorKind::Malformed,
                        "this quote is not closed",
                    )
                })?,
                Some('r') => 1 + rest[1..].len() - rest[1..].trim_start_matches('#').len(),
                Some(c) => c.len_utf8(),
            };
            end = self.offset + len;
            self.advance(len);
        }
        if end == start {
            Err(self.expected("a value"))
        } else {
            Ok(&self.text[start..end])
        }
    }
}

/// RON's own limit.
const MAX_NESTING: usize = 128;

fn opens_literal(text: &str) -> bool {
    text.starts_with(['"', '\''])
        || text
            .strip_prefix('r')
            .is_some_and(|raw| raw.trim_start_matches('#').starts_with('"'))
}

/// The length of the string, raw string or character at the start of `text`.
fn literal_len(text: &str) -> Option<usize> {
    if let Some(raw) = text.strip_prefix('r') {
        let hashes = raw.len() - raw.trim_start_matches('#').len();
        let close = format!("\"{}", &raw[..hashes]);
        return Some(2 + hashes + raw.get(hashes + 1..)?.find(&close)? + close.len());
    }
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (index, byte) if byte == quote => return Some(index + 1),
            _ => {}
        }
    }
}
