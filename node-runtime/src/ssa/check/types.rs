//! The part of the checker that looks at types.

use rustc_hash::FxHashMap;

use super::regions::open_regions;
use crate::graph::{Fault, FaultKind, Graph};
use crate::maps::NodeMap;
use crate::schema::{
    Constraint, Constraints, Effects, Field, FieldKind, Id, InputKind, NodeId, Role, Term, Type,
};
use crate::ssa::form::fault;
use crate::ssa::ir::{code_of, parameters_of};
use crate::ssa::regions::{is_owner, regions_of};
use crate::ssa::standard::{BARE_SUCCESSOR, each_target};
use crate::ssa::text::spelling::type_text;
use crate::ssa::{Function, Ir, Joins, Pick, Target};

pub struct TypeChecker<'a> {
    pub(super) graph: &'a Graph,
    /// The types found so far. Without them, a chain of `result = x` would cost its square.
    known: NodeMap<Option<Type>>,
    pub faults: Vec<Fault>,
}

impl<'a> TypeChecker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        TypeChecker {
            graph,
            known: NodeMap::new(),
            faults: Vec::new(),
        }
    }

    pub fn check<I: Ir>(mut self, ir: &I, entry: Id<I::Block>) -> Vec<Fault> {
        let graph = self.graph;
        let function = Function::of(graph);
        let typed = graph.nodes_of_classes(&|class| {
            class.meaning.results.is_some() || class.meaning.types.is_some()
        });
        for node in graph
            .nodes_of_classes(&|class| class.meaning.access.is_some())
            .iter()
        {
            self.check_access(node);
        }
        if function.is_none() && typed.is_empty() && !graph.has_regions() {
            return self.faults;
        }
        if let Some(function) = function {
            self.check_function(ir, function, entry);
        }
        self.known = NodeMap::with_capacity(graph.id_bound());
        let mut room = Constraints::default();
        for node in typed.iter() {
            let mut intended = FxHashMap::default();
            for constraint in graph.constraints(node, &mut room) {
                if is_owner(graph, node) {
                    open_regions(graph, constraint);
                }
                self.check_constraint(node, constraint, &mut intended);
            }
        }
        for block in graph.nodes_of::<I::Block>() {
            for instruction in code_of(ir, graph, block) {
                self.check_operands::<I>(instruction);
                for region in regions_of(graph, instruction) {
                    self.check_region(instruction, region);
                }
                if let Some(function) = function {
                    self.check_exit(instruction, function);
                }
            }
            self.check_joins(ir, block, block == entry);
        }
        self.faults
    }

    pub(super) fn report(&mut self, node: NodeId, field: Option<&'static Field>, message: String) {
        self.faults.push(Fault {
            field,
            kind: FaultKind::Type,
            ..fault(self.graph, node, message)
        });
    }

    #[inline]
    pub fn type_of(&mut self, value: NodeId) -> Option<Type> {
        match self.known.get(value) {
            Some(&known) => known,
            None => self.graph.remembered_type_of(value, &mut self.known),
        }
    }

    #[inline]
    fn resolve(&mut self, term: Term) -> Option<Type> {
        match self.graph.simplify_term(term)? {
            Ok(ty) => Some(ty),
            Err(node) => self.type_of(node),
        }
    }

    /// How `found` differs from `wanted`, if it does. A value with no type is reported at its use.
    #[inline]
    fn mismatch(&mut self, found: Term, wanted: Term) -> Option<String> {
        let found = self.resolve(found)?;
        let wanted = self.resolve(wanted)?;
        (found != wanted).then(|| format!("is {}", found.in_place_of(wanted, type_text)))
    }

    /// Holds values to the types that they are given to. `name` gives what to call one, by position.
    pub fn check_list(
        &mut self,
        node: NodeId,
        found: impl IntoIterator<Item = Term>,
        wanted: impl IntoIterator<Item = Term>,
        name: impl Fn(usize) -> String,
    ) {
        for (position, (found, wanted)) in found.into_iter().zip(wanted).enumerate() {
            if let Some(mismatch) = self.mismatch(found, wanted) {
                self.report(node, None, format!("{} {mismatch}", name(position)));
            }
        }
    }

    /// As `check_list`, and holds their number to the signature's. `noun` is what one is called.
    pub fn check_against_signature(
        &mut self,
        node: NodeId,
        found: &[Term],
        wanted: &[Type],
        noun: &str,
        function: &str,
    ) {
        if found.len() != wanted.len() {
            let count = counted(found.len(), noun);
            let message = format!("has {count}, but @{function} has {}", wanted.len());
            return self.report(node, None, message);
        }
        let wanted = wanted.iter().copied().map(Term::Type);
        let name = |position| format!("{noun} {position} of @{function}");
        self.check_list(node, found.iter().copied(), wanted, name);
    }

    fn check_function<I: Ir>(&mut self, ir: &I, function: &Function, entry: Id<I::Block>) {
        let graph = self.graph;
        let parameters: Vec<_> = parameters_of(ir, graph, entry).map(Term::Of).collect();
        let wanted = &function.parameters;
        self.check_against_signature(
            entry.into(),
            &parameters,
            wanted,
            "parameter",
            &function.name,
        );
    }

    fn check_exit(&mut self, instruction: NodeId, function: &Function) {
        let graph = self.graph;
        let meaning = graph.class_of(instruction).meaning;
        // A tail call's inputs are its arguments.
        if meaning.returns && meaning.callee.is_none() {
            let values = values_of(graph, instruction);
            self.check_against_signature(
                instruction,
                &values,
                &function.results,
                "result",
                &function.name,
            );
        }
        if graph.successors(instruction).next().is_some() {
            let mut is_bare = false;
            each_target(graph.node(instruction).parts(), &mut |target| {
                is_bare |= target.is_none()
            });
            if is_bare {
                self.faults.push(fault(graph, instruction, BARE_SUCCESSOR));
            }
        }
    }

    /// `intended` has the types that the node's wrong operands should have had. In `y = x`, a wrong
    /// `x` must not make a right `y` look wrong.
    fn check_constraint(
        &mut self,
        node: NodeId,
        constraint: &Constraint,
        intended: &mut FxHashMap<NodeId, Term>,
    ) {
        let field = &self.graph.class_of(node).fields()[constraint.field];
        let name = field.name();
        let count = constraint.found.len();
        let wanted = constraint.wanted_for_each();
        if count != wanted.len() {
            let is_region = field.kind() == FieldKind::Child;
            let count = counted(count, if is_region { "parameter" } else { "value" });
            let message = format!("`{name}` has {count}, but must have {}", wanted.len());
            return self.report(node, Some(field), message);
        }
        let pairs = constraint.found.iter().copied().zip(wanted);
        for (position, (found, wanted)) in pairs.enumerate() {
            let wanted = match wanted {
                Term::Of(operand) => intended.get(&operand).copied().unwrap_or(wanted),
                _ => wanted,
            };
            if let Some(mismatch) = self.mismatch(found, wanted) {
                if let Term::Of(operand) = found {
                    intended.insert(operand, wanted);
                }
                let index = format!("[{position}]");
                let index = if count > 1 || field.is_list() {
                    &index
                } else {
                    ""
                };
                self.report(node, Some(field), format!("`{name}{index}` {mismatch}"));
            }
        }
    }

    /// Otherwise `dce` would take a store for dead.
    fn check_access(&mut self, node: NodeId) {
        let is_store = self
            .graph
            .access(node)
            .is_some_and(|it| matches!(it.role, Role::Store(_)));
        if is_store && !self.graph.effects(node).has_any(Effects::WRITES) {
            let message = "is a store by its `access`, but its effects lack `writes`";
            self.report(node, None, message.to_owned());
        }
    }

    fn check_operands<I: Ir>(&mut self, instruction: NodeId) {
        let graph = self.graph;
        if let Some(&Pick { of, index }) = graph.get(instruction) {
            let count = graph.results(of).count();
            if index as usize >= count {
                let message = format!("takes result {index} of {of}, which has {count}");
                self.report(instruction, None, message);
            }
            return;
        }
        // Finding the edges costs much more than finding their targets.
        if graph
            .inputs(instruction)
            .all(|operand| self.type_of(operand).is_some())
        {
            return;
        }
        for edge in graph.input_edges(instruction) {
            let is_value = edge.field.input_kind() == Some(InputKind::VALUE)
                && graph.downcast::<I::Block>(edge.target).is_none();
            if is_value && self.type_of(edge.target).is_none() {
                let what = match graph.results(edge.target).count() {
                    0 => "gives no value",
                    1 => "takes its type from a value that has none",
                    _ => "has several results; take one with `ssa::Pick`",
                };
                let operand = graph.label(edge.target);
                let message = format!("`{}` is {operand}, which {what}", edge.path(graph));
                self.report(instruction, Some(edge.field), message);
            }
        }
    }

    fn check_joins<I: Ir>(&mut self, ir: &I, block: Id<I::Block>, is_entry: bool) {
        let graph = self.graph;
        match ir.joins() {
            Joins::Arguments(hooks) => {
                let Some(branch) = code_of(ir, graph, block).next_back() else {
                    return;
                };
                let mut targets = graph.successors(branch);
                if targets.clone().next().is_none() {
                    return;
                }
                hooks.each_list(graph, branch, &mut |list| {
                    let Some(target) = targets.next().and_then(|it| graph.downcast(it)) else {
                        return;
                    };
                    let found = list.iter().copied().map(Term::Of);
                    let wanted = parameters_of(ir, graph, target).map(Term::Of);
                    let name = |position| format!("argument {position} to block {target}");
                    self.check_list(branch, found, wanted, name);
                });
            }
            Joins::Phis(_) if is_entry => {}
            Joins::Phis(hooks) => {
                for phi in parameters_of(ir, graph, block) {
                    self.check_operands::<I>(phi);
                    let mut incoming = Vec::new();
                    hooks.incoming(graph, phi, &mut incoming);
                    let found = incoming.iter().map(|&(_, value)| Term::Of(value));
                    let name = |at: usize| format!("the value from block {}", incoming[at].0);
                    self.check_list(phi, found, std::iter::repeat(Term::Of(phi)), name);
                }
            }
        }
    }
}

/// The node's inputs that are values.
pub fn values_of(graph: &Graph, node: NodeId) -> Vec<Term> {
    let edges = graph.input_edges(node);
    let values = edges.filter(|edge| {
        edge.field.input_kind() == Some(InputKind::VALUE) && edge.field != Target::ARGUMENTS
    });
    values.map(|edge| Term::Of(edge.target)).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{plural}")
}
