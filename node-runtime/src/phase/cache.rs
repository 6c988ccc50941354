//! Where a context keeps the results of analyses.

use std::any::Any;
use std::sync::Arc;

/// Enough for a compilation and the callees that it looks into, without keeping results for graphs
/// long gone.
const MAX_GRAPHS: usize = 16;

/// The results for the graphs that were asked about last. `V` names a state of one graph.
///
/// ```text
/// graphs  [ graph 7, version 12: results | graph 3, version 40: results ]
///           ^ the next to be dropped       ^ the most recently used
/// ```
///
/// Invariant: there are at most `MAX_GRAPHS` entries, and no two are for one graph.
pub struct Cache<V> {
    graphs: Vec<GraphResults<V>>,
}

struct GraphResults<V> {
    graph: u64,
    version: V,
    results: Results,
}

/// Each is a `Computed`.
#[derive(Default)]
pub struct Results(Vec<Box<dyn Any + Send>>);

struct Computed<R, O> {
    request: R,
    output: Arc<O>,
}

impl<V> Default for Cache<V> {
    fn default() -> Self {
        Cache { graphs: Vec::new() }
    }
}

impl<V: Copy + PartialEq> Cache<V> {
    /// The results for this version of a graph. Those for its other versions are dropped.
    pub fn results(&mut self, graph: u64, version: V) -> &mut Results {
        match self.graphs.iter().rposition(|known| known.graph == graph) {
            Some(position) => self.graphs[position..].rotate_left(1),
            None => {
                if self.graphs.len() == MAX_GRAPHS {
                    self.graphs.remove(0);
                }
                let results = Results::default();
                self.graphs.push(GraphResults {
                    graph,
                    version,
                    results,
                });
            }
        }
        let latest = self.graphs.last_mut().expect("it has been put there");
        if latest.version != version {
            latest.version = version;
            latest.results.0.clear();
        }
        &mut latest.results
    }
}

impl Results {
    pub fn find<R: PartialEq + 'static, O: 'static>(&self, request: &R) -> Option<Arc<O>> {
        let mut alike = self.0.iter().filter_map(|it| it.downcast_ref());
        let computed: &Computed<R, O> =
            alike.find(|it: &&Computed<R, O>| it.request == *request)?;
        Some(Arc::clone(&computed.output))
    }

    pub fn keep<R: Send + 'static, O: Send + Sync + 'static>(
        &mut self,
        request: R,
        output: O,
    ) -> Arc<O> {
        let output = Arc::new(output);
        self.0.push(Box::new(Computed {
            request,
            output: Arc::clone(&output),
        }));
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_graph_that_was_used_longest_ago_is_dropped() {
        let mut cache = Cache::default();
        for graph in 0..MAX_GRAPHS as u64 {
            cache.results(graph, ()).keep("number", graph);
        }
        cache.results(0, ());
        cache.results(MAX_GRAPHS as u64, ());
        let mut number_of = |graph| cache.results(graph, ()).find::<_, u64>(&"number");
        assert_eq!(number_of(0), Some(Arc::new(0)));
        assert_eq!(number_of(2), Some(Arc::new(2)));
        assert_eq!(number_of(1), None);
    }
}
