//! The checker. It reads the graph for itself, since the passes assume what it checks.

mod places;
mod regions;
pub mod types;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use self::places::{Place, Places};
use self::types::TypeChecker;
use super::body::count_mismatch;
use super::form::{fault, unsupported};
use super::ir::{code_of, is_terminator, parameters_of};
use super::regions::{is_owner, misleads, region_around, starts_a_region};
use super::{Arguments, Effects, Ir, Joins, Phis, Yield};
use crate::flow::{BlockId, Cfg};
use crate::graph::{Fault, Faults, Graph};
use crate::schema::{Id, NodeClass, NodeId};

/// Checks that a graph has the form that [`Ir`] describes, in near-linear time.
///
/// - Each block has one terminator, at its end, and only terminators lead to blocks.
/// - Each edge has an argument for each parameter; or each phi has a value for each predecessor,
///   and for no other block.
/// - Each definition dominates its uses, other than those in unreachable blocks.
/// - An operand that is in no block has no inputs, and is a `value_number` node or has no effects.
/// - Nothing outside the blocks uses a value inside, other than a parameter of the entry.
/// - All blocks are of one function, and no instruction has children other than regions.
/// - A region sees the values that dominate its instruction, and nothing outside sees its own. No
///   branch enters or leaves it. Its yields and carried values have the types of the results.
/// - If any class in the graph declares a type, each operand gives one value, each `types(..)`
///   holds, and arguments and returns have the types that they are given to.
///
/// To run it after every phase, give [`Context::with_check`](crate::Context::with_check)
/// `move |graph| Ok(ssa::check(&ir, graph)?)`.
///
/// # Errors
/// Every fault, each of the kind [`Ssa`](crate::FaultKind::Ssa) or [`Type`](crate::FaultKind::Type).
pub fn check<I: Ir>(ir: &I, graph: &Graph) -> Result<(), Faults> {
    graph.explained(faults_of(ir, graph))
}

pub fn faults_of<I: Ir>(ir: &I, graph: &Graph) -> Vec<Fault> {
    let blocks = graph.nodes_of::<I::Block>();
    let Some(entry) = ir.entry(graph).filter(|&entry| graph.contains(entry)) else {
        let first = blocks.take(1);
        return Vec::from_iter(first.map(|it| fault(graph, it, "the function has no entry")));
    };
    // A block leads to the regions of its instructions, and none leads back.
    let has_regions = graph.has_regions();
    let cfg = Cfg::with_blocks(entry, blocks, |&block| {
        let targets = code_of(ir, graph, block).flat_map(|it| graph.successors(it));
        let owners = code_of(ir, graph, block).filter(|&it| has_regions && is_owner(graph, it));
        let entries = owners.flat_map(|it| graph.children(it));
        let entries = entries.filter(|&it| starts_a_region(graph, it));
        targets
            .chain(entries)
            .filter_map(|target| graph.downcast(target))
    });
    let mut checker = Checker {
        ir,
        graph,
        places: Places::new(ir, graph, &cfg),
        has_regions,
        cfg: &cfg,
        parameter_classes: parameter_classes(ir, graph),
        faults: unsupported(ir, graph, entry),
    };
    for block in cfg.blocks() {
        checker.check_predecessors(block);
        checker.check_code(block);
        if let Joins::Phis(hooks) = ir.joins() {
            checker.check_phis(hooks, block);
        }
    }
    let mut faults = checker.faults;
    faults.extend(TypeChecker::new(graph).check(ir, entry));
    faults
}

fn parameter_classes<I: Ir>(ir: &I, graph: &Graph) -> FxHashSet<&'static NodeClass> {
    let blocks = graph.nodes_of::<I::Block>();
    let parameters = blocks.flat_map(|block| parameters_of(ir, graph, block));
    parameters.map(|it| graph.class_of(it)).collect()
}

struct Checker<'a, I: Ir> {
    ir: &'a I,
    graph: &'a Graph,
    cfg: &'a Cfg<Id<I::Block>>,
    places: Places,
    has_regions: bool,
    parameter_classes: FxHashSet<&'static NodeClass>,
    faults: Vec<Fault>,
}

impl<I: Ir> Checker<'_, I> {
    fn report(&mut self, node: impl Into<NodeId>, message: impl Into<String>) {
        self.faults.push(fault(self.graph, node, message));
    }

    fn check_predecessors(&mut self, block: BlockId) {
        let node = *self.cfg.label(block);
        for edge in self.graph.predecessors(node) {
            let place = self.graph.parent_edge(edge.source);
            if place.is_none_or(|place| place.field != self.ir.code().field()) {
                let message = format!("leads to block {node}, but is no instruction of a block");
                self.report(edge.source, message);
            } else if block == self.cfg.entry() {
                self.report(edge.source, format!("leads to the entry block {node}"));
            } else if let Some(target) = self.graph.downcast(node).filter(|_| self.has_regions)
                && let Some(message) = misleads(self.graph, edge.source, target)
            {
                self.report(edge.source, message);
            }
        }
    }

    fn check_code(&mut self, block: BlockId) {
        let graph = self.graph;
        let node = *self.cfg.label(block);
        let last = code_of(self.ir, graph, node).next_back();
        if last.is_none_or(|last| !self.is_terminator(last)) {
            self.report(node, "does not end in a terminator");
        }
        for instruction in code_of(self.ir, graph, node) {
            if graph.successors(instruction).next().is_some() {
                self.check_successors(instruction);
            }
            if graph.class_of(instruction).is_constant() {
                self.report(instruction, "is a constant, which is never in a block");
            }
            if self.is_terminator(instruction) && Some(instruction) != last {
                let message = format!("is a terminator, but not at the end of block {node}");
                self.report(instruction, message);
            }
            if graph.get::<Yield>(instruction).is_some() && region_around(graph, node).is_none() {
                self.report(instruction, "is in no region");
            }
            let place = self.places.get(instruction).expect("it is in a block");
            for operand in graph.inputs(instruction) {
                self.check_use(instruction, operand, place);
            }
        }
    }

    fn is_terminator(&self, instruction: NodeId) -> bool {
        is_terminator(self.ir, self.graph, instruction)
    }

    fn check_successors(&mut self, instruction: NodeId) {
        if let Joins::Arguments(hooks) = self.ir.joins() {
            self.check_arguments(hooks, instruction);
        }
        if !self.is_terminator(instruction) {
            self.report(instruction, "has a successor, but is no terminator");
        }
        for target in self.graph.successors(instruction) {
            if self.graph.downcast::<I::Block>(target).is_none() {
                self.report(instruction, format!("leads to {target}, which is no block"));
            }
        }
    }

    /// `at` is where `user` needs the value.
    fn check_use(&mut self, user: NodeId, value: NodeId, at: Place) {
        let Some(definition) = self.places.get(value) else {
            return self.check_floating(user, value);
        };
        if definition.block == at.block && definition.position < at.position {
            return;
        }
        if !self.cfg.is_reachable(at.block) {
            return;
        }
        let home = self.cfg.label(definition.block);
        if self.places.is_within(at, definition.block) && definition.position >= at.position {
            self.report(user, format!("uses {value} before its definition"));
        } else if self.places.is_hidden(definition.block, at) {
            self.report(
                user,
                format!("uses {value}, which is in a region that it is outside of"),
            );
        } else if !self.cfg.dominators().dominates(definition.block, at.block) {
            let here = self.cfg.label(at.block);
            let message = format!("uses {value}, whose block {home} does not dominate {here}");
            self.report(user, message);
        }
    }

    fn check_floating(&mut self, user: NodeId, value: NodeId) {
        let graph = self.graph;
        if graph.class_of(value).is_constant() {
            return;
        }
        let is_parameter = self.parameter_classes.contains(graph.class_of(value));
        let what = if is_parameter {
            "is a parameter of no block; a `Builder` places those in `finish`"
        } else if graph.inputs(value).next().is_some() {
            "has inputs but is in no block"
        } else if graph.is_like_a_constant(value) || self.ir.effects(graph, value) == Effects::PURE
        {
            return;
        } else {
            "has effects but is in no block; a constant is `pure`, and a `Builder` needs `finish`"
        };
        self.report(user, format!("uses {value}, which {what}"));
    }

    fn check_arguments(&mut self, hooks: &dyn Arguments, branch: NodeId) {
        let graph = self.graph;
        let mut targets = graph.successors(branch);
        hooks.each_list(graph, branch, &mut |arguments| {
            let Some(target) = targets.next().and_then(|it| graph.downcast::<I::Block>(it)) else {
                return;
            };
            let wanted = graph.targets(target, self.ir.parameters().field()).len();
            if arguments.len() != wanted {
                self.report(
                    branch,
                    count_mismatch(arguments.len(), target.into(), wanted),
                );
            }
        });
    }

    fn check_phis(&mut self, hooks: &dyn Phis<I::Block>, block: BlockId) {
        if block == self.cfg.entry() {
            return;
        }
        for phi in parameters_of(self.ir, self.graph, *self.cfg.label(block)) {
            let mut incoming = Vec::new();
            hooks.incoming(self.graph, phi, &mut incoming);
            if self.graph.inputs(phi).count() < 2 * incoming.len() {
                self.report(
                    phi,
                    "does not hold both its blocks and its values as inputs",
                );
            }
            self.check_phi(phi, block, &incoming);
        }
    }

    fn check_phi(&mut self, phi: NodeId, block: BlockId, incoming: &[(Id<I::Block>, NodeId)]) {
        let cfg = self.cfg;
        let predecessors = cfg.predecessors(block);
        let mut values = BTreeMap::new();
        for &(node, value) in incoming {
            let source = cfg.block(&node);
            let Some(source) = source.filter(|it| predecessors.binary_search(it).is_ok()) else {
                self.report(
                    phi,
                    format!("has a value from {node}, which is no predecessor"),
                );
                continue;
            };
            if values.insert(source, value).is_some_and(|it| it != value) {
                self.report(phi, format!("has two values from block {node}"));
            }
            self.check_use(phi, value, self.places.end_of(source));
        }
        for parallel in predecessors.chunk_by(BlockId::eq) {
            if !values.contains_key(&parallel[0]) {
                let node = cfg.label(parallel[0]);
                self.report(phi, format!("has no value from block {node}"));
            }
        }
    }
}
