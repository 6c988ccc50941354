//! A rule that only reads the graph, and says what is to take a node's place.

use super::building::Building;
use super::instructions::{Instructions, Setting, has_only_inputs};
use super::replacing::{Hindrance, Replacing};
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{NodeId, StructRef};

#[doc(hidden)]
pub struct Arm<'a> {
    pub(crate) matcher: Box<dyn Matcher + 'a>,
    /// How many levels of nodes the pattern takes apart, with the one that it starts at.
    pub(crate) depth: usize,
    /// Whether it may read more than its pattern shows.
    pub(crate) reads_graph: bool,
    pub(crate) may_build_effects: bool,
}

pub trait Matcher {
    /// `node` is the struct of `id`, which is looked up once for all arms.
    fn fit(&self, graph: &Graph, id: NodeId, node: &StructRef<'_>) -> Option<Replacement<'_>>;
}

impl<F> Matcher for F
where
    F: Fn(&Graph, NodeId, &StructRef<'_>) -> Option<Replacement<'static>>,
{
    fn fit(&self, graph: &Graph, id: NodeId, node: &StructRef<'_>) -> Option<Replacement<'_>> {
        self(graph, id, node)
    }
}

/// What an arm gives when it fits.
#[doc(hidden)]
pub enum Replacement<'a> {
    Existing(NodeId),
    Built(Box<dyn FnOnce(&mut Building<'_>) -> PhaseResult + 'a>),
    /// The edit of one of the toolkit's own rules, which is neither checked nor undone.
    Trusted(Box<dyn FnOnce(&mut Graph) -> PhaseResult + 'a>),
}

/// What is to become of the later rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    GoOn,
    /// The arm gave the node itself, and so shields it from them.
    LeaveAlone,
}

impl Arm<'_> {
    /// Puts what the arm gave in the place of the node that it matched, or changes nothing.
    pub(super) fn apply(
        &self,
        replacement: Replacement<'_>,
        graph: &mut Graph,
        old: NodeId,
        instructions: &Instructions<'_>,
    ) -> PhaseResult<Verdict> {
        let replacing = |graph: &Graph| Replacing {
            old,
            setting: instructions.setting_of(graph, old),
            may_change_effects: self.may_build_effects,
            type_map: instructions.type_map,
        };
        let result = match replacement {
            Replacement::Trusted(edit) => edit(graph).map(|()| Verdict::GoOn),
            Replacement::Existing(new) => {
                let replacing = replacing(graph);
                // Such an instruction is refused before the first edit, or not at all.
                if replacing.setting == Setting::Code && has_only_inputs(graph, old) {
                    return replacing.by(graph, &[new]);
                }
                graph.transaction(|graph| replacing.by(graph, &[new]))
            }
            Replacement::Built(build) => {
                let replacing = replacing(graph);
                graph.transaction(|graph| {
                    let mut building = Building::new(graph, replacing);
                    build(&mut building)?;
                    building.finish()
                })
            }
        };
        let Err(error) = result else {
            return result;
        };
        let does_not_apply = match error.downcast_ref() {
            Some(Hindrance::LosesAnEffect) => true,
            // In `x = x + 1`, which is left of a dead loop, a sound arm binds the node itself.
            Some(Hindrance::UsesTheOldNode(_)) => is_on_short_cycle(graph, old),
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
