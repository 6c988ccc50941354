//! The straight code of a block, and the copies on an edge.

use node_runtime::flow::{BlockId, CfgEdge};
use node_runtime::prelude::*;
use node_runtime::ssa::Body;

use super::code::Code;
use super::locals::Locals;
use super::stack::{Action, Stacking};
use crate::ir::{self, Block, Call, Pick, Results};
use crate::op::Op;

/// An argument that is not yet in the local of its parameter.
#[derive(Clone, Copy)]
pub struct Transfer {
    argument: NodeId,
    local_index: u32,
}

pub struct Instructions<'a> {
    graph: &'a Graph,
    body: &'a Body<Block>,
    stacking: &'a Stacking,
    locals: &'a Locals,
    /// By local: whether no code so far gives it a value other than its initial zero.
    is_untouched: Vec<bool>,
}

impl<'a> Instructions<'a> {
    pub fn new(
        graph: &'a Graph,
        body: &'a Body<Block>,
        stacking: &'a Stacking,
        locals: &'a Locals,
    ) -> Self {
        let parameter_count = body.parameters(body.cfg().entry()).len();
        let is_untouched = (0..locals.count())
            .map(|it| it >= parameter_count)
            .collect();
        Instructions {
            graph,
            body,
            stacking,
            locals,
            is_untouched,
        }
    }

    /// Writes the block up to its terminator, and leaves the operands of that on the stack.
    pub fn write_block(&mut self, block: BlockId, code: &mut Code) {
        for &action in self.stacking.actions(block) {
            match action {
                Action::Fetch(value) => self.fetch(value, code),
                Action::Run(node) => code.op(ir::op_of(self.graph, node).expect("it is an op")),
                Action::Tee(value) => {
                    let local_index = self.locals.get(value).expect("it has other uses");
                    self.is_untouched[local_index as usize] = false;
                    code.op(Op::LocalTee { local_index });
                }
                Action::Store(node) => self.store_results(node, code),
            }
        }
    }

    fn fetch(&self, value: NodeId, code: &mut Code) {
        code.op(match self.locals.get(value) {
            Some(local_index) => Op::LocalGet { local_index },
            None => ir::constant_of(self.graph, value).expect("only a constant floats"),
        });
    }

    fn store_results(&mut self, node: NodeId, code: &mut Code) {
        if ir::type_of(self.graph, node).is_some() {
            return self.store(self.locals.get(node), code);
        }
        let call = self.graph.get::<Call>(node);
        let Some(Results::Count(count)) = call.map(|call| call.results) else {
            return;
        };
        let mut locals = vec![None; count as usize];
        for user in self.graph.users(node) {
            let pick: &Pick = self.graph.get(user).expect("only picks use it");
            locals[pick.index as usize] = self.locals.get(user);
        }
        for local in locals.into_iter().rev() {
            self.store(local, code);
        }
    }

    fn store(&mut self, local: Option<u32>, code: &mut Code) {
        let Some(local_index) = local else {
            return code.op(Op::Drop);
        };
        self.is_untouched[local_index as usize] = false;
        code.op(Op::LocalSet { local_index });
    }

    /// What the edge has to copy. Ask once its source has been written. Only outside any `loop` has
    /// all code that can run earlier been written earlier. A way out of a loop may stand inside it.
    pub fn transfers(&self, edge: CfgEdge, is_inside_loop: bool) -> Vec<Transfer> {
        let parameters = self.body.parameters(edge.to).iter();
        let mut transfers = Vec::new();
        for (&parameter, &argument) in parameters.zip(self.body.arguments(edge)) {
            let local_index = self.locals.get(parameter).expect("a parameter has a local");
            let is_still_zero = !is_inside_loop && self.is_untouched[local_index as usize];
            let is_there = self.locals.get(argument) == Some(local_index)
                || (is_still_zero && self.is_zero(argument));
            if !is_there {
                transfers.push(Transfer {
                    argument,
                    local_index,
                });
            }
        }
        transfers
    }

    fn is_zero(&self, value: NodeId) -> bool {
        let constant = ir::constant_of(self.graph, value);
        constant.is_some_and(|op| op.constant_type().is_some_and(|ty| ty.zero() == op))
    }

    /// All are read before any is written, since one may overwrite the source of another.
    pub fn write_transfers(&mut self, transfers: &[Transfer], code: &mut Code) {
        for transfer in transfers {
            self.fetch(transfer.argument, code);
        }
        for transfer in transfers.iter().rev() {
            self.store(Some(transfer.local_index), code);
        }
    }
}
