//! Where each block goes in structured code, after Ramsey, "Beyond Relooper" (2022).
//!
//! A block that only one branch leads to is written at that branch. Any other follows the `end` of
//! a `block` around its immediate dominator, so that branches can name it. This needs reducible
//! control flow, which WebAssembly gives and the passes keep.

use node_runtime::flow::BlockId;
use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Body};

use crate::ir::Table;

/// The labelled blocks that come after one block's own code, each list in order.
#[derive(Clone, Default)]
pub struct Followers {
    /// Those inside its `loop`, or all if it heads none.
    pub inner: Vec<BlockId>,
    /// Those after the `end` of its `loop`.
    pub outer: Vec<BlockId>,
}

pub struct Nesting {
    /// By block.
    followers: Vec<Followers>,
    /// By block.
    is_labelled: Vec<bool>,
}

impl Nesting {
    pub fn new(graph: &Graph, body: &Body<Block>) -> Self {
        let cfg = body.cfg();
        let count = cfg.blocks().len();
        let mut dominates_loop = vec![false; count];
        for block in cfg.blocks().rev() {
            dominates_loop[block.index()] |= cfg.loops().is_header(block);
            if let Some(dominator) = cfg.dominators().immediate(block) {
                dominates_loop[dominator.index()] |= dominates_loop[block.index()];
            }
        }

        let mut nesting = Nesting {
            followers: vec![Followers::default(); count],
            is_labelled: vec![false; count],
        };
        for block in cfg.blocks() {
            let Some(dominator) = cfg.dominators().immediate(block) else {
                continue;
            };
            let forward_edges = cfg.predecessors(block).partition_point(|&it| it < block);
            let left_loop = cfg.loops().outermost_without(dominator, block);
            // Otherwise loops that follow one another would come out nested.
            let belongs_after_loop = left_loop.is_some() && dominates_loop[block.index()];
            // With labels, the cases of a table can fall into one another.
            let is_case = graph.get::<Table>(body.terminator(dominator)).is_some();
            if forward_edges == 1 && !belongs_after_loop && !is_case {
                continue;
            }
            nesting.is_labelled[block.index()] = true;
            match left_loop {
                Some(header) => nesting.followers[header.index()].outer.push(block),
                None => nesting.followers[dominator.index()].inner.push(block),
            }
        }
        nesting
    }

    pub fn followers(&self, block: BlockId) -> &Followers {
        &self.followers[block.index()]
    }

    pub fn is_labelled(&self, block: BlockId) -> bool {
        self.is_labelled[block.index()]
    }
}
