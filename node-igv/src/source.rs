//! Turns a file into plain bytes: decompressed, counted, and held to the limits.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

use crate::error::Result;
use crate::gzip::{self, Gunzip};
use crate::limits;

pub type Stream<'a> = Box<dyn Read + 'a>;

pub const BUFFER_LEN: usize = 1 << 16;

/// Up to `len` bytes from the start, and a stream that still has them.
pub fn peek(mut stream: Stream<'_>, len: u64) -> Result<(Vec<u8>, Stream<'_>)> {
    let mut start = Vec::new();
    stream.by_ref().take(len).read_to_end(&mut start)?;
    let whole = Cursor::new(start.clone()).chain(stream);
    Ok((start, Box::new(whole)))
}

/// Unzips if need be. A gzip stream that stops early just ends, and sets `is_cut`.
pub fn decompressed<'a>(stream: Stream<'a>, is_cut: Rc<Cell<bool>>) -> Result<Stream<'a>> {
    let (start, stream) = peek(stream, gzip::MAGIC.len() as u64)?;
    if start != gzip::MAGIC {
        return Ok(stream);
    }
    let buffered = Box::new(BufReader::with_capacity(BUFFER_LEN, stream));
    Ok(Box::new(Gunzip::new(buffered, is_cut)))
}

/// A buffer that knows its place in the stream, and stops a token or a graph that is too long.
///
/// ```text
/// earlier_bytes | consumed | unread | stale |
///               0          position filled  BUFFER_LEN
/// ```
///
/// Invariant: `position <= filled`. The limits are checked at each refill, so to within a buffer.
pub struct Source<R> {
    stream: R,
    buffer: Box<[u8]>,
    position: usize,
    filled: usize,
    earlier_bytes: u64,
    earlier_lines: u64,
    token_start: u64,
    graph_start: u64,
    is_at_end: bool,
}

impl<R: Read> Source<R> {
    pub fn new(stream: R) -> Self {
        Source {
            stream,
            buffer: vec![0; BUFFER_LEN].into(),
            position: 0,
            filled: 0,
            earlier_bytes: 0,
            earlier_lines: 0,
            token_start: 0,
            graph_start: 0,
            is_at_end: false,
        }
    }

    pub fn stream(&mut self) -> &mut R {
        &mut self.stream
    }

    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    #[inline]
    pub fn offset(&self) -> u64 {
        self.earlier_bytes + self.position as u64
    }

    /// From 1. It costs the consumed part of the buffer.
    pub fn line(&self) -> u64 {
        1 + self.earlier_lines + count_lines(&self.buffer[..self.position])
    }

    #[inline]
    pub fn start_token(&mut self) {
        self.token_start = self.offset();
    }

    pub fn start_graph(&mut self) {
        self.graph_start = self.offset();
    }

    fn check_limits(&self) -> Result<()> {
        limits::TOKEN_BYTES.check(self.offset() - self.token_start)?;
        limits::GRAPH_BYTES.check(self.offset() - self.graph_start)
    }

    #[inline(never)]
    fn refill(&mut self) -> io::Result<()> {
        self.earlier_lines += count_lines(&self.buffer[..self.filled]);
        self.earlier_bytes += self.filled as u64;
        self.position = 0;
        self.filled = 0;
        self.check_limits().map_err(io::Error::other)?;
        self.filled = loop {
            match self.stream.read(&mut self.buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        self.is_at_end = self.filled == 0;
        Ok(())
    }
}

pub fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

impl<R: Read> BufRead for Source<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position == self.filled {
            self.refill()?;
        }
        Ok(&self.buffer[self.position..self.filled])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.position += amount;
        debug_assert!(self.position <= self.filled);
    }
}

impl<R: Read> Read for Source<R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_place_is_kept_across_refills() {
        let text = "123456789\n".repeat(BUFFER_LEN);
        let mut source = Source::new(text.as_bytes());
        source.read_exact(&mut vec![0; 200_005]).unwrap();
        assert_eq!(source.offset(), 200_005);
        assert_eq!(source.line(), 20_001);
        assert!(!source.is_at_end());
    }
}
