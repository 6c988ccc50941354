//! Dumps a compilation's graph after each phase.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use node_runtime::flow::{ControlFlow, Schedule, Scheduler};
use node_runtime::{Graph, Observer, PhaseResult, PhaseRun, Version};

use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;
use crate::model::Snapshot;
use crate::output_file::OutputFile;
use crate::report::HtmlReport;
use crate::writer::Writer;

/// An observer that records the graph at the start and after each phase, also one that fails:
/// `Context::new().observe(Dump::create("out.html")?)`.
///
/// XML and BGV are written as the phases run, so a crash loses nothing. HTML is written when the context is
/// finished or dropped.
pub struct Dump {
    path: PathBuf,
    sink: Option<Sink>,
    schedule: Option<Schedules>,
    only_changes: bool,
    last: Option<Version>,
}

type Schedules = Box<dyn Fn(&Graph) -> Option<Schedule> + Send>;

enum Sink {
    Viewer(Box<Writer<File>>),
    Page(Box<HtmlReport>, OutputFile),
}

impl Dump {
    /// Writes to `path`, whose ending picks the format: `.xml`, `.bgv` or `.html`.
    ///
    /// # Errors
    /// For another ending, or if the file cannot be made.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let sink = open(&path).map_err(|error| error.at(path.display()))?;
        Ok(Dump {
            path,
            sink: Some(sink),
            schedule: None,
            only_changes: false,
            last: None,
        })
    }

    /// Leaves out the phases after which the graph is as it was last dumped.
    #[must_use]
    pub fn only_changes(self) -> Self {
        Dump {
            only_changes: true,
            ..self
        }
    }

    /// Adds blocks to each graph that has an entry. The scheduler is made [lenient](Scheduler::lenient).
    #[must_use]
    pub fn with_blocks<F: ControlFlow + Send + 'static>(self, scheduler: Scheduler<F>) -> Self {
        let scheduler = scheduler.lenient(true);
        Dump {
            schedule: Some(Box::new(move |graph| scheduler.run(graph).ok())),
            ..self
        }
    }

    /// `run` is absent for the graph at the start.
    fn record(&mut self, graph: Option<&Graph>, run: Option<&PhaseRun<'_>>) -> Result<()> {
        let version = graph.map(Graph::version);
        let is_same = version.is_none() || self.last == version;
        self.last = version.or(self.last);
        let has_failed = run.is_some_and(|run| run.error.is_some());
        if is_same && self.only_changes && !has_failed {
            return Ok(());
        }
        let name = run.map_or("Start".to_owned(), |run| format!("After {}", run.name));
        let capture = |graph| {
            // The user's description may rely on what a failed phase has broken.
            let is_sound = self.schedule.is_some() && Graph::verify(graph).is_ok();
            let schedule = self
                .schedule
                .as_ref()
                .filter(|_| is_sound)
                .and_then(|schedule| schedule(graph));
            Snapshot::capture(name, graph, schedule.as_ref())
        };
        match &mut self.sink {
            Some(Sink::Viewer(writer)) => {
                graph.map_or(Ok(()), |graph| writer.write(&capture(graph)))
            }
            Some(Sink::Page(report, _)) => {
                report.add_run(run, graph.filter(|_| !is_same).map(capture));
                Ok(())
            }
            None => Ok(()),
        }
        .map_err(|error| error.at(self.path.display()))
    }
}

fn open(path: &Path) -> Result<Sink> {
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    if path.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm")
    }) {
        return Ok(Sink::Page(
            Box::new(HtmlReport::new(title)),
            OutputFile::create(path)?,
        ));
    }
    let format = Format::of_path(path).map_err(|_| {
        Error::new(
            ErrorKind::Unsupported,
            "the name must end in .xml, .bgv or .html",
        )
    })?;
    let mut writer = Writer::new(File::create(path)?, format);
    writer.start_group(title);
    Ok(Sink::Viewer(Box::new(writer)))
}

impl Observer for Dump {
    fn before(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        // Also a graph that was edited between two outermost phases, so that neither is blamed for it.
        if let Some(graph) = run
            .graph
            .filter(|graph| run.depth == 0 && self.last != Some(graph.version()))
        {
            self.record(Some(graph), None)?;
        }
        Ok(())
    }

    fn after(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        Ok(self.record(run.graph, Some(run))?)
    }

    fn finish(&mut self) -> PhaseResult {
        let result = match self.sink.take() {
            Some(Sink::Viewer(writer)) => writer.finish().map(drop),
            Some(Sink::Page(report, mut file)) => report
                .write(&mut file)
                .and_then(|()| file.commit())
                .map_err(Error::from),
            None => Ok(()),
        };
        Ok(result.map_err(|error| error.at(self.path.display()))?)
    }
}

impl fmt::Debug for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dump")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
