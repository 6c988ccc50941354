//! Writes and reads a location as text. Writing to a `String` cannot fail.

use std::fmt::Write;

use super::scanner::Scanner;
use crate::persist::locations::{FileNames, Size, fuse, is_moved, move_to};
use crate::schema::{Location, LocationKind, Result};

pub fn write_location(location: &Location, text: &mut String) {
    match location.kind() {
        LocationKind::Point => write_point(location, text),
        LocationKind::Range {
            end_line,
            end_column,
        } => {
            write_point(location, text);
            _ = write!(text, "-{end_line}:{end_column}");
        }
        LocationKind::CallSite { callee, caller } => {
            text.push_str("callsite(");
            write_location(callee, text);
            text.push_str(" at ");
            write_location(caller, text);
            text.push(')');
        }
        LocationKind::Fused(parts) => {
            let mut before = "fused(";
            for part in parts {
                text.push_str(before);
                write_location(part, text);
                before = ", ";
            }
            text.push(')');
        }
    }
    if is_moved(location) {
        text.push_str(" @ ");
        write_point(location, text);
    }
}

fn write_point(at: &Location, text: &mut String) {
    _ = write!(text, "{:?}:{}:{}", at.file, at.line, at.column);
}

pub fn read_location(input: &mut Scanner<'_>, files: &mut FileNames) -> Result<Location> {
    let size = Size::default();
    LocationParser { input, files, size }.location()
}

struct LocationParser<'a, 'b> {
    input: &'b mut Scanner<'a>,
    files: &'b mut FileNames,
    size: Size,
}

impl LocationParser<'_, '_> {
    fn location(&mut self) -> Result<Location> {
        let start = *self.input;
        let refuse = |cause| start.malformed(start.offset(), cause);
        let mut compound = if self.input.eat_word("callsite") {
            self.size.add_compound().map_err(refuse)?;
            self.call_site()?
        } else if self.input.eat_word("fused") {
            self.size.add_compound().map_err(refuse)?;
            fuse(self.parts()?).map_err(|cause| refuse(cause.to_owned()))?
        } else {
            self.size.add_point().map_err(refuse)?;
            return self.point_or_range();
        };
        if self.input.eat('@') {
            move_to(&mut compound, self.point()?);
        }
        Ok(compound)
    }

    fn call_site(&mut self) -> Result<Location> {
        self.input.expect('(')?;
        let callee = self.location()?;
        if !self.input.eat_word("at") {
            return Err(self.input.expected("`at`"));
        }
        let caller = self.location()?;
        self.input.expect(')')?;
        Ok(callee.inlined_at(caller))
    }

    fn parts(&mut self) -> Result<Vec<Location>> {
        self.input.expect('(')?;
        let mut parts = Vec::new();
        while !self.input.eat(')') {
            parts.push(self.location()?);
            self.input.end_item(')')?;
        }
        Ok(parts)
    }

    fn point_or_range(&mut self) -> Result<Location> {
        let start = self.point()?;
        if !self.input.eat('-') {
            return Ok(start);
        }
        let end = self.line_and_column()?;
        Ok(Location::range(start.file, (start.line, start.column), end))
    }

    fn point(&mut self) -> Result<Location> {
        let name = self.input.string("a file's name in quotes")?;
        self.input.expect(':')?;
        let (line, column) = self.line_and_column()?;
        Ok(Location::new(self.files.share(&name), line, column))
    }

    fn line_and_column(&mut self) -> Result<(u32, u32)> {
        let line = self.input.number("a line")?;
        self.input.expect(':')?;
        Ok((line, self.input.number("a column")?))
    }
}
