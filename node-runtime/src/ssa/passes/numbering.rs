//! Value numbering over the dominator tree.

use rustc_hash::FxHashMap;

use super::memory::{State, states_at_start};
use crate::flow::BlockId;
use crate::flow::adjacency::Adjacency;
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::NodeId;
use crate::ssa::form::if_supported;
use crate::ssa::{Body, Effects, Ir};

crate::counter!(static MERGED = "ssa.merged_instructions");

/// [Merges](Graph::merge_equal) each instruction into an equal one that dominates it.
///
/// It looks at those whose class is `pure` or `value_number`, and that at most read and trap. It
/// knows `commutative` classes. One that reads is merged only if nothing between the two may have
/// written. A region reuses the values from before it, unless it is opaque. It takes near-linear
/// time.
#[derive(Clone, Debug)]
pub struct GlobalValueNumbering<I> {
    ir: I,
}

impl<I: Ir> GlobalValueNumbering<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        GlobalValueNumbering { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let body = Body::read(&self.ir, graph, cx)?;
        let cfg = body.cfg();
        let dominators = cfg.dominators();
        let (candidates, last_writes) = survey(&self.ir, graph, &body);
        let states = states_at_start(cfg, &last_writes);

        // In pre-order, what does not dominate this block dominates no later one either. So one
        // instruction for each key is enough, and the table needs no scopes.
        let mut table: FxHashMap<_, (NodeId, BlockId)> = FxHashMap::default();
        table.reserve(candidates.items().len());
        let mut merges = Vec::new();
        let mut pending = vec![cfg.entry()];
        while let Some(block) = pending.pop() {
            let enclosure = body.enclosure(block).map(|owner| owner as u32);
            for &(node, memory) in candidates.of(block.index()) {
                let state = match memory {
                    Memory::Unread => None,
                    Memory::AtStart => Some(states[block.index()]),
                    Memory::After(write) => Some(State::After(write)),
                };
                let key = (graph.value_hash(node), state, enclosure);
                let entry = table.entry(key).or_insert((node, block));
                let (twin, home) = *entry;
                if twin != node && dominators.dominates(home, block) && graph.same_value(twin, node)
                {
                    graph.replace_uses(node, twin)?;
                    merges.push((node, twin));
                } else {
                    *entry = (node, block);
                }
            }
            pending.extend(dominators.children(block));
        }

        cx.count(&MERGED, merges.len() as u64);
        graph.detach_all(merges.iter().map(|&(node, _)| node))?;
        for (node, twin) in merges {
            graph.merge_equal(node, twin)?;
        }
        Ok(())
    }
}

#[node_derive::phase(crate = crate)]
impl<I: Ir> Phase for GlobalValueNumbering<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

/// The memory that an instruction reads, as far as its own block tells.
#[derive(Clone, Copy)]
enum Memory {
    Unread,
    AtStart,
    After(NodeId),
}

/// By block: the instructions that could be merged, and the last that writes.
fn survey<I: Ir>(
    ir: &I,
    graph: &Graph,
    body: &Body<I::Block>,
) -> (Adjacency<(NodeId, Memory)>, Vec<Option<NodeId>>) {
    let count = body.cfg().blocks().len();
    let mut candidates = Adjacency::with_capacity(count, body.instruction_count());
    let mut last_writes = Vec::with_capacity(count);
    let region_effects = body.region_effects(ir, graph);
    for block in body.cfg().blocks() {
        let mut last_write = None;
        for &node in body.straight_code(block) {
            let effects = ir.effects(graph, node);
            if effects.has_any(Effects::WRITES) {
                last_write = Some(node);
            } else if effects.is_mergeable() && graph.class_of(node).is_value_numbered() {
                let memory = if effects.has_any(Effects::READS) {
                    last_write.map_or(Memory::AtStart, Memory::After)
                } else {
                    Memory::Unread
                };
                candidates.push((node, memory));
            }
        }
        if body
            .effects_at_end(ir, graph, &region_effects, block)
            .has_any(Effects::WRITES)
        {
            last_write = Some(body.terminator(block));
        }
        candidates.close_list();
        last_writes.push(last_write);
    }
    (candidates, last_writes)
}
