//! Source text to tokens.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SyntaxError(pub Position, pub String);

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.0.line, self.0.column, self.1)
    }
}

/// A name, keyword, number or symbol. The last token is empty.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub position: Position,
}

impl Token<'_> {
    pub fn error<T>(&self, message: impl Into<String>) -> Result<T, SyntaxError> {
        Err(SyntaxError(self.position, message.into()))
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T, SyntaxError> {
        let found = if self.text.is_empty() {
            "the end of the file".to_owned()
        } else {
            format!("`{}`", self.text)
        };
        self.error(format!("expected {wanted}, found {found}"))
    }
}

pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut tokens, mut rest) = (Vec::new(), source);
    let (mut position, mut end) = (
        Position { line: 1, column: 1 },
        Position { line: 1, column: 1 },
    );
    while let Some(first) = rest.chars().next() {
        let (len, is_token) = match first {
            ' ' | '\t' | '\r' | '\n' => (1, false),
            '/' if rest.starts_with("//") => (rest.find(['\r', '\n']).unwrap_or(rest.len()), false),
            '=' | '!' | '<' | '>' if rest[1..].starts_with('=') => (2, true),
            _ if "=!<>+-*/(){};".contains(first) => (1, true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            char::REPLACEMENT_CHARACTER => {
                return Err(SyntaxError(position, "this is not UTF-8 text".into()));
            }
            _ => {
                return Err(SyntaxError(
                    position,
                    format!("unexpected character `{}`", first.escape_debug()),
                ));
            }
        };
        let text;
        (text, rest) = rest.split_at(len);
        tokens.extend(is_token.then_some(Token { text, position }));
        position.column += text.chars().count() as u32;
        end = if is_token { position } else { end };
        if first == '\n' || (first == '\r' && !rest.starts_with('\n')) {
            position = Position {
                line: position.line + 1,
                column: 1,
            };
        }
    }
    tokens.push(Token {
        text: "",
        position: end,
    });
    Ok(tokens)
}
