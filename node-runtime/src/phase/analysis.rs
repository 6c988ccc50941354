//! Results that are kept until the graph changes.

use std::sync::Arc;

use super::cache::{Cache, Results};
use super::{Context, PhaseResult};
use crate::flow::{Cfg, ControlFlow, Schedule, Scheduler};
use crate::graph::{ControlVersion, Graph, Version};
use crate::schema::NodeId;

/// Something computed from a graph, which [`Context::analysis`] keeps until the graph changes.
///
/// The value is the request: two that are equal share a result. A [`Scheduler`] is one.
pub trait Analysis: Clone + PartialEq + Send + 'static {
    /// The result.
    type Output: Send + Sync + 'static;

    /// Computes the result. It may ask `cx` for other analyses.
    ///
    /// # Errors
    /// Any error. It is not kept.
    fn compute(&self, graph: &Graph, cx: &mut Context) -> PhaseResult<Self::Output>;
}

impl<F: ControlFlow + Clone + PartialEq + Send + 'static> Analysis for Scheduler<F> {
    type Output = Schedule;

    fn compute(&self, graph: &Graph, _: &mut Context) -> PhaseResult<Schedule> {
        Ok(self.run(graph)?)
    }
}

/// Something computed from a graph's control flow alone, which [`Context::control_analysis`] keeps
/// while inputs and data change.
///
/// It may depend only on the control flow: successor edges, and the parent of
/// each node that has a slot for one. A result that depends on more goes stale unnoticed.
pub trait ControlAnalysis: Clone + PartialEq + Send + 'static {
    /// The result.
    type Output: Send + Sync + 'static;

    /// Computes the result. It may ask `cx` for a [`cfg`](Context::cfg), and for other analyses of
    /// this kind.
    ///
    /// # Errors
    /// Any error. It is not kept.
    fn compute(&self, graph: &Graph, cx: &mut Context) -> PhaseResult<Self::Output>;
}

/// The request of [`Context::cfg`].
#[derive(Clone, PartialEq)]
struct CfgFrom(NodeId);

impl ControlAnalysis for CfgFrom {
    type Output = Cfg;

    fn compute(&self, graph: &Graph, _: &mut Context) -> PhaseResult<Cfg> {
        Ok(Cfg::from_successors(graph, self.0))
    }
}

#[derive(Default)]
pub struct Analyses {
    of_graphs: Cache<Version>,
    of_control: Cache<ControlVersion>,
}

impl Analyses {
    fn of_graph(&mut self, graph: &Graph) -> &mut Results {
        let version = graph.version();
        self.of_graphs.results(version.graph, version)
    }

    fn of_control(&mut self, graph: &Graph) -> &mut Results {
        let identity = graph.version().graph;
        self.of_control.results(identity, graph.control_version())
    }
}

impl Context {
    /// The result of `analysis` for `graph`, computed only if the graph has changed since it was
    /// last asked for. Results are kept for the 16 graphs asked about last. A look-up compares the
    /// request with each that is kept for the graph.
    ///
    /// # Errors
    /// That of the analysis.
    pub fn analysis<A: Analysis>(
        &mut self,
        analysis: &A,
        graph: &Graph,
    ) -> PhaseResult<Arc<A::Output>> {
        self.kept_or(analysis, graph, |cx| analysis.compute(graph, cx))
    }

    /// As `analysis`, for a result that takes more to compute than its `request` can hold.
    pub(crate) fn kept_or<R: Clone + PartialEq + Send + 'static, O: Send + Sync + 'static>(
        &mut self,
        request: &R,
        graph: &Graph,
        compute: impl FnOnce(&mut Context) -> PhaseResult<O>,
    ) -> PhaseResult<Arc<O>> {
        if let Some(output) = self.analyses.of_graph(graph).find(request) {
            return Ok(output);
        }
        let output = compute(self)?;
        let results = self.analyses.of_graph(graph);
        Ok(results.keep(request.clone(), output))
    }

    /// As [`analysis`](Self::analysis), but computed again only if the
    /// control flow has changed.
    ///
    /// # Errors
    /// That of the analysis.
    pub fn control_analysis<A: ControlAnalysis>(
        &mut self,
        analysis: &A,
        graph: &Graph,
    ) -> PhaseResult<Arc<A::Output>> {
        if let Some(output) = self.analyses.of_control(graph).find(analysis) {
            return Ok(output);
        }
        let output = analysis.compute(graph, self)?;
        let results = self.analyses.of_control(graph);
        Ok(results.keep(analysis.clone(), output))
    }

    /// [`Cfg::from_successors`], kept until the control flow changes, together with the dominators
    /// and loops that it has been asked for.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let exit = graph.add(Block::default())?.into();
    /// let jump = graph.add(Step { next: Some(exit) })?.into();
    /// let entry = graph.add(Block { code: [jump].into() })?;
    /// let mut cx = Context::new();
    /// let cfg = cx.cfg(entry, &graph)?;
    /// assert!(cfg.dominators().dominates(cfg.entry(), cfg.block(&exit).unwrap()));
    ///
    /// graph.insert_before(jump, one)?;
    /// assert!(std::sync::Arc::ptr_eq(&cfg, &cx.cfg(entry, &graph)?));
    /// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
    /// ```
    ///
    /// # Errors
    /// [`DeadNode`](crate::ErrorKind::DeadNode) if `entry` is dead.
    pub fn cfg(&mut self, entry: impl Into<NodeId>, graph: &Graph) -> PhaseResult<Arc<Cfg>> {
        let entry = entry.into();
        // Removing an entry that leads nowhere leaves the control version as it is.
        graph.live(entry)?;
        self.control_analysis(&CfgFrom(entry), graph)
    }
}
