//! Results that are kept until the graph changes.

use std::any::Any;
use std::sync::Arc;

use super::{Context, PhaseResult};
use crate::flow::{ControlFlow, Schedule, Scheduler};
use crate::graph::{Graph, Version};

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

/// Enough for a compilation and the callees that it looks into, without keeping results for graphs long gone.
const MAX_GRAPHS: usize = 16;

#[derive(Default)]
pub struct Cache {
    /// The most recently used last. Each result is an `(A, Arc<A::Output>)`.
    graphs: Vec<(Version, Vec<Box<dyn Any + Send>>)>,
}

impl Cache {
    fn results(&mut self, version: Version) -> &mut Vec<Box<dyn Any + Send>> {
        let known = self
            .graphs
            .iter()
            .position(|(held, _)| held.graph == version.graph);
        let dropped = known
            .or((self.graphs.len() == MAX_GRAPHS).then_some(0))
            .map(|index| self.graphs.remove(index));
        let last = self.graphs.len();
        self.graphs.push(
            dropped
                .filter(|(held, _)| *held == version)
                .unwrap_or((version, Vec::new())),
        );
        &mut self.graphs[last].1
    }
}

impl Context {
    /// The result of `analysis` for `graph`, computed only if the graph has changed since it was last asked for.
    /// Results are kept for the 16 graphs asked about last.
    ///
    /// # Errors
    /// That of the analysis.
    pub fn analysis<A: Analysis>(
        &mut self,
        analysis: &A,
        graph: &Graph,
    ) -> PhaseResult<Arc<A::Output>> {
        let results = self.analyses.results(graph.version()).iter();
        let mut known = results.filter_map(|entry| entry.downcast_ref::<(A, Arc<A::Output>)>());
        if let Some((_, output)) = known.find(|(request, _)| request == analysis) {
            return Ok(output.clone());
        }
        let output = Arc::new(analysis.compute(graph, self)?);
        self.analyses
            .results(graph.version())
            .push(Box::new((analysis.clone(), output.clone())));
        Ok(output)
    }
}
