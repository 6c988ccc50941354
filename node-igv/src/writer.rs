//! Writes a dump of either format.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;
use crate::model::{Group, Record, Snapshot};
use crate::reader::Reader;
use crate::{bgv, xml};

/// Writes snapshots as one dump, without gzip. Each goes out whole, so the output needs no buffer.
pub struct Writer<W> {
    out: W,
    encoder: Encoder,
    buffer: Vec<u8>,
    /// The groups that are open in the output, the outermost first.
    open: Vec<Arc<Group>>,
    /// For snapshots that are in no group: IGV shows no graph outside one.
    default_group: Arc<Group>,
    first_loss: Option<Error>,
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
        Writer {
            out,
            encoder,
            buffer: Vec::new(),
            open: Vec::new(),
            default_group: Arc::new(Group::named("Graphs")),
            first_loss: None,
        }
    }

    pub(crate) fn output(&mut self) -> &mut W {
        &mut self.out
    }

    /// Puts the captured snapshots that follow in a new group, such as one for each compiled
    /// function.
    pub fn start_group(&mut self, name: impl Into<String>) {
        self.default_group = Arc::new(Group::named(name));
    }

    /// Writes one graph, inside the groups that it was read from.
    ///
    /// # Errors
    /// If writing fails, or [`Unsupported`](ErrorKind::Unsupported) if BGV cannot hold the graph:
    /// it has a negative id, or a node with over 65,534 properties. The dump is then unusable.
    pub fn write(&mut self, snapshot: &Snapshot) -> Result<()> {
        if snapshot.groups.is_empty() {
            let group = self.default_group.clone();
            self.enter(&[group])?;
        } else {
            self.enter(&snapshot.groups)?;
        }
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
        if let Encoder::Bgv(encoder) = &mut self.encoder
            && reader.is_bgv_version_8()
        {
            encoder.allow_many_properties();
        }
        reader.watch_for_omissions();
        while let Some(record) = reader.next_record()? {
            if matches!(record, Record::Open(_)) && self.is_in_default_group() {
                self.close_to(0)?;
            }
            self.record(&record)?;
        }
        if self.first_loss.is_none() {
            self.first_loss = self.loss_in_copy_of(reader);
        }
        Ok(())
    }

    /// The first thing that a [`copy`](Self::copy) could not carry over. If there is one, the
    /// output is no substitute for the input.
    pub fn first_loss(&self) -> Option<&Error> {
        self.first_loss.as_ref()
    }

    fn loss_in_copy_of(&self, reader: &Reader<'_>) -> Option<Error> {
        let format = match self.encoder {
            Encoder::Xml(_) => Format::Xml,
            Encoder::Bgv(_) => Format::Bgv,
        };
        // BGV's blocks are copied as they are, with all that is wrong in them.
        let is_kept =
            |warning: &Error| warning.kind() == ErrorKind::StaleBlocks && format == Format::Bgv;
        if let Some(warning) = reader.warnings().iter().find(|warning| !is_kept(warning)) {
            return Some(warning.clone());
        }
        if reader.format() != format {
            return Some(Error::unsupported(
                "neither format holds all that the other does",
            ));
        }
        reader.first_omission().cloned()
    }

    fn is_in_default_group(&self) -> bool {
        let outermost = self.open.first();
        outermost.is_some_and(|group| Arc::ptr_eq(group, &self.default_group))
    }

    /// Closes and opens groups until exactly `groups` are open.
    fn enter(&mut self, groups: &[Arc<Group>]) -> Result<()> {
        let pairs = self.open.iter().zip(groups);
        let shared = pairs.take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        self.close_to(shared)?;
        for group in &groups[shared..] {
            self.record(&Record::Open(group.clone()))?;
        }
        Ok(())
    }

    fn close_to(&mut self, depth: usize) -> Result<()> {
        while self.open.len() > depth {
            self.record(&Record::Close)?;
        }
        Ok(())
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        match record {
            Record::Graph(snapshot) => return self.write(snapshot),
            Record::Open(group) => self.open.push(group.clone()),
            // The reader was inside this group before the copy began.
            Record::Close if self.open.is_empty() => return Ok(()),
            Record::Close => _ = self.open.pop(),
            Record::Document(_) | Record::Addendum(_) => {}
        }
        match &mut self.encoder {
            Encoder::Xml(encoder) => encoder.record(&mut self.buffer, record),
            Encoder::Bgv(encoder) => encoder.record(&mut self.buffer, record)?,
        }
        self.flush()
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
        self.flush()?;
        Ok(self.out)
    }
}

impl<W> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
