//! One rewrite rule, and its hits in the current run.

use std::borrow::Cow;

use super::arm::{Arm, Verdict};
use super::instructions::Instructions;
use super::site::Site;
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{AnyId, NodeClass, NodeId};

pub struct Rule<'a> {
    pub name: Cow<'static, str>,
    pub accepts: fn(&NodeClass) -> bool,
    /// It takes only a node of a class that the rule accepts.
    pub action: Action<'a>,
    pub hits: u64,
    /// The step of the run at which it last had a hit, from 1.
    pub last_hit: u64,
}

pub type Closure<'a> = dyn FnMut(&mut Graph, NodeId) -> PhaseResult + 'a;

pub enum Action<'a> {
    Closure(Box<Closure<'a>>),
    Arm(Arm<'a>),
}

impl<'a> Rule<'a> {
    pub fn new(
        name: impl Into<Cow<'static, str>>,
        accepts: fn(&NodeClass) -> bool,
        action: Action<'a>,
    ) -> Self {
        Rule {
            name: name.into(),
            accepts,
            action,
            hits: 0,
            last_hit: 0,
        }
    }

    pub fn of_closure<I: AnyId>(
        name: String,
        mut apply: impl FnMut(&mut Graph, I) -> PhaseResult + 'a,
    ) -> Self {
        let apply = move |graph: &mut Graph, id| apply(graph, I::__from_node(id));
        Rule::new(name, I::__accepts, Action::Closure(Box::new(apply)))
    }

    /// How many levels of nodes it is known to read.
    pub fn depth(&self) -> usize {
        match &self.action {
            Action::Closure(_) => 0,
            Action::Arm(arm) => arm.depth,
        }
    }

    /// Whether it may read more than those.
    pub fn reads_graph(&self) -> bool {
        match &self.action {
            Action::Closure(_) => true,
            Action::Arm(arm) => arm.reads_graph,
        }
    }

    /// Tries the rule once on a node that it accepts, outside a run. What it makes gets its place,
    /// but nothing is merged, dropped or counted.
    pub fn try_on(
        &mut self,
        graph: &mut Graph,
        id: NodeId,
        instructions: &Instructions<'_>,
    ) -> PhaseResult<Verdict> {
        match &mut self.action {
            Action::Arm(arm) => match arm.matcher.fit(graph, id, &graph.node(id).struct_ref()) {
                Some(replacement) => arm.apply(replacement, graph, id, instructions),
                None => Ok(Verdict::GoOn),
            },
            Action::Closure(closure) => {
                let (result, _) = graph.track(|graph| match Site::of(graph, id, instructions) {
                    Some(site) => site.try_closure(graph, instructions, closure),
                    None => closure(graph, id),
                });
                result.map(|()| Verdict::GoOn)
            }
        }
    }
}
