//! The straight code of a block, and the copies on an edge.

use node_runtime::flow::{BlockId, CfgEdge};
use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Body, Pick};

use super::Layout;
use super::code::Code;
use super::locals::Locals;
use super::presets::Presets;
use super::stack::{Action, Stacking};
use crate::ir::{self, Call, Operation};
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
    presets: &'a Presets,
    /// By local: whether no code so far gives it a value other than its initial zero.
    is_untouched: Vec<bool>,
}

impl<'a> Instructions<'a> {
    pub fn new(
        graph: &'a Graph,
        layout: &'a Layout,
        locals: &'a Locals,
        presets: &'a Presets,
    ) -> Self {
        let Layout { body, stacking } = layout;
        let parameter_count = body.parameters(body.cfg().entry()).len();
        let is_untouched = (0..locals.count())
            .map(|it| it >= parameter_count)
            .collect();
        Instructions {
            graph,
            body,
            stacking,
            locals,
            presets,
            is_untouched,
        }
    }

    /// Writes the block up to its terminator, and leaves the operands of that on the stack.
    pub fn write_block(&mut self, block: BlockId, is_inside_loop: bool, code: &mut Code) {
        for &action in self.stacking.actions(block) {
            match action {
                Action::Fetch(value) => self.fetch(value, code),
                Action::Run(node) => match ir::op_of(self.graph, node).expect("it is an op") {
                    // A copy leaves its operand on the stack.
                    Op::Nop => {}
                    op => code.op(op),
                },
                Action::Tee(value) => {
                    let local_index = self.locals.get(value).expect("it has other uses");
                    self.is_untouched[local_index as usize] = false;
                    code.op(Op::LocalTee { local_index });
                }
                Action::Store(node) => self.store_results(node, code),
                Action::Set(constant) => self.set(constant, is_inside_loop, code),
            }
        }
    }

    fn fetch(&self, value: NodeId, code: &mut Code) {
        code.op(match self.local_of(value) {
            Some(local_index) => Op::LocalGet { local_index },
            None => ir::op_of(self.graph, value).expect("it is a constant"),
        });
    }

    /// A preset that did not get the local of its parameter saves nothing, so it gets none.
    fn local_of(&self, value: NodeId) -> Option<u32> {
        let local = self.locals.get(value);
        match self.presets.parameter_of(value) {
            Some(parameter) if self.locals.get(parameter) != local => None,
            _ => local,
        }
    }

    fn set(&mut self, constant: NodeId, is_inside_loop: bool, code: &mut Code) {
        let Some(local_index) = self.local_of(constant) else {
            return;
        };
        if !self.starts_as(local_index, constant, is_inside_loop) {
            code.op(ir::op_of(self.graph, constant).expect("it is a constant"));
            self.store(Some(local_index), code);
        }
    }

    fn store_results(&mut self, node: NodeId, code: &mut Code) {
        if ir::type_of(self.graph, node).is_some() {
            return self.store(self.locals.get(node), code);
        }
        let of_call = self.graph.get::<Call>(node).map(|it| it.gives.len());
        let of_operation = || self.graph.get::<Operation>(node).map(|it| it.gives.len());
        let mut locals = vec![None; of_call.or_else(of_operation).unwrap_or(0)];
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

    /// What the edge has to copy. Ask once its source has been written.
    pub fn transfers(&self, edge: CfgEdge, is_inside_loop: bool) -> Vec<Transfer> {
        let parameters = self.body.parameters(edge.to).iter();
        let mut transfers = Vec::new();
        for (&parameter, &argument) in parameters.zip(self.body.arguments(edge)) {
            let local_index = self.locals.get(parameter).expect("a parameter has a local");
            let is_there = self.local_of(argument) == Some(local_index)
                || self.starts_as(local_index, argument, is_inside_loop);
            if !is_there {
                transfers.push(Transfer {
                    argument,
                    local_index,
                });
            }
        }
        transfers
    }

    /// Whether the value is a zero, and the local still holds its initial one. Only outside any
    /// `loop` has all code that can run earlier been written earlier. A way out of a loop may stand
    /// inside it.
    fn starts_as(&self, local_index: u32, value: NodeId, is_inside_loop: bool) -> bool {
        let is_zero = |op: Op| op.constant_type().is_some_and(|ty| ty.zero() == op);
        let is_still_zero = !is_inside_loop && self.is_untouched[local_index as usize];
        is_still_zero && ir::op_of(self.graph, value).is_some_and(is_zero)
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
