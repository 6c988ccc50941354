//! Running rewrite rules to a fixpoint.

use std::collections::VecDeque;
use std::fmt;

use crate::algo::Along;
use crate::graph::{Change, Graph};
use crate::maps::NodeSet;
use crate::phase::{Context, Phase, PhaseError, PhaseResult};
use crate::schema::{AnyId, Error, ErrorKind, FieldKind, NodeClass, NodeId};

/// A phase that applies rules until none changes the graph.
///
/// It visits inputs before users. After a change it comes back to the changed node and all that point at it, and
/// to new nodes first. It merges equal `value_number` nodes, and drops such a node when it loses its last use, so
/// hold results in a node of another class, such as a return. A node that has a parent is never merged or dropped;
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
/// Context::new().run(&mut Rewriter::new("Simplify").rule("--x", double_negation), &mut graph)?;
/// assert_eq!((graph[end].0, graph.len()), (arg.into(), 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Rewriter<'a> {
    name: String,
    rules: Vec<Rule<'a>>,
    step_limit: Option<u64>,
    verifies: bool,
}

type Apply<'a> = Box<dyn FnMut(&mut Graph, NodeId) -> PhaseResult + 'a>;

struct Rule<'a> {
    name: String,
    accepts: fn(&NodeClass) -> bool,
    apply: Apply<'a>,
    hits: u64,
    last_hit: u64,
}

impl<'a> Rewriter<'a> {
    /// With no rules yet, and its name in reports.
    pub fn new(name: impl Into<String>) -> Self {
        Rewriter {
            name: name.into(),
            rules: Vec::new(),
            step_limit: None,
            verifies: false,
        }
    }

    /// Appends a rule. The type of its id says which nodes it is tried on: an `Id<Class>`, an `Id<dyn Interface>` or
    /// any `NodeId`. It has a hit whenever it changes the graph.
    #[must_use]
    pub fn rule<I: AnyId>(
        mut self,
        name: impl Into<String>,
        mut rule: impl FnMut(&mut Graph, I) -> PhaseResult + 'a,
    ) -> Self {
        let apply = Box::new(move |graph: &mut Graph, id| rule(graph, I::__from_node(id)));
        self.rules.push(Rule {
            name: name.into(),
            accepts: I::__accepts,
            apply,
            hits: 0,
            last_hit: 0,
        });
        self
    }

    /// After more hits than this, a run fails with [`StepLimit`](ErrorKind::StepLimit) and names the rules that
    /// kept firing. The default is 10,000 plus 20 for each node.
    #[must_use]
    pub fn step_limit(mut self, hits: u64) -> Self {
        self.step_limit = Some(hits);
        self
    }

    /// Whether to verify after every hit, with the context's checks too, and name the rule that broke the graph.
    /// Each hit then costs the whole graph.
    #[must_use]
    pub fn verify_each(mut self, verifies: bool) -> Self {
        self.verifies = verifies;
        self
    }

    fn drive(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let limit = self.step_limit.unwrap_or(10_000 + 20 * graph.len() as u64);
        let mut work = Worklist::default();
        work.fill(graph);
        let mut steps = 0;
        while let Some(id) = work.pop(graph) {
            if graph.parent(id).is_none()
                && let Some(twin) = graph.find_equal(id)
            {
                // Moving the fewer uses keeps a run of merges from turning quadratic.
                let (gone, kept) = if (graph.use_count(id), twin) <= (graph.use_count(twin), id) {
                    (id, twin)
                } else {
                    (twin, id)
                };
                work.edit(graph, |graph| graph.replace(gone, kept))?;
                work.push(kept);
                continue;
            }
            for rule in &mut self.rules {
                let Some(class) = graph.place(id).map(|place| place.class) else {
                    break;
                };
                if !(rule.accepts)(class) {
                    continue;
                }
                let version = graph.version();
                let blame = |name: &str, what, cause| {
                    PhaseError::new(
                        &self.name,
                        format!("{what} in rule `{name}` on {id} ({class})"),
                        cause,
                    )
                };
                work.edit(graph, |graph| (rule.apply)(graph, id))
                    .map_err(|cause| blame(&rule.name, "failed", cause))?;
                if graph.version() == version {
                    continue;
                }
                steps += 1;
                (rule.hits, rule.last_hit) = (rule.hits + 1, steps);
                if self.verifies {
                    cx.unbilled(|cx| cx.verify(graph))
                        .map_err(|cause| blame(&rule.name, "broke the graph", cause))?;
                }
            }
            work.settle(graph, id);
            if steps > limit {
                let firing = self
                    .rules
                    .iter()
                    .filter(|rule| rule.last_hit > limit - limit / 4);
                let names: Vec<_> = firing
                    .map(|rule| format!("`{}` ({} hits)", rule.name, rule.hits))
                    .collect();
                let message = format!(
                    "no fixpoint after {limit} rewrites; still firing: {}",
                    names.join(", ")
                );
                return Err(Error::new(ErrorKind::StepLimit, message).into());
            }
        }
        Ok(())
    }
}

#[node_derive::phase(crate = crate)]
impl Phase for Rewriter<'_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        self.rules
            .iter_mut()
            .for_each(|rule| (rule.hits, rule.last_hit) = (0, 0));
        let result = self.drive(graph, cx);
        self.rules
            .iter()
            .for_each(|rule| *cx.rule_hits.entry(rule.name.clone()).or_default() += rule.hits);
        result
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for Rewriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules: Vec<_> = self.rules.iter().map(|rule| &rule.name).collect();
        f.debug_struct("Rewriter")
            .field("name", &self.name)
            .field("rules", &rules)
            .finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Worklist {
    queue: VecDeque<NodeId>,
    queued: NodeSet,
    /// Nodes whose users are queued once they have settled, so that many changes to a hub cost its uses once.
    changed: NodeSet,
    changes: Vec<Change>,
    unused: Vec<NodeId>,
}

impl Worklist {
    fn fill(&mut self, graph: &Graph) {
        self.queue.clear();
        self.queued.clear();
        self.changed.clear();
        self.unused.clear();
        graph
            .post_order(graph.nodes(), Along::InputsAndChildren)
            .for_each(|id| self.push(id));
    }

    #[inline]
    fn push(&mut self, id: NodeId) {
        if self.queued.insert(id) {
            self.queue.push_back(id);
        }
    }

    fn pop(&mut self, graph: &Graph) -> Option<NodeId> {
        loop {
            let id = self.queue.pop_front()?;
            self.queued.remove(id);
            if graph.contains(id) {
                return Some(id);
            }
        }
    }

    /// Once the rules have left a changed node alone, queues the nodes that point at it.
    fn settle(&mut self, graph: &Graph, id: NodeId) {
        if !self.queued.contains(id) && self.changed.remove(id) && graph.contains(id) {
            let holders = graph
                .users(id)
                .chain(graph.sources(id, FieldKind::Successor))
                .chain(graph.parent(id));
            holders.for_each(|holder| self.push(holder));
        }
    }

    /// Runs `edit`, queues what it affects, and drops the pure nodes that it leaves unused.
    #[inline]
    fn edit<R>(&mut self, graph: &mut Graph, edit: impl FnOnce(&mut Graph) -> R) -> R {
        let result = graph.track_into(&mut self.changes, edit);
        if !self.changes.is_empty() {
            self.follow_up(graph);
        }
        result
    }

    fn follow_up(&mut self, graph: &mut Graph) {
        loop {
            while let Some(change) = self.changes.pop() {
                match change {
                    Change::Added(id) if self.queued.insert(id) => self.queue.push_front(id),
                    Change::EdgeChanged(id) | Change::DataChanged(id) => self.push_changed(id),
                    Change::Replaced(it) if it.old == it.new => self.push_changed(it.new),
                    Change::Unused(id) => self.unused.push(id),
                    Change::Compacted => {
                        self.changes.clear();
                        self.fill(graph);
                    }
                    _ => {}
                }
            }
            let Some(id) = self.unused.pop() else { return };
            if !graph.contains(id) || graph.use_count(id) > 0 {
                continue;
            }
            let is_held = graph.parent(id).is_some()
                || graph.sources(id, FieldKind::Successor).next().is_some();
            if graph.class_of(id).is_value_numbered() && !is_held {
                graph.track_into(&mut self.changes, |graph| graph.erase(&[id]));
            } else {
                self.push(id);
            }
        }
    }

    fn push_changed(&mut self, id: NodeId) {
        self.changed.insert(id);
        self.push(id);
    }
}
