//! The dump that a command reads, with its progress bar and warnings.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use node_igv::{BlockSource, DumpSchedule, Error, ErrorKind, OutputFile, Reader, Snapshot};
use same_file::Handle;

use crate::text::Plain;
use crate::{Failure, named};

/// A smaller file is read before a bar could be seen.
const LONG_FILE: u64 = 1 << 20;
/// About half of a Graal dump's schedules are out of date, and that would drown the other warnings.
const MOST_STALE_WARNINGS: usize = 10;

pub struct Input {
    pub name: String,
    pub reader: Reader<'static>,
    /// Whether the stream is a pipe or a terminal, and so from no file that we could know of.
    is_piped: bool,
    progress: ProgressBar,
    graphs: usize,
    stale_warnings: usize,
}

/// A graph and what the reader had to say about it.
pub struct Entry {
    pub index: usize,
    pub snapshot: Snapshot,
    pub warnings: Vec<Error>,
}

/// When a command prints. A progress bar would garble what is printed on the same terminal.
#[derive(PartialEq)]
pub enum Printing {
    WhileReading,
    Afterwards,
}

impl Input {
    pub fn open(path: &Path, printing: Printing) -> Result<Self, Failure> {
        let is_standard_input = path == Path::new("-");
        let name = if is_standard_input {
            "standard input".to_owned()
        } else {
            path.display().to_string()
        };
        let stream: Box<dyn Read>;
        let handle;
        if is_standard_input {
            handle = Handle::stdin();
            stream = Box::new(io::stdin());
        } else {
            let file = File::open(path).map_err(|error| named(&name, error))?;
            handle = file.try_clone().and_then(Handle::from_file);
            stream = Box::new(file);
        }
        let len = handle.ok().as_ref().and_then(file_len);
        let progress = progress_bar(len.unwrap_or(0), printing)?;
        let reader =
            Reader::new(progress.wrap_read(stream)).map_err(|error| named(&name, error))?;
        Ok(Input {
            name,
            reader,
            is_piped: len.is_none(),
            progress,
            graphs: 0,
            stale_warnings: 0,
        })
    }

    /// Whether this input may have been piped from the file at `path`, as any dump of its format
    /// may.
    pub fn may_be_piped_from(&self, path: &Path) -> bool {
        if !self.is_piped || !path.is_file() || OutputFile::is_standard_output(path) {
            return false;
        }
        let Ok(mut other) = Reader::open(path) else {
            return false;
        };
        let is_dump = !matches!(other.next(), Some(Err(_)));
        is_dump && other.format() == self.reader.format()
    }

    /// The next graph. Its warnings are left to the caller; at the end, they stay in the reader.
    fn read(&mut self) -> Result<Option<Entry>, Failure> {
        let next = self.reader.next().transpose();
        let Some(snapshot) = next.map_err(|error| named(&self.name, error))? else {
            return Ok(None);
        };
        let index = self.graphs;
        self.graphs += 1;
        let warnings = self.reader.take_warnings();
        Ok(Some(Entry {
            index,
            snapshot,
            warnings,
        }))
    }

    /// The next graph, whose warnings have been printed.
    pub fn next(&mut self) -> Result<Option<Entry>, Failure> {
        let next = self.read()?;
        if let Some(entry) = &next {
            self.warn(&entry.warnings);
        }
        Ok(next)
    }

    /// Reads on to the graph with this index.
    pub fn seek(&mut self, wanted: usize) -> Result<Entry, Failure> {
        while let Some(mut entry) = self.read()? {
            if entry.index == wanted {
                self.warn(&entry.warnings);
                return Ok(entry);
            }
            // Only the blocks of a graph never carry over to the next.
            entry
                .warnings
                .retain(|warning| warning.kind() != ErrorKind::StaleBlocks);
            self.warn(&entry.warnings);
        }
        let count = self.graphs;
        let message = format!("there is no graph {wanted}: the file has {count}, counted from 0");
        Err(named(&self.name, message))
    }

    /// Schedules a graph, and prints what is amiss with that.
    pub fn schedule(&mut self, entry: &Entry, source: BlockSource) -> DumpSchedule {
        let schedule = entry.snapshot.schedule(source);
        for warning in &schedule.warnings {
            if self.is_worth_printing(warning) {
                self.print(&format!("graph {}: {warning}", entry.index));
            }
        }
        schedule
    }

    /// Prints and returns the warnings that came with no graph, such as that of a cut.
    pub fn last_warnings(&mut self) -> Vec<Error> {
        let warnings = self.reader.take_warnings();
        self.warn(&warnings);
        warnings
    }

    fn warn(&mut self, warnings: &[Error]) {
        for warning in warnings {
            if self.is_worth_printing(warning) {
                self.print(&warning.to_string());
            }
        }
    }

    fn is_worth_printing(&mut self, warning: &Error) -> bool {
        if warning.kind() != ErrorKind::StaleBlocks {
            return true;
        }
        self.stale_warnings += 1;
        self.stale_warnings <= MOST_STALE_WARNINGS
    }

    fn print(&self, warning: &str) {
        let line = format!("node-igv: warning: {}: {warning}", self.name);
        self.progress
            .suspend(|| _ = writeln!(io::stderr(), "{}", Plain(line)));
    }
}

/// However a command ends, no warning goes unsaid.
impl Drop for Input {
    fn drop(&mut self) {
        self.last_warnings();
        if self.stale_warnings > MOST_STALE_WARNINGS {
            let unprinted = self.stale_warnings - MOST_STALE_WARNINGS;
            self.print(&format!(
                "{unprinted} more warning(s) of blocks that are out of date"
            ));
        }
    }
}

/// `None` for a pipe or a terminal.
fn file_len(handle: &Handle) -> Option<u64> {
    let metadata = handle.as_file().metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}

/// The bar also hides itself unless standard error is a terminal.
fn progress_bar(len: u64, printing: Printing) -> Result<ProgressBar, Failure> {
    let would_garble = printing == Printing::WhileReading && io::stdout().is_terminal();
    if len < LONG_FILE || would_garble {
        return Ok(ProgressBar::hidden());
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(len).with_style(style);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
