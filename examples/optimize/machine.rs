//! Runs the scheduled blocks.
//!
//! A value exists only once its node has run, so a wrong placement shows.

use node_runtime::NodeMap;
use node_runtime::flow::Schedule;
use node_runtime::prelude::*;

use crate::ir::{Arg, If, Jump, Merge, Phi, Return, Value, ValueId, phis_of};

/// Which of a block's successors comes next.
const FIRST_EXIT: usize = 0;
const OTHERWISE_EXIT: usize = 1;

pub fn execute(graph: &Graph, schedule: &Schedule, argument: i64) -> PhaseResult<i64> {
    let mut machine = Machine {
        graph,
        argument,
        values: NodeMap::new(),
    };
    let cfg = schedule.cfg();
    let mut block = cfg.entry();
    loop {
        match machine.run_block(schedule.nodes(block))? {
            BlockEnd::Return(result) => return Ok(result),
            BlockEnd::Exit(exit) => {
                let next = cfg.successors(block).get(exit);
                block = *next.ok_or_else(|| format!("{block} leads nowhere"))?;
            }
        }
    }
}

enum BlockEnd {
    Exit(usize),
    Return(i64),
}

struct Machine<'a> {
    graph: &'a Graph,
    argument: i64,
    /// The latest result of each value that has run.
    values: NodeMap<i64>,
}

impl Machine<'_> {
    fn run_block(&mut self, nodes: &[NodeId]) -> PhaseResult<BlockEnd> {
        let graph = self.graph;
        let mut exit = FIRST_EXIT;
        for &id in nodes {
            let class = graph.class_of(id);
            if class.is::<Phi>() {
                // The jump to this block has set it.
            } else if class.is::<Arg>() {
                self.values.insert(id, self.argument);
            } else if let Some(node) = graph.get::<dyn Value>(id) {
                self.compute(id, node)?;
            } else if let Some(node) = graph.get::<If>(id) {
                if self.read(node.condition)? == 0 {
                    exit = OTHERWISE_EXIT;
                }
            } else if let Some(node) = graph.get::<Return>(id) {
                return Ok(BlockEnd::Return(self.read(node.value)?));
            } else if let Some(node) = graph.get::<Jump>(id)
                && let Some(merge) = node.target
            {
                self.set_phis(merge, id)?;
            }
        }
        Ok(BlockEnd::Exit(exit))
    }

    fn read(&self, id: ValueId) -> Result<i64, String> {
        let value = self.values.get(id).copied();
        value.ok_or_else(|| format!("{id} has not run yet"))
    }

    fn compute(&mut self, id: NodeId, node: &dyn Value) -> PhaseResult {
        let known = |operand| self.values.get(operand).copied();
        let Some(value) = node.compute(&known) else {
            return Err(format!("{id} runs before its operands").into());
        };
        self.values.insert(id, value);
        Ok(())
    }

    /// All phis are read before any is written, since one may take another's old value.
    fn set_phis(&mut self, merge: Id<Merge>, jump: NodeId) -> PhaseResult {
        let graph = self.graph;
        let Some(index) = graph[merge].index_of(jump) else {
            return Err(format!("{merge} does not list {jump}").into());
        };
        let mut arrivals = Vec::new();
        for phi in phis_of(graph, merge) {
            let value = self.read(graph[phi].values[index])?;
            arrivals.push((phi, value));
        }
        self.values.extend(arrivals);
        Ok(())
    }
}
