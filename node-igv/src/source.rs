//! Turns a file into plain bytes: decompressed, counted, and held to the limits.

use std::cell::Cell;
use std::io::{self, BufRead, Cursor, Read};
use std::rc::Rc;

use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::limits;

pub type Stream<'a> = Box<dyn Read + 'a>;

/// Up to `len` bytes from the start, and a stream that still has them.
pub fn peek(mut stream: Stream<'_>, len: u64) -> Result<(Vec<u8>, Stream<'_>)> {
    let mut start = Vec::new();
    stream.by_ref().take(len).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// Unzips if need be. A gzip stream that stops early just ends, and sets `is_cut`.
pub fn decompressed<'a>(stream: Stream<'a>, is_cut: Rc<Cell<bool>>) -> Result<Stream<'a>> {
    let (start, stream) = peek(stream, 2)?;
    if start != [0x1f, 0x8b] {
        return Ok(stream);
    }
    Ok(Box::new(Gunzip {
        decoder: MultiGzDecoder::new(stream.take(u64::MAX)),
        produced: 0,
        is_cut,
    }))
}

struct Gunzip<'a> {
    /// The `Take` only counts.
    decoder: MultiGzDecoder<io::Take<Stream<'a>>>,
    produced: u64,
    is_cut: Rc<Cell<bool>>,
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = match self.decoder.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.is_cut.set(true);
                0
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                return Err(io::Error::other(Error::malformed(format!(
                    "the gzip data is damaged: {error}"
                ))));
            }
            result => result?,
        };
        self.produced += len as u64;
        let consumed = u64::MAX - self.decoder.get_ref().limit();
        let ratio = if self.produced > limits::RATIO_GRACE {
            self.produced / consumed
        } else {
            0
        };
        limits::FILE_BYTES
            .check(self.produced)
            .and(limits::RATIO.check(ratio))
            .map_err(io::Error::other)?;
        Ok(len)
    }
}

/// A buffer that knows its place in the stream, and stops a token or a graph that is too long.
pub struct Source<'a> {
    stream: Stream<'a>,
    buffer: Box<[u8]>,
    position: usize,
    filled: usize,
    /// Of the bytes before the buffer.
    earlier_bytes: u64,
    earlier_lines: u64,
    token_start: u64,
    graph_start: u64,
    pub is_at_end: bool,
}

impl<'a> Source<'a> {
    pub fn new(stream: Stream<'a>) -> Self {
        let (buffer, is_at_end) = (vec![0; 1 << 16].into(), false);
        Source {
            stream,
            buffer,
            position: 0,
            filled: 0,
            earlier_bytes: 0,
            earlier_lines: 0,
            token_start: 0,
            graph_start: 0,
            is_at_end,
        }
    }

    #[inline]
    pub fn offset(&self) -> u64 {
        self.earlier_bytes + self.position as u64
    }

    pub fn line(&self) -> u64 {
        1 + self.earlier_lines
            + memchr::memchr_iter(b'\n', &self.buffer[..self.position]).count() as u64
    }

    #[inline]
    pub fn start_token(&mut self) {
        self.token_start = self.offset();
    }

    pub fn start_graph(&mut self) {
        self.graph_start = self.offset();
    }

    #[inline(never)]
    fn refill(&mut self) -> io::Result<()> {
        (self.earlier_lines, self.earlier_bytes) = (self.line() - 1, self.offset());
        (self.position, self.filled) = (0, 0);
        let token = limits::TOKEN_BYTES.check(self.offset() - self.token_start);
        token
            .and(limits::GRAPH_BYTES.check(self.offset() - self.graph_start))
            .map_err(io::Error::other)?;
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

impl BufRead for Source<'_> {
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
    }
}

impl Read for Source<'_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
