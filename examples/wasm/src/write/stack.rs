//! Keeping values on the operand stack.
//!
//! No instruction moves. Going backwards through a block, an operand is left on the stack if it is
//! the instruction right before all that has been covered so far. Any other comes from a local.

use std::ops::Range;

use node_runtime::flow::BlockId;
use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Body, Jump, Pick};
use node_runtime::{NodeMap, NodeSet};

use crate::ir::{Branch, Operation, Table};

#[derive(Clone, Copy)]
pub enum Action {
    /// Push a constant, or a value from its local.
    Fetch(NodeId),
    /// Run an instruction whose operands are on the stack.
    Run(NodeId),
    /// Copy the result on the stack to its local.
    Tee(NodeId),
    /// Take an instruction's results, if it has any, off the stack.
    Store(NodeId),
    /// Put a constant that has a place in the code into its local.
    Set(NodeId),
}

pub struct Stacking {
    /// For each block: all up to its terminator, whose operands they leave on the stack.
    actions: Vec<Action>,
    /// By block.
    ranges: Vec<Range<usize>>,
    /// The values that need no local.
    pub only_on_stack: NodeSet,
    /// By instruction.
    statement_starts: NodeMap<NodeId>,
}

impl Stacking {
    pub fn new(graph: &Graph, body: &Body<Block>) -> Self {
        let mut stacking = Stacking {
            actions: Vec::with_capacity(2 * graph.len()),
            ranges: Vec::with_capacity(body.cfg().blocks().len()),
            only_on_stack: NodeSet::new(),
            statement_starts: NodeMap::with_capacity(graph.id_bound()),
        };
        let mut operands = Operands {
            values: Vec::new(),
            counts: vec![0; graph.id_bound()],
        };
        for block in body.cfg().blocks() {
            let start = stacking.actions.len();
            stacking.cover_backwards(graph, body.code(block), &mut operands);
            stacking.actions[start..].reverse();
            stacking.ranges.push(start..stacking.actions.len());
            stacking.note_statements(block, body.terminator(block));
        }
        stacking
    }

    pub fn actions(&self, block: BlockId) -> &[Action] {
        &self.actions[self.ranges[block.index()].clone()]
    }

    /// The first instruction of the expression that this one is part of. The stack is empty there,
    /// so code that is put before it takes no value off the stack. Any other node is its own.
    pub fn statement_start(&self, instruction: NodeId) -> NodeId {
        let start = self.statement_starts.get(instruction);
        start.copied().unwrap_or(instruction)
    }

    fn note_statements(&mut self, block: BlockId, terminator: NodeId) {
        let mut start = None;
        for &action in &self.actions[self.ranges[block.index()].clone()] {
            match action {
                Action::Run(node) => {
                    let start = *start.get_or_insert(node);
                    self.statement_starts.insert(node, start);
                }
                Action::Store(_) => start = None,
                Action::Fetch(_) | Action::Tee(_) | Action::Set(_) => {}
            }
        }
        let start = start.unwrap_or(terminator);
        self.statement_starts.insert(terminator, start);
    }

    fn cover_backwards(&mut self, graph: &Graph, code: &[NodeId], operands: &mut Operands) {
        let is_pick = |node| graph.downcast::<Pick>(node).is_some();
        let mut uncovered = code.iter().copied().rev().peekable();
        let terminator = uncovered.next().expect("a block has a terminator");
        operands.push_those_of_terminator(graph, terminator);
        loop {
            while let Some((value, is_first_use)) = operands.pop() {
                // A pick is not computed at its place, but stored right after its call.
                let can_stay = |&last: &NodeId| last == value && is_first_use && !is_pick(last);
                if uncovered.next_if(can_stay).is_none() {
                    self.actions.push(Action::Fetch(value));
                    continue;
                }
                if graph.use_count(value) == 1 {
                    self.only_on_stack.insert(value);
                } else {
                    self.actions.push(Action::Tee(value));
                }
                self.actions.push(Action::Run(value));
                operands.extend(graph.inputs(value));
            }
            let Some(statement) = uncovered.find(|&node| !is_pick(node)) else {
                return;
            };
            let is_constant = |it: &Operation| it.op.constant_type().is_some();
            if graph.get(statement).is_some_and(is_constant) {
                self.actions.push(Action::Set(statement));
                continue;
            }
            self.actions.push(Action::Store(statement));
            self.actions.push(Action::Run(statement));
            operands.extend(graph.inputs(statement));
        }
    }
}

/// The operands that have yet to be covered, with the one that is pushed last on top.
struct Operands {
    values: Vec<NodeId>,
    /// By id: how often it is among them.
    counts: Vec<u32>,
}

impl Operands {
    fn extend(&mut self, values: impl IntoIterator<Item = NodeId>) {
        for value in values {
            self.values.push(value);
            self.counts[value.index()] += 1;
        }
    }

    /// Arguments are left out, since they are copied on the edges.
    fn push_those_of_terminator(&mut self, graph: &Graph, terminator: NodeId) {
        if let Some(&Branch { on, .. }) = graph.get(terminator) {
            self.extend([on]);
        } else if let Some(&Table { index, .. }) = graph.get(terminator) {
            self.extend([index]);
        } else if graph.get::<Jump>(terminator).is_none() {
            self.extend(graph.inputs(terminator));
        }
    }

    /// Also tells whether no operand that is pushed earlier needs the same value.
    fn pop(&mut self) -> Option<(NodeId, bool)> {
        let value = self.values.pop()?;
        let count = &mut self.counts[value.index()];
        *count -= 1;
        Some((value, *count == 0))
    }
}
