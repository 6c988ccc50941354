//! A reference to a description is one too, so that passes can share one that is not `Copy`.

use super::{Calls, Effects, Fold, Ir, Joins, MakeJump, MakeParameter};
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{EdgeList, Id, Key, NodeClass, NodeId};

impl<I: Ir> Ir for &I {
    type Block = I::Block;

    fn entry(&self, graph: &Graph) -> Option<Id<I::Block>> {
        I::entry(self, graph)
    }

    fn parameters(&self) -> Key<I::Block, impl EdgeList> {
        I::parameters(self)
    }

    fn code(&self) -> Key<I::Block, impl EdgeList> {
        I::code(self)
    }

    fn effects(&self, graph: &Graph, instruction: NodeId) -> Effects {
        I::effects(self, graph, instruction)
    }

    fn are_apart(&self, graph: &Graph, address: NodeId, other: NodeId) -> bool {
        I::are_apart(self, graph, address, other)
    }

    fn joins(&self) -> Joins<'_, I::Block> {
        I::joins(self)
    }
}

impl<I: MakeJump> MakeJump for &I {
    fn make_jump(&self, graph: &mut Graph, target: Id<I::Block>) -> PhaseResult<NodeId> {
        I::make_jump(self, graph, target)
    }
}

impl<I: MakeParameter> MakeParameter for &I {
    fn make_parameter(&self, graph: &mut Graph, like: NodeId) -> PhaseResult<NodeId> {
        I::make_parameter(self, graph, like)
    }
}

impl<I: Fold> Fold for &I {
    type Constant = I::Constant;

    fn fold(
        &self,
        graph: &Graph,
        node: NodeId,
        known: impl Fn(NodeId) -> Option<I::Constant>,
    ) -> Option<I::Constant> {
        I::fold(self, graph, node, known)
    }

    fn may_fold(class: &NodeClass) -> bool {
        I::may_fold(class)
    }

    fn taken_successor(
        &self,
        graph: &Graph,
        branch: NodeId,
        known: impl Fn(NodeId) -> Option<I::Constant>,
    ) -> Option<usize> {
        I::taken_successor(self, graph, branch, known)
    }

    fn implied(&self, graph: &Graph, branch: NodeId, successor: usize) -> Option<I::Constant> {
        I::implied(self, graph, branch, successor)
    }

    fn make_constant(&self, graph: &mut Graph, constant: I::Constant) -> PhaseResult<NodeId> {
        I::make_constant(self, graph, constant)
    }
}

impl<I: Calls> Calls for &I {
    fn callee(&self, graph: &Graph, instruction: NodeId) -> Option<usize> {
        I::callee(self, graph, instruction)
    }

    fn is_return(&self, graph: &Graph, terminator: NodeId) -> bool {
        I::is_return(self, graph, terminator)
    }

    fn replace_results(&self, graph: &mut Graph, call: NodeId, results: &[NodeId]) -> PhaseResult {
        I::replace_results(self, graph, call, results)
    }
}
