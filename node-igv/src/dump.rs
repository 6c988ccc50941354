//! Dumps a compilation's graph after each phase.

use std::fmt;
use std::path::{Path, PathBuf};

use node_runtime::flow::{ControlFlow, Schedule, Scheduler};
use node_runtime::{Graph, Observer, PhaseResult, PhaseRun, Version};

use crate::error::{Error, Result};
use crate::format::Format;
use crate::model::Snapshot;
use crate::output::OutputFile;
use crate::report::PhaseReport;
use crate::writer::Writer;

/// An observer that records the graph at the start and after each phase, also one that fails:
/// `Context::new().observe(Dump::create("out.html")?)`.
///
/// XML and BGV are written as the phases run, so a crash loses nothing. HTML is written when the
/// context is finished or dropped. Nothing is written unless a phase starts, so a run that fails
/// before its first phase leaves an earlier file alone.
pub struct Dump {
    path: PathBuf,
    /// Gone once the dump is finished.
    sink: Option<Sink>,
    schedule: Option<Schedules>,
    only_changes: bool,
    has_seen_phase: bool,
    last_recorded: Option<Version>,
}

type Schedules = Box<dyn Fn(&Graph) -> Option<Schedule> + Send>;

enum Sink {
    Viewer(Box<Writer<OutputFile>>),
    Page(Box<PhaseReport>, OutputFile),
}

impl Dump {
    /// Writes to `path`, whose ending picks the format: `.xml`, `.bgv` or `.html`, in any letter
    /// case. [`OutputFile`] says how links are treated, and can check that `path` is no input.
    ///
    /// # Errors
    /// For another ending, or if the file cannot be made.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let sink = Sink::open(&path).map_err(|error| error.at(path.display()))?;
        Ok(Dump {
            path,
            sink: Some(sink),
            schedule: None,
            only_changes: false,
            has_seen_phase: false,
            last_recorded: None,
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

    /// Adds blocks to each graph that has an entry. The scheduler is made
    /// [lenient](Scheduler::lenient).
    #[must_use]
    pub fn with_blocks<F: ControlFlow + Send + 'static>(self, scheduler: Scheduler<F>) -> Self {
        let scheduler = scheduler.lenient(true);
        Dump {
            schedule: Some(Box::new(move |graph| scheduler.run(graph).ok())),
            ..self
        }
    }

    /// The run's graph, unless it is as it was last recorded.
    fn unrecorded<'a>(&self, run: &PhaseRun<'a>) -> Option<&'a Graph> {
        run.graph
            .filter(|graph| self.last_recorded != Some(graph.version()))
    }

    fn capture(&mut self, name: String, graph: &Graph) -> Snapshot {
        self.last_recorded = Some(graph.version());
        let schedule = match &self.schedule {
            // The user's description may rely on what a failed phase has broken.
            Some(schedule) if graph.verify().is_ok() => schedule(graph),
            _ => None,
        };
        if self.is_page() {
            return Snapshot::capture(name, graph, schedule.as_ref());
        }
        Snapshot::capture_for_file(name, graph, schedule.as_ref())
    }

    fn is_page(&self) -> bool {
        matches!(self.sink, Some(Sink::Page(..)))
    }

    fn with_path(&self, result: Result<()>) -> PhaseResult {
        Ok(result.map_err(|error| error.at(self.path.display()))?)
    }
}

impl Sink {
    fn open(path: &Path) -> Result<Sink> {
        let title = path.file_stem().unwrap_or_default().to_string_lossy();
        let ending = path.extension().unwrap_or_default();
        if ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm") {
            let report = Box::new(PhaseReport::new(title));
            return Ok(Sink::Page(report, OutputFile::create(path)?));
        }
        let Ok(format) = Format::of_path(path) else {
            return Err(Error::unsupported(
                "the name must end in .xml, .bgv or .html",
            ));
        };
        let mut writer = Writer::new(OutputFile::create(path)?, format);
        writer.start_group(title);
        Ok(Sink::Viewer(Box::new(writer)))
    }

    fn begin(&mut self, run: &PhaseRun<'_>, snapshot: Option<Snapshot>) -> Result<()> {
        match (self, snapshot) {
            (Sink::Page(phases, _), snapshot) => phases.begin(run, snapshot),
            (Sink::Viewer(writer), Some(snapshot)) => write_visibly(writer, &snapshot)?,
            (Sink::Viewer(_), None) => {}
        }
        Ok(())
    }

    fn end(&mut self, run: &PhaseRun<'_>, snapshot: Option<Snapshot>) -> Result<()> {
        match (self, snapshot) {
            (Sink::Page(phases, _), snapshot) => phases.end(run, snapshot),
            (Sink::Viewer(writer), Some(snapshot)) => write_visibly(writer, &snapshot)?,
            (Sink::Viewer(_), None) => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        match self {
            Sink::Viewer(writer) => writer.finish()?.commit()?,
            Sink::Page(phases, mut file) => {
                phases.report.write(&mut file)?;
                file.commit()?;
            }
        }
        Ok(())
    }
}

/// The file takes its place with its first graph, so that it is there after a crash.
fn write_visibly(writer: &mut Writer<OutputFile>, snapshot: &Snapshot) -> Result<()> {
    writer.write(snapshot)?;
    Ok(writer.output().publish()?)
}

impl Observer for Dump {
    fn before(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        self.has_seen_phase = true;
        // A graph that was edited since the last phase is recorded, so that the next is not blamed.
        // Only the page, which shows the nesting, has a place for that inside another phase.
        let has_place = run.depth == 0 || self.is_page();
        let graph = self.unrecorded(run).filter(|_| has_place);
        let snapshot = graph.map(|graph| self.capture("Start".to_owned(), graph));
        let Some(sink) = &mut self.sink else {
            return Ok(());
        };
        let result = sink.begin(run, snapshot);
        self.with_path(result)
    }

    fn after(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        let unrecorded = self.unrecorded(run);
        if self.only_changes && unrecorded.is_none() && run.error.is_none() {
            return Ok(());
        }
        // The page can refer to the last graph again.
        let graph = if self.is_page() {
            unrecorded
        } else {
            run.graph
        };
        let snapshot = graph.map(|graph| self.capture(format!("After {}", run.name), graph));
        let Some(sink) = &mut self.sink else {
            return Ok(());
        };
        let result = sink.end(run, snapshot);
        self.with_path(result)
    }

    fn finish(&mut self) -> PhaseResult {
        let sink = self.sink.take().filter(|_| self.has_seen_phase);
        let result = sink.map_or(Ok(()), Sink::finish);
        self.with_path(result)
    }
}

impl fmt::Debug for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dump")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
