//! A sea-of-nodes compiler for a small integer language: parse, optimise, schedule, run.
//!
//! ```text
//! source --lexer, parser--> syntax --lower--> ir --passes--> ir --Scheduler--> blocks --> machine
//! ```
//!
//! Start with `ir`, which declares the nodes, and `passes`, which rewrites them.

mod files;
mod ir;
mod lexer;
mod lower;
mod machine;
mod options;
mod parser;
mod passes;
mod syntax;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use node_igv::{Dump, OutputFile};
use node_runtime::flow::Scheduler;
use node_runtime::prelude::*;

use crate::ir::Flow;
use crate::lower::Lower;
use crate::options::Options;

const SAMPLE: &str = include_str!("sample.smp");
const SAMPLE_ARGUMENT: i64 = 3;

/// Lets the statistics show how much each phase allocates.
#[global_allocator]
static ALLOCATOR: alloc_count::AllocCounter = alloc_count::AllocCounter(std::alloc::System);

fn main() -> ExitCode {
    match run_and_print(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // `eprintln!` would panic if nothing reads standard error.
            _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn run_and_print(options: Options) -> PhaseResult {
    let is_output_taken = options.outputs().any(OutputFile::is_standard_output);
    if is_output_taken {
        return run(options, &mut io::stderr());
    }
    // Unlike `io::stdout`, this lets the run go on to write its files after `| head`.
    let mut out = OutputFile::create("-")?;
    run(options, &mut out)?;
    Ok(out.commit()?)
}

fn run(mut options: Options, out: &mut impl Write) -> PhaseResult {
    files::check_distinct(&options)?;
    let scheduler = Scheduler::new(Flow).placement(options.placement());
    let mut cx = context(&options, &scheduler)?;

    let mut graph = if let Some(path) = &options.load {
        files::load(path)?
    } else if let Some(path) = &options.file {
        let source = files::read(path)?;
        compile(&path.display().to_string(), &source, &mut cx)?
    } else {
        if !options.quiet {
            writeln!(out, "== Source\n{SAMPLE}")?;
        }
        if options.arguments.is_empty() {
            options.arguments.push(SAMPLE_ARGUMENT);
        }
        compile("sample.smp", SAMPLE.as_bytes(), &mut cx)?
    };
    if !options.quiet {
        writeln!(out, "== Before: {} nodes\n{graph}", graph.len())?;
    }

    cx.run(&mut passes::optimizer(), &mut graph)?;
    cx.run(&mut Place(&scheduler), &mut graph)?;
    let schedule = cx.analysis(&scheduler, &graph)?;
    schedule.check(&graph, &Flow)?;
    let report = cx.finish()?;

    if let Some(path) = &options.save {
        files::save(path, &graph)?;
    }
    if !options.quiet {
        writeln!(out, "== After: {} nodes, scheduled", graph.len())?;
        writeln!(out, "{}", schedule.display(&graph))?;
        writeln!(out, "== Statistics\n{report}")?;
    }

    for &argument in &options.arguments {
        let result = machine::execute(&graph, &schedule, argument)?;
        if options.quiet {
            writeln!(out, "{result}")?;
        } else {
            writeln!(out, "== Result for arg = {argument}: {result}")?;
        }
    }
    Ok(())
}

/// A context that checks the graph after each phase, and writes the dumps that were asked for.
fn context(options: &Options, scheduler: &Scheduler<Flow>) -> PhaseResult<Context> {
    let scheduler_for_checks = scheduler.clone();
    let mut cx = Context::new()
        .count_bytes_with(|| alloc_count::stats().bytes_allocated as u64)
        .verify_each(true)
        .with_check(move |graph| check_schedulable(graph, &scheduler_for_checks))
        .stop_after(options.stop_after.unwrap_or(u64::MAX));
    for path in options.dumps() {
        let dump = Dump::create(path)?.with_blocks(scheduler.clone());
        cx = cx.observe(dump);
    }
    for name in &options.skip {
        cx = cx.skip(name);
    }
    Ok(cx)
}

fn check_schedulable(graph: &Graph, scheduler: &Scheduler<Flow>) -> PhaseResult {
    if !graph.is_empty() {
        let schedule = scheduler.run(graph)?;
        schedule.check(graph, &Flow)?;
    }
    Ok(())
}

fn compile(file: &str, source: &[u8], cx: &mut Context) -> PhaseResult<Graph> {
    let (source, _, _) = encoding_rs::UTF_8.decode(source);
    let program = &parser::parse(&source).map_err(|error| format!("{file}:{error}"))?;
    let mut graph = Graph::new();
    cx.run(&mut Lower { program, file }, &mut graph)?;
    Ok(graph)
}

/// Computes the schedule, which the context then keeps.
struct Place<'a>(&'a Scheduler<Flow>);

#[phase(required, name = "Schedule")]
impl Phase for Place<'_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        cx.analysis(self.0, graph)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
