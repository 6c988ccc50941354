//! From a function's bytes to its graph.
//!
//! The operand stack holds SSA values. Locals are variables of an [`ssa::Builder`], and so are the
//! values that a branch carries to its label.

mod control;

use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::ssa::{self, Variable};
use node_runtime::{Implements, Location};
use wasmparser::{Operator, OperatorsReader, ValType};

use self::control::Frame;
use crate::describe::Wasm;
use crate::ir::{self, Block, Call, Exit, Function, Instruction, Parameter, Pick, Results};
use crate::module::Source;
use crate::op::{Op, Type};
use crate::survey::Survey;

/// Builds a function in an empty graph.
pub struct Read<'a> {
    pub source: &'a Source<'a>,
    pub survey: &'a Survey,
    /// If given, each instruction gets a location in this file, whose line is its byte offset.
    pub file: Option<Arc<str>>,
}

#[phase(required)]
impl Phase for Read<'_> {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        self.build(graph)
    }
}

impl Read<'_> {
    pub fn build(&self, graph: &mut Graph) -> PhaseResult {
        let entry = graph.add(Block::default())?;
        let function = graph.add(Function {
            blocks: [entry].into(),
        })?;
        let mut reader = Reader {
            graph,
            source: self.source,
            builder: ssa::Builder::new(Wasm),
            function,
            current: Some(entry),
            locals: Vec::new(),
            stack: Vec::new(),
            frames: vec![Frame::of_function(self.source.signature())],
            location: None,
        };
        let mut operators = reader.read_locals(entry)?;
        for &on_top in &self.survey.top_types {
            let (operator, offset) = operators.read_with_offset()?;
            if let Some(file) = &self.file {
                reader.location = Some(Location::new(file.clone(), offset as u32, 0));
            }
            reader.read_operator(&operator, on_top)?;
        }
        reader.builder.finish(reader.graph)
    }
}

/// For a type that the survey has let through.
fn surveyed(ty: ValType) -> Type {
    Type::of(ty).expect("it was surveyed")
}

fn types(parsed: &[ValType]) -> impl ExactSizeIterator<Item = Type> {
    parsed.iter().copied().map(surveyed)
}

struct Reader<'a> {
    graph: &'a mut Graph,
    source: &'a Source<'a>,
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
        for ty in types(self.source.signature().params()) {
            let parameter = self.graph.add(Parameter { ty })?;
            self.graph.push(entry, Block::PARAMETERS, parameter)?;
            self.locals.push(self.builder.variable(parameter));
        }
        let mut groups = self.source.body.get_locals_reader()?;
        for _ in 0..groups.get_count() {
            let (count, ty) = groups.read()?;
            let zero = ir::constant(self.graph, surveyed(ty).zero())?;
            for _ in 0..count {
                self.locals.push(self.builder.variable(zero));
            }
        }
        Ok(OperatorsReader::new(groups.get_binary_reader()))
    }

    fn read_operator(&mut self, operator: &Operator<'_>, on_top: Option<Type>) -> PhaseResult {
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
            _ => self.read_op(Op::parse(operator).expect("it was surveyed"), on_top)?,
        }
        Ok(())
    }

    /// `on_top` is the type on top of the stack after it.
    fn read_op(&mut self, op: Op, on_top: Option<Type>) -> PhaseResult {
        if op.constant_type().is_some() {
            self.stack.push(ir::constant(self.graph, op)?);
            return Ok(());
        }
        let source = self.source;
        match op {
            Op::Call { function_index } => {
                let signature = source.signature_of(function_index);
                self.call(op, signature.params().len(), types(signature.results()))
            }
            Op::CallIndirect { type_index, .. } => {
                let signature = source.type_at(type_index);
                self.call(op, signature.params().len() + 1, types(signature.results()))
            }
            Op::ReturnCall { function_index } => {
                self.exit(op, source.signature_of(function_index).params().len())
            }
            Op::ReturnCallIndirect { type_index, .. } => {
                self.exit(op, source.type_at(type_index).params().len() + 1)
            }
            Op::Throw { tag_index } => self.exit(op, source.tag_at(tag_index).params().len()),
            Op::Unreachable => self.exit(op, 0),
            _ => self.read_plain(op, on_top),
        }
    }

    /// For an operator of a fixed arity. If it has several results, they are of one type.
    fn read_plain(&mut self, op: Op, on_top: Option<Type>) -> PhaseResult {
        let (operand_count, result_count) = op.arity().expect("it was surveyed");
        let result_type = || on_top.expect("it was surveyed");
        if result_count > 1 || self.source.may_see_other_threads(op) {
            let results = (0..result_count).map(|_| result_type());
            return self.call(op, operand_count, results);
        }
        let ty = (result_count == 1).then(result_type);
        let first = self.stack.len() - operand_count;
        let operation = ir::operation(self.graph, op, ty, &self.stack[first..])?;
        self.append(operation)?;
        self.stack.truncate(first);
        if ty.is_some() {
            self.stack.push(operation.into());
        }
        Ok(())
    }

    fn call(
        &mut self,
        op: Op,
        operand_count: usize,
        mut types: impl ExactSizeIterator<Item = Type>,
    ) -> PhaseResult {
        let arguments = self.pop_many(operand_count);
        let results = match types.len() {
            1 => Results::One(types.next().expect("there is one")),
            count => Results::Count(count as u16),
        };
        let call = self.emit(Call {
            op,
            results,
            arguments,
        })?;
        if let Results::One(_) = results {
            self.stack.push(call);
        }
        for (index, ty) in (0..).zip(types) {
            let pick = self.emit(Pick { call, index, ty })?;
            self.stack.push(pick);
        }
        Ok(())
    }

    fn exit(&mut self, op: Op, operand_count: usize) -> PhaseResult {
        let operands = self.pop_many(operand_count);
        self.terminate(Exit { op, operands })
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
