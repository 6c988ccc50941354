//! Building the right side of an arm, and giving each new node its place.

use super::arm::Verdict;
use super::instructions::{Setting, floats_beside_code};
use super::replacing::{Hindrance, IF_IN_A_BLOCK, Replacing};
use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{AnyConstant, Effects, Node, NodeId};

#[doc(hidden)]
pub struct Building<'a> {
    graph: &'a mut Graph,
    replacing: Replacing<'a>,
    results: Vec<NodeId>,
    /// New nodes that may not float, and that only the result can give a parent.
    unplaced: Vec<NodeId>,
}

impl<'a> Building<'a> {
    pub(super) fn new(graph: &'a mut Graph, replacing: Replacing<'a>) -> Self {
        Building {
            graph,
            replacing,
            results: Vec::new(),
            unplaced: Vec::new(),
        }
    }

    pub(crate) fn add<T: Node>(&mut self, node: T) -> PhaseResult<NodeId> {
        // Any other node may be given a parent, and so must be nobody else's.
        let is_shared = match self.replacing.setting {
            Setting::Floating => true,
            Setting::Code | Setting::BesideCode => T::__CLASS.is_constant(),
            Setting::Tree => false,
        };
        let id = if is_shared {
            self.graph.unique(node)?
        } else {
            self.graph.add(node)?
        };
        self.settle(id.into())
    }

    pub(crate) fn add_constant(&mut self, constant: &AnyConstant) -> PhaseResult<NodeId> {
        Ok(constant.add_to(self.graph)?)
    }

    pub(crate) fn give(&mut self, result: NodeId) {
        self.results.push(result);
    }

    fn settle(&mut self, id: NodeId) -> PhaseResult<NodeId> {
        let is_constant = match self.replacing.setting {
            Setting::Code => floats_beside_code(self.graph, id),
            _ => self.graph.is_like_a_constant(id),
        };
        if !is_constant && id != self.replacing.old {
            self.check(id)?;
            self.place(id)?;
        }
        Ok(id)
    }

    fn check(&self, id: NodeId) -> PhaseResult {
        let class = self.graph.class_of(id);
        let effects = self.graph.effects(id).without(Effects::TERMINATOR);
        if effects != Effects::PURE && !self.replacing.may_change_effects {
            let advice = match class.effects {
                Some(_) => "mark the arm `#[effects]` if it may run at this place",
                None => "its class declares none, so write `pure` there if it has none",
            };
            return Err(format!("it builds a `{class}`, which has effects; {advice}").into());
        }
        let old = self.replacing.old;
        if self.graph.inputs(id).any(|input| input == old) {
            return Err(Hindrance::UsesTheOldNode(class).into());
        }
        Ok(())
    }

    /// Decides where a new node goes that is no constant.
    fn place(&mut self, id: NodeId) -> PhaseResult {
        let Replacing { old, setting, .. } = self.replacing;
        let graph = &mut *self.graph;
        match setting {
            Setting::Floating => {}
            Setting::Code => graph.move_to(id, Spot::before(old))?,
            Setting::BesideCode | Setting::Tree => self.unplaced.push(id),
        }
        if graph.location(id).is_none()
            && let Some(location) = graph.location(old)
        {
            graph.set_location(id, location.clone())?;
        }
        Ok(())
    }

    /// Puts the results in the place of the old node.
    pub(super) fn finish(self) -> PhaseResult<Verdict> {
        let graph = self.graph;
        let verdict = self.replacing.by(graph, &self.results)?;
        if let Some(&id) = self.unplaced.iter().find(|&&id| graph.parent(id).is_none()) {
            let class = graph.class_of(id);
            let message = format!("the `{class}` that it builds has no place; {IF_IN_A_BLOCK}");
            return Err(message.into());
        }
        Ok(verdict)
    }
}
