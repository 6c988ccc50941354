//! From an operator to the class that suits it.

use node_runtime::prelude::*;
use node_runtime::ssa::{Pick, Type};
use wasmparser::ValType;

use super::{Reader, surveyed};
use crate::integer::{self, Arithmetic};
use crate::ir::{self, Binary, Call, Commutative, Exit, Load, Operation};
use crate::ir::{GetGlobal, Select, SetGlobal, Store, Unary, Volatile};
use crate::op::{Op, Ty};
use crate::signature::Signature;

impl Reader<'_> {
    /// `on_top` is the type on top of the stack after it.
    pub(super) fn read_op(&mut self, op: Op, on_top: Option<Ty>) -> PhaseResult {
        if op.constant_type().is_some() {
            self.stack.push(ir::constant(self.graph, op)?);
            return Ok(());
        }
        match op.signature() {
            Some(Signature::Unary { .. }) => {
                let [x] = self.pop_array();
                self.push(Unary(op, x))
            }
            Some(Signature::Binary { .. }) => {
                let [x, y] = self.pop_array();
                if integer::arithmetic(op).is_some_and(Arithmetic::is_commutative) {
                    return self.push(Commutative(op, x, y));
                }
                self.push(Binary(op, x, y))
            }
            Some(Signature::Load(_)) if self.source.has_plain_memories() => {
                let [address] = self.pop_array();
                self.push(Load { op, address })
            }
            Some(Signature::Store(_)) if self.source.has_plain_memories() => {
                let [address, value] = self.pop_array();
                self.emit(Store { op, address, value })
            }
            _ => self.read_other(op, on_top),
        }
    }

    /// For an operator whose name does not tell its types.
    fn read_other(&mut self, op: Op, on_top: Option<Ty>) -> PhaseResult {
        let source = self.source;
        match op {
            Op::Select | Op::TypedSelect { .. } => {
                let [x, y, on] = self.pop_array();
                let ty = on_top.expect("it was surveyed");
                self.push(Select { x, y, on, ty })
            }
            Op::Call { function_index } => self.call(function_index),
            Op::GlobalGet { global_index } if source.owns_global(global_index) => {
                self.push(GetGlobal(global_index, on_top.expect("it was surveyed")))
            }
            Op::GlobalSet { global_index } if source.owns_global(global_index) => {
                let [value] = self.pop_array();
                let ty = ir::type_of(self.graph, value).expect("it is a value");
                self.emit(SetGlobal(global_index, value, ty))
            }
            Op::CallIndirect { type_index, .. } => {
                let signature = source.type_at(type_index);
                let gives = result_types(signature.results());
                self.operation(op, signature.params().len() + 1, gives)
            }
            Op::ReturnCall { function_index } => {
                self.exit(op, source.signature_of(function_index).params().len())
            }
            Op::ReturnCallIndirect { type_index, .. } => {
                self.exit(op, source.type_at(type_index).params().len() + 1)
            }
            Op::Throw { tag_index } => self.exit(op, source.tag_at(tag_index).params().len()),
            Op::Unreachable => self.exit(op, 0),
            _ => self.read_of_fixed_arity(op, on_top),
        }
    }

    /// If it has several results, they are of one type.
    fn read_of_fixed_arity(&mut self, op: Op, on_top: Option<Ty>) -> PhaseResult {
        let (operand_count, result_count) = op.arity().expect("it was surveyed");
        let result_type = || on_top.expect("it was surveyed");
        if result_count == 1 && self.source.may_see_other_threads(op) {
            let (operands, takes) = self.pop_with_types(operand_count);
            let ty = result_type();
            return self.push(Volatile {
                op,
                operands,
                takes,
                ty,
            });
        }
        let gives = (0..result_count).map(|_| result_type().into()).collect();
        self.operation(op, operand_count, gives)
    }

    fn operation(&mut self, op: Op, operand_count: usize, gives: Vec<Type>) -> PhaseResult {
        let (operands, takes) = self.pop_with_types(operand_count);
        self.push_results(
            gives.len(),
            Operation {
                op,
                operands,
                takes,
                gives,
            },
        )
    }

    fn call(&mut self, function_index: u32) -> PhaseResult {
        let signature = self.source.signature_of(function_index);
        let call = Call {
            function_index,
            arguments: self.pop_many(signature.params().len()),
            gives: result_types(signature.results()),
        };
        self.push_results(call.gives.len(), call)
    }

    fn exit(&mut self, op: Op, operand_count: usize) -> PhaseResult {
        let (operands, takes) = self.pop_with_types(operand_count);
        self.emit(Exit {
            op,
            operands,
            takes,
        })
    }

    /// Emits an instruction, and puts its one value on the stack.
    fn push(&mut self, instruction: impl Node) -> PhaseResult {
        let value = self.builder.emit(self.graph, instruction)?;
        self.stack.push(value);
        Ok(())
    }

    fn push_results(&mut self, count: usize, instruction: impl Node) -> PhaseResult {
        let of = self.builder.emit(self.graph, instruction)?;
        if count == 1 {
            self.stack.push(of);
            return Ok(());
        }
        (0..count as u32).try_for_each(|index| self.push(Pick { of, index }))
    }

    fn pop_array<const N: usize>(&mut self) -> [NodeId; N] {
        let top = *self.stack.last_chunk().expect("the function is valid");
        self.stack.truncate(self.stack.len() - N);
        top
    }

    fn pop_with_types(&mut self, count: usize) -> (Vec<NodeId>, Vec<Ty>) {
        let values = self.pop_many(count);
        let type_of = |&value| ir::type_of(self.graph, value).expect("it is a value");
        let types = values.iter().map(type_of).collect();
        (values, types)
    }
}

fn result_types(parsed: &[ValType]) -> Vec<Type> {
    parsed.iter().map(|&ty| surveyed(ty).into()).collect()
}
