//! Rules that must get rid of a set of classes.

mod site;
mod types;

use std::fmt;

pub use self::site::LoweringSite;
use self::types::{NewTypes, TypeMap, map_structure};
use super::check::types::TypeChecker;
use super::form::fault;
use super::regions::region_around;
use super::text::spelling::{class_name, type_text};
use super::{Block, Function};
use crate::graph::{Fault, Graph, Mark};
use crate::phase::{Context, Phase, PhaseResult};
use crate::registry;
use crate::rewrite::{self, Instructions, Rewriter};
use crate::schema::{Node, NodeClass, NodeId, Results, Type, View, typed};

crate::counter!(static LOWERED = "ssa.lowered_instructions");

/// How many times what a rule has emitted may be lowered in turn.
const MAX_STEPS: usize = 100;

/// A phase that replaces instructions by others, and fails if any of the classes that it must get
/// rid of is left. It takes a function of the ready classes.
///
/// It gives each constant and each instruction to the first rule that takes it. It goes in the order
/// of the text, so an instruction comes before those in its regions. What a rule emits is lowered
/// next, so one dialect can go by way of another. It takes linear time.
///
/// ```
/// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/dialect.rs"));
/// #[derive(Node)]
/// #[node(name = "high.double", pure, result = x)]
/// struct Double { #[input] x: NodeId }
///
/// fn lower_double(Double { x }: Double, site: &mut ssa::LoweringSite<'_>) -> PhaseResult<Vec<NodeId>> {
///     Ok(vec![site.emit(Add { x, y: x })?])
/// }
///
/// # fn main() -> PhaseResult {
/// let graph = &mut Graph::new();
/// let function = ssa::Function::new("f", [Scalar::Int.into()], [Scalar::Int.into()]);
/// let (mut builder, x) = ssa::Builder::function(graph, function)?;
/// let values = vec![builder.emit(graph, Double { x: x[0] })?];
/// builder.emit(graph, ssa::Return { values })?;
///
/// let mut lowering = ssa::Lowering::new("LowerHigh").dialect("high");
/// assert!(Context::new().run(&mut lowering, graph).is_err());
/// Context::new().run(&mut lowering.rule(lower_double), graph)?;
/// assert_eq!(graph.nodes_of::<Add>().count(), 1);
/// # Ok(()) }
/// ```
///
/// If it fails, the function may be lowered in part. Run it in a
/// [transaction](Graph::transaction) to get the function back.
pub struct Lowering<'a> {
    name: String,
    /// The starts of the names of classes that must go, each with its dot.
    dialects: Vec<String>,
    /// Each accepts further such classes.
    classes: Vec<fn(&NodeClass) -> bool>,
    rules: Vec<Rule<'a>>,
    type_map: Option<Box<TypeMap<'a>>>,
}

enum Rule<'a> {
    AtSite(&'static NodeClass, Box<SiteRule<'a>>),
    Rewrite(rewrite::Rule<'a>),
}

/// Returns whether it took the node.
type SiteRule<'a> = dyn FnMut(&mut Graph, NodeId, &mut NewTypes<'_>) -> PhaseResult<bool> + 'a;

impl Rule<'_> {
    fn accepts(&self, class: &NodeClass) -> bool {
        match self {
            Rule::AtSite(own, _) => *own == class,
            Rule::Rewrite(rule) => (rule.accepts)(class),
        }
    }

    /// Returns whether it took the node.
    fn apply(
        &mut self,
        graph: &mut Graph,
        id: NodeId,
        types: &mut NewTypes<'_>,
    ) -> PhaseResult<bool> {
        let rule = match self {
            Rule::AtSite(_, rule) => return rule(graph, id, types),
            Rule::Rewrite(rule) => rule,
        };
        let instructions = Instructions {
            code: Some(Block::CODE.field()),
            type_map: types.map,
            ..Instructions::default()
        };
        let outcome = rule.try_on(graph, id, &instructions);
        outcome.map_err(|cause| format!("rule `{}`: {cause}", rule.name))?;
        Ok(!graph.contains(id))
    }
}

impl<'a> Lowering<'a> {
    /// With nothing to get rid of yet, and its name in reports.
    pub fn new(name: impl Into<String>) -> Self {
        Lowering {
            name: name.into(),
            dialects: Vec::new(),
            classes: Vec::new(),
            rules: Vec::new(),
            type_map: None,
        }
    }

    /// No class may be left whose name starts with this one and a dot, as `scf.for` does with `scf`.
    /// A run fails if there is no such class.
    #[must_use]
    pub fn dialect(mut self, name: &str) -> Self {
        self.dialects
            .push(format!("{}.", name.trim_end_matches(['.', '*'])));
        self
    }

    /// No node of this class or interface may be left.
    #[must_use]
    pub fn class<T: View + ?Sized>(mut self) -> Self {
        self.classes.push(T::__accepts);
        self
    }

    /// Appends a rule for all nodes of a class. It is given the struct and its [`LoweringSite`], and returns
    /// a value for each result. The node is then removed.
    #[must_use]
    pub fn rule<T: Node>(
        self,
        rule: impl FnMut(T, &mut LoweringSite<'_>) -> PhaseResult<Vec<NodeId>> + 'a,
    ) -> Self {
        self.rule_if(|_, _| true, rule)
    }

    /// As [`rule`](Self::rule), for the nodes that pass a test.
    #[must_use]
    pub fn rule_if<T: Node>(
        mut self,
        test: impl Fn(&T, &Graph) -> bool + 'a,
        mut rule: impl FnMut(T, &mut LoweringSite<'_>) -> PhaseResult<Vec<NodeId>> + 'a,
    ) -> Self {
        let apply = move |graph: &mut Graph, id, types: &mut NewTypes<'_>| {
            let node = &graph[typed::<T>(id)];
            if !test(node, graph) {
                return Ok(false);
            }
            let node = node.__copy();
            let types = types.of_results(graph, id);
            let mut site = LoweringSite::open(graph, id, types)?;
            let values = rule(node, &mut site)?;
            site.close(&values)?;
            Ok(true)
        };
        self.rules.push(Rule::AtSite(T::__CLASS, Box::new(apply)));
        self
    }

    /// Appends the rules of a rewriter, such as one from [`rules`](macro@crate::rules). Such a rule
    /// takes a node by replacing it.
    #[must_use]
    pub fn join(mut self, rewriter: Rewriter<'a>) -> Self {
        self.rules
            .extend(rewriter.into_rules().into_iter().map(Rule::Rewrite));
        self
    }

    /// Changes types too. `map` gives the type that takes the place of each, which is itself if it
    /// stays. It must leave the types that it gives as they are.
    ///
    /// The function's signature, all parameters, and the `Vec<Type>` of results in each call and each
    /// instruction with regions are mapped first. Any other value of an old type needs a rule.
    #[must_use]
    pub fn map_types(mut self, map: impl Fn(Type) -> Type + 'a) -> Self {
        self.type_map = Some(Box::new(map));
        self
    }

    fn must_go(&self, class: &NodeClass) -> bool {
        self.dialects
            .iter()
            .any(|start| class.name().starts_with(start))
            || self.classes.iter().any(|accepts| accepts(class))
    }

    /// A misspelt one would let all its classes through.
    fn check_dialects(&self, graph: &Graph) -> PhaseResult {
        for start in &self.dialects {
            let is_of_it = |class: &NodeClass| class.name().starts_with(start);
            let has_own_rule =
                |rule: &Rule<'_>| matches!(rule, Rule::AtSite(class, _) if is_of_it(class));
            let is_known = self.rules.iter().any(has_own_rule)
                || registry::classes().any(is_of_it)
                || !graph.nodes_of_classes(&is_of_it).is_empty();
            if !is_known {
                return Err(format!("no class has a name that starts with `{start}`").into());
            }
        }
        Ok(())
    }

    fn has_rule_for(&self, class: &NodeClass) -> bool {
        self.rules.iter().any(|rule| rule.accepts(class))
    }

    fn lower_all(&mut self, graph: &mut Graph, cx: &mut Context, function: NodeId) -> PhaseResult {
        let candidates = graph.nodes_of_classes(&|class| self.has_rule_for(class));
        let constants = candidates.iter().filter(|&id| graph.parent(id).is_none());
        let in_order = constants.chain(
            graph
                .descendants(function)
                .filter(|&id| candidates.contains(id)),
        );
        let mut pending: Vec<_> = in_order.map(|id| (id, 0)).collect();
        pending.reverse();
        let mut types = NewTypes::new(self.type_map.as_deref());
        while let Some((id, steps)) = pending.pop() {
            if !is_lowerable(graph, id) {
                continue;
            }
            // Were it left, a later rule could come to share it.
            if is_unused_constant(graph, id) {
                graph.remove(id)?;
                continue;
            }
            let class = graph.class_of(id);
            let location = graph.location(id).cloned();
            let failure = |cause: &dyn fmt::Display| {
                let place = location
                    .as_ref()
                    .map_or(String::new(), |it| format!("{it}: "));
                format!("{place}cannot lower `{}`: {cause}", class_name(class))
            };
            if steps == MAX_STEPS {
                return Err(
                    failure(&format!("the rules still give it after {MAX_STEPS} steps")).into(),
                );
            }
            let start = graph.mark();
            let outcome = apply_first(&mut self.rules, graph, id, &mut types);
            if outcome.map_err(|cause| failure(&cause))? {
                cx.count(&LOWERED, 1);
                let emitted = self.emitted_since(graph, start);
                pending.extend(emitted.into_iter().rev().map(|id| (id, steps + 1)));
            }
        }
        Ok(())
    }

    /// The new nodes that have a rule, each before those in its regions.
    fn emitted_since(&self, graph: &Graph, start: Mark) -> Vec<NodeId> {
        let new_owner_around = |&id: &NodeId| {
            let (owner, _) = region_around(graph, graph.parent(id)?)?;
            start.precedes_unchecked(owner).then_some(owner)
        };
        let mut emitted: Vec<_> = graph.nodes_since(start).collect();
        emitted.retain(|&id| self.has_rule_for(graph.class_of(id)));
        emitted.sort_by_cached_key(|&id| std::iter::successors(Some(id), new_owner_around).count());
        emitted
    }

    /// Drops the constants that nothing uses any more, and gives a fault for each other survivor.
    fn survivors(&self, graph: &mut Graph) -> PhaseResult<Vec<Fault>> {
        let is_suspect = |class: &NodeClass| {
            self.must_go(class) || (self.type_map.is_some() && class.meaning.results.is_some())
        };
        let suspects = graph.nodes_of_classes(&is_suspect);
        let (unused, suspects): (Vec<_>, Vec<_>) = suspects
            .iter()
            .partition(|&id| is_unused_constant(graph, id));
        graph.remove_all(unused)?;

        let mut checker = TypeChecker::new(graph);
        let mut faults = Vec::new();
        for id in suspects {
            let class = graph.class_of(id);
            let cause = match self.has_rule_for(class) {
                true => "no rule takes it",
                false => "there is no rule for its class",
            };
            if self.must_go(class) {
                faults.push(fault(graph, id, format!("is not lowered: {cause}")));
                continue;
            }
            let types = match graph.results(id) {
                Results::List(types) => types.to_vec(),
                Results::One(_) => Vec::from_iter(checker.type_of(id)),
            };
            let is_old = |&ty: &Type| self.type_map.as_ref().is_some_and(|map| map(ty) != ty);
            if let Some(old) = types.into_iter().find(is_old) {
                faults.push(fault(
                    graph,
                    id,
                    format!("still gives {}: {cause}", type_text(old)),
                ));
            }
        }
        Ok(faults)
    }
}

/// Returns whether a rule took the node.
fn apply_first(
    rules: &mut [Rule<'_>],
    graph: &mut Graph,
    id: NodeId,
    types: &mut NewTypes<'_>,
) -> PhaseResult<bool> {
    let class = graph.class_of(id);
    for rule in rules.iter_mut().filter(|rule| rule.accepts(class)) {
        if rule.apply(graph, id, types)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An earlier rule may have removed it.
fn is_lowerable(graph: &Graph, id: NodeId) -> bool {
    if !graph.contains(id) {
        return false;
    }
    match graph.parent_edge(id) {
        Some(place) => place.field == Block::CODE,
        None => graph.class_of(id).is_constant(),
    }
}

fn is_unused_constant(graph: &Graph, id: NodeId) -> bool {
    graph.class_of(id).is_constant() && graph.use_count(id) == 0
}

#[node_derive::phase(crate = crate)]
impl Phase for Lowering<'_> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let function = graph.nodes_of::<Function>().next();
        let function = function.ok_or("a lowering takes a graph that has an `ssa::Function`")?;
        self.check_dialects(graph)?;
        if let Some(map) = &self.type_map {
            map_structure(graph, &**map)?;
        }
        self.lower_all(graph, cx, function.into())?;
        let survivors = self.survivors(graph)?;
        Ok(graph.explained(survivors)?)
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for Lowering<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lowering")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
