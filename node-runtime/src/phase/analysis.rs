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

/// Enough for a compilation and the callees that it looks into, without keeping results for graphs
/// long gone.
const MAX_GRAPHS: usize = 16;

/// The results for the graphs that were asked about last.
///
/// ```text
/// graphs  [ graph 7, version 12: results | graph 3, version 40: results ]
///           ^ the next to be dropped       ^ the most recently used
/// ```
///
/// Invariant: there are at most `MAX_GRAPHS` entries, and no two are for one graph.
#[derive(Default)]
pub struct Cache {
    graphs: Vec<GraphResults>,
}

struct GraphResults {
    version: Version,
    /// Each is a `Computed` of some analysis.
    results: Vec<Box<dyn Any + Send>>,
}

struct Computed<A: Analysis> {
    request: A,
    output: Arc<A::Output>,
}

impl Cache {
    /// The results for this version of a graph. Those for its other versions are dropped.
    fn results(&mut self, version: Version) -> &mut Vec<Box<dyn Any + Send>> {
        let mut results = Vec::new();
        let mut graphs = self.graphs.iter();
        if let Some(position) = graphs.position(|known| known.version.graph == version.graph) {
            let known = self.graphs.remove(position);
            if known.version == version {
                results = known.results;
            }
        } else if self.graphs.len() == MAX_GRAPHS {
            self.graphs.remove(0);
        }
        let last = self.graphs.len();
        debug_assert!(last < MAX_GRAPHS);
        self.graphs.push(GraphResults { version, results });
        &mut self.graphs[last].results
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
        for result in self.analyses.results(graph.version()) {
            if let Some(computed) = result.downcast_ref::<Computed<A>>()
                && computed.request == *analysis
            {
                return Ok(Arc::clone(&computed.output));
            }
        }
        let output = Arc::new(analysis.compute(graph, self)?);
        let computed = Computed {
            request: analysis.clone(),
            output: Arc::clone(&output),
        };
        let results = self.analyses.results(graph.version());
        results.push(Box::new(computed));
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_graph_that_was_used_longest_ago_is_dropped() {
        let versions = [(); MAX_GRAPHS + 1].map(|()| Graph::new().version());
        let mut cache = Cache::default();
        for &version in &versions[..MAX_GRAPHS] {
            cache.results(version).push(Box::new(()));
        }
        cache.results(versions[0]);
        cache.results(versions[MAX_GRAPHS]);
        assert_eq!(cache.results(versions[0]).len(), 1);
        assert_eq!(cache.results(versions[2]).len(), 1);
        assert_eq!(cache.results(versions[1]).len(), 0);
    }
}
