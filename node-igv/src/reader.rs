//! Reads a dump of either format, a graph at a time.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;
use crate::model::{Record, Snapshot};
use crate::source::{decompressed, peek};
use crate::{bgv, xml};

/// Enough for BGV's header and for XML's declaration.
const START_LEN: u64 = 256;

/// Gives the top-level graphs of a dump, one at a time, so that memory follows the largest graph.
///
/// It tells XML from BGV, and gzip from plain, by content. After an error it ends. A file that is
/// cut short is no error: it gives its complete graphs, and a [warning](Self::take_warnings).
pub struct Reader<'a> {
    parser: Parser<'a>,
    format: Format,
    has_ended: bool,
    warnings: Vec<Error>,
    is_gzip_cut: Rc<Cell<bool>>,
    graphs: usize,
}

enum Parser<'a> {
    Xml(Box<xml::Parser<'a>>),
    Bgv(Box<bgv::Parser<'a>>),
    /// The file ends before it could be parsed at all.
    None,
}

impl Reader<'static> {
    /// Opens a file.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if the file cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new(File::open(path)?)
    }
}

impl<'a> Reader<'a> {
    /// Reads from `input`, which needs no buffer of its own.
    ///
    /// # Errors
    /// If the input is empty, or starts as neither format does.
    pub fn new(input: impl Read + 'a) -> Result<Self> {
        let is_gzip_cut = Rc::new(Cell::new(false));
        let stream = decompressed(Box::new(input), is_gzip_cut.clone())?;
        let (start, stream) = peek(stream, START_LEN)?;
        if start.is_empty() && !is_gzip_cut.get() {
            return Err(Error::malformed("the file is empty"));
        }

        let is_bgv = start.starts_with(bgv::MAGIC) || bgv::MAGIC.starts_with(&start);
        let mut warnings = Vec::new();
        let parser = if !is_bgv {
            Parser::Xml(Box::new(xml::Parser::new(&start, stream)?))
        } else if start.len() >= bgv::HEADER_LEN {
            Parser::Bgv(Box::new(bgv::Parser::new(stream)?))
        } else {
            warnings.push(Error::cut_short());
            Parser::None
        };
        Ok(Reader {
            parser,
            format: if is_bgv { Format::Bgv } else { Format::Xml },
            has_ended: false,
            warnings,
            is_gzip_cut,
            graphs: 0,
        })
    }

    /// The format of the input.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Takes the warnings so far: of dangling edges, of blocks that do not match their graph, of
    /// text that is not valid in its encoding, and at the end of a file that is cut short.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.warnings)
    }

    pub(crate) fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    pub(crate) fn is_bgv_version_8(&self) -> bool {
        matches!(&self.parser, Parser::Bgv(parser) if parser.major_version() == 8)
    }

    /// Makes [`first_omission`](Self::first_omission) complete, which slows reading a little.
    pub(crate) fn watch_for_omissions(&mut self) {
        if let Parser::Xml(parser) = &mut self.parser {
            parser.watch_attributes();
        }
    }

    /// The first thing that was passed over because it means nothing in a dump, such as a comment.
    pub(crate) fn first_omission(&self) -> Option<&Error> {
        match &self.parser {
            Parser::Xml(parser) => parser.first_omission(),
            Parser::Bgv(parser) => parser.first_omission(),
            Parser::None => None,
        }
    }

    pub(crate) fn next_record(&mut self) -> Result<Option<Record>> {
        if self.has_ended {
            return Ok(None);
        }
        let result = self.parse_record();
        self.has_ended = !matches!(result, Ok(Some(_)));
        match result {
            Err(error) if error.kind() == ErrorKind::CutShort => {
                let message = format!("{error}; read {} complete graph(s)", self.graphs);
                self.warnings.push(Error::new(error.kind(), message));
                Ok(None)
            }
            result => result,
        }
    }

    fn parse_record(&mut self) -> Result<Option<Record>> {
        let mut warnings = Vec::new();
        let mut record = match &mut self.parser {
            Parser::Xml(parser) => parser.next(&mut warnings)?,
            Parser::Bgv(parser) => parser.next(&mut warnings)?,
            Parser::None => return Ok(None),
        };
        if let Some(Record::Graph(snapshot)) = &mut record {
            snapshot.follow_hints();
            warnings.extend(snapshot.block_faults());
            for warning in warnings {
                self.warnings
                    .push(warning.at(format_args!("graph {}", self.graphs)));
            }
            self.graphs += 1;
        } else {
            self.warnings.extend(warnings);
        }
        if record.is_none() && self.is_gzip_cut.get() {
            return Err(Error::new(
                ErrorKind::CutShort,
                "the gzip data is cut short",
            ));
        }
        Ok(record)
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Snapshot>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.next_record().transpose()? {
                Ok(Record::Graph(snapshot)) => return Some(Ok(*snapshot)),
                Ok(_) => {}
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("graphs", &self.graphs)
            .finish_non_exhaustive()
    }
}
