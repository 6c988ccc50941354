//! Writes a dump of either format.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::reader::Reader;
use crate::snapshot::{Group, Record, Snapshot};
use crate::{bgv, xml};

/// A format that the Ideal Graph Visualizer opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// IGV's XML.
    Xml,
    /// Graal's binary format. It is written as version 7.0, which the most viewers read; a copy of version 8 stays 8.
    Bgv,
}

impl Format {
    /// The format of a file that ends in `.xml` or `.bgv`.
    ///
    /// # Errors
    /// [`Unsupported`](ErrorKind::Unsupported) for any other ending.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Format> {
        match path
            .as_ref()
            .extension()
            .map(|ending| ending.to_ascii_lowercase())
        {
            Some(ending) if ending == "xml" => Ok(Format::Xml),
            Some(ending) if ending == "bgv" => Ok(Format::Bgv),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                "the name must end in .xml or .bgv",
            )),
        }
    }
}

/// Writes snapshots as one dump, without gzip. Each goes out whole, so the output needs no buffer.
pub struct Writer<W> {
    out: W,
    encoder: Encoder,
    buffer: Vec<u8>,
    open: Vec<Arc<Group>>,
    /// For snapshots that are in no group: IGV shows no graph outside one.
    default_group: Arc<Group>,
}

enum Encoder {
    Xml(xml::Encoder),
    Bgv(bgv::Encoder),
}

impl<W: Write> Writer<W> {
    /// A writer that has written nothing yet.
    pub fn new(out: W, format: Format) -> Self {
        let encoder = match format {
            Format::Xml => Encoder::Xml(xml::Encoder::default()),
            Format::Bgv => Encoder::Bgv(bgv::Encoder::default()),
        };
        let default_group = Arc::new(Group {
            name: "Graphs".into(),
            ..Group::default()
        });
        Writer {
            out,
            encoder,
            buffer: Vec::new(),
            open: Vec::new(),
            default_group,
        }
    }

    /// Puts the captured snapshots that follow in a new group, such as one for each compiled function.
    pub fn start_group(&mut self, name: impl Into<String>) {
        self.default_group = Arc::new(Group {
            name: name.into(),
            ..Group::default()
        });
    }

    /// Writes one graph, inside the groups that it was read from.
    ///
    /// # Errors
    /// If writing fails, or [`Unsupported`](ErrorKind::Unsupported) if BGV cannot hold the graph: it has a negative
    /// id, or a node with over 65,534 properties. The dump is then unusable.
    pub fn write(&mut self, snapshot: &Snapshot) -> Result<()> {
        let groups = if snapshot.groups.is_empty() {
            vec![self.default_group.clone()]
        } else {
            snapshot.groups.clone()
        };
        let shared = self
            .open
            .iter()
            .zip(&groups)
            .take_while(|(a, b)| Arc::ptr_eq(a, b))
            .count();
        self.close_to(shared)?;
        groups[shared..]
            .iter()
            .try_for_each(|group| self.record(&Record::Open(group.clone())))?;
        match &mut self.encoder {
            Encoder::Xml(encoder) => encoder.graph(&mut self.buffer, snapshot),
            Encoder::Bgv(encoder) => encoder.graph(&mut self.buffer, snapshot)?,
        }
        self.flush()
    }

    /// Writes all that is left in `reader`, empty groups and the document's properties too.
    /// Within one format it keeps properties, groups and blocks.
    ///
    /// # Errors
    /// Those of the reader, and as [`write`](Self::write).
    pub fn copy(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        if let (Encoder::Bgv(encoder), Some(8)) = (&mut self.encoder, reader.bgv_major_version()) {
            encoder.allow_many_properties();
        }
        while let Some(record) = reader.next_record()? {
            if matches!(&record, Record::Open(_))
                && self
                    .open
                    .first()
                    .is_some_and(|it| Arc::ptr_eq(it, &self.default_group))
            {
                self.close_to(0)?;
            }
            self.record(&record)?;
        }
        Ok(())
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        match record {
            Record::Graph(snapshot) => return self.write(snapshot),
            Record::Open(group) => self.open.push(group.clone()),
            Record::Close if self.open.pop().is_none() => return Ok(()),
            Record::Close | Record::Document(_) | Record::Addendum(_) => {}
        }
        match &mut self.encoder {
            Encoder::Xml(encoder) => encoder.structure(&mut self.buffer, record),
            Encoder::Bgv(encoder) => encoder.structure(&mut self.buffer, record)?,
        }
        self.flush()
    }

    fn close_to(&mut self, depth: usize) -> Result<()> {
        (depth..self.open.len()).try_for_each(|_| self.record(&Record::Close))
    }

    fn flush(&mut self) -> Result<()> {
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(self.out.flush()?)
    }

    /// Ends the dump and returns the output. Without this the dump reads as cut short.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(mut self) -> Result<W> {
        self.close_to(0)?;
        match &mut self.encoder {
            Encoder::Xml(encoder) => encoder.finish(&mut self.buffer),
            Encoder::Bgv(encoder) => encoder.start(&mut self.buffer),
        }
        self.flush().map(|()| self.out)
    }
}

impl<W> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
