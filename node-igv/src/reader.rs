//! Reads a dump of either format, a graph at a time.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use crate::error::{Error, ErrorKind, Result};
use crate::snapshot::{Record, Snapshot};
use crate::source::{Source, decompressed, peek};
use crate::{bgv, xml};

/// Gives the top-level graphs of a dump, one at a time, so that memory follows the largest graph.
///
/// It tells XML from BGV, and gzip from plain, by content. After an error it ends. A file that is cut short is no
/// error: it gives its complete graphs, and a [warning](Self::take_warnings).
pub struct Reader<'a> {
    parser: Parser<'a>,
    warnings: Vec<Error>,
    is_gzip_cut: Rc<Cell<bool>>,
    graphs: usize,
}

enum Parser<'a> {
    Xml(Box<xml::Parser<'a>>),
    Bgv(Box<bgv::Parser<'a>>),
    Done,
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
        let is_gzip_cut = Rc::<Cell<bool>>::default();
        let (start, stream) = peek(decompressed(Box::new(input), is_gzip_cut.clone())?, 256)?;
        let mut warnings = Vec::new();
        let parser = if start.is_empty() && !is_gzip_cut.get() {
            return Err(Error::malformed("the file is empty"));
        } else if start.len() < bgv::HEADER_LEN && start.iter().zip(bgv::MAGIC).all(|(a, b)| a == b)
        {
            warnings.push(Error::cut_short());
            Parser::Done
        } else if start.starts_with(bgv::MAGIC) {
            Parser::Bgv(Box::new(bgv::Parser::new(Source::new(stream))?))
        } else {
            Parser::Xml(Box::new(xml::Parser::new(&start, stream)?))
        };
        Ok(Reader {
            parser,
            warnings,
            is_gzip_cut,
            graphs: 0,
        })
    }

    /// Takes the warnings so far: of dangling edges, and at the end of a file that is cut short.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.warnings)
    }

    pub(crate) fn bgv_major_version(&self) -> Option<u8> {
        if let Parser::Bgv(parser) = &self.parser {
            Some(parser.major)
        } else {
            None
        }
    }

    pub(crate) fn next_record(&mut self) -> Result<Option<Record>> {
        let mut warnings = Vec::new();
        let mut result = match &mut self.parser {
            Parser::Xml(parser) => parser.next(&mut warnings),
            Parser::Bgv(parser) => parser.next(&mut warnings),
            Parser::Done => return Ok(None),
        };
        match &result {
            Ok(Some(Record::Graph(_))) => {
                self.warnings.extend(
                    warnings
                        .into_iter()
                        .map(|warning| warning.at(format_args!("graph {}", self.graphs))),
                );
                self.graphs += 1;
            }
            Ok(Some(_)) => {}
            Ok(None) | Err(_) => self.parser = Parser::Done,
        }
        if matches!(result, Ok(None)) && self.is_gzip_cut.get() {
            result = Err(Error::new(
                ErrorKind::CutShort,
                "the gzip data is cut short",
            ));
        }
        result.or_else(|error| {
            if error.kind() != ErrorKind::CutShort {
                return Err(error);
            }
            self.warnings.push(Error::new(
                error.kind(),
                format!("{error}; read {} complete graph(s)", self.graphs),
            ));
            Ok(None)
        })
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
