//! Trying rules on random expressions of constants, and comparing what both sides fold to.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use super::Rewriter;
use super::instructions::Instructions;
use super::rule::Rule;
use crate::algo::Along;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{AnyConstant, AnyId, Effects, Node, NodeId, Result};

/// The most operations in one expression.
const MAX_OPERATIONS: usize = 4;

/// Tests rules against the `fold` of their classes.
///
/// It builds seeded random expressions from the operations and constants that it is given, the
/// smallest first, and tries each rule on each. Both sides must fold to the same constant, or both
/// trap.
///
/// ```
/// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/folding.rs")); } use ir::*;
/// #[node_runtime::rules]
/// fn wrong(node: NodeId) {
///     match node {
///         /// double
///         Mul(x, Int(2)) => Add(x, Int(1)),
///     }
/// }
///
/// let tester = node_runtime::RuleTester::new(wrong())
///     .constants([0, 1, 2].map(Int))
///     .operation(|[x, y]| Mul(x, y));
/// assert_eq!(
///     tester.run().unwrap_err().to_string(),
///     "rule `double` is wrong: Mul(Int(0), Int(2)) is Int(0), but Add(Int(0), Int(1)) is Int(1)",
/// );
/// ```
pub struct RuleTester<'a> {
    rules: Vec<Rule<'a>>,
    constants: Vec<AnyConstant>,
    operations: Vec<Operation<'a>>,
    cases: usize,
}

/// Adds a node, with operands that it takes from the function that it is given.
type Operation<'a> = Box<dyn Fn(&mut Graph, &mut dyn FnMut() -> NodeId) -> Result<NodeId> + 'a>;

/// Holds an expression, so that it can be found after a rewrite. As it is generic, it stays out of
/// the registry.
#[derive(node_derive::Node)]
#[node(name = "test.root", crate = crate)]
struct Root<const N: usize>(#[input] NodeId);

impl<'a> RuleTester<'a> {
    /// A tester of these rules, with no operations or constants yet.
    pub fn new(rules: Rewriter<'a>) -> Self {
        let mut rules = rules.rules;
        rules.iter_mut().for_each(|rule| rule.hits = 0);
        RuleTester {
            rules,
            constants: Vec::new(),
            operations: Vec::new(),
            cases: 20_000,
        }
    }

    /// Adds constants to choose from. Give those that the patterns name, and the edges of the type.
    #[must_use]
    pub fn constants(mut self, constants: impl IntoIterator<Item: Into<AnyConstant>>) -> Self {
        self.constants.extend(constants.into_iter().map(Into::into));
        self
    }

    /// Adds an operation, which `make` builds from its operands. An expression whose
    /// `types(..)` do not hold is left out.
    #[must_use]
    pub fn operation<T: Node, I: AnyId, const N: usize>(
        mut self,
        make: impl Fn([I; N]) -> T + 'a,
    ) -> Self {
        self.operations.push(Box::new(move |graph, operand| {
            let operands = std::array::from_fn(|_| I::__from_node(operand()));
            Ok(graph.unique(make(operands))?.into())
        }));
        self
    }

    /// How many expressions to build of each size. The default is 20,000.
    #[must_use]
    pub fn cases(mut self, cases: usize) -> Self {
        self.cases = cases;
        self
    }

    /// Gives how many rewrites of each rule were compared. A rule with none has not been tested.
    ///
    /// # Errors
    /// The smallest case found in which a rule fails or is wrong; or that nothing was compared.
    pub fn run(mut self) -> PhaseResult<BTreeMap<String, u64>> {
        if self.constants.is_empty() || self.operations.is_empty() {
            return Err("the tester needs `constants` and an `operation`".into());
        }
        let mut dice = Dice(DefaultHasher::new());
        let mut graph = Graph::new();
        for size in 1..=MAX_OPERATIONS {
            let mut failures = Vec::new();
            for _ in 0..self.cases {
                graph.clear();
                if let Some(top) = self.build(&mut graph, size, &mut dice) {
                    self.try_rules(&mut graph, top, &mut failures)?;
                }
            }
            if let Some(smallest) = failures.into_iter().min_by_key(|it| (it.len(), it.clone())) {
                return Err(smallest.into());
            }
        }
        let mut compared = BTreeMap::new();
        for rule in &self.rules {
            *compared.entry(rule.name.to_string()).or_default() += rule.hits;
        }
        if compared.values().all(|&count| count == 0) {
            return Err("no rule fitted an expression that folds; give the operations and constants that they name".into());
        }
        Ok(compared)
    }

    /// Few kinds of operation and few values make it likely that a deep pattern fits.
    fn build(&self, graph: &mut Graph, size: usize, dice: &mut Dice) -> Option<NodeId> {
        let mut values = Vec::new();
        for _ in 0..=dice.below(size + 1) {
            values.push(dice.pick(&self.constants).add_to(graph).ok()?);
        }
        let kinds = [(); 3].map(|()| dice.pick(&self.operations));
        let mut unused = Vec::new();
        for left in (0..size).rev() {
            let operation = *dice.pick(&kinds);
            let mut operand = || {
                let takes_unused = left < unused.len() || dice.below(2) == 0;
                let newest = unused.pop_if(|_| takes_unused && dice.below(4) > 0);
                newest.unwrap_or_else(|| *dice.pick(&values))
            };
            let id = operation(graph, &mut operand).ok()?;
            if !graph.has_wanted_types(id) {
                return None;
            }
            values.push(id);
            unused.push(id);
        }
        unused.pop()
    }

    fn try_rules(
        &mut self,
        graph: &mut Graph,
        top: NodeId,
        failures: &mut Vec<String>,
    ) -> PhaseResult {
        // An operand stays where it is, and keeps its trap whatever the rule does.
        let are_operands_known = graph
            .inputs(top)
            .all(|it| matches!(evaluate(graph, it), Some(Value::Constant(_))));
        let Some(before) = evaluate(graph, top).filter(|_| are_operands_known) else {
            return Ok(());
        };
        let root = graph.add(Root::<0>(top))?;
        graph.retain_reachable([root])?;
        let class = graph.class_of(top);
        for rule in self.rules.iter_mut().filter(|rule| (rule.accepts)(class)) {
            let version = graph.version();
            let undone = graph.transaction(|graph| {
                let result = rule.try_on(graph, top, &Instructions::default());
                let result = result.map(|_| graph[root].0);
                let has_changed = graph.version() != version;
                Err::<Infallible, _>(match result {
                    Err(error) => Verdict::Fails(error.to_string()),
                    Ok(new) if has_changed => Verdict::on(graph, new, &before),
                    Ok(_) => Verdict::Unknown,
                })
            });
            let Err(verdict) = undone;
            let name = &rule.name;
            let shown = || show(graph, top);
            match verdict {
                Verdict::Unknown => {}
                Verdict::Agrees => rule.hits += 1,
                Verdict::Differs(after) => failures.push(format!(
                    "rule `{name}` is wrong: {} {before}, but {after}",
                    shown()
                )),
                Verdict::Fails(cause) => {
                    failures.push(format!("rule `{name}` fails on {}: {cause}", shown()))
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for RuleTester<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuleTester")
            .field("constants", &self.constants)
            .finish_non_exhaustive()
    }
}

enum Verdict {
    /// The rule did not fit, or its result does not fold.
    Unknown,
    Agrees,
    /// The new expression, and what it does.
    Differs(String),
    Fails(String),
}

impl Verdict {
    fn on(graph: &Graph, new: NodeId, before: &Value) -> Verdict {
        match evaluate(graph, new) {
            None => Verdict::Unknown,
            Some(after) if after == *before => Verdict::Agrees,
            Some(after) => Verdict::Differs(format!("{} {after}", show(graph, new))),
        }
    }
}

#[derive(PartialEq)]
enum Value {
    Constant(AnyConstant),
    Trap,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Constant(constant) => write!(f, "is {constant:?}"),
            Value::Trap => write!(f, "traps"),
        }
    }
}

/// `None` if a `fold` is missing, or gives nothing for a node that cannot trap.
fn evaluate(graph: &Graph, top: NodeId) -> Option<Value> {
    let mut known: NodeMap<AnyConstant> = NodeMap::new();
    for id in graph.post_order([top], Along::Inputs) {
        let Some(constant) = AnyConstant::fold(graph, id, |it| known.get(it).cloned()) else {
            let has_fold = graph.class_of(id).meaning.fold.is_some();
            return (has_fold && graph.effects(id) == Effects::MAY_TRAP).then_some(Value::Trap);
        };
        known.insert(id, constant);
    }
    known.remove(top).map(Value::Constant)
}

/// With each operand written out. The expressions are small.
fn show(graph: &Graph, top: NodeId) -> String {
    let mut texts: NodeMap<String> = NodeMap::new();
    for id in graph.post_order([top], Along::Inputs) {
        let data = graph.data(id).map(|(_, value)| format!("{value:?}"));
        let operands = graph
            .inputs(id)
            .map(|it| texts.get(it).cloned().unwrap_or_default());
        let parts: Vec<_> = data.chain(operands).collect();
        texts.insert(id, format!("{}({})", graph.class_of(id), parts.join(", ")));
    }
    texts.remove(top).unwrap_or_default()
}

/// The same numbers in every run.
struct Dice(DefaultHasher);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.write_u8(0);
        (self.0.finish() % bound as u64) as usize
    }

    fn pick<'t, T>(&mut self, choices: &'t [T]) -> &'t T {
        &choices[self.below(choices.len())]
    }
}
