//! The rewriter without rules.

use super::Rewriter;
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};

/// Merges equal nodes of `value_number` classes until none are left. Nodes that have a parent are
/// left alone.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ValueNumbering;

impl ValueNumbering {
    /// The phase.
    pub fn new() -> Self {
        Self
    }
}

#[node_derive::phase(crate = crate)]
impl Phase for ValueNumbering {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        Rewriter::new("ValueNumbering").run(graph, cx)
    }
}
