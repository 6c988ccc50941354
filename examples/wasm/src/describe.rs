//! What the toolkit's builder, checker and passes need to know about the IR.

use node_runtime::prelude::*;
use node_runtime::ssa::{self, Effects, Joins};
use node_runtime::{EdgeList, Key};

use crate::integer;
use crate::ir::{self, Block, Branch, Call, Choice, Function, Kind, Parameter, Pick, Return};
use crate::op::Op;

#[derive(Clone, Copy, Debug)]
pub struct Wasm;

impl ssa::Ir for Wasm {
    type Block = Block;

    fn entry(&self, graph: &Graph) -> Option<Id<Block>> {
        let function = graph.nodes_of::<Function>().next()?;
        graph[function].blocks.first()
    }

    fn parameters(&self) -> Key<Block, impl EdgeList> {
        Block::PARAMETERS
    }

    fn code(&self) -> Key<Block, impl EdgeList> {
        Block::CODE
    }

    fn effects(&self, graph: &Graph, instruction: NodeId) -> Effects {
        match ir::kind_of(graph, instruction) {
            Kind::Operation(operation) => {
                let effects = operation.op.effects();
                let divisor = || ir::constant_of(graph, operation.y?);
                let is_safe =
                    effects == Effects::MAY_TRAP && divisor().is_some_and(integer::is_safe_divisor);
                if is_safe { Effects::PURE } else { effects }
            }
            // To throw is one way to trap, as no function that has a graph can catch.
            Kind::Call(_) => Effects::UNKNOWN,
            Kind::Exit(_) => Effects::UNKNOWN | Effects::TERMINATOR,
            Kind::Branch(_) | Kind::Return(_) => Effects::TERMINATOR,
            Kind::Parameter(_) | Kind::Constant(_) | Kind::Commutative(_) | Kind::Pick(_) => {
                Effects::PURE
            }
        }
    }

    fn joins(&self) -> Joins<'_, Block> {
        Joins::Arguments(self)
    }
}

impl ssa::Arguments for Wasm {
    fn arguments(&self, graph: &Graph, branch: NodeId, index: usize, out: &mut Vec<NodeId>) {
        if let Some(branch) = graph.get::<Branch>(branch) {
            out.extend(&branch.targets[index].arguments);
        }
    }

    fn set_arguments(
        &self,
        graph: &mut Graph,
        branch: NodeId,
        lists: Vec<Vec<NodeId>>,
    ) -> PhaseResult {
        let branch: Id<Branch> = graph.downcast(branch).ok_or("it is no branch")?;
        graph.update(branch, |branch| {
            for (target, list) in branch.targets.iter_mut().zip(lists) {
                target.arguments = list;
            }
        })?;
        Ok(())
    }
}

impl ssa::MakeJump for Wasm {
    fn make_jump(&self, graph: &mut Graph, target: Id<Block>) -> PhaseResult<NodeId> {
        Ok(graph.add(Branch::new(Choice::Always, [target]))?.into())
    }
}

impl ssa::MakeParameter for Wasm {
    fn make_parameter(&self, graph: &mut Graph, like: NodeId) -> PhaseResult<NodeId> {
        let ty = ir::type_of(graph, like).ok_or("it is no value")?;
        Ok(graph.add(Parameter { ty })?.into())
    }
}

impl ssa::Fold for Wasm {
    type Constant = Op;

    fn fold(
        &self,
        graph: &Graph,
        node: NodeId,
        known: impl Fn(NodeId) -> Option<Op>,
    ) -> Option<Op> {
        match ir::kind_of(graph, node) {
            Kind::Constant(constant) => Some(constant.op),
            Kind::Commutative(it) => integer::fold_binary(it.op, known(it.x)?, known(it.y)?),
            Kind::Operation(it) => match (it.x?, it.y, it.z) {
                (x, None, _) => integer::fold_unary(it.op, known(x)?),
                (x, Some(y), None) => integer::fold_binary(it.op, known(x)?, known(y)?),
                (x, Some(y), Some(z)) => known(integer::select(it.op, known(z)?, x, y)?),
            },
            _ => None,
        }
    }

    fn taken_successor(
        &self,
        graph: &Graph,
        branch: NodeId,
        known: impl Fn(NodeId) -> Option<Op>,
    ) -> Option<usize> {
        let value_of = |node| integer::value_of(known(node)?);
        Some(match &graph.get::<Branch>(branch)?.choice {
            Choice::Always => 0,
            Choice::If(condition) => usize::from(value_of(*condition)? == 0),
            Choice::Table { index, cases } => {
                let index = value_of(*index)? as u32 as usize;
                cases[index.min(cases.len() - 1)] as usize
            }
        })
    }

    fn make_constant(&self, graph: &mut Graph, op: Op) -> PhaseResult<NodeId> {
        ir::constant(graph, op)
    }
}

impl ssa::Calls for Wasm {
    fn callee(&self, graph: &Graph, instruction: NodeId) -> Option<usize> {
        match graph.get::<Call>(instruction)?.op {
            Op::Call { function_index } => Some(function_index as usize),
            _ => None,
        }
    }

    fn is_return(&self, graph: &Graph, terminator: NodeId) -> bool {
        graph.get::<Return>(terminator).is_some()
    }

    fn replace_results(&self, graph: &mut Graph, call: NodeId, results: &[NodeId]) -> PhaseResult {
        if let &[result] = results {
            return Ok(graph.replace_uses(call, result)?);
        }
        let picks: Vec<_> = graph.users(call).collect();
        for pick in picks {
            let index = graph.get::<Pick>(pick).ok_or("it is no pick")?.index;
            graph.replace_uses(pick, results[index as usize])?;
            graph.remove_subtree(pick)?;
        }
        Ok(())
    }
}
