//! Keeps any text as text in XML.

use std::fmt::{self, Display, Write};

/// Prints its content escaped for an attribute or an element. A character that XML forbids comes
/// out as `\u0001`.
pub struct Escaped<T>(pub T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(Escaper(f), "{}", self.0)
    }
}

struct Escaper<'a, 'f>(&'a mut fmt::Formatter<'f>);

impl Write for Escaper<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut done = 0;
        for (index, special) in text.char_indices().filter(|&(_, c)| is_special(c)) {
            self.0.write_str(&text[done..index])?;
            done = index + special.len_utf8();
            match special {
                '<' => self.0.write_str("&lt;")?,
                '>' => self.0.write_str("&gt;")?,
                '&' => self.0.write_str("&amp;")?,
                '"' => self.0.write_str("&quot;")?,
                '\t' | '\n' | '\r' => write!(self.0, "&#{};", u32::from(special))?,
                _ => write!(self.0, "\\u{:04x}", u32::from(special))?,
            }
        }
        self.0.write_str(&text[done..])
    }
}

fn is_special(c: char) -> bool {
    matches!(
        c,
        '\0'..' ' | '<' | '>' | '&' | '"' | '\u{fffe}' | '\u{ffff}'
    )
}
