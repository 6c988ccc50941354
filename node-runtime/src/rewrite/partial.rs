//! A rewriter that is run on a part of a graph.

use super::Rewriter;
use super::scope::Start;
use crate::graph::{Change, Graph};
use crate::phase::{Context, Phase, PhaseResult, PhaseType};
use crate::schema::NodeId;

/// A phase that runs a [`Rewriter`] on a part of a graph, from [`Rewriter::only`] or
/// [`Rewriter::only_changed`]. Reports count it as a run of that rewriter.
///
/// It costs the nodes that it visits, and under two bytes for each id in the graph.
#[derive(Debug)]
#[must_use = "pass it to `Context::run`"]
pub struct PartialRewrite<'run, 'rule> {
    rewriter: &'run mut Rewriter<'rule>,
    start: Start,
}

impl<'rule> Rewriter<'rule> {
    /// Tries the rules only on these nodes and on those that the rules add, until they leave all of
    /// them alone. Dead ids are passed over. Another node may still be merged with one of them, or
    /// dropped when it loses its last use.
    pub fn only(
        &mut self,
        nodes: impl IntoIterator<Item: Into<NodeId>>,
    ) -> PartialRewrite<'_, 'rule> {
        PartialRewrite {
            rewriter: self,
            start: Start::Given(nodes.into_iter().map(Into::into).collect()),
        }
    }

    /// Follows the changes from [`Graph::track`] as it follows its own: it drops what they left
    /// unused, visits the nodes that they added or edited and all that point at those, and goes on
    /// wherever its rewrites lead. After a compaction it takes the whole graph.
    ///
    /// It ends at a fixpoint of the nodes that it has visited. That is one of the whole graph if
    /// there was one before the changes, and each rule reads only its node and the nodes that this
    /// points at. A node that has only lost its parent is no change, and so is not merged.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one, two] })?;
    /// let (edited, changes) = graph.track(|graph| graph.morph(two, Const(1)));
    /// edited?;
    /// let mut simplify = node_runtime::Rewriter::new("Simplify");
    /// Context::new().run(&mut simplify.only_changed(&changes), &mut graph)?;
    /// assert_eq!(graph[call].args, [one, one]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn only_changed(&mut self, changes: &[Change]) -> PartialRewrite<'_, 'rule> {
        PartialRewrite {
            rewriter: self,
            start: Start::Changes(changes.to_vec()),
        }
    }
}

// Without `#[phase]`, so that its runs go to the rewriter's rows and totals.
impl Phase for PartialRewrite<'_, '_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        self.rewriter.run_from(&self.start, graph, cx)
    }

    fn name(&self) -> &str {
        self.rewriter.name()
    }

    fn __add_the_phase_attribute(&self) -> &'static PhaseType {
        self.rewriter.__add_the_phase_attribute()
    }
}
