//! The phase that runs rewrite rules, as its user builds it.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::arm::Arm;
use super::plans::Plans;
use super::rule::{Action, Rule};
use super::run::{Run, Settings};
use super::scope::Start;
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{AnyId, NodeClass, NodeId, View};

/// A phase that applies rules until none changes the graph, whatever part of the graph they read.
/// [`rules`](macro@crate::rules) makes one from the arms of a `match`, and [`rule`](Self::rule) adds
/// a closure.
///
/// It visits inputs before users. After a change it comes back to the changed node and all that
/// point at it, and to new nodes first. If a rule may read more than its pattern, as a closure may, it
/// ends only when every node has been visited since the last change.
///
/// It merges equal `value_number` nodes. It drops a node that loses its last use, if that node's
/// [effects](Graph::effects) allow it, so hold results in a node such as a return. It also drops a
/// cycle of such nodes that nothing holds, if the rules keep firing. A node that has a parent is
/// never merged, and is dropped only as one of the [`instructions`](Self::instructions); otherwise
/// the rules see it again when it loses its last use.
///
/// A rule that reads only its pattern costs the edges of each changed node. Any other adds a visit of
/// each node that has a rule, or is in a block. If that finds work, further sweeps go in other
/// orders, and each change brings a visit to the nodes within 1,024 edges. So a chain of rewrites
/// takes near-linear time if it runs by id or along inputs, or if its links are near each other.
///
/// A closure may compact the graph or put another in its place, and the run then starts over. With
/// `instructions`, `one_pass` or `only` that is an error.
///
/// For less than a fixpoint of the whole graph, see [`one_pass`](Self::one_pass), [`only`](Self::only) and
/// [`only_changed`](Self::only_changed).
///
/// ```
/// use node_runtime::{Rewriter, prelude::*};
///
/// #[derive(Node)]
/// #[node(pure)]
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
    settings: Settings<'a>,
    pub(super) rules: Vec<Rule<'a>>,
    plans: Plans,
}

impl<'a> Rewriter<'a> {
    /// With no rules yet, and its name in reports.
    pub fn new(name: impl Into<String>) -> Self {
        Rewriter {
            settings: Settings {
                name: name.into(),
                ..Settings::default()
            },
            rules: Vec::new(),
            plans: Plans::default(),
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
        self.rules.push(Rule::of_closure(name.into(), rule));
        self
    }

    /// Appends the rules of another rewriter, such as one that [`rules`](macro@crate::rules) gave in
    /// another crate. The name and the options stay those of this one.
    #[must_use]
    pub fn join(mut self, other: Rewriter<'a>) -> Self {
        let instructions = &mut self.settings.instructions;
        instructions.drops_by_effects |= other.settings.instructions.drops_by_effects;
        self.rules.extend(other.rules);
        self
    }

    #[doc(hidden)]
    pub fn __expect_arms(&mut self, count: usize) {
        self.settings.instructions.drops_by_effects = true;
        self.rules.reserve(count);
    }

    #[doc(hidden)]
    pub fn __add_arm(&mut self, name: &'static str, accepts: fn(&NodeClass) -> bool, arm: Arm<'a>) {
        self.rules.push(Rule::new(name, accepts, Action::Arm(arm)));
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

    /// Makes the nodes of a class or interface instructions. Call it again to add more. For an
    /// instruction in a list of children:
    ///
    /// - The instructions that a rule adds, and leaves without a parent, are put at its place. They
    ///   come in the order in which they were made and before it, but each after its operands. They
    ///   get its location if they have none.
    /// - It is dropped if it has no use, and its [effects](Graph::effects) allow that.
    /// - It is visited again when a rewrite or a drop gives it another neighbour.
    ///
    /// So a rule needs only `add` and [`replace_uses`](Graph::replace_uses). Nodes of other classes
    /// float, as constants may. A rule must itself insert what belongs elsewhere, and what it makes
    /// for a node that is no such instruction. Equal instructions are not merged, as that needs
    /// dominance. In a `Vec`, each insertion and drop costs the instructions after it.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// fn add_the_arguments(graph: &mut Graph, id: Id<Call>) -> PhaseResult {
    ///     if let [x, y] = graph[id].args[..] {
    ///         let sum = graph.add(Add { x, y })?.into();
    ///         graph.update(id, |call| call.args = vec![sum])?;
    ///     }
    ///     Ok(())
    /// }
    ///
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let dead = graph.add(Add { x: one, y: one })?.into();
    /// let call = graph.add(Call { args: vec![one, two] })?;
    /// let block = graph.add(Block { code: [dead, call.into()].into() })?;
    /// let mut lower = node_runtime::Rewriter::new("Lower")
    ///     .instructions::<Add>()
    ///     .instructions::<Call>()
    ///     .rule("add", add_the_arguments);
    /// Context::new().run(&mut lower, &mut graph)?;
    /// assert!(graph.children(block).eq([graph[call].args[0], call.into()]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn instructions<T: View + ?Sized>(mut self) -> Self {
        self.settings.instructions.classes.push(T::__accepts);
        self
    }

    /// Makes all that is in this list of a block an instruction. `is_removable` is as in `pure_if`,
    /// but reads only the node and its operands.
    #[cfg(feature = "ssa")]
    pub(crate) fn in_code(
        mut self,
        code: &'static crate::schema::Field,
        is_removable: impl Fn(&Graph, NodeId) -> bool + 'a,
    ) -> Self {
        self.settings.instructions.code = Some(code);
        self.settings.instructions.purity = Some(Box::new(is_removable));
        self
    }

    /// Decides in place of the classes which nodes may go when they have no use, for what only a
    /// module knows, such as that a callee is pure. It is asked about every node, so end it in
    /// `graph.effects(id).is_removable()`. One that has a child, a successor or a predecessor always
    /// stays.
    #[must_use]
    pub fn pure_if(mut self, test: impl Fn(&Graph, NodeId) -> bool + 'a) -> Self {
        self.settings.instructions.purity = Some(Box::new(test));
        self.settings.has_own_purity = true;
        self
    }

    /// Whether to stop short of a fixpoint, and visit each node at most once, inputs before users.
    /// New nodes are not visited, so a rule may make what it would match again.
    #[must_use]
    pub fn one_pass(mut self, is_one_pass: bool) -> Self {
        self.settings.is_one_pass = is_one_pass;
        self
    }

    /// Whether a merge of equal nodes fuses their locations, as [`Graph::merge_equal`] does. By
    /// default the node that stays keeps its own.
    #[must_use]
    pub fn fuse_locations(mut self, fuses: bool) -> Self {
        self.settings.fuses_locations = fuses;
        self
    }

    #[cfg(feature = "ssa")]
    pub(crate) fn into_rules(self) -> Vec<Rule<'a>> {
        self.rules
    }

    pub(super) fn run_from(
        &mut self,
        start: &Start,
        graph: &mut Graph,
        cx: &mut Context,
    ) -> PhaseResult {
        self.plans.prepare(&self.rules);
        let mut run = Run::new(
            &self.settings,
            start,
            &mut self.rules,
            &mut self.plans,
            graph,
        );
        // The hits before a panic count, as the context's other figures do.
        let ending = catch_unwind(AssertUnwindSafe(|| run.complete(graph, cx)));
        for rule in &self.rules {
            cx.count_rule_hits(&rule.name, rule.hits);
        }
        ending.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

#[node_derive::phase(crate = crate)]
impl Phase for Rewriter<'_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        self.run_from(&Start::Everywhere, graph, cx)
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
