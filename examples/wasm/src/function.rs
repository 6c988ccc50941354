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
use crate::ir;
use crate::keep::{Outcome, Rewritten, size_in_section};
use crate::module::Source;
use crate::read::Read;
use crate::rules;
use crate::survey::{Survey, survey};
use crate::write::Write;

/// A callee with several calls stays in the module, so only one about as small as a call pays.
const MAX_INLINED_NODES: usize = 12;

/// No function with a longer body is likely to get that small.
const MAX_INLINED_BYTES: usize = 128;

/// A callee with one call leaves the module. The caller optimises it again, which this bounds.
const MAX_MOVED_BYTES: usize = 2_000;

/// How often the same code may move into a further caller, and so be optimised again.
pub const MAX_MOVES: u8 = 4;

/// A graph takes some kilobytes, so a caller is given no more than these.
const MAX_INLINED_CALLEES: usize = 1_000;

thread_local! {
    /// A graph that is cleared keeps its memory, so each thread has one for all its functions.
    static SCRATCH: RefCell<Graph> = RefCell::default();

    /// The pipeline for functions that have nothing to inline, with the text that it was made from.
    static PLAIN_PASSES: RefCell<Option<(String, Pipeline<'static>)>> = RefCell::default();
}

/// A finished function that one caller may inline.
pub struct Offer<'a> {
    /// With its new body.
    pub source: Source<'a>,
    /// If it has no other call: the bytes that the module loses with that one.
    pub saving: Option<usize>,
    /// As [`Rewritten::depth`].
    pub depth: u8,
}

struct Callee {
    graph: Graph,
    saving: Option<usize>,
    depth: u8,
}

/// The offers to one caller, by index.
#[derive(Default)]
pub struct Callees(BTreeMap<usize, Callee>);

impl Callees {
    /// Reads optimised bodies again, since a graph held for each would take far more memory.
    pub fn read<'a>(offers: impl Iterator<Item = Offer<'a>>) -> PhaseResult<Self> {
        let mut graphs = BTreeMap::new();
        for Offer {
            source,
            saving,
            depth,
        } in offers.take(MAX_INLINED_CALLEES)
        {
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
            graphs.insert(
                source.index() as usize,
                Callee {
                    graph,
                    saving,
                    depth,
                },
            );
        }
        Ok(Callees(graphs))
    }

    fn inlining(&self) -> ssa::Inlining<'_, Standard> {
        let has_one_call = |index| self.0.get(&index).is_some_and(|it| it.saving.is_some());
        let inlining = ssa::Inlining::new(Standard, |index| Some(&self.0.get(&index)?.graph));
        inlining.called_once(has_one_call)
    }

    /// Those that leave the module if the caller makes only these calls, which are sorted.
    fn moved(&self, calls: &[u32]) -> impl Iterator<Item = &Callee> {
        let is_gone = move |index: usize| calls.binary_search(&(index as u32)).is_err();
        let moved = self
            .0
            .iter()
            .filter(move |&(&index, it)| it.saving.is_some() && is_gone(index));
        moved.map(|(_, callee)| callee)
    }
}

pub fn is_too_long_to_inline(source: &Source<'_>, has_one_call: bool) -> bool {
    let limit = if has_one_call {
        MAX_MOVED_BYTES
    } else {
        MAX_INLINED_BYTES
    };
    source.bytes().len() > limit
}

pub fn catalog(callees: &Callees) -> PhaseCatalog<'_> {
    ssa::catalog(Standard)
        .with("inline", || callees.inlining())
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
    let mut calls = Vec::new();
    let node_count = SCRATCH.with_borrow_mut(|graph| -> PhaseResult<usize> {
        graph.clear();
        cx.run(&mut read, graph)?;
        run_passes(&options.passes, callees, graph, cx)?;
        let node_count = graph.len();
        calls = ir::direct_callees(graph);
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
        // One that grew may yet be kept as it was.
        let has_grown = body.len() > source.bytes().len();
        let saving: usize = callees.moved(&calls).filter_map(|it| it.saving).sum();
        let depth = callees.moved(&calls).map(|it| it.depth + 1).max();
        Rewritten {
            body,
            replaced_size: size_in_section(source.bytes()) + saving,
            depth: depth.unwrap_or(0),
            calls,
            speed_ups,
            is_small: node_count <= MAX_INLINED_NODES && !has_grown,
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
