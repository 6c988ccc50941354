//! The phase that removes what no root reaches.

use super::{Context, Phase, PhaseResult};
use crate::graph::Graph;
use crate::schema::{NodeId, View};

/// Removes every node that its roots do not reach, dead cycles included; see
/// [`Graph::retain_reachable`].
///
/// A node keeps its children, used or not, and a child does not keep its parent.
#[derive(Clone, Debug, Default)]
pub struct DeadCode {
    roots: Vec<NodeId>,
    /// Each appends the nodes of one class or interface.
    classes: Vec<fn(&Graph, &mut Vec<NodeId>)>,
}

impl DeadCode {
    /// With no roots yet. Running it so is an error rather than an empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this node a root. The phase fails if it has been removed.
    #[must_use]
    pub fn keep(mut self, root: impl Into<NodeId>) -> Self {
        self.roots.push(root.into());
        self
    }

    /// Makes every node of a class or interface a root.
    #[must_use]
    pub fn keep_all<T: View + ?Sized>(mut self) -> Self {
        self.classes
            .push(|graph, roots| roots.extend(graph.nodes_of::<T>().map(NodeId::from)));
        self
    }
}

#[node_derive::phase(crate = crate)]
impl Phase for DeadCode {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        if self.roots.is_empty() && self.classes.is_empty() {
            return Err("it has no roots; call `keep` or `keep_all`".into());
        }
        let mut roots = self.roots.clone();
        for add_roots in &self.classes {
            add_roots(graph, &mut roots);
        }
        graph.retain_reachable(roots)?;
        Ok(())
    }
}
