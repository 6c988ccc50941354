//! One rewrite rule, and its hits in the current run.

use std::borrow::Cow;

use super::building::{Building, Hindrance, Replacement, Verdict};
use super::instructions::Instructions;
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

type Guard<'a> = Box<dyn Fn(&Graph, NodeId) -> bool + 'a>;
type Closure<'a> = Box<dyn FnMut(&mut Graph, NodeId) -> PhaseResult + 'a>;

pub enum Action<'a> {
    Closure {
        /// Tells without an edit that the closure would do nothing, which is much cheaper.
        guard: Option<Guard<'a>>,
        apply: Closure<'a>,
    },
    Arm(Arm),
}

/// An arm of `#[rules]`.
#[derive(Clone, Copy)]
pub struct Arm {
    pub matcher: fn(&Graph, NodeId) -> Option<Replacement>,
    pub may_build_effects: bool,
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
        let apply = Box::new(apply);
        Rule::new(name, I::__accepts, Action::Closure { guard: None, apply })
    }
}

impl Arm {
    /// Puts what the arm gave in the place of the node that it matched.
    pub fn apply(
        self,
        replacement: Replacement,
        graph: &mut Graph,
        id: NodeId,
        instructions: &Instructions<'_>,
    ) -> PhaseResult<Verdict> {
        let setting = instructions.setting_of(graph, id);
        let result = graph.transaction(|graph| {
            Building::new(graph, id, setting, self.may_build_effects).replace(replacement)
        });
        let Err(error) = result else {
            return result;
        };
        let does_not_apply = match error.downcast_ref() {
            Some(Hindrance::LosesAnEffect) => true,
            // In `x = x + 1`, which is left of a dead loop, a sound arm binds the node itself.
            Some(Hindrance::UsesTheOldNode(_)) => is_on_short_cycle(graph, id),
            None => false,
        };
        if does_not_apply {
            return Ok(Verdict::GoOn);
        }
        Err(error)
    }
}

/// Whether the node is among those of its transitive inputs that a pattern could reach.
fn is_on_short_cycle(graph: &Graph, id: NodeId) -> bool {
    const MAX_NODES: usize = 1024;
    let mut nearest_first: Vec<_> = graph.inputs(id).collect();
    let mut next = 0;
    while next < nearest_first.len() && nearest_first.len() < MAX_NODES {
        nearest_first.extend(graph.inputs(nearest_first[next]).take(MAX_NODES));
        next += 1;
    }
    nearest_first.contains(&id)
}
