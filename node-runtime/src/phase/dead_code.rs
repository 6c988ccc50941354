//! The phase that removes what no root reaches.

use std::fmt;

use super::{Context, Phase, PhaseResult};
use crate::graph::Graph;
use crate::schema::{Era, NodeId, View};

/// Removes every node that its roots do not reach, dead cycles included; see
/// [`Graph::retain_reachable`].
///
/// A node keeps its children, used or not, and a child does not keep its parent. If a graph has
/// nodes and none of them is a root, the phase fails rather than empty it.
#[derive(Clone, Debug, Default)]
pub struct DeadCode {
    roots: Vec<Root>,
    /// Each appends the nodes of one class or interface.
    classes: Vec<fn(&Graph, &mut Vec<NodeId>)>,
}

impl DeadCode {
    /// With no roots yet. Running it so is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this node a root. The phase fails if the node has been removed, if the graph has been
    /// compacted or cleared since, or if it goes on to run on another graph.
    #[must_use]
    pub fn keep(mut self, root: impl Into<NodeId>) -> Self {
        self.roots.push(Root {
            id: root.into(),
            latest_era: Era::latest(),
            own_era: None,
        });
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
        let mut roots = Vec::new();
        for root in &mut self.roots {
            roots.push(root.id_in(graph)?);
        }
        for add_roots in &self.classes {
            add_roots(graph, &mut roots);
        }
        if roots.is_empty() && !graph.is_empty() {
            return Err(
                "no node is of a class given to `keep_all`, so all would be removed".into(),
            );
        }
        graph.retain_reachable(roots)?;
        Ok(())
    }
}

/// In a release build an id does not know its era, so this tells as much as can be known.
#[derive(Clone)]
struct Root {
    id: NodeId,
    /// At the time of `keep`. The id cannot be of a later one.
    latest_era: Era,
    /// As the first run found it.
    own_era: Option<Era>,
}

impl Root {
    fn id_in(&mut self, graph: &Graph) -> PhaseResult<NodeId> {
        let id = self.id;
        let era = graph.era_of(id.index());
        if era > self.latest_era || self.own_era.is_some_and(|own| own != era) {
            let cause = "is of another graph, or from before `compact` or `clear`";
            return Err(format!("its root {id} {cause}; `keep_all` holds no ids").into());
        }
        graph.live(id)?;
        self.own_era = Some(era);
        Ok(id)
    }
}

/// Eras differ from run to run.
impl fmt::Debug for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}
