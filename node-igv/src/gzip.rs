//! Decompresses gzip, within the limits.

use std::cell::Cell;
use std::io::{self, BufRead, Read};
use std::rc::Rc;

use flate2::bufread::GzDecoder;

use crate::error::{Error, Result};
use crate::limits;

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The `Take` only counts.
type Compressed<'a> = io::Take<Box<dyn BufRead + 'a>>;

/// Reads all members of a file. flate2's own reader for that refuses the zeros with which `tar`,
/// `dd` and some file systems pad one.
pub struct Gunzip<'a> {
    member: GzDecoder<Compressed<'a>>,
    produced: u64,
    is_cut: Rc<Cell<bool>>,
}

impl<'a> Gunzip<'a> {
    /// A stream that stops early just ends, and sets `is_cut`.
    pub fn new(stream: Box<dyn BufRead + 'a>, is_cut: Rc<Cell<bool>>) -> Self {
        Gunzip {
            member: GzDecoder::new(stream.take(u64::MAX)),
            produced: 0,
            is_cut,
        }
    }

    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let compressed = self.member.get_mut();
            skip_zeros(compressed)?;
            if compressed.fill_buf()?.is_empty() {
                return Ok(0);
            }
            let nothing: Box<dyn BufRead> = Box::new(io::empty());
            let rest = std::mem::replace(compressed, nothing.take(0));
            self.member = GzDecoder::new(rest);
        }
    }

    fn check_limits(&self) -> Result<()> {
        limits::FILE_BYTES.check(self.produced)?;
        if self.produced > limits::RATIO_GRACE {
            let consumed = u64::MAX - self.member.get_ref().limit();
            limits::RATIO.check(self.produced / consumed)?;
        }
        Ok(())
    }
}

fn skip_zeros(stream: &mut impl BufRead) -> io::Result<()> {
    loop {
        let bytes = stream.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(());
        }
        stream.consume(zeros);
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = match self.read_members(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.is_cut.set(true);
                0
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                let damaged = Error::malformed(format!("the gzip data is damaged: {error}"));
                return Err(io::Error::other(damaged));
            }
            result => result?,
        };
        self.produced += len as u64;
        self.check_limits().map_err(io::Error::other)?;
        Ok(len)
    }
}
