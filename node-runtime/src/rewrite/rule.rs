//! One rewrite rule, and its hits in the current run.

use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{AnyId, NodeClass, NodeId};

type Apply<'a> = Box<dyn FnMut(&mut Graph, NodeId) -> PhaseResult + 'a>;

pub struct Rule<'a> {
    pub name: String,
    pub accepts: fn(&NodeClass) -> bool,
    /// Takes only a node of a class that the rule accepts.
    pub apply: Apply<'a>,
    pub hits: u64,
    /// The step of the run at which it last had a hit, from 1.
    pub last_hit: u64,
}

impl<'a> Rule<'a> {
    pub fn new<I: AnyId>(
        name: String,
        mut apply: impl FnMut(&mut Graph, I) -> PhaseResult + 'a,
    ) -> Self {
        Rule {
            name,
            accepts: I::__accepts,
            apply: Box::new(move |graph, id| apply(graph, I::__from_node(id))),
            hits: 0,
            last_hit: 0,
        }
    }
}
