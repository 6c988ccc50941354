//! A function's `Cfg`, which a context keeps for longer than its body.

use std::marker::PhantomData;
use std::sync::Arc;

use super::Body;
use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, ControlAnalysis, PhaseResult};
use crate::schema::{Field, Id, Node, NodeId};
use crate::ssa::Ir;
use crate::ssa::ir::entry_of;

/// The function's `Cfg`, which `cx` keeps.
pub fn control_flow<I: Ir>(
    ir: &I,
    graph: &Graph,
    cx: &mut Context,
) -> PhaseResult<Arc<Cfg<Id<I::Block>>>> {
    if graph.has_regions() {
        return Ok(Arc::clone(&Body::read(ir, graph, cx)?.cfg));
    }
    flat_control_flow(ir, graph, cx)
}

pub fn flat_control_flow<I: Ir>(
    ir: &I,
    graph: &Graph,
    cx: &mut Context,
) -> PhaseResult<Arc<Cfg<Id<I::Block>>>> {
    let request = ControlFlowFrom {
        entry: entry_of(ir, graph)?.into(),
        code: ir.code().field(),
        class: PhantomData,
    };
    cx.control_analysis(&request, graph)
}

/// Unlike [`Context::cfg`], it looks only at each block's last instruction.
struct ControlFlowFrom<B> {
    entry: NodeId,
    code: &'static Field,
    class: PhantomData<B>,
}

impl<B> Clone for ControlFlowFrom<B> {
    fn clone(&self) -> Self {
        ControlFlowFrom { ..*self }
    }
}

impl<B> PartialEq for ControlFlowFrom<B> {
    fn eq(&self, other: &Self) -> bool {
        self.entry == other.entry && self.code == other.code
    }
}

impl<B: Node> ControlAnalysis for ControlFlowFrom<B> {
    type Output = Cfg<Id<B>>;

    fn compute(&self, graph: &Graph, _: &mut Context) -> PhaseResult<Self::Output> {
        let as_block = |node| {
            let stray = || format!("a branch leads to {node}, which is no block");
            graph.downcast::<B>(node).ok_or_else(stray)
        };
        let count = graph.count_of::<B>();
        let mut blocks = Vec::with_capacity(count);
        let mut numbers = NodeMap::with_capacity(graph.id_bound());
        let mut edges = Adjacency::with_capacity(count, 2 * count);
        blocks.push(as_block(self.entry)?);
        numbers.insert(self.entry, BlockId::from_index(0));
        // The blocks that have no list of edges yet are the queue of a breadth-first search.
        while let Some(&block) = blocks.get(edges.len()) {
            if let Some(terminator) = graph.own_port(block.into(), self.code).last_target() {
                for target in graph.successors(terminator) {
                    if target == self.entry {
                        return Err(
                            format!("block {block} leads to the entry block {target}").into()
                        );
                    }
                    if !numbers.contains_key(target) {
                        numbers.insert(target, BlockId::from_index(blocks.len()));
                        blocks.push(as_block(target)?);
                    }
                    edges.push(numbers[target]);
                }
            }
            edges.close_list();
        }
        let (cfg, _) = Cfg::in_reverse_postorder(&blocks, &edges);
        Ok(cfg)
    }
}
