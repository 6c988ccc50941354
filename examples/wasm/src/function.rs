//! One function's way through the phases.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use node_runtime::PhaseCatalog;
use node_runtime::prelude::*;
use node_runtime::ssa::{self, Standard};

use crate::Options;
use crate::budget;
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

/// The counters of what makes code faster, and may make it larger.
const SPEED_UPS: [&str; 2] = ["ssa.inlined_calls", "ssa.hoisted_instructions"];

thread_local! {
    /// A graph that is cleared keeps its memory, so each thread has one for all its functions.
    static SCRATCH: RefCell<Graph> = RefCell::default();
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
    cx: &mut Context,
) -> PhaseResult<Outcome> {
    let file_name = || Arc::from(format!("f{}", source.index()));
    let mut read = Read {
        source,
        survey,
        file: options.dump.is_some().then(file_name),
    };
    let mut passes = catalog(callees).pipeline("Optimize", &options.passes)?;
    let mut write = Write {
        has_results: !source.signature().results().is_empty(),
        max_visits: budget::max_visits_to_write(source),
        output: None,
    };
    let mut optimized = None;
    let node_count = SCRATCH.with_borrow_mut(|graph| -> PhaseResult<usize> {
        graph.clear();
        cx.run(&mut read, graph)?;
        cx.run(&mut passes, graph)?;
        let node_count = graph.len();
        optimized = options.keep_ir.then(|| Box::new(graph.clone()));
        cx.run(&mut write, graph)?;
        Ok(node_count)
    })?;

    let output = write.output.expect("a required phase runs");
    Ok(output.map(|body| {
        // One that grew may yet be kept as it was. A tail call would return from the caller too.
        let has_grown = body.len() > source.bytes().len();
        let may_be_inlined = node_count <= MAX_INLINED_NODES && !has_grown && !survey.has_tail_call;
        Rewritten {
            body,
            speed_ups: if has_grown { count_speed_ups(cx) } else { 0 },
            may_be_inlined,
            graph: optimized,
        }
    }))
}

fn count_speed_ups(cx: &Context) -> usize {
    let counters = cx.report().counters;
    let counts = SPEED_UPS.iter().filter_map(|&name| counters.get(name));
    counts.sum::<u64>() as usize
}
