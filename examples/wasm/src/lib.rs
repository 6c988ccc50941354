//! An optimiser for WebAssembly, on node-runtime's public API.
//!
//! To start a compiler of your own from it, read in this order:
//!
//! | module | holds |
//! |---|---|
//! | `ir`, `memory` | the node classes, with all that the toolkit's passes need to know about them |
//! | `rules`, `integer` | the only optimisations of its own: identities and folding |
//! | `op`, `immediate`, `signature`, `spelling` | the operators that nodes carry, their types and their text |
//! | `function` | one function's pipeline |
//! | this one, `contexts` | the run over a module's functions |
//! | `read`, `write` | a function's way into SSA form, and back |
//! | `survey`, `budget`, `keep` | which functions are kept as they were |
//! | `callers` | which functions have one call, and which none |
//! | `declarations` | the functions as an `ssa::Module`, and the check of calls |
//! | `module`, `names` | the other sections |

mod budget;
mod callers;
mod contexts;
mod declarations;
mod function;
mod immediate;
mod integer;
mod ir;
mod keep;
mod memory;
mod module;
mod names;
mod op;
mod read;
mod rules;
mod signature;
mod spelling;
mod survey;
mod write;

use std::error::Error;
use std::path::PathBuf;
use std::sync::Mutex;

use indicatif::ProgressBar;
use node_igv::Dump;
use node_runtime::prelude::*;
use node_runtime::{BatchError, Report, Runner, ssa};

use crate::callers::Callers;
use crate::contexts::{Contexts, Lease};
use crate::function::{Callees, Offer};
use crate::keep::Outcome;
use crate::module::{Module, Source};
use crate::survey::{Survey, Surveyed};

pub const DEFAULT_PASSES: &str = "inline,gvn,simplify,thread,sccp,cleanup,licm,dse,dce,cleanup";

pub struct Options {
    pub passes: String,
    /// 0 for as many as there are cores.
    pub threads: usize,
    pub verify_each: bool,
    /// Takes a function's new body however much larger it is, as a test of the passes should.
    pub may_grow: bool,
    /// Takes each function to be exported, so that none is emptied.
    pub keep_functions: bool,
    /// Fills [`Optimized::ir`], which takes the memory of all graphs at once.
    pub keep_ir: bool,
    pub dump: Option<DumpRequest>,
    /// Counts the bytes of code that are done.
    pub progress: ProgressBar,
}

/// One function whose phases are to be recorded.
pub struct DumpRequest {
    /// Its name, its export name or its index.
    pub function: String,
    pub path: PathBuf,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            passes: DEFAULT_PASSES.to_owned(),
            threads: 1,
            verify_each: false,
            may_grow: false,
            keep_functions: false,
            keep_ir: false,
            dump: None,
            progress: ProgressBar::hidden(),
        }
    }
}

pub struct Optimized {
    pub bytes: Vec<u8>,
    /// Each function as the passes left it, even one that is then kept because it grew.
    pub ir: Option<ssa::Module>,
    pub report: Report,
    pub warnings: Vec<String>,
}

/// Optimises the functions of a module. The output is the same for any number of threads.
pub fn optimize(bytes: &[u8], options: &Options) -> PhaseResult<Optimized> {
    let module = Module::parse(bytes)?;
    let mut surveys = survey_all(&module, options)?;
    budget::refuse_costliest(&module.functions, &mut surveys);
    let recorded = find_recorded(&module, &surveys, options)?;
    let callers = Callers::find(&module, &surveys, options.keep_functions)?;
    let (mut outcomes, mut report) = compile_all(&module, &surveys, &callers, recorded, options)?;
    let gather = || declarations::gather(&module, &mut outcomes);
    let ir = options.keep_ir.then(gather).transpose()?;
    if !options.may_grow {
        keep::refuse_growth(&mut outcomes);
    }
    keep::count(&outcomes, &mut report);

    let mut warnings = Vec::new();
    if let Some(Err(reason)) = recorded.map(|position| &outcomes[position]) {
        warnings.push(format!("the recorded function is kept as it was: {reason}"));
    }
    let emptied = keep::empty_unreached(&module, &callers, &mut outcomes);
    report.counters.insert("wasm.emptied".to_owned(), emptied);
    Ok(Optimized {
        bytes: module.encode(&outcomes, &mut warnings),
        ir,
        report,
        warnings,
    })
}

/// Fails if `passes` names one that there is not.
pub fn check_passes(passes: &str) -> PhaseResult {
    function::catalog(&Callees::default()).pipeline("Optimize", passes)?;
    Ok(())
}

/// So no phase runs, and no report is begun, unless the whole module is valid.
fn survey_all(module: &Module<'_>, options: &Options) -> PhaseResult<Vec<Surveyed>> {
    let runner = Runner::new().threads(options.threads);
    let batch = runner.run(&module.functions, |source, _| Ok(survey::survey(source)?));
    Ok(batch.map_err(|error| blame(module, error))?.outputs)
}

/// The position of the function whose phases are to be recorded.
fn find_recorded(
    module: &Module<'_>,
    surveys: &[Surveyed],
    options: &Options,
) -> PhaseResult<Option<usize>> {
    let Some(DumpRequest { function, .. }) = &options.dump else {
        return Ok(None);
    };
    let missing = || format!("it defines no function with the name or index {function:?}");
    let position = module.find_function(function).ok_or_else(missing)?;
    if let Err(reason) = surveys[position] {
        return Err(format!("function {function:?} has no graph to record: {reason}").into());
    }
    Ok(Some(position))
}

fn compile_all(
    module: &Module<'_>,
    surveys: &[Surveyed],
    callers: &Callers,
    recorded: Option<usize>,
    options: &Options,
) -> PhaseResult<(Vec<Outcome>, Report)> {
    let sizes = module.functions.iter().map(|it| it.bytes().len());
    options.progress.set_length(sizes.sum::<usize>() as u64);

    // Made first, so that a name that will not do is told of at once.
    let dump = options.dump.as_ref().map(|it| Dump::create(&it.path));
    let dump = Mutex::new(dump.transpose()?);
    let contexts = Contexts::default();
    let work = |position: usize, finished: &ssa::Outputs<Outcome>, _: &mut Context| {
        let source = &module.functions[position];
        options.progress.inc(source.bytes().len() as u64);
        let survey = match &surveys[position] {
            Ok(survey) => survey,
            Err(reason) => return Ok(Err(*reason)),
        };
        let callees = Callees::read(offers(module, callers, position, survey, finished))?;
        // The runner would hold the report of its own context, some kilobytes, until the end.
        if !options.verify_each && recorded != Some(position) {
            let mut lease = contexts.lend();
            let outcome = function::compile(source, survey, &callees, options, &mut lease)?;
            contexts.take_back(lease);
            return Ok(outcome);
        }
        let mut cx = context(source, options);
        if recorded == Some(position) {
            let dump = dump.lock().expect("only this function locks it").take();
            cx = cx.observe(dump.expect("a function is compiled once"));
        }
        let mut lease = Lease::new(cx);
        let outcome = function::compile(source, survey, &callees, options, &mut lease)?;
        contexts.retire(lease)?;
        Ok(outcome)
    };
    let runner = Runner::new().threads(options.threads);
    let batch = call_graph(module, surveys, callers).compile(&runner, 0..surveys.len(), work);
    let batch = batch.map_err(|error| blame(module, error))?;
    Ok((batch.outputs, contexts.finish()?))
}

/// Only short functions are inlined, so only they need an order.
fn call_graph(module: &Module<'_>, surveys: &[Surveyed], callers: &Callers) -> ssa::CallGraph {
    let is_long = |position: usize| {
        function::is_too_long_to_inline(&module.functions[position], callers.has_one_call(position))
    };
    let callees_of = |position: usize| {
        let survey = surveys[position].iter().filter(move |_| !is_long(position));
        let indices = survey.flat_map(|it| &it.callees);
        indices.filter_map(|&index| module.position_of(index as usize))
    };
    ssa::CallGraph::new((0..surveys.len()).map(callees_of)).postpone(is_long)
}

/// The finished functions that the one at `caller` may inline.
fn offers<'a>(
    module: &Module<'_>,
    callers: &Callers,
    caller: usize,
    survey: &Survey,
    finished: &ssa::Outputs<'a, Outcome>,
) -> impl Iterator<Item = Offer<'a>> {
    survey.callees.chunk_by(u32::eq).filter_map(move |calls| {
        let position = module.position_of(calls[0] as usize)?;
        let callee = finished.get(position)?.as_ref().ok()?;
        let is_only_call = callers.has_one_call(position) && callers.is_reached(caller);
        let may_move = is_only_call && callee.depth < function::MAX_MOVES;
        (may_move || callee.is_small).then(|| Offer {
            depth: callee.depth,
            source: module.functions[position].with_body(&callee.body),
            saving: may_move.then(|| callee.saving_if_unused()),
        })
    })
}

fn context(source: &Source<'_>, options: &Options) -> Context {
    if !options.verify_each {
        return Context::new();
    }
    // A check may borrow nothing, and this one needs only the types.
    let types = source.with_body(&[]);
    Context::new()
        .verify_each(true)
        .with_check(|graph| Ok(ssa::check(&ssa::Standard, graph)?))
        .with_check(move |graph| declarations::check_calls(&types, graph))
}

/// Names the function that failed.
fn blame(module: &Module<'_>, error: BatchError) -> Box<dyn Error + Send + Sync> {
    let index = module.functions[error.index()].index();
    format!("function {index}: {}", error.into_cause()).into()
}
