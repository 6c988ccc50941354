//! The smallest parts of the binary form: numbers, strings and edges.
//!
//! ```text
//! number   seven bits a byte, low bits first; the high bit says that another byte follows
//! string   a number, then that many bytes
//! edge     empty   itself   1 ahead   1 back   2 ahead   2 back   ..
//!            0        1        2         3        4         5
//! ```

use crate::schema::{Error, ErrorKind, Result};

const MORE_FOLLOWS: u8 = 0x80;

#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
}

impl Output {
    #[inline]
    pub fn number(&mut self, mut value: u64) {
        while value >= MORE_FOLLOWS.into() {
            self.bytes.push(value as u8 | MORE_FOLLOWS);
            value >>= 7;
        }
        self.bytes.push(value as u8);
    }

    /// A count or an index.
    #[inline]
    pub fn size(&mut self, size: usize) {
        self.number(size as u64);
    }

    pub fn string(&mut self, string: impl AsRef<[u8]>) {
        let bytes = string.as_ref();
        self.size(bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    /// Takes how many nodes back the target is, or `None` for an empty slot.
    #[inline]
    pub fn edge(&mut self, distance: Option<i64>) {
        let Some(distance) = distance else {
            return self.number(0);
        };
        let zigzag = (distance << 1) ^ (distance >> 63);
        self.number(zigzag as u64 + 1);
    }
}

/// A place in a file. `offset` is never past the end of `bytes`.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        debug_assert!(offset <= bytes.len());
        Input { bytes, offset }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.offset
    }

    #[cold]
    pub fn malformed(&self, what: &str) -> Error {
        let message = format!("at byte {}: {what}", self.offset);
        Error::new(ErrorKind::Malformed, message)
    }

    /// A number of up to 63 bits.
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..63).step_by(7) {
            let Some(&byte) = self.bytes.get(self.offset) else {
                return Err(self.malformed("the file is cut short"));
            };
            self.offset += 1;
            value |= u64::from(byte & !MORE_FOLLOWS) << shift;
            if byte < MORE_FOLLOWS {
                return Ok(value);
            }
        }
        Err(self.malformed("a number is too long"))
    }

    /// An index among `len` things.
    #[inline]
    pub fn index(&mut self, len: usize, what: &str) -> Result<usize> {
        let index = self.number()?;
        if index >= len as u64 {
            return Err(self.malformed(&format!("there is no {what} {index}")));
        }
        Ok(index as usize)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.index(2, "flag")? == 1)
    }

    /// A count of things that take at least a byte each.
    #[inline]
    pub fn count(&mut self, what: &str) -> Result<usize> {
        let count = self.number()?;
        if count > self.remaining() as u64 || count >= u32::MAX.into() {
            let message = format!("{count} {what} cannot fit in the rest of the file");
            return Err(self.malformed(&message));
        }
        Ok(count as usize)
    }

    #[inline]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.count("bytes")?;
        let start = self.offset;
        self.offset += len;
        Ok(&self.bytes[start..self.offset])
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let bytes = self.bytes()?;
        str::from_utf8(bytes).map_err(|_| self.malformed("a string is not UTF-8"))
    }

    /// How many nodes back the target is, within ±2⁶², or `None` for an empty slot.
    #[inline]
    pub fn edge(&mut self) -> Result<Option<i64>> {
        let Some(zigzag) = self.number()?.checked_sub(1) else {
            return Ok(None);
        };
        let zigzag = zigzag as i64;
        Ok(Some((zigzag >> 1) ^ -(zigzag & 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_numbered_as_drawn() {
        let distances = [None, Some(0), Some(-1), Some(1), Some(-2), Some(64)];
        let mut out = Output::default();
        for distance in distances {
            out.edge(distance);
        }
        assert_eq!(out.bytes, [0, 1, 2, 3, 4, 0x81, 1]);
        let mut input = Input::new(&out.bytes, 0);
        assert_eq!(distances.map(|_| input.edge().unwrap()), distances);
    }

    #[test]
    fn nothing_is_read_past_the_end_or_past_63_bits() {
        let error = |bytes| Input::new(bytes, 0).string().unwrap_err().to_string();
        assert_eq!(error(&[0x80]), "at byte 1: the file is cut short");
        assert_eq!(error(&[0xff; 10]), "at byte 9: a number is too long");
        assert!(error(&[2, b'a']).contains("2 bytes cannot fit"));
    }
}
