//! The phase that runs rewrite rules, as its user builds it.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::rule::Rule;
use super::run::{Run, Settings};
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::AnyId;

/// A phase that applies rules until none changes the graph, whatever part of the graph they read.
///
/// It visits inputs before users. After a change it comes back to the changed node and all that
/// point at it, and to new nodes first. It ends only when every node has been visited since the
/// last change.
///
/// It merges equal `value_number` nodes, and drops such a node when it loses its last use, so hold
/// results in a node of another class, such as a return. It also drops a cycle of such nodes that
/// nothing holds, if the rules keep firing. A node that has a parent is never merged or dropped;
/// the rules see it again when it loses its last use.
///
/// ```
/// use node_runtime::{Rewriter, prelude::*};
///
/// #[derive(Node)]
/// #[node(value_number)]
/// struct Neg(#[input] NodeId);
/// #[derive(Node)]
/// struct Arg;
/// #[derive(Node)]
/// struct Return(#[input] NodeId);
///
/// fn double_negation(graph: &mut Graph, id: Id<Neg>) -> PhaseResult {
///     if let Some(&Neg(x)) = graph.get(graph[id].0) {
///         graph.replace(id, x)?;
///     }
///     Ok(())
/// }
///
/// let mut graph = Graph::new();
/// let arg = graph.add(Arg)?;
/// let once = graph.add(Neg(arg.into()))?;
/// let twice = graph.add(Neg(once.into()))?;
/// let end = graph.add(Return(twice.into()))?;
/// let mut simplify = Rewriter::new("Simplify").rule("--x", double_negation);
/// Context::new().run(&mut simplify, &mut graph)?;
/// assert_eq!((graph[end].0, graph.len()), (arg.into(), 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Rewriter<'a> {
    settings: Settings,
    rules: Vec<Rule<'a>>,
}

impl<'a> Rewriter<'a> {
    /// With no rules yet, and its name in reports.
    pub fn new(name: impl Into<String>) -> Self {
        Rewriter {
            settings: Settings {
                name: name.into(),
                step_limit: None,
                verifies: false,
            },
            rules: Vec::new(),
        }
    }

    /// Appends a rule. The type of its id says which nodes it is tried on: an `Id<Class>`, an
    /// `Id<dyn Interface>` or any `NodeId`. It has a hit whenever it changes the graph.
    #[must_use]
    pub fn rule<I: AnyId>(
        mut self,
        name: impl Into<String>,
        rule: impl FnMut(&mut Graph, I) -> PhaseResult + 'a,
    ) -> Self {
        self.rules.push(Rule::new(name.into(), rule));
        self
    }

    /// After more hits than this, a run fails with [`StepLimit`](crate::ErrorKind::StepLimit) and
    /// names the rules that kept firing. The default is 10,000 plus 20 for each node.
    #[must_use]
    pub fn step_limit(mut self, hits: u64) -> Self {
        self.settings.step_limit = Some(hits);
        self
    }

    /// Whether to verify after every hit, with the context's checks too, and name the rule that
    /// broke the graph. Each hit then costs the whole graph.
    #[must_use]
    pub fn verify_each(mut self, verifies: bool) -> Self {
        self.settings.verifies = verifies;
        self
    }
}

#[node_derive::phase(crate = crate)]
impl Phase for Rewriter<'_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let mut run = Run::new(&self.settings, &mut self.rules, graph);
        // The hits before a panic count, as the context's other figures do.
        let ending = catch_unwind(AssertUnwindSafe(|| run.reach_fixpoint(graph, cx)));
        for rule in &self.rules {
            cx.count_rule_hits(&rule.name, rule.hits);
        }
        ending.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn name(&self) -> &str {
        &self.settings.name
    }
}

impl fmt::Debug for Rewriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules: Vec<_> = self.rules.iter().map(|rule| &rule.name).collect();
        f.debug_struct("Rewriter")
            .field("name", &self.settings.name)
            .field("rules", &rules)
            .finish_non_exhaustive()
    }
}
