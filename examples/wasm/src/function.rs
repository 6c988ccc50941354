//! One function's way through the phases.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::ssa::{self, Standard};
use node_runtime::{PhaseCatalog, Pipeline};

use crate::Options;
use crate::budget;
use crate::contexts::Lease;
use crate::keep::{Outcome, Rewritten};
use crate::module::Source;
use crate::read::Read;
use crate::rules;
use crate::survey::{Survey, survey};
use crate::write::Write;

/// A callee stays in the module, so only one that is about as small as a call pays.
const MAX_INLINED_NODES: usize = 8;

/// No function with a longer body is likely to get that small.
const MAX_INLINED_BYTES: usize = 128;

/// A graph takes some kilobytes, so a caller is given no more than these.
const MAX_INLINED_CALLEES: usize = 1_000;

thread_local! {
    /// A graph that is cleared keeps its memory, so each thread has one for all its functions.
    static SCRATCH: RefCell<Graph> = RefCell::default();

    /// The pipeline for functions that have nothing to inline, with the text that it was made from.
    static PLAIN_PASSES: RefCell<Option<(String, Pipeline<'static>)>> = RefCell::default();
}

/// The graphs of the functions that one caller may inline, by index.
#[derive(Default)]
pub struct Callees(BTreeMap<usize, Graph>);

impl Callees {
    /// Reads optimised bodies again, since a graph held for each would take far more memory.
    pub fn read<'a>(optimized: impl Iterator<Item = Source<'a>>) -> PhaseResult<Self> {
        let mut graphs = BTreeMap::new();
        for source in optimized.take(MAX_INLINED_CALLEES) {
            let Ok(survey) = survey(&source)? else {
                continue;
            };
            let read = Read {
                source: &source,
                survey: &survey,
                file: None,
            };
            let mut graph = Graph::new();
            read.build(&mut graph)?;
            graphs.insert(source.index() as usize, graph);
        }
        Ok(Callees(graphs))
    }
}

pub fn is_too_long_to_inline(source: &Source<'_>) -> bool {
    source.bytes().len() > MAX_INLINED_BYTES
}

pub fn catalog(callees: &Callees) -> PhaseCatalog<'_> {
    let inlining = move || ssa::Inlining::new(Standard, |index| callees.0.get(&index));
    ssa::catalog(Standard)
        .with("inline", inlining)
        .with("simplify", || {
            ssa::simplify(Standard).join(rules::identities())
        })
}

pub fn compile(
    source: &Source<'_>,
    survey: &Survey,
    callees: &Callees,
    options: &Options,
    lease: &mut Lease,
) -> PhaseResult<Outcome> {
    let cx = &mut lease.cx;
    let file_name = || Arc::from(format!("f{}", source.index()));
    let mut read = Read {
        source,
        survey,
        file: options.dump.is_some().then(file_name),
    };
    let mut write = Write {
        has_results: !source.signature().results().is_empty(),
        max_visits: budget::max_visits_to_write(source),
        output: None,
    };
    let mut optimized = None;
    let node_count = SCRATCH.with_borrow_mut(|graph| -> PhaseResult<usize> {
        graph.clear();
        cx.run(&mut read, graph)?;
        run_passes(&options.passes, callees, graph, cx)?;
        let node_count = graph.len();
        optimized = options.keep_ir.then(|| Box::new(graph.clone()));
        cx.run(&mut write, graph)?;
        Ok(node_count)
    })?;

    // To count them takes a report, and only a callee or a loop can give any.
    let may_speed_up = survey.has_loop || !callees.0.is_empty();
    let speed_ups = if may_speed_up {
        lease.take_speed_ups()
    } else {
        0
    };
    let output = write.output.expect("a required phase runs");
    Ok(output.map(|body| {
        // One that grew may yet be kept as it was. A tail call would return from the caller too.
        let has_grown = body.len() > source.bytes().len();
        let may_be_inlined = node_count <= MAX_INLINED_NODES && !has_grown && !survey.has_tail_call;
        Rewritten {
            body,
            speed_ups,
            may_be_inlined,
            graph: optimized,
        }
    }))
}

/// A pipeline borrows its callees. Most functions have none, and share one.
fn run_passes(names: &str, callees: &Callees, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
    static NO_CALLEES: Callees = Callees(BTreeMap::new());

    if !callees.0.is_empty() {
        cx.run(&mut catalog(callees).pipeline("Optimize", names)?, graph)?;
        return Ok(());
    }
    let (names, mut passes) = match PLAIN_PASSES.take() {
        Some(kept) if kept.0 == names => kept,
        _ => (
            names.to_owned(),
            catalog(&NO_CALLEES).pipeline("Optimize", names)?,
        ),
    };
    cx.run(&mut passes, graph)?;
    PLAIN_PASSES.set(Some((names, passes)));
    Ok(())
}
