//! Writing the parameters that the builder has found.

use super::regions::Owners;
use crate::graph::{Graph, Spot};
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Node, NodeId};
use crate::ssa::Ir;
use crate::ssa::passing::{Addition, pass};

pub struct Plan<B> {
    /// Those to one parameter are together.
    pub additions: Vec<Addition<B>>,
    /// By placeholder that is not needed: its value, which may be another such placeholder.
    pub stand_ins: NodeMap<NodeId>,
    pub owners: Owners,
}

impl<B: Node> Plan<B> {
    pub fn apply(mut self, ir: &impl Ir<Block = B>, graph: &mut Graph) -> PhaseResult {
        self.owners.check(graph)?;
        let stand_ins = &self.stand_ins;
        let final_value = |mut value| {
            while let Some(&next) = stand_ins.get(value) {
                value = next;
            }
            value
        };
        for (placeholder, &value) in stand_ins.iter() {
            graph.replace(placeholder, final_value(value))?;
        }
        for addition in &mut self.additions {
            addition.value = final_value(addition.value);
        }
        for own in self.additions.chunk_by(|a, b| a.parameter == b.parameter) {
            let end = Spot::end_of(own[0].target, ir.parameters());
            graph.move_to(own[0].parameter, end)?;
        }
        pass(ir, graph, self.additions)?;
        self.owners.carry(graph, &final_value)
    }
}
