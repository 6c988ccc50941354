//! An upper bound of what it costs to find where each value is live.
//!
//! In reverse postorder, a value is live only from its definition to its last use, or to the end
//! of a loop around that use.

use node_runtime::NodeMap;
use node_runtime::flow::BlockId;
use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Body};

pub fn are_within(max_visits: u64, graph: &Graph, body: &Body<Block>) -> bool {
    let cfg = body.cfg();
    // By block: the edges into it and into all earlier ones.
    let mut edges_up_to = Vec::with_capacity(cfg.blocks().len());
    let mut edge_count = 0;
    for block in cfg.blocks() {
        edge_count += cfg.predecessors(block).len() as u64;
        edges_up_to.push(edge_count);
    }
    if edge_count * graph.len() as u64 <= max_visits {
        return true;
    }
    let edges_in = |life: &Life| edges_up_to[life.last.index()] - edges_up_to[life.first.index()];
    let lives = lives(graph, body);
    let visits: u64 = lives.iter().map(|(_, life)| edges_in(life)).sum();
    visits <= max_visits
}

struct Life {
    first: BlockId,
    last: BlockId,
}

fn lives(graph: &Graph, body: &Body<Block>) -> NodeMap<Life> {
    let cfg = body.cfg();
    let loop_ends = loop_ends(body);
    let mut lives: NodeMap<Life> = NodeMap::with_capacity(graph.id_bound());
    for block in cfg.blocks() {
        for &node in body.parameters(block).iter().chain(body.code(block)) {
            let first = block;
            lives.insert(node, Life { first, last: first });
            for operand in graph.inputs(node) {
                let Some(life) = lives.get_mut(operand) else {
                    continue;
                };
                let entered_loop = cfg.loops().outermost_without(block, life.first);
                let last = entered_loop.map_or(block, |header| loop_ends[header.index()]);
                life.last = life.last.max(last);
            }
        }
    }
    lives
}

/// By header: the last block of its loop.
fn loop_ends(body: &Body<Block>) -> Vec<BlockId> {
    let cfg = body.cfg();
    let mut ends: Vec<_> = cfg.blocks().collect();
    for block in cfg.blocks().rev() {
        if let Some(header) = cfg.loops().parent(block) {
            ends[header.index()] = ends[header.index()].max(ends[block.index()]);
        }
    }
    ends
}
