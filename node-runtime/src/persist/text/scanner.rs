//! The tokens of the text form.

use std::ops::Range;

use super::name_table::Name;
use crate::schema::{Error, ErrorKind, Result};

/// RON's own limit.
const MAX_NESTING: usize = 128;
/// How many characters of an unexpected word an error shows.
const MAX_SHOWN: usize = 40;

/// Whether a class, field or node name may have this character without quotes.
pub fn is_word(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '-')
    } else {
        !c.is_whitespace() && !c.is_control()
    }
}

/// A place in a text whose lines end in `\n`. Copy it to look ahead.
///
/// Each method skips the blanks and comments after its token, so `offset` is always where the next
/// one starts.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    offset: usize,
    /// Where the last token ended.
    end_of_last: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Scanner {
            text,
            offset: 0,
            end_of_last: 0,
        };
        scanner.advance(0);
        scanner
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Where a slice of the text starts.
    pub fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    #[inline]
    pub fn is_at(&self, symbol: char) -> bool {
        debug_assert!(symbol.is_ascii());
        self.text.as_bytes().get(self.offset) == Some(&(symbol as u8))
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// A comment that is closed has been skipped.
    fn is_at_open_comment(&self) -> bool {
        self.rest().starts_with("/*")
    }

    /// Takes a token of `len` bytes.
    #[inline]
    fn advance(&mut self, len: usize) -> &'a str {
        let (token, mut rest) = self.rest().split_at(len);
        self.end_of_last = self.offset + len;
        rest = rest.trim_ascii_start();
        let is_at_token = |byte: u8| byte.is_ascii_graphic() && byte != b'/';
        if !rest.bytes().next().is_some_and(is_at_token) {
            rest = after_comments(rest);
        }
        self.offset = self.text.len() - rest.len();
        token
    }

    /// Takes the symbol, if it is next.
    #[inline]
    pub fn eat(&mut self, symbol: char) -> bool {
        let is_next = self.is_at(symbol);
        if is_next {
            self.advance(symbol.len_utf8());
        }
        is_next
    }

    /// Takes the word, if it is next.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let after = self.rest().strip_prefix(word);
        let is_next = after.is_some_and(|after| !after.starts_with(is_word));
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    pub fn expect(&mut self, symbol: char) -> Result<()> {
        if !self.eat(symbol) {
            return Err(self.expected(&format!("`{symbol}`")));
        }
        Ok(())
    }

    /// Takes the comma after an item of a list, which the last one may lack.
    pub fn end_item(&mut self, close: char) -> Result<()> {
        if !self.eat(',') && !self.is_at(close) {
            return Err(self.expected(&format!("`,` or `{close}`")));
        }
        Ok(())
    }

    pub fn eat_any_word(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        // Most words end at a byte that tells so by itself.
        let plain = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count();
        let len = rest[plain..]
            .find(|c| !is_word(c))
            .map_or(rest.len(), |more| plain + more);
        (len > 0).then(|| self.advance(len))
    }

    /// Here and below, `what` is what an error says was expected.
    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        self.eat_any_word().ok_or_else(|| self.expected(what))
    }

    pub fn name(&mut self) -> Result<Name<'a>> {
        let offset = self.offset;
        if !self.eat('%') {
            return Err(self.expected("a node such as `%name`"));
        }
        let text = self.word("a name after `%`")?;
        Ok(Name { text, offset })
    }

    /// Unlike a word, it ends at a `-`, as in the range `3:5-3:10`.
    pub fn number(&mut self, what: &str) -> Result<u32> {
        let rest = self.rest();
        let len = rest.find(|c| !is_word(c) || c == '-').unwrap_or(rest.len());
        let number = rest[..len].parse().map_err(|_| self.expected(what))?;
        self.advance(len);
        Ok(number)
    }

    pub fn string(&mut self, what: &str) -> Result<String> {
        if !self.is_at('"') {
            return Err(self.expected(what));
        }
        let start = self.offset;
        let len = literal_len(self.rest()).ok_or_else(|| self.expected(what))?;
        let literal = self.advance(len);
        ron::from_str(literal).map_err(|error| self.malformed(start, error.code.to_string()))
    }

    /// Passes over one RON value, and returns its part of the text: all up to the next comma or
    /// closing bracket that is not nested or quoted.
    pub fn value(&mut self) -> Result<Range<usize>> {
        self.value_until("a value", |_| false)
    }

    /// `ends_before` is asked at each further token that is not nested.
    #[inline]
    fn value_until(
        &mut self,
        what: &str,
        ends_before: impl Fn(&Self) -> bool,
    ) -> Result<Range<usize>> {
        let mut span = self.offset..self.offset;
        let mut depth = 0;
        loop {
            if depth == 0 && !span.is_empty() && ends_before(self) {
                break;
            }
            let Some(next) = self.rest().chars().next() else {
                let message = "this value does not end; expected `,` or `)`";
                return Err(self.malformed(span.start, message));
            };
            match next {
                ',' | ')' | ']' | '}' if depth == 0 => break,
                // No value has these outside quotes, so something is missing before them.
                '%' | '=' | '@' if span.is_empty() => break,
                '%' | '=' | '@' => return Err(self.expected("`,` or `)`")),
                '/' if self.is_at_open_comment() => return Err(self.expected("a value")),
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            if depth > MAX_NESTING {
                let message = format!("a value nests at most {MAX_NESTING} deep");
                return Err(self.malformed(self.offset, message));
            }
            let len = self.value_token_len(next)?;
            span.end = self.offset + len;
            self.advance(len);
        }
        if span.is_empty() {
            return Err(self.expected(what));
        }
        Ok(span)
    }

    /// The length of the literal that starts with `next`, or else of that character.
    fn value_token_len(&self, next: char) -> Result<usize> {
        let rest = self.rest();
        match next {
            '"' | '\'' => {}
            ':' if rest.starts_with("::") => return Ok(2),
            'r' => {
                let after_hashes = rest[1..].trim_start_matches('#');
                if !after_hashes.starts_with('"') {
                    return Ok(rest.len() - after_hashes.len());
                }
            }
            _ => return Ok(next.len_utf8()),
        }
        literal_len(rest).ok_or_else(|| self.malformed(self.offset, "this quote is not closed"))
    }

    #[cold]
    pub fn error_at(&self, offset: usize, kind: ErrorKind, message: impl Into<String>) -> Error {
        let before = &self.text[..offset];
        let line_breaks = before.matches('\n').count();
        let line_start = before.rfind('\n').map_or(0, |index| index + 1);
        let column = before[line_start..].chars().count() + 1;
        Error::new(kind, message).at(line_breaks + 1, column)
    }

    /// An error for text that breaks the grammar.
    #[cold]
    pub fn malformed(&self, offset: usize, message: impl Into<String>) -> Error {
        self.error_at(offset, ErrorKind::Malformed, message)
    }

    /// An error for text that does not fit its class.
    #[cold]
    pub fn mismatch(&self, offset: usize, message: String) -> Error {
        self.error_at(offset, ErrorKind::ClassChanged, message)
    }

    /// An error for the next token.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        if self.is_at_open_comment() {
            return self.malformed(self.offset, "this comment is not closed");
        }
        let word = self.rest().chars().take_while(|&c| is_word(c));
        let word: String = word.take(MAX_SHOWN).collect();
        let found = match self.rest().chars().next() {
            None => "the end of the text".to_owned(),
            Some(symbol) if word.is_empty() => format!("`{}`", symbol.escape_debug()),
            Some(_) => format!("`{}`", word.escape_debug()),
        };
        self.malformed(self.offset, format!("expected {what}, found {found}"))
    }
}

/// For the text of functions, in which a line ends an instruction.
#[cfg(feature = "ssa")]
impl<'a> Scanner<'a> {
    pub fn end_of_last(&self) -> usize {
        self.end_of_last
    }

    /// Whether nothing stands between the last token and the next.
    pub fn is_attached(&self) -> bool {
        self.end_of_last == self.offset
    }

    pub fn is_on_new_line(&self) -> bool {
        let mut gap = self.text.as_bytes()[self.end_of_last..self.offset].iter();
        gap.any(|&byte| byte == b'\n')
    }

    pub fn word_or_string(&mut self, what: &str) -> Result<std::borrow::Cow<'a, str>> {
        match self.eat_any_word() {
            Some(word) => Ok(word.into()),
            None => Ok(self.string(what)?.into()),
        }
    }

    /// As `value`, but it also ends with its line, and before `:` or `{`.
    pub fn value_in_line(&mut self, what: &str) -> Result<Range<usize>> {
        if self.is_at_end() {
            return Err(self.expected(what));
        }
        self.value_until(what, |next| {
            let is_at_colon = next.is_at(':') && !next.rest().starts_with("::");
            is_at_colon || next.is_at('{') || next.is_at_end() || next.is_on_new_line()
        })
    }
}

#[inline(never)]
fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some(len) = comment_len(rest) {
        rest = rest[len..].trim_start();
    }
    rest
}

/// The length of the comment that starts `text`, if it is closed. As in RON, `/* */` nest.
#[inline]
fn comment_len(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let mut rest = text.strip_prefix("/*")?.as_bytes();
    let mut depth = 1usize;
    while depth > 0 {
        (depth, rest) = match rest {
            [b'/', b'*', after @ ..] => (depth + 1, after),
            [b'*', b'/', after @ ..] => (depth - 1, after),
            [_, after @ ..] => (depth, after),
            [] => return None,
        };
    }
    Some(text.len() - rest.len())
}

/// The length of the string, raw string or character that starts `text`, if it is closed.
fn literal_len(text: &str) -> Option<usize> {
    if let Some(after_r) = text.strip_prefix('r') {
        let (hashes, content) = after_r.split_once('"')?;
        let (_, after) = content.split_once(&format!("\"{hashes}"))?;
        return Some(text.len() - after.len());
    }
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    while let Some((index, byte)) = bytes.next() {
        if byte == quote {
            return Some(index + 1);
        }
        if byte == b'\\' {
            bytes.next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_ends_at_the_first_free_comma_or_bracket() {
        let values = [
            "[1, (2, 3)]",
            r#""a\", )""#,
            "','",
            r##"r#"a", )"#"##,
            "r#type",
        ];
        for value in values {
            let text = format!("{value} // a comment, )\n, next");
            assert_eq!(&text[Scanner::new(&text).value().unwrap()], value);
        }
    }

    #[test]
    fn columns_count_characters() {
        let text = "a\nb\nc\néé!";
        let error = Scanner::new(text).malformed(text.len() - 1, "");
        assert_eq!(error.line_and_column(), Some((4, 3)));
    }
}
