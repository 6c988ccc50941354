//! From a function's bytes to its graph.
//!
//! The operand stack holds SSA values. Locals are variables of an [`ssa::Builder`], and so are the
//! values that a branch carries to its label.

mod control;

use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::ssa::{self, Variable};
use node_runtime::{Implements, Location};
use wasmparser::{FuncType, FuncValidator, Operator, OperatorsReader, ValidatorResources};

use self::control::Frame;
use crate::describe::Wasm;
use crate::ir::{self, Block, Call, Function, Instruction, Parameter, Pick, Results};
use crate::module::Source;
use crate::op::{Op, Type};

/// Validates a function, and builds it in an empty graph.
pub struct Read<'a> {
    pub source: &'a Source<'a>,
    /// If given, each instruction gets a location in this file, whose line is its byte offset.
    pub file: Option<Arc<str>>,
}

#[phase(required)]
impl Phase for Read<'_> {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        let entry = graph.add(Block::default())?;
        let function = graph.add(Function {
            blocks: [entry].into(),
        })?;
        let mut reader = Reader {
            graph,
            source: self.source,
            validator: self.source.validator(),
            builder: ssa::Builder::new(Wasm),
            function,
            current: Some(entry),
            locals: Vec::new(),
            stack: Vec::new(),
            frames: vec![Frame::of_function(self.source.signature())],
            location: None,
        };
        let mut operators = reader.read_locals(entry)?;
        while !operators.eof() {
            let (operator, offset) = operators.read_with_offset()?;
            reader.validator.op(offset, &operator)?;
            if let Some(file) = &self.file {
                reader.location = Some(Location::new(file.clone(), offset as u32, 0));
            }
            reader.read_operator(&operator)?;
        }
        operators.finish()?;
        reader.builder.finish(reader.graph)
    }
}

struct Reader<'a> {
    graph: &'a mut Graph,
    source: &'a Source<'a>,
    /// It has seen the operator that is being read, so its stack has the types of the results.
    validator: FuncValidator<&'a ValidatorResources>,
    builder: ssa::Builder<Wasm>,
    function: Id<Function>,
    /// `None` in code that cannot be reached.
    current: Option<Id<Block>>,
    locals: Vec<Variable>,
    stack: Vec<NodeId>,
    frames: Vec<Frame<'a>>,
    location: Option<Location>,
}

impl<'a> Reader<'a> {
    fn read_locals(&mut self, entry: Id<Block>) -> PhaseResult<OperatorsReader<'a>> {
        self.builder.seal(self.graph, entry);
        for &ty in self.source.signature().params() {
            let parameter = self.graph.add(Parameter { ty: ty.into() })?;
            self.graph.push(entry, Block::PARAMETERS, parameter)?;
            self.locals.push(self.builder.variable(parameter));
        }
        let mut groups = self.source.body.get_locals_reader()?;
        for _ in 0..groups.get_count() {
            let offset = groups.original_position();
            let (count, ty) = groups.read()?;
            self.validator.define_locals(offset, count, ty)?;
            let zero = ir::constant(self.graph, Type::from(ty).zero())?;
            for _ in 0..count {
                self.locals.push(self.builder.variable(zero));
            }
        }
        Ok(OperatorsReader::new(groups.get_binary_reader()))
    }

    fn read_operator(&mut self, operator: &Operator<'_>) -> PhaseResult {
        match (operator, self.current) {
            (&Operator::Block { blockty }, _) => self.open_block(blockty),
            (&Operator::Loop { blockty }, _) => self.open_loop(blockty)?,
            (&Operator::If { blockty }, _) => self.open_if(blockty)?,
            (Operator::Else, _) => self.enter_else()?,
            (Operator::End, _) => self.close()?,
            (_, None) | (Operator::Nop, _) => {}
            (&Operator::Br { relative_depth }, _) => self.jump(relative_depth)?,
            (&Operator::BrIf { relative_depth }, _) => self.branch_if(relative_depth)?,
            (Operator::BrTable { targets }, _) => self.branch_by_table(targets)?,
            (Operator::Return, _) => self.leave()?,
            (Operator::Unreachable, _) => self.terminate(ir::Trap)?,
            (Operator::Drop, _) => _ = self.pop(),
            (&Operator::LocalGet { local_index }, Some(block)) => {
                let local = self.locals[local_index as usize];
                let value = self.builder.read(self.graph, block, local)?;
                self.stack.push(value);
            }
            (&Operator::LocalSet { local_index }, Some(block)) => {
                let value = self.pop();
                let local = self.locals[local_index as usize];
                self.builder.write(block, local, value);
            }
            (&Operator::LocalTee { local_index }, Some(block)) => {
                let value = self.stack[self.stack.len() - 1];
                let local = self.locals[local_index as usize];
                self.builder.write(block, local, value);
            }
            _ => self.read_op(Op::parse(operator).ok_or("an operator is not supported")?)?,
        }
        Ok(())
    }

    fn read_op(&mut self, op: Op) -> PhaseResult {
        if op.constant_type().is_some() {
            self.stack.push(ir::constant(self.graph, op)?);
            return Ok(());
        }
        match op {
            Op::Call { function_index } => {
                return self.call(op, self.source.signature_of(function_index), 0);
            }
            Op::CallIndirect { type_index, .. } => {
                return self.call(op, self.source.type_at(type_index), 1);
            }
            _ => {}
        }
        let (count, has_result) = op.arity().ok_or("an operator is not supported")?;
        let on_top = self.validator.get_operand_type(0).flatten();
        let ty = on_top.filter(|_| has_result).map(Type::from);
        let first = self.stack.len() - count;
        let operation = ir::operation(self.graph, op, ty, &self.stack[first..])?;
        self.append(operation)?;
        self.stack.truncate(first);
        if has_result {
            self.stack.push(operation.into());
        }
        Ok(())
    }

    /// `extra` operands follow the arguments.
    fn call(&mut self, op: Op, signature: &FuncType, extra: usize) -> PhaseResult {
        let arguments = self.pop_many(signature.params().len() + extra);
        let results = match *signature.results() {
            [ty] => Results::One(ty.into()),
            ref types => Results::Count(types.len() as u16),
        };
        let call = self.emit(Call {
            op,
            results,
            arguments,
        })?;
        if let Results::One(_) = results {
            self.stack.push(call);
            return Ok(());
        }
        for (index, &ty) in (0..).zip(signature.results()) {
            let ty = ty.into();
            let pick = self.emit(Pick { call, index, ty })?;
            self.stack.push(pick);
        }
        Ok(())
    }

    fn emit(
        &mut self,
        instruction: impl Node + Implements<dyn Instruction>,
    ) -> PhaseResult<NodeId> {
        let id = self.graph.add(instruction)?;
        self.append(id.upcast())?;
        Ok(id.into())
    }

    fn append(&mut self, instruction: Id<dyn Instruction>) -> PhaseResult {
        let block = self.current.expect("unreachable code is skipped");
        self.graph.push(block, Block::CODE, instruction)?;
        if let Some(location) = &self.location {
            self.graph.set_location(instruction, location.clone())?;
        }
        Ok(())
    }

    fn terminate(&mut self, terminator: impl Node + Implements<dyn Instruction>) -> PhaseResult {
        self.emit(terminator)?;
        self.current = None;
        Ok(())
    }

    fn pop(&mut self) -> NodeId {
        self.stack.pop().expect("the function is valid")
    }

    fn pop_many(&mut self, count: usize) -> Vec<NodeId> {
        self.stack.split_off(self.stack.len() - count)
    }
}
