//! Runs the scheduled blocks. A value exists only once its node has run, so a wrong placement shows.

use node_runtime::NodeMap;
use node_runtime::flow::Schedule;
use node_runtime::prelude::*;

use crate::ir::{Arg, If, Jump, Merge, Phi, Return, Value, ValueId};

pub fn execute(graph: &Graph, schedule: &Schedule, argument: i64) -> PhaseResult<i64> {
    let mut values = NodeMap::new();
    let read = |values: &NodeMap<i64>, id: ValueId| {
        values
            .get(id)
            .copied()
            .ok_or_else(|| format!("{id} has not run yet"))
    };
    let mut block = schedule.cfg().entry();
    loop {
        let mut exit = 0;
        for &id in schedule
            .nodes(block)
            .iter()
            .filter(|&&id| !graph.class_of(id).is::<Phi>())
        {
            if graph.class_of(id).is::<Arg>() {
                values.insert(id, argument);
            } else if let Some(node) = graph.get::<dyn Value>(id) {
                let value = node.compute(&|operand| values.get(operand).copied());
                values.insert(
                    id,
                    value.ok_or_else(|| format!("{id} runs before its operands"))?,
                );
            } else if let Some(node) = graph.get::<If>(id) {
                exit = usize::from(read(&values, node.condition)? == 0);
            } else if let Some(node) = graph.get::<Return>(id) {
                return Ok(read(&values, node.value)?);
            } else if let Some(&Jump {
                target: Some(merge),
            }) = graph.get(id)
            {
                let Merge { jumps, .. } = &graph[merge];
                let index = jumps
                    .iter()
                    .position(|&jump| jump == id)
                    .ok_or_else(|| format!("{merge} does not list {id}"))?;
                // All phis take their values at once.
                let arrive = |phi: Id<Phi>| Ok((phi, read(&values, graph[phi].values[index])?));
                let arrivals: Result<Vec<_>, String> =
                    crate::ir::phis_of(graph, merge).map(arrive).collect();
                values.extend(arrivals?);
            }
        }
        block = *schedule
            .cfg()
            .successors(block)
            .get(exit)
            .ok_or_else(|| format!("{block} leads nowhere"))?;
    }
}
