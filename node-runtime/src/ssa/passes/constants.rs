//! Wegman and Zadeck's sparse conditional constant propagation.
//!
//! A block is visited when an edge to it first opens, which is after all that dominate it. So each
//! operand that an instruction or an edge gives has a fact by then, and the only later news is that a constant varies after all. What
//! relied on a constant has asked to be told.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::convert::Infallible;

use rustc_hash::FxHashMap;

use super::choices::replace_by_regions;
use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{NodeId, RegionKind};
use crate::ssa::edit::{can_stand_for, check_folded, erase, erase_unreachable, replace_by_jump};
use crate::ssa::form::if_supported;
use crate::ssa::regions::results::gather_picks;
use crate::ssa::regions::segments::{End, Start};
use crate::ssa::rewiring::{Exit, Rewiring};
use crate::ssa::{Body, Effects, Fold};

crate::counter!(static FOLDED_VALUES = "ssa.folded_values");
crate::counter!(static FOLDED_BRANCHES = "ssa.folded_branches");

/// Replaces each value that is constant on all paths that can run, turns a branch that always goes
/// one way into a jump, and removes the blocks that are then unreachable. A known `choice` is replaced
/// by its region. An instruction with no operands stays, and so does a value with a typed use that
/// would not take the constant.
///
/// It assumes the best until shown otherwise, so it sees through loops. It takes near-linear time,
/// but a constant instruction is folded again for each of its operands that proves to vary.
#[derive(Clone, Debug)]
pub struct ConditionalConstants<I> {
    ir: I,
}

impl<I: Fold> ConditionalConstants<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        ConditionalConstants { ir }
    }

    fn fold_branches(
        &self,
        graph: &mut Graph,
        cx: &mut Context,
        body: &Body<I::Block>,
        ways: &[Ways],
    ) -> PhaseResult {
        let mut rewiring = Rewiring::new();
        for (block, &way) in body.cfg().blocks().zip(ways) {
            if let Ways::Only(edge) = way
                && body.ends_in_branch(block)
            {
                let target = Exit::of(body, edge);
                replace_by_jump(&self.ir, graph, body, block, target, &mut rewiring)?;
                cx.count(&FOLDED_BRANCHES, 1);
            }
        }
        rewiring.apply(&self.ir, graph)
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        if graph.has_regions() {
            gather_picks(graph)?;
        }
        let body = Body::read(ir, graph, cx)?;
        let Solution { facts, ways, .. } = solve(ir, graph, &body)?;
        self.fold_branches(graph, cx, &body, &ways)?;
        erase_unreachable(ir, graph, cx)?;

        self.fold_values(graph, cx, &body, &facts)?;

        let known = ways.iter().filter_map(|&way| match way {
            Ways::Only(edge) if !body.ends_in_branch(edge.from) => Some(edge),
            _ => None,
        });
        let replaced = replace_by_regions(ir, graph, cx, &body, known.collect())?;
        cx.count(&FOLDED_BRANCHES, replaced as u64);
        Ok(())
    }

    fn fold_values(
        &self,
        graph: &mut Graph,
        cx: &mut Context,
        body: &Body<I::Block>,
        facts: &NodeMap<Fact<I::Constant>>,
    ) -> PhaseResult {
        let mut parameters = Vec::new();
        let mut instructions = Vec::new();
        let mut count = 0;
        for block in body.cfg().blocks() {
            // A carried value or a result stays, for `dce` to drop with what is yielded for it.
            let is_beside_region = body.start(block) != Start::Block;
            let lists = [
                (
                    body.parameters(block),
                    (!is_beside_region).then_some(&mut parameters),
                ),
                (body.straight_code(block), Some(&mut instructions)),
            ];
            for (values, mut folded) in lists {
                for &value in values {
                    if let Some(Fact::Assumed(constant)) = facts.get(value)
                        && (folded.is_some() || graph.use_count(value) > 0)
                    {
                        let node = self.ir.make_constant(graph, constant.value.clone())?;
                        if constant.origin == value {
                            check_folded(graph, value, node)?;
                        }
                        if !can_stand_for(graph, node, value) {
                            continue;
                        }
                        graph.replace_uses(value, node)?;
                        folded.iter_mut().for_each(|folded| folded.push(value));
                        count += 1;
                    }
                }
            }
        }
        cx.count(&FOLDED_VALUES, count);
        erase(&self.ir, graph, &parameters, &instructions)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: Fold> Phase for ConditionalConstants<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

#[derive(Clone)]
struct Known<C> {
    value: C,
    /// The node that was folded to give it.
    origin: NodeId,
}

enum Fact<C> {
    /// The node is a constant itself.
    Literal(Known<C>),
    /// It has had no other value so far.
    Assumed(Known<C>),
    Varies,
}

impl<C> Fact<C> {
    fn constant(&self) -> Option<&Known<C>> {
        match self {
            Fact::Literal(constant) | Fact::Assumed(constant) => Some(constant),
            Fact::Varies => None,
        }
    }
}

struct Solution<C> {
    facts: NodeMap<Fact<C>>,
    /// By block.
    ways: Vec<Ways>,
    /// The constants that were taken to be the same on the word of their `PartialEq`.
    equated: Vec<[C; 2]>,
}

/// To `PartialEq`, 0.0 is -0.0. So what it has equated is made into nodes, for a moment, and those
/// are compared. Should any differ, a second run does without it.
fn solve<I: Fold>(
    ir: &I,
    graph: &mut Graph,
    body: &Body<I::Block>,
) -> PhaseResult<Solution<I::Constant>> {
    let mut solution = Solver::run(ir, graph, body, true);
    let equated = std::mem::take(&mut solution.equated);
    if equated.is_empty() {
        return Ok(solution);
    }
    let undone = graph.transaction(|graph| Err::<Infallible, _>(are_alike(ir, graph, equated)));
    let Err(verdict) = undone;
    if !verdict? {
        solution = Solver::run(ir, graph, body, false);
    }
    Ok(solution)
}

fn are_alike<I: Fold>(
    ir: &I,
    graph: &mut Graph,
    pairs: Vec<[I::Constant; 2]>,
) -> PhaseResult<bool> {
    for [first, second] in pairs {
        let first = ir.make_constant(graph, first)?;
        let second = ir.make_constant(graph, second)?;
        if first != second && !graph.is_like(first, graph, second, &|node| node) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The edges out of a block that can be taken.
#[derive(Clone, Copy, PartialEq)]
enum Ways {
    Unreached,
    /// The block is waiting to be visited.
    Pending,
    /// One of several.
    Only(CfgEdge),
    All,
}

/// What relies on an assumed constant.
#[derive(Clone, Copy)]
enum Watcher {
    Parameter(NodeId),
    Instruction(NodeId),
    Branch(BlockId),
}

struct Solver<'a, I: Fold> {
    ir: &'a I,
    graph: &'a Graph,
    body: &'a Body<I::Block>,
    facts: NodeMap<Fact<I::Constant>>,
    /// By block.
    ways: Vec<Ways>,
    watchers: FxHashMap<NodeId, Vec<Watcher>>,
    /// Those whose constant has proved to vary.
    alarmed: Vec<Watcher>,
    /// The first in reverse postorder on top, so that most joins have all their values at once.
    pending: BinaryHeap<Reverse<BlockId>>,
    /// `None` if `PartialEq` is not to be trusted.
    equated: Option<Vec<[I::Constant; 2]>>,
}

impl<'a, I: Fold> Solver<'a, I> {
    fn run(
        ir: &'a I,
        graph: &'a Graph,
        body: &'a Body<I::Block>,
        may_equate: bool,
    ) -> Solution<I::Constant> {
        let mut solver = Solver {
            ir,
            graph,
            body,
            facts: NodeMap::with_capacity(graph.id_bound()),
            ways: vec![Ways::Unreached; body.cfg().blocks().len()],
            watchers: FxHashMap::default(),
            alarmed: Vec::new(),
            pending: BinaryHeap::new(),
            equated: may_equate.then(Vec::new),
        };
        let entry = body.cfg().entry();
        for &parameter in body.parameters(entry) {
            solver.facts.insert(parameter, Fact::Varies);
        }
        solver.reach(entry);
        while let Some(Reverse(block)) = solver.pending.pop() {
            solver.visit(block);
            while let Some(watcher) = solver.alarmed.pop() {
                solver.revisit(watcher);
            }
        }
        Solution {
            facts: solver.facts,
            ways: solver.ways,
            equated: solver.equated.unwrap_or_default(),
        }
    }

    fn equate(&mut self, a: I::Constant, b: I::Constant) -> bool {
        let Some(equated) = self.equated.as_mut().filter(|_| a == b) else {
            return false;
        };
        equated.push([a, b]);
        true
    }

    fn reach(&mut self, block: BlockId) {
        let way = &mut self.ways[block.index()];
        if *way == Ways::Unreached {
            *way = Ways::Pending;
            self.pending.push(Reverse(block));
        }
    }

    fn visit(&mut self, block: BlockId) {
        for &instruction in self.body.straight_code(block) {
            let fact = self.evaluate(instruction);
            if let Fact::Assumed(_) = fact {
                for operand in self.graph.inputs(instruction) {
                    self.watch(operand, Watcher::Instruction(instruction));
                }
            }
            self.facts.insert(instruction, fact);
        }
        // A terminator may be a value too. An owner that is joined is a parameter.
        if !matches!(self.body.end(block), End::Owner(it) if self.body.owners()[it].is_joined) {
            self.facts.insert(self.body.terminator(block), Fact::Varies);
        }
        let Some(edge) = self.taken_edge(block) else {
            return self.open_all(block);
        };
        self.ways[block.index()] = Ways::Only(edge);
        self.open(edge);
    }

    fn revisit(&mut self, watcher: Watcher) {
        match watcher {
            Watcher::Parameter(parameter) => self.give_up(parameter),
            Watcher::Instruction(node) => {
                let Some(before) = self.known(node) else {
                    return;
                };
                let now = self.evaluate(node).constant().cloned();
                if !now.is_some_and(|now| self.equate(before, now.value)) {
                    self.give_up(node);
                }
            }
            Watcher::Branch(block) => {
                if let Ways::Only(edge) = self.ways[block.index()]
                    && self.taken_edge(block) != Some(edge)
                {
                    self.open_all(block);
                }
            }
        }
    }

    fn evaluate(&mut self, instruction: NodeId) -> Fact<I::Constant> {
        let mut has_operands = false;
        let mut has_constant = false;
        for operand in self.graph.inputs(instruction) {
            has_operands = true;
            has_constant |= self.fact_of(operand).constant().is_some();
        }
        if has_operands && !has_constant {
            return Fact::Varies;
        }
        let effects = self.ir.effects(self.graph, instruction);
        if !effects.are_within(Effects::MAY_TRAP) {
            return Fact::Varies;
        }
        let Some(value) = self.ir.fold(self.graph, instruction, |it| self.known(it)) else {
            return Fact::Varies;
        };
        let origin = instruction;
        if has_operands {
            Fact::Assumed(Known { value, origin })
        } else {
            Fact::Literal(Known { value, origin })
        }
    }

    fn taken_edge(&mut self, block: BlockId) -> Option<CfgEdge> {
        let body = self.body;
        let choices = match body.end(block) {
            End::Owner(number) if body.owners()[number].kind == RegionKind::Choice => {
                body.owners()[number].entries.len()
            }
            _ if body.edges(block).len() > 1 && body.only_branches(self.ir, self.graph, block) => {
                body.edges(block).len()
            }
            _ => return None,
        };
        for operand in body.branch_operands(self.graph, block) {
            self.fact_of(operand);
        }
        let branch = body.terminator(block);
        // The answer may rest on any input, an argument too.
        let asked = RefCell::new(Vec::new());
        let known = |operand| {
            let constant = self.known(operand)?;
            asked.borrow_mut().push(operand);
            Some(constant)
        };
        let index = self.ir.taken_successor(self.graph, branch, known)?;
        for operand in asked.into_inner() {
            self.watch(operand, Watcher::Branch(block));
        }
        body.edges(block).take(choices).nth(index)
    }

    fn open_all(&mut self, block: BlockId) {
        self.ways[block.index()] = Ways::All;
        for edge in self.body.edges(block) {
            self.open(edge);
        }
    }

    fn open(&mut self, edge: CfgEdge) {
        let body = self.body;
        for (&parameter, &argument) in body.parameters(edge.to).iter().zip(body.arguments(edge)) {
            if let Some(Fact::Varies) = self.facts.get(parameter) {
                continue;
            }
            let passed = self.fact_of(argument).constant().cloned();
            if passed.is_some_and(|passed| self.assume(parameter, passed)) {
                self.watch(argument, Watcher::Parameter(parameter));
            } else {
                self.give_up(parameter);
            }
        }
        self.reach(edge.to);
    }

    /// Returns whether the parameter has had no other constant.
    fn assume(&mut self, parameter: NodeId, passed: Known<I::Constant>) -> bool {
        match self.facts.get(parameter).and_then(Fact::constant) {
            Some(before) if before.origin == passed.origin => true,
            Some(before) => self.equate(before.value.clone(), passed.value),
            None => {
                self.facts.insert(parameter, Fact::Assumed(passed));
                true
            }
        }
    }

    /// An operand that has no fact yet floats, or is given to a region by its owner.
    #[inline]
    fn fact_of(&mut self, operand: NodeId) -> &Fact<I::Constant> {
        self.facts.get_or_insert_with(operand, || {
            let origin = operand;
            let value = self.ir.fold(self.graph, operand, |_| None);
            let constant = value.map(|value| Known { value, origin });
            constant.map_or(Fact::Varies, Fact::Literal)
        })
    }

    fn known(&self, operand: NodeId) -> Option<I::Constant> {
        Some(self.facts.get(operand)?.constant()?.value.clone())
    }

    fn watch(&mut self, value: NodeId, watcher: Watcher) {
        if let Some(Fact::Assumed(_)) = self.facts.get(value) {
            self.watchers.entry(value).or_default().push(watcher);
        }
    }

    fn give_up(&mut self, value: NodeId) {
        if let Some(Fact::Assumed(_)) = self.facts.insert(value, Fact::Varies) {
            let watchers = self.watchers.remove(&value);
            self.alarmed.extend(watchers.into_iter().flatten());
        }
    }
}
