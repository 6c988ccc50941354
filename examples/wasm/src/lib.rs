//! An optimiser for WebAssembly 2.0, on node-runtime's public API.
//!
//! To start a compiler of your own from it, read in this order:
//!
//! | module | holds |
//! |---|---|
//! | `ir`, `op`, `immediate` | the node classes, and the operators that they carry |
//! | `describe` | what the toolkit's passes need to know about them |
//! | `rules`, `integer` | the only passes of its own: folding and identities |
//! | this one | the pipeline, and the run over a module's functions |
//! | `read`, `write` | a function's way into SSA form, and back |
//! | `module`, `names` | the other sections |

mod describe;
mod immediate;
mod integer;
mod ir;
mod module;
mod names;
mod op;
mod read;
mod rules;
mod write;

use std::cell::RefCell;
use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use indicatif::ProgressBar;
use node_igv::Dump;
use node_runtime::prelude::*;
use node_runtime::{BatchError, PhaseCatalog, PhaseError, Report, Runner, ssa};

use crate::describe::Wasm;
use crate::module::{Module, Source};
use crate::read::Read;
use crate::write::Write;

pub const DEFAULT_PASSES: &str = "inline,sccp,cleanup,simplify,gvn,licm,dce,cleanup";

/// A callee stays in the module, so only one that is about as small as a call pays.
const MAX_INLINED_NODES: usize = 8;

/// No function with a longer body is likely to get that small.
const MAX_INLINED_BYTES: usize = 128;

thread_local! {
    /// A graph that is cleared keeps its memory, so each thread has one for all its functions.
    static SCRATCH: RefCell<Graph> = RefCell::default();
}

pub struct Options {
    pub passes: String,
    /// 0 for as many as there are cores.
    pub threads: usize,
    pub verify_each: bool,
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
            dump: None,
            progress: ProgressBar::hidden(),
        }
    }
}

pub struct Optimized {
    pub bytes: Vec<u8>,
    pub report: Report,
    pub warnings: Vec<String>,
}

struct Compiled {
    body: Vec<u8>,
    /// Kept only if it is small enough to be inlined.
    graph: Option<Graph>,
}

/// Optimises every function of a module. The output is the same for any number of threads.
pub fn optimize(bytes: &[u8], options: &Options) -> PhaseResult<Optimized> {
    let module = Module::parse(bytes)?;
    let sizes = module.functions.iter().map(|it| it.body.as_bytes().len());
    options.progress.set_length(sizes.sum::<usize>() as u64);

    let calls = call_graph(&module);
    let runner = runner(&module, options)?;
    let work = |source, finished: &ssa::Outputs<Compiled>, cx: &mut Context| {
        let callees = |index| finished.get(module.position_of(index)?)?.graph.as_ref();
        SCRATCH.with_borrow_mut(|graph| compile(source, &callees, options, graph, cx))
    };
    let batch = calls.compile(&runner, &module.functions, work);
    let batch = batch.map_err(|error| blame(&module, error))?;

    let mut warnings = Vec::new();
    let bodies = batch.outputs.iter().map(|compiled| &compiled.body[..]);
    Ok(Optimized {
        bytes: module.encode(bodies, &mut warnings),
        report: batch.report,
        warnings,
    })
}

/// Fails if `passes` names one that there is not.
pub fn check_passes(passes: &str) -> PhaseResult {
    catalog(&|_| None).pipeline("Optimize", passes)?;
    Ok(())
}

/// Gives the graph of a function that may be inlined, by its index.
type Callees<'a> = dyn Fn(usize) -> Option<&'a Graph> + Sync + 'a;

fn catalog<'a>(callees: &'a Callees<'a>) -> PhaseCatalog<'a> {
    let inlining = move || ssa::Inlining::new(Wasm, callees).max_callee_size(MAX_INLINED_NODES);
    ssa::catalog(Wasm)
        .with("inline", inlining)
        .with("simplify", rules::simplifier)
}

fn compile<'a>(
    source: &Source<'_>,
    callees: &'a Callees<'a>,
    options: &Options,
    graph: &mut Graph,
    cx: &mut Context,
) -> PhaseResult<Compiled> {
    // The passes lengthen the lives of values, which can take more locals than are allowed.
    for passes in [&options.passes, "dce"] {
        let file = options
            .dump
            .as_ref()
            .map(|_| format!("f{}", source.index()));
        let file = file.map(Arc::from);
        let mut write = Write {
            has_results: !source.signature().results().is_empty(),
            output: None,
        };
        graph.clear();
        cx.run(&mut Read { source, file }, graph)?;
        cx.run(&mut catalog(callees).pipeline("Optimize", passes)?, graph)?;
        cx.run(&mut write, graph)?;

        if let Some(body) = write.output {
            options.progress.inc(source.body.as_bytes().len() as u64);
            let graph = (graph.len() <= MAX_INLINED_NODES).then(|| graph.clone());
            return Ok(Compiled { body, graph });
        }
    }
    Err("it would need more locals or bytes than a function may have".into())
}

/// Only short functions are inlined, so only they need an order.
fn call_graph(module: &Module<'_>) -> ssa::CallGraph {
    let is_long = |source: &Source<'_>| source.body.as_bytes().len() > MAX_INLINED_BYTES;
    let callees_of = |source: &Source<'_>| -> Vec<usize> {
        if is_long(source) {
            return Vec::new();
        }
        let callees = source.callees();
        callees.filter_map(|it| module.position_of(it)).collect()
    };
    let calls = ssa::CallGraph::new(module.functions.iter().map(callees_of));
    calls.postpone(|function| is_long(&module.functions[function]))
}

fn runner<'a>(module: &Module<'_>, options: &'a Options) -> PhaseResult<Runner<'a>> {
    let mut dumped = None;
    if let Some(DumpRequest { function, path }) = &options.dump {
        let missing = || format!("it defines no function with the name or index {function:?}");
        dumped = Some((module.find_function(function).ok_or_else(missing)?, path));
    }
    let runner = Runner::new().threads(options.threads);
    Ok(runner.contexts(move |position| {
        let cx = Context::new().verify_each(options.verify_each);
        let cx = cx.with_check(|graph| Ok(ssa::check(&Wasm, graph)?));
        match dumped {
            Some((wanted, path)) if wanted == position => Ok(cx.observe(Dump::create(path)?)),
            _ => Ok(cx),
        }
    }))
}

/// Names the function that failed. A fault of the input is told without the phase that found it.
fn blame(module: &Module<'_>, error: BatchError) -> Box<dyn Error + Send + Sync> {
    let index = module.functions[error.index()].index();
    let cause = error.into_cause();
    let of_phase = cause.downcast_ref::<PhaseError>();
    match of_phase.and_then(PhaseError::downcast_ref::<wasmparser::Error>) {
        Some(fault) => format!("function {index}: {fault}").into(),
        None => format!("function {index}: {cause}").into(),
    }
}
