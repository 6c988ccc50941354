//! A sea-of-nodes compiler for a small integer language: parse, optimise, schedule, run.

mod ir;
mod lexer;
mod lower;
mod machine;
mod parser;
mod passes;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use node_igv::{Dump, OutputFile};
use node_runtime::flow::{Placement, Schedule, Scheduler};
use node_runtime::prelude::*;
use node_runtime::{ClassMap, persist};

use crate::ir::{Flow, Start};

#[global_allocator]
static ALLOCATOR: alloc_count::AllocCounter = alloc_count::AllocCounter(std::alloc::System);

/// Compiles and runs a program, or with no FILE a sample. Code may nest 1,000 deep.
#[derive(Parser)]
struct Options {
    /// The source file
    file: Option<PathBuf>,
    /// Run the program on this input; may be repeated
    #[arg(long = "arg", value_name = "INTEGER", allow_negative_numbers = true)]
    arguments: Vec<i64>,
    /// Print only the results, one a line
    #[arg(long)]
    quiet: bool,
    /// Write the graph after each phase, as .xml or .bgv
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    /// Write a report of the phases, as .html
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Save the optimised graph: as text if FILE ends in .txt, else in the binary form
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start from a saved graph instead of source
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    load: Option<PathBuf>,
    /// Where floating nodes go
    #[arg(long, value_enum, default_value_t = Where::OutOfLoops)]
    placement: Where,
    /// Never run the phase of this name; may be repeated
    #[arg(long, value_name = "PHASE")]
    skip: Vec<String>,
    /// Stop optimising after this many phase runs
    #[arg(long, value_name = "RUNS")]
    stop_after: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Where {
    Earliest,
    Latest,
    OutOfLoops,
}

struct Lower<'a>(&'a parser::Statement, &'a str);

#[phase(required)]
impl Phase for Lower<'_> {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        Ok(lower::lower(self.0, self.1, graph)?)
    }
}

/// Computes the schedule, which the context then keeps.
struct Place<'a>(&'a Scheduler<Flow>);

#[phase(required, name = "Schedule")]
impl Phase for Place<'_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        cx.analysis(self.0, graph).map(drop)
    }
}

fn main() -> ExitCode {
    match run(Options::parse(), &mut io::stdout().lock()) {
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_none_or(|it| it.kind() != io::ErrorKind::BrokenPipe) =>
        {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(mut options: Options, out: &mut impl Write) -> PhaseResult {
    let scheduler = Scheduler::new(Flow).placement(match options.placement {
        Where::Earliest => Placement::Earliest,
        Where::Latest => Placement::Latest,
        Where::OutOfLoops => Placement::OutOfLoops,
    });
    let (mut cx, mut graph) = (context(&options, &scheduler)?, Graph::new());
    match (&options.load, &options.file) {
        (Some(path), _) => graph = load(path)?,
        (None, Some(path)) => compile(
            &path.display().to_string(),
            &read(path)?,
            &mut graph,
            &mut cx,
        )?,
        (None, None) => {
            let sample = include_str!("sample.smp");
            compile("sample.smp", sample.as_bytes(), &mut graph, &mut cx)?;
            if !options.quiet {
                writeln!(out, "== Source\n{sample}")?;
            }
            options
                .arguments
                .extend(options.arguments.is_empty().then_some(3));
        }
    }
    if !options.quiet {
        writeln!(out, "== Before: {} nodes\n{graph}", graph.len())?;
    }

    cx.run(&mut passes::optimizer(), &mut graph)?;
    cx.run(&mut Place(&scheduler), &mut graph)?;
    let schedule: Arc<Schedule> = cx.analysis(&scheduler, &graph)?;
    schedule.check(&graph, &Flow)?;
    let report = cx.finish()?;
    options
        .save
        .as_deref()
        .map_or(Ok(()), |path| save(path, &graph))?;
    if !options.quiet {
        writeln!(
            out,
            "== After: {} nodes, scheduled\n{}\n== Statistics\n{report}",
            graph.len(),
            schedule.display(&graph)
        )?;
    }

    for &argument in &options.arguments {
        let result = machine::execute(&graph, &schedule, argument)?;
        if options.quiet {
            writeln!(out, "{result}")
        } else {
            writeln!(out, "== Result for arg = {argument}: {result}")
        }?;
    }
    Ok(())
}

fn context(options: &Options, scheduler: &Scheduler<Flow>) -> PhaseResult<Context> {
    let checked = scheduler.clone();
    let mut cx = Context::new()
        .count_bytes_with(|| alloc_count::stats().bytes_allocated as u64)
        .verify_each(true)
        .with_check(move |graph| {
            if graph.is_empty() {
                Ok(())
            } else {
                Ok(checked.run(graph)?.check(graph, &Flow)?)
            }
        })
        .stop_after(options.stop_after.unwrap_or(u64::MAX));
    for path in options.dump.iter().chain(&options.report) {
        cx = cx.observe(Dump::create(path)?.with_blocks(scheduler.clone()));
    }
    Ok(options.skip.iter().fold(cx, Context::skip))
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))
}

fn compile(file: &str, source: &[u8], graph: &mut Graph, cx: &mut Context) -> PhaseResult {
    let program = parser::parse(&encoding_rs::UTF_8.decode(source).0)
        .map_err(|error| format!("{file}:{error}"))?;
    cx.run(&mut Lower(&program, file), graph)?;
    Ok(())
}

fn load(path: &Path) -> PhaseResult<Graph> {
    let (bytes, classes) = (read(path)?, ClassMap::from_registry());
    let (loaded, gap) = if persist::is_binary(&bytes) {
        (persist::from_bytes(&bytes, &classes), " ")
    } else {
        (persist::from_text(&bytes, &classes), "")
    };
    let graph = loaded
        .map_err(|error| format!("{}:{gap}{error}", path.display()))?
        .graph;
    graph
        .verify()
        .map_err(|faults| format!("{}: {faults}", path.display()))?;
    Ok(graph)
}

fn save(path: &Path, graph: &Graph) -> PhaseResult {
    let roots: Vec<_> = graph.nodes_of::<Start>().map(NodeId::from).collect();
    let is_text = path.extension().is_some_and(|ending| ending == "txt");
    let bytes = if is_text {
        persist::to_text(graph, &roots)?.into()
    } else {
        persist::to_bytes(graph, &roots)?
    };
    let written = OutputFile::create(path)
        .and_then(|mut file| file.write_all(&bytes).and_then(|()| file.commit()));
    Ok(written.map_err(|error| format!("{}: {error}", path.display()))?)
}

#[cfg(test)]
mod tests;
