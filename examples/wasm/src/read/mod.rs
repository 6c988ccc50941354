//! From a function's bytes to its graph.
//!
//! The operand stack holds SSA values. Locals are variables of an [`ssa::Builder`], and so are the
//! values that a branch carries to its label.

mod control;
mod operators;

use std::sync::Arc;

use node_runtime::Location;
use node_runtime::prelude::*;
use node_runtime::ssa::{self, Function, Standard, Variable};
use wasmparser::{Operator, OperatorsReader, ValType};

use self::control::Frame;
use crate::declarations::declaration;
use crate::ir;
use crate::module::Source;
use crate::op::{Op, Ty};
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
        let declared = declaration(self.source, self.source.index());
        let (mut builder, parameters) = ssa::Builder::function(graph, declared)?;
        let function = graph.nodes_of().next().expect("the builder has added it");
        builder.seal(graph, builder.current().expect("it starts at the entry"));
        let locals = parameters
            .into_iter()
            .map(|it| builder.variable(it))
            .collect();
        let mut reader = Reader {
            graph,
            source: self.source,
            builder,
            function,
            locals,
            stack: Vec::new(),
            is_bare: false,
            frames: vec![Frame::of_function(self.source.signature())],
        };
        let mut operators = reader.read_locals()?;
        for &on_top in &self.survey.top_types {
            let (operator, offset) = operators.read_with_offset()?;
            if let Some(file) = &self.file {
                let location = Location::new(file.clone(), offset as u32, 0);
                reader.builder.set_location(location);
            }
            reader.read_operator(&operator, on_top)?;
        }
        reader.builder.finish(reader.graph)
    }
}

/// For a type that the survey has let through.
fn surveyed(ty: ValType) -> Ty {
    Ty::of(ty).expect("it was surveyed")
}

struct Reader<'a> {
    graph: &'a mut Graph,
    source: &'a Source<'a>,
    /// In code that cannot be reached it has no current block, or one that has been removed.
    builder: ssa::Builder<Standard>,
    function: Id<Function>,
    locals: Vec<Variable>,
    stack: Vec<NodeId>,
    frames: Vec<Frame<'a>>,
    /// Whether all edges to the current block are known, and it has touched no variable.
    is_bare: bool,
}

impl<'a> Reader<'a> {
    fn read_locals(&mut self) -> PhaseResult<OperatorsReader<'a>> {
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

    fn read_operator(&mut self, operator: &Operator<'_>, on_top: Option<Ty>) -> PhaseResult {
        match (operator, self.is_reachable()) {
            (&Operator::Block { blockty }, _) => self.open_block(blockty),
            (&Operator::Loop { blockty }, _) => self.open_loop(blockty)?,
            (&Operator::If { blockty }, _) => self.open_if(blockty)?,
            (Operator::Else, _) => self.enter_else()?,
            (Operator::End, _) => self.close()?,
            (_, false) | (Operator::Nop, _) => {}
            (&Operator::Br { relative_depth }, _) => self.jump(relative_depth)?,
            (&Operator::BrIf { relative_depth }, _) => self.branch_if(relative_depth)?,
            (Operator::BrTable { targets }, _) => self.branch_by_table(targets)?,
            (Operator::Return, _) => self.leave()?,
            (Operator::Drop, _) => _ = self.pop(),
            (&Operator::LocalGet { local_index }, _) => {
                let local = self.touch(local_index);
                let value = self.builder.get(self.graph, local)?;
                self.stack.push(value);
            }
            (&Operator::LocalSet { local_index }, _) => {
                let value = self.pop();
                let local = self.touch(local_index);
                self.builder.set(local, value)?;
            }
            (&Operator::LocalTee { local_index }, _) => {
                let value = self.stack[self.stack.len() - 1];
                let local = self.touch(local_index);
                self.builder.set(local, value)?;
            }
            _ => self.read_op(Op::parse(operator).expect("it was surveyed"), on_top)?,
        }
        Ok(())
    }

    fn touch(&mut self, local_index: u32) -> Variable {
        self.is_bare = false;
        self.locals[local_index as usize]
    }

    /// For an instruction that gives no value.
    fn emit(&mut self, instruction: impl Node) -> PhaseResult {
        self.builder.emit(self.graph, instruction)?;
        Ok(())
    }

    fn is_reachable(&self) -> bool {
        let current = self.builder.current();
        current.is_some_and(|block| self.graph.contains(block))
    }

    fn pop(&mut self) -> NodeId {
        self.stack.pop().expect("the function is valid")
    }

    fn pop_many(&mut self, count: usize) -> Vec<NodeId> {
        self.stack.split_off(self.stack.len() - count)
    }
}
