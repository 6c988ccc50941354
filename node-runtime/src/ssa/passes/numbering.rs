//! Value numbering over the dominator tree.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::memory::{Memory, Step};
use crate::flow::BlockId;
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::NodeId;
use crate::ssa::edit::{can_stand_for, erase};
use crate::ssa::form::if_supported;
use crate::ssa::{Body, Effects, Ir};

crate::counter!(static FORWARDED = "ssa.forwarded_loads");
crate::counter!(static MERGED = "ssa.merged_instructions");

/// [Merges](Graph::merge_equal) each instruction into an equal one that dominates it.
///
/// It looks at those whose class is `pure` or `value_number`, and that at most read and trap. It
/// knows `commutative` classes. A region reuses the values from before it, unless it is opaque.
///
/// One that reads is merged only if nothing between the two may have written what it reads. A load
/// that surely sees a store gives way to the stored value. Both go by [`Access`](crate::Access).
/// It takes near-linear time, since a load looks back over at most 64 writes and joins.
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
        let (mut memory, steps) = Memory::read(
            &self.ir,
            graph,
            &body,
            &body.region_effects(&self.ir, graph),
        );
        let homes = LazyCell::new(|| body.homes());

        // In pre-order, what does not dominate this block dominates no later one either. So one
        // instruction for each key is enough, and the table needs no scopes.
        let mut table: FxHashMap<_, (NodeId, BlockId)> = FxHashMap::default();
        table.reserve(steps.items().len());
        let mut merges = Vec::new();
        let mut forwarded = Vec::new();
        let mut pending = vec![cfg.entry()];
        while let Some(block) = pending.pop() {
            let enclosure = body.enclosure(block).map(|owner| owner as u32);
            for &step @ Step { node, effects, .. } in steps.of(block.index()) {
                if !effects.is_mergeable() {
                    continue;
                }
                let reads = effects.has_any(Effects::READS);
                let source = reads.then(|| memory.source(graph, step, |it| homes.get(it).copied()));
                if let Some(value) = source.and_then(|it| memory.forwarded(graph, step, it))
                    && can_stand_for(graph, value, node)
                {
                    graph.replace_uses(node, value)?;
                    forwarded.push(node);
                    continue;
                }
                if !graph.class_of(node).is_value_numbered() {
                    continue;
                }
                let key = (graph.value_hash(node), source, enclosure);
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

        if !forwarded.is_empty() {
            cx.count(&FORWARDED, forwarded.len() as u64);
            erase(&self.ir, graph, &[], &forwarded)?;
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
