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
//!
//! Values are traced one at a time, so the memory is that of the spans. Sets of live values would
//! take the values times the blocks.

use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::{Node, NodeId};
use crate::ssa::Body;
use crate::ssa::liveness::Life;

/// Never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

pub struct Value<K> {
    pub node: NodeId,
    pub kind: K,
    home: BlockId,
    /// Up to its last use in its own block.
    at_home: Span,
}

/// A use of a value outside its own block.
#[derive(Clone, Copy)]
struct Use {
    block: BlockId,
    position: u32,
}

pub struct Lives<K> {
    /// Those that need a register, in the order of their definitions.
    pub values: Vec<Value<K>>,
    /// By value: at least one, in order and apart.
    pub spans: Adjacency<Span>,
    numbers: NodeMap<u32>,
    /// As they are found, each with the number of its value.
    distant_uses: Vec<(u32, Use)>,
}

impl<K> Lives<K> {
    pub fn new<B: Node>(
        graph: &Graph,
        body: &Body<B>,
        mut kind_of: impl FnMut(NodeId) -> Option<K>,
    ) -> Self {
        let mut lives = Lives {
            values: Vec::with_capacity(body.instruction_count()),
            spans: Adjacency::with_capacity(0, 0),
            numbers: NodeMap::with_capacity(graph.id_bound()),
            distant_uses: Vec::with_capacity(body.instruction_count()),
        };
        let mut borders = Vec::with_capacity(body.cfg().blocks().len() + 1);
        let mut position = 0;
        for block in body.cfg().blocks() {
            borders.push(position);
            for &parameter in body.parameters(block) {
                lives.define(parameter, kind_of(parameter), block, position);
            }
            position += 1;
            for &instruction in body.code(block) {
                for operand in graph.inputs(instruction) {
                    lives.note_use(operand, block, position);
                }
                lives.define(instruction, kind_of(instruction), block, position);
                position += 1;
            }
            for &argument in body.all_arguments(block) {
                lives.note_use(argument, block, position);
            }
        }
        borders.push(position);
        lives.spans = lives.trace_all(body.cfg(), borders);
        lives
    }

    #[inline]
    pub fn number_of(&self, node: NodeId) -> Option<usize> {
        self.numbers.get(node).map(|&number| number as usize)
    }

    fn define(&mut self, node: NodeId, kind: Option<K>, home: BlockId, start: u32) {
        let Some(kind) = kind else { return };
        self.numbers.insert(node, self.values.len() as u32);
        let end = start + 1;
        self.values.push(Value {
            node,
            kind,
            home,
            at_home: Span { start, end },
        });
    }

    #[inline]
    fn note_use(&mut self, node: NodeId, block: BlockId, position: u32) {
        let Some(number) = self.number_of(node) else {
            return;
        };
        let value = &mut self.values[number];
        if value.home == block {
            value.at_home.end = position;
        } else {
            let distant = Use { block, position };
            self.distant_uses.push((number as u32, distant));
        }
    }

    fn trace_all<L>(&self, cfg: &Cfg<L>, borders: Vec<u32>) -> Adjacency<Span> {
        let count = self.values.len();
        let distant_uses = Adjacency::from_listed_pairs(count, &self.distant_uses);
        let mut tracer = Tracer {
            life: Life::new(cfg.blocks().len()),
            borders,
            last_uses: vec![0; cfg.blocks().len()],
            starts: Vec::new(),
            ends: Vec::new(),
        };
        let mut spans = Adjacency::with_capacity(count, 2 * count);
        for (number, value) in self.values.iter().enumerate() {
            match distant_uses.of(number) {
                [] => spans.push_list([value.at_home]),
                uses => spans.push_list(tracer.spans(cfg, value, uses)),
            }
        }
        spans
    }
}

/// Finds the spans of one value after another.
struct Tracer {
    life: Life,
    /// The first position of each block, and then the end of the last.
    borders: Vec<u32>,
    /// By block that defines or uses the present value.
    last_uses: Vec<u32>,
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Tracer {
    /// `uses` are in order.
    fn spans<K, L>(
        &mut self,
        cfg: &Cfg<L>,
        value: &Value<K>,
        uses: &[Use],
    ) -> impl Iterator<Item = Span> {
        let users = uses.iter().map(|it| it.block);
        self.life.trace(cfg, value.home, users);
        self.last_uses[value.home.index()] = value.at_home.end;
        for it in uses {
            self.last_uses[it.block.index()] = it.position;
        }

        self.starts.clear();
        self.ends.clear();
        self.starts.push(value.at_home.start);
        self.ends.extend(self.end_in(value.home.index()));
        for block in self.life.entered.members() {
            self.starts.extend(self.start_in(block.index()));
            self.ends.extend(self.end_in(block.index()));
        }
        self.starts.sort_unstable();
        self.ends.sort_unstable();
        debug_assert_eq!(self.starts.len(), self.ends.len());
        let pairs = self.starts.iter().zip(&self.ends);
        pairs.map(|(&start, &end)| Span { start, end })
    }

    /// Where a span starts in a block that the value is live into, unless one goes on.
    #[inline]
    fn start_in(&self, block: usize) -> Option<u32> {
        let goes_on = block > 0 && self.life.left.contains(block - 1);
        (!goes_on).then(|| self.borders[block])
    }

    /// Where the span in this block ends, unless it goes on.
    #[inline]
    fn end_in(&self, block: usize) -> Option<u32> {
        if !self.life.left.contains(block) {
            return Some(self.last_uses[block]);
        }
        let goes_on = self.life.entered.contains(block + 1);
        (!goes_on).then(|| self.borders[block + 1])
    }
}
