//! What a call does, told from the body of its callee.

use std::collections::BTreeMap;

use super::regions::segments::End;
use super::{Body, Function, Ir, Standard};
use crate::graph::Graph;
use crate::phase::{Context, PhaseResult};
use crate::schema::{Callee, Effects, NodeId};

/// The effects of some functions. To [`Standard`], a call of one of them has those, unless its class
/// declares less than [`Effects::UNKNOWN`]. Only calls of a `value_number` class are ever merged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownCallees {
    /// For the calls that name their callee.
    pub by_name: BTreeMap<String, Effects>,
    /// For those that give its number.
    pub by_number: BTreeMap<usize, Effects>,
}

pub fn effects_of_call(graph: &Graph, instruction: NodeId) -> Option<Effects> {
    let callee = graph.callee(instruction)?;
    let known = &Function::of(graph)?.known_callees;
    match callee {
        Callee::Name(name) => known.by_name.get(name).copied(),
        Callee::Number(number) => known.by_number.get(&number).copied(),
    }
}

impl Function {
    /// What a call of the graph's function does: all that its instructions do. If it has a loop of
    /// blocks, or another way out than a return, it may trap. It takes linear time.
    ///
    /// # Errors
    /// As [`Body::read`].
    pub fn effects(graph: &Graph, cx: &mut Context) -> PhaseResult<Effects> {
        let body = Body::read(&Standard, graph, cx)?;
        let region_effects = body.region_effects(&Standard, graph);
        let mut effects = Effects::PURE;
        for block in body
            .cfg()
            .blocks()
            .filter(|&block| body.within(block).is_none())
        {
            for &instruction in body.straight_code(block) {
                effects = effects | Standard.effects(graph, instruction);
            }
            let last = body.terminator(block);
            if let End::Owner(_) = body.end(block) {
                effects = effects | region_effects[last];
                continue;
            }
            let successors = body.cfg().successors(block);
            let goes_back = successors.iter().any(|&next| next <= block);
            let is_other_way_out = successors.is_empty() && !graph.class_of(last).meaning.returns;
            effects = effects | Standard.effects(graph, last);
            if goes_back {
                effects = effects | Effects::MAY_TRAP;
            } else if is_other_way_out {
                effects = effects | effects_of_leaving(graph, last);
            }
        }
        Ok(effects.without(Effects::TERMINATOR))
    }
}

/// One that takes values may be a return that does not say so, or a tail call.
fn effects_of_leaving(graph: &Graph, terminator: NodeId) -> Effects {
    match graph.inputs(terminator).next() {
        Some(_) => Effects::UNKNOWN,
        None => Effects::MAY_TRAP,
    }
}
