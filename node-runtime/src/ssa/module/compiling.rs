//! Running passes on all functions of a module, callees before their callers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Module, calls_in, position_of};
use crate::graph::Graph;
use crate::phase::{Context, PhaseCatalog, PhaseResult, Report, Runner};
use crate::schema::{Callee, Effects, Error, ErrorKind, Result};
use crate::ssa::text::spelling::quoted;
use crate::ssa::{
    CallGraph, DEFAULT_PASSES, Function, Inlining, Ir, KnownCallees, Outputs, Standard,
};

/// A function that has been compiled, and what a call of it does.
type Finished<'a> = (&'a Graph, Effects);

impl Module {
    /// Says that only these functions are used other than by the module's calls: from outside, or
    /// through their address. [`compile`](Self::compile) then removes each function that they do not
    /// reach, and `inline` knows which have a single call. It is not saved.
    ///
    /// Later functions move up. But if any call gives its callee by position, now or at a
    /// `compile`, all keep their positions, and the removed ones become declarations.
    ///
    /// # Errors
    /// If a name is no function's.
    pub fn export_only(&mut self, names: impl IntoIterator<Item: Into<String>>) -> Result<()> {
        let names: BTreeSet<String> = names.into_iter().map(Into::into).collect();
        if let Some(name) = names
            .iter()
            .find(|&name| !self.positions.contains_key(name))
        {
            let message = format!("the module has no function @{} to export", quoted(name));
            return Err(Error::new(ErrorKind::DeadNode, message));
        }
        self.exports = Some(names);
        self.note_calls_by_position();
        Ok(())
    }

    /// Once such calls are inlined, nothing else would show that positions matter.
    fn note_calls_by_position(&mut self) {
        let mut calls = self.graphs.iter().flat_map(calls_in);
        self.keeps_positions |= calls.any(|(_, callee)| matches!(callee, Callee::Number(_)));
    }

    /// Runs `inline` and then the usual [`DEFAULT_PASSES`], on all cores.
    ///
    /// # Errors
    /// As [`run_passes`](Self::run_passes).
    pub fn optimize(&mut self, catalog: &PhaseCatalog<'_>) -> PhaseResult<Report> {
        self.run_passes(catalog, &format!("inline,{DEFAULT_PASSES}"), &Runner::new())
    }

    /// Runs the passes of a [pipeline's text](PhaseCatalog::pipeline) on each function that has a
    /// body, as [`compile`](Self::compile) does. They are those of `catalog`, and `inline`.
    ///
    /// # Errors
    /// If a name is no pass's, before any function is changed; or as `compile`.
    pub fn run_passes(
        &mut self,
        catalog: &PhaseCatalog<'_>,
        passes: &str,
        runner: &Runner<'_>,
    ) -> PhaseResult<Report> {
        let stand_in = || Inlining::new(Standard, |_| None);
        catalog
            .borrowed()
            .with("inline", stand_in)
            .pipeline("Optimize", passes)?;
        self.compile(runner, |graph, callees, cx| {
            let catalog = catalog.borrowed().with("inline", || callees.inlining());
            cx.run(&mut catalog.pipeline("Optimize", passes)?, graph)?;
            Ok(())
        })
    }

    /// Calls `work` on each function that has a body, on the runner's threads, callees before their
    /// callers. Meanwhile its calls have the [effects](Function::effects) of the finished callees.
    /// The result is the same for any number of threads. The runner's contexts are told each
    /// function's position.
    ///
    /// # Errors
    /// That of a function that failed, with its name. The others may have been compiled or not.
    pub fn compile(
        &mut self,
        runner: &Runner<'_>,
        work: impl Fn(&mut Graph, &FinishedCallees<'_>, &mut Context) -> PhaseResult + Sync,
    ) -> PhaseResult<Report> {
        if self.exports.is_some() {
            self.remove_unreached()?;
        }
        let called = self.callees_of_each();
        let mut call_counts = vec![0; called.len()];
        for &callee in called.iter().flatten() {
            call_counts[callee] += 1;
        }
        let mut is_called_once: Vec<_> = call_counts.iter().map(|&count| count == 1).collect();
        self.exported()
            .for_each(|position| is_called_once[position] = false);

        let positions = &self.positions;
        let is_called_once = &is_called_once;
        let functions = self.graphs.iter_mut().zip(call_counts);
        let batch =
            CallGraph::new(called).compile(runner, functions, |(graph, call_count), done, cx| {
                let mut effects = Effects::UNKNOWN;
                if Standard.entry(graph).is_some() {
                    let callees = FinishedCallees {
                        positions,
                        done,
                        is_called_once,
                    };
                    set_known_callees(graph, callees.known_to(graph))?;
                    let outcome = work(graph, &callees, cx);
                    if call_count > 0 && outcome.is_ok() {
                        // `work` may leave IR that has no body to read.
                        effects = Function::effects(graph, cx).unwrap_or(Effects::UNKNOWN);
                    }
                    set_known_callees(graph, KnownCallees::default())?;
                    outcome?;
                }
                Ok((&*graph, effects))
            });
        let report = batch.map(|batch| batch.report).map_err(|error| {
            let mut names = positions.iter();
            let (name, _) = names
                .find(|it| *it.1 == error.index())
                .expect("each has a name");
            FunctionError {
                name: name.clone(),
                cause: error.into_cause(),
            }
        })?;
        if self.exports.is_some() {
            self.remove_unreached()?;
        }
        Ok(report)
    }

    /// By function: the callee of each of its calls.
    fn callees_of_each(&self) -> Vec<Vec<usize>> {
        let callees_of = |graph| {
            let called = calls_in(graph).filter_map(|(_, it)| position_of(&self.positions, it));
            called
                .filter(|&position| position < self.graphs.len())
                .collect()
        };
        self.graphs.iter().map(callees_of).collect()
    }

    fn exported(&self) -> impl Iterator<Item = usize> {
        let is_exported = |name| self.exports.as_ref().is_none_or(|it| it.contains(name));
        self.positions
            .iter()
            .filter(move |(name, _)| is_exported(*name))
            .map(|(_, &it)| it)
    }

    /// The functions that the exported ones lead to, those included.
    fn reached(&self, called: &[Vec<usize>]) -> Vec<usize> {
        let mut is_reached = vec![false; called.len()];
        let mut pending: Vec<_> = self.exported().collect();
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut is_reached[function], true) {
                pending.extend(&called[function]);
            }
        }
        (0..called.len()).filter(|&it| is_reached[it]).collect()
    }

    fn remove_unreached(&mut self) -> Result<()> {
        self.note_calls_by_position();
        let reached = self.reached(&self.callees_of_each());
        let mut kept = Module {
            exports: self.exports.clone(),
            keeps_positions: self.keeps_positions,
            ..Module::new()
        };
        let mut names: Vec<_> = std::mem::take(&mut self.positions).into_iter().collect();
        names.sort_unstable_by_key(|&(_, position)| position);
        for ((name, position), graph) in names.into_iter().zip(self.graphs.drain(..)) {
            if reached.binary_search(&position).is_ok() {
                kept.positions.insert(name, kept.graphs.len());
                kept.graphs.push(graph);
            } else if self.keeps_positions {
                let signature =
                    Function::of(&graph).map(|it| (it.parameters.clone(), it.results.clone()));
                let (parameters, results) = signature.unwrap_or_default();
                kept.declare(Function::new(name, parameters, results))?;
            }
        }
        *self = kept;
        Ok(())
    }
}

fn set_known_callees(graph: &mut Graph, known: KnownCallees) -> Result<()> {
    let function = graph.nodes_of::<Function>().next();
    match function.filter(|&id| graph[id].known_callees != known) {
        Some(id) => graph.update(id, |function| function.known_callees = known),
        None => Ok(()),
    }
}

/// The functions that [`Module::compile`] has finished before the present one. Those are its
/// callees, but for any that call it back.
#[derive(Debug)]
pub struct FinishedCallees<'a> {
    positions: &'a BTreeMap<String, usize>,
    done: &'a Outputs<'a, Finished<'a>>,
    /// By position.
    is_called_once: &'a [bool],
}

impl<'a> FinishedCallees<'a> {
    /// The graph of the function with this name, if it is finished.
    pub fn get(&self, name: &str) -> Option<&'a Graph> {
        Some(self.done.get(*self.positions.get(name)?)?.0)
    }

    /// The pass that inlines them.
    pub fn inlining(&self) -> Inlining<'a, Standard> {
        let FinishedCallees {
            positions,
            done,
            is_called_once,
        } = *self;
        let inlining = Inlining::new(Standard, |position| Some(done.get(position)?.0));
        let inlining = inlining.called_once(|position| is_called_once.get(position) == Some(&true));
        inlining.by_name(|name| positions.get(name).copied())
    }

    fn known_to(&self, caller: &Graph) -> KnownCallees {
        let mut known = KnownCallees::default();
        for (_, callee) in calls_in(caller) {
            let finished = position_of(self.positions, callee).and_then(|it| self.done.get(it));
            let Some(&(_, effects)) = finished.filter(|it| it.1 != Effects::UNKNOWN) else {
                continue;
            };
            match callee {
                Callee::Name(name) => known.by_name.insert(name.to_owned(), effects),
                Callee::Number(number) => known.by_number.insert(number, effects),
            };
        }
        known
    }
}

struct FunctionError {
    name: String,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

impl fmt::Display for FunctionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in @{}: {}", quoted(&self.name), self.cause)
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for FunctionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl std::error::Error for FunctionError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.cause)
    }
}
