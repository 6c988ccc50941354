//! Source text to tokens.

use std::fmt;

/// Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SyntaxError {
    position: Position,
    message: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position;
        write!(f, "{line}:{column}: {}", self.message)
    }
}

/// The text of the last token.
pub const END_OF_FILE: &str = "";

/// A name, keyword, number or symbol.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub position: Position,
}

impl Token<'_> {
    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError {
            position: self.position,
            message: message.into(),
        }
    }

    pub fn unexpected(&self, wanted: &str) -> SyntaxError {
        let found = match self.text {
            END_OF_FILE => "the end of the file".to_owned(),
            text => format!("`{text}`"),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }
}

pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let mut lexer = Lexer {
        rest: source,
        position: Position { line: 1, column: 1 },
    };
    let mut tokens = Vec::new();
    // An error at the end of the file points just past the last token, not at a later line.
    let mut end = lexer.position;
    while let Some(first) = lexer.rest.chars().next() {
        if matches!(first, ' ' | '\t') {
            lexer.take(1);
        } else if matches!(first, '\r' | '\n') {
            lexer.skip_line_break();
        } else if lexer.rest.starts_with("//") {
            lexer.take_while(|c| !matches!(c, '\r' | '\n'));
        } else {
            tokens.push(lexer.token(first)?);
            end = lexer.position;
        }
    }
    tokens.push(Token {
        text: END_OF_FILE,
        position: end,
    });
    Ok(tokens)
}

struct Lexer<'a> {
    rest: &'a str,
    /// Where `rest` starts.
    position: Position,
}

impl<'a> Lexer<'a> {
    fn token(&mut self, first: char) -> Result<Token<'a>, SyntaxError> {
        let position = self.position;
        let error = |message| Err(SyntaxError { position, message });
        let text = match first {
            '=' | '!' | '<' | '>' if self.rest[1..].starts_with('=') => self.take(2),
            _ if "=!<>+-*/(){};".contains(first) => self.take(1),
            _ if is_word(first) => self.take_while(is_word),
            char::REPLACEMENT_CHARACTER => return error("this is not UTF-8 text".to_owned()),
            _ => return error(format!("unexpected character `{}`", first.escape_debug())),
        };
        Ok(Token { text, position })
    }

    /// Takes `len` bytes of the present line.
    fn take(&mut self, len: usize) -> &'a str {
        let (text, rest) = self.rest.split_at(len);
        self.rest = rest;
        self.position.column += text.chars().count() as u32;
        text
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !is_wanted(c));
        self.take(end.unwrap_or(self.rest.len()))
    }

    fn skip_line_break(&mut self) {
        let len = if self.rest.starts_with("\r\n") { 2 } else { 1 };
        self.rest = &self.rest[len..];
        self.position.line += 1;
        self.position.column = 1;
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
