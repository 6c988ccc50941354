//! Turns XML in the encoding that it declares into UTF-8, and notes the bytes that are not valid in it.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;

use crate::error::{Error, Result, Tally};
use crate::source::{BUFFER_LEN, Stream, count_lines};

const REPLACEMENT: &str = "\u{fffd}";

/// The encoding that a file which begins with `start` declares. A byte order mark overrides it.
pub fn declared_encoding(start: &[u8]) -> Result<&'static Encoding> {
    match start {
        [0xff, 0xfe, 0, 0, ..]
        | [b'<', 0, 0, 0, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [0, 0, 0, b'<', ..] => {
            return Err(Error::unsupported(
                "UTF-32 cannot be read; save the file as UTF-8",
            ));
        }
        [b'<', 0, ..] => return Ok(UTF_16LE),
        [0, b'<', ..] => return Ok(UTF_16BE),
        _ => {}
    }
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(start).read_event() else {
        return Ok(UTF_8);
    };
    let Some(Ok(label)) = declaration.encoding() else {
        return Ok(UTF_8);
    };
    // encoding_rs takes ASCII for Windows-1252, in which no byte is invalid.
    if label.to_ascii_lowercase().ends_with("ascii") {
        return Ok(UTF_8);
    }
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        // A declaration that could be read as bytes is not UTF-16, whatever it says.
        Some(encoding) => Ok(encoding.output_encoding()),
        None => Err(Error::unsupported(format!(
            "line 1: unknown encoding `{label}`"
        ))),
    }
}

/// Reads as UTF-8, into buffers of `BUFFER_LEN`. C2 can write stray bytes, so an invalid sequence
/// is no error: it becomes U+FFFD.
pub struct Decoded<'a> {
    bytes: BufReader<Stream<'a>>,
    decoder: Decoder,
    has_ended: bool,
    line: u64,
    /// The last read stopped at an invalid sequence. It is counted at the next one, when the
    /// parser has got there, so that the warning goes to the right graph.
    is_at_invalid: bool,
    /// By line.
    invalid: Tally<u64>,
}

impl<'a> Decoded<'a> {
    pub fn new(stream: Stream<'a>, encoding: &'static Encoding) -> Self {
        Decoded {
            bytes: BufReader::with_capacity(BUFFER_LEN, stream),
            decoder: encoding.new_decoder(),
            has_ended: false,
            line: 1,
            is_at_invalid: false,
            invalid: Tally::default(),
        }
    }

    /// A warning of the invalid sequences since the last call, if there were any.
    pub fn take_warning(&mut self) -> Option<Error> {
        let invalid = std::mem::take(&mut self.invalid);
        Some(Error::malformed(format!(
            "line {}: bytes that are not valid {} were replaced by U+FFFD, in {} place(s) from \
             here on; a file in another encoding must declare it",
            invalid.first?,
            self.decoder.encoding().name(),
            invalid.count
        )))
    }
}

impl Read for Decoded<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        debug_assert_eq!(out.len(), BUFFER_LEN);
        loop {
            if std::mem::take(&mut self.is_at_invalid) {
                self.invalid.add(self.line);
                return REPLACEMENT.as_bytes().read(out);
            }
            if self.has_ended {
                return Ok(0);
            }
            let bytes = self.bytes.fill_buf()?;
            let is_last = bytes.is_empty();
            let (result, read, written) = self
                .decoder
                .decode_to_utf8_without_replacement(bytes, out, is_last);
            self.bytes.consume(read);
            self.line += count_lines(&out[..written]);
            self.is_at_invalid = matches!(result, DecoderResult::Malformed(..));
            self.has_ended = is_last && result == DecoderResult::InputEmpty;
            if written > 0 {
                return Ok(written);
            }
        }
    }
}
