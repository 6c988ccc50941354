//! The control flow that a graph's successor edges spell out.

use super::Cfg;
use crate::graph::Graph;
use crate::schema::NodeId;

impl Cfg {
    /// The nodes that `entry` reaches along successor edges, each as one block. A node leads to its
    /// own successors and then to those of its children, so a block leads where its branches do.
    /// It costs those nodes and their children.
    ///
    /// [`Context::cfg`](crate::Context::cfg) keeps the result until the control flow changes.
    ///
    /// # Panics
    /// If `entry` is dead.
    pub fn from_successors(graph: &Graph, entry: impl Into<NodeId>) -> Self {
        Cfg::new(entry.into(), |&block| {
            let branches = std::iter::once(block).chain(graph.children(block));
            branches.flat_map(|branch| graph.successors(branch))
        })
    }
}
