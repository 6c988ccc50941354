//! The dump that a command reads, with its progress bar and warnings.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use node_igv::{Reader, Snapshot};

use crate::Failure;
use crate::listing::Plain;

/// A smaller file is read before a bar could be seen.
const LONG_FILE: u64 = 1 << 20;

pub struct Input {
    pub name: String,
    pub reader: Reader<'static>,
    progress: ProgressBar,
    graphs: usize,
}

pub fn named(name: impl Display, error: impl Display) -> Failure {
    format!("{name}: {error}").into()
}

impl Input {
    /// `prints` says that the command prints while it reads, which a bar on the same terminal would garble.
    pub fn open(path: &Path, prints: bool) -> Result<Self, Failure> {
        let (name, stream, len): (_, Box<dyn Read>, _) = if path == Path::new("-") {
            ("standard input".to_owned(), Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path).map_err(|error| named(path.display(), error))?;
            let len = file.metadata().map_or(0, |metadata| metadata.len());
            (path.display().to_string(), Box::new(file), len)
        };
        // The bar hides itself unless standard error is a terminal.
        let is_wanted = len >= LONG_FILE && !(prints && io::stdout().is_terminal());
        let progress = if is_wanted {
            ProgressBar::new(len)
        } else {
            ProgressBar::hidden()
        };
        let progress = progress
            .with_style(ProgressStyle::with_template(
                "{wide_bar} {bytes}/{total_bytes}",
            )?)
            .with_finish(ProgressFinish::AndClear);
        let reader =
            Reader::new(progress.wrap_read(stream)).map_err(|error| named(&name, error))?;
        Ok(Input {
            name,
            reader,
            progress,
            graphs: 0,
        })
    }

    /// The next graph and its index.
    pub fn next(&mut self) -> Result<Option<(usize, Snapshot)>, Failure> {
        let next = self.reader.next().transpose();
        self.warn();
        let Some(snapshot) = next.map_err(|error| named(&self.name, error))? else {
            return Ok(None);
        };
        self.graphs += 1;
        Ok(Some((self.graphs - 1, snapshot)))
    }

    /// Reads on to the graph with this index.
    pub fn seek(&mut self, wanted: usize) -> Result<Snapshot, Failure> {
        while let Some((index, snapshot)) = self.next()? {
            if index == wanted {
                return Ok(snapshot);
            }
        }
        Err(named(
            &self.name,
            format!(
                "there is no graph {wanted}: the file has {}, counted from 0",
                self.graphs
            ),
        ))
    }

    /// Prints the new warnings, and returns whether there were any.
    pub fn warn(&mut self) -> bool {
        let warnings = self.reader.take_warnings();
        for warning in &warnings {
            self.progress.suspend(|| {
                _ = writeln!(
                    io::stderr(),
                    "node-igv: warning: {}",
                    Plain(named(&self.name, warning))
                )
            });
        }
        !warnings.is_empty()
    }
}
