//! Where each value is live, along the blocks laid end to end in reverse postorder.
//!
//! ```text
//! position  0        1          2          3       4
//!           B0(p):   a = p + p  b = a * p  jump(b) B1(q): ...
//! p         [0 ------------------ 2)
//! a                  [1 --------- 2)
//! b                             [2 ----------------- 4)
//! ```
//!
//! A span starts at a definition or at a block's start. It ends at the last use, so that the user's
//! result does not overlap it; or at the block's end, for an argument or a value that lives on.

use crate::flow::adjacency::Adjacency;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::{Node, NodeId};
use crate::ssa::{Body, Liveness};

/// Never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

pub struct Value<K> {
    pub node: NodeId,
    pub kind: K,
    /// While the spans are being found: where in their list this value's latest is.
    latest_span: usize,
}

pub struct Lives<K> {
    /// Those that need a register, in the order of their definitions.
    pub values: Vec<Value<K>>,
    /// By value: at least one, in order and apart.
    pub spans: Adjacency<Span>,
    numbers: NodeMap<u32>,
    /// The spans as they are found, each with the number of its value.
    found: Vec<(u32, Span)>,
}

impl<K> Lives<K> {
    pub fn new<B: Node>(
        graph: &Graph,
        body: &Body<B>,
        mut kind_of: impl FnMut(NodeId) -> Option<K>,
    ) -> Self {
        let liveness = Liveness::new(graph, body);
        let mut lives = Lives {
            values: Vec::with_capacity(body.instruction_count()),
            spans: Adjacency::with_capacity(0, 0),
            numbers: NodeMap::with_capacity(graph.id_bound()),
            found: Vec::with_capacity(body.instruction_count()),
        };
        let mut position = 0;
        for block in body.cfg().blocks() {
            for value in liveness.live_in(block) {
                lives.resume(value, position);
            }
            for &parameter in body.parameters(block) {
                lives.define(parameter, kind_of(parameter), position);
            }
            position += 1;
            for &instruction in body.code(block) {
                for operand in graph.inputs(instruction) {
                    lives.extend(operand, position);
                }
                lives.define(instruction, kind_of(instruction), position);
                position += 1;
            }
            let passed = body.all_arguments(block).iter().copied();
            for value in liveness.live_out(block).chain(passed) {
                lives.extend(value, position);
            }
        }
        let found = std::mem::take(&mut lives.found);
        lives.spans = Adjacency::from_listed_pairs(lives.values.len(), &found);
        lives
    }

    #[inline]
    pub fn number_of(&self, node: NodeId) -> Option<usize> {
        self.numbers.get(node).map(|&number| number as usize)
    }

    fn define(&mut self, node: NodeId, kind: Option<K>, position: u32) {
        let Some(kind) = kind else { return };
        let number = self.values.len();
        self.numbers.insert(node, number as u32);
        self.values.push(Value {
            node,
            kind,
            latest_span: 0,
        });
        self.open_span(number, position);
    }

    /// At the start of a block that the value is live into.
    fn resume(&mut self, node: NodeId, position: u32) {
        let Some(number) = self.number_of(node) else {
            return;
        };
        let (_, latest) = &mut self.found[self.values[number].latest_span];
        if latest.end == position {
            latest.end += 1;
        } else {
            self.open_span(number, position);
        }
    }

    fn open_span(&mut self, number: usize, start: u32) {
        self.values[number].latest_span = self.found.len();
        let end = start + 1;
        self.found.push((number as u32, Span { start, end }));
    }

    #[inline]
    fn extend(&mut self, node: NodeId, end: u32) {
        if let Some(number) = self.number_of(node) {
            let (_, latest) = &mut self.found[self.values[number].latest_span];
            latest.end = latest.end.max(end);
        }
    }
}
