//! From structured control to blocks and branches.

use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Function, Jump, Return, Variable};
use wasmparser::{BlockType, BrTable, FuncType, ValType};

use super::{Reader, surveyed};
use crate::ir::{self, Branch, Table};

/// A `block`, a `loop`, an `if` or the function, from its start to its `end`.
pub struct Frame<'a> {
    is_loop: bool,
    /// The height of the stack below its parameters.
    height: usize,
    /// The types of what a branch to it carries.
    carried: Types<'a>,
    /// Made by the first branch to it.
    label: Option<Label>,
    /// In the first arm of an `if`.
    otherwise: Option<Otherwise>,
}

struct Label {
    block: Id<Block>,
    variables: Vec<Variable>,
}

struct Otherwise {
    block: Id<Block>,
    /// The parameters of the `if`.
    values: Vec<NodeId>,
}

#[derive(Clone, Copy)]
enum Types<'a> {
    One(ValType),
    List(&'a [ValType]),
}

impl Types<'_> {
    fn as_slice(&self) -> &[ValType] {
        match self {
            Types::One(ty) => std::slice::from_ref(ty),
            Types::List(types) => types,
        }
    }
}

impl<'a> Frame<'a> {
    pub fn of_function(signature: &'a FuncType) -> Self {
        Frame::new(0, Types::List(signature.results()))
    }

    fn new(height: usize, carried: Types<'a>) -> Self {
        Frame {
            is_loop: false,
            height,
            carried,
            label: None,
            otherwise: None,
        }
    }
}

impl<'a> Reader<'a> {
    /// Its parameters and its results.
    fn signature_of(&self, ty: BlockType) -> (&'a [ValType], Types<'a>) {
        match ty {
            BlockType::Empty => (&[], Types::List(&[])),
            BlockType::Type(ty) => (&[], Types::One(ty)),
            BlockType::FuncType(index) => {
                let signature = self.source.type_at(index);
                (signature.params(), Types::List(signature.results()))
            }
        }
    }

    /// In unreachable code the stack means nothing, and no branch will be made to the frame.
    fn height_below(&self, parameters: &[ValType]) -> usize {
        if self.is_reachable() {
            self.stack.len() - parameters.len()
        } else {
            self.stack.len()
        }
    }

    pub(super) fn open_block(&mut self, ty: BlockType) {
        let (parameters, results) = self.signature_of(ty);
        let frame = Frame::new(self.height_below(parameters), results);
        self.frames.push(frame);
    }

    pub(super) fn open_loop(&mut self, ty: BlockType) -> PhaseResult {
        let (parameters, _) = self.signature_of(ty);
        let mut frame = Frame::new(self.height_below(parameters), Types::List(parameters));
        frame.is_loop = true;
        self.frames.push(frame);
        if self.is_reachable() {
            self.jump(0)?;
            self.enter_label()?;
        }
        Ok(())
    }

    pub(super) fn open_if(&mut self, ty: BlockType) -> PhaseResult {
        if !self.is_reachable() {
            self.open_block(ty);
            return Ok(());
        }
        let condition = self.pop();
        self.open_block(ty);
        let then = self.graph.add(Block::default())?;
        let block = self.graph.add(Block::default())?;
        self.branch(condition, then, block)?;
        let values = self.stack[self.frames[self.frames.len() - 1].height..].to_vec();
        self.innermost().otherwise = Some(Otherwise { block, values });
        self.enter_sealed(then)
    }

    pub(super) fn enter_else(&mut self) -> PhaseResult {
        let Some(otherwise) = self.innermost().otherwise.take() else {
            return Ok(());
        };
        if self.is_reachable() {
            self.jump(0)?;
        }
        let height = self.innermost().height;
        self.stack.truncate(height);
        self.stack.extend(otherwise.values);
        self.enter_sealed(otherwise.block)
    }

    pub(super) fn close(&mut self) -> PhaseResult {
        let frame = self.innermost();
        if frame.label.is_none() && frame.carried.as_slice().is_empty() {
            // A missing `else` that passes nothing on can be the end itself.
            frame.label = frame.otherwise.take().map(|otherwise| Label {
                block: otherwise.block,
                variables: Vec::new(),
            });
        }
        self.enter_else()?;

        let frame = self.innermost();
        if !frame.is_loop && frame.label.is_some() {
            if self.is_reachable() {
                self.jump(0)?;
            }
            self.enter_label()?;
        }
        if self.frames.len() == 1 && self.is_reachable() {
            self.leave()?;
        }
        self.frames.pop();
        Ok(())
    }

    pub(super) fn jump(&mut self, depth: u32) -> PhaseResult {
        let target = self.carry_to(depth)?;
        let current = self.builder.current().expect("the jump can be reached");
        if !self.can_be_bypassed(current) {
            return self.emit(Jump::to(target));
        }
        self.graph.detach(current)?;
        Ok(self.graph.replace(current, target)?)
    }

    /// A block that would only jump on is cheaper to leave out now than for a pass to remove. If
    /// several edges meet in it, each would carry the arguments of the jump, which the survey has
    /// not counted.
    fn can_be_bypassed(&self, block: Id<Block>) -> bool {
        let is_empty = self.is_bare && self.graph[block].code.is_empty();
        is_empty && self.graph.predecessors(block).nth(1).is_none()
    }

    pub(super) fn branch_if(&mut self, depth: u32) -> PhaseResult {
        let condition = self.pop();
        let target = self.carry_to(depth)?;
        let next = self.graph.add(Block::default())?;
        self.branch(condition, target, next)?;
        self.enter_sealed(next)
    }

    fn branch(&mut self, on: NodeId, then: Id<Block>, otherwise: Id<Block>) -> PhaseResult {
        self.emit(Branch {
            on,
            then: then.into(),
            otherwise: otherwise.into(),
        })
    }

    pub(super) fn branch_by_table(&mut self, table: &BrTable<'_>) -> PhaseResult {
        let index = self.pop();
        let mut depths: Vec<u32> = table.targets().collect::<Result<_, _>>()?;
        depths.push(table.default());
        let mut distinct = depths.clone();
        distinct.sort_unstable();
        distinct.dedup();

        let mut targets = Vec::new();
        for &depth in &distinct {
            targets.push(self.carry_to(depth)?.into());
        }
        let number_of = |depth| distinct.partition_point(|&other| other < depth) as u32;
        let cases = depths.into_iter().map(number_of).collect();
        self.emit(Table {
            index,
            cases,
            targets,
        })
    }

    pub(super) fn leave(&mut self) -> PhaseResult {
        let values = self.pop_many(self.frames[0].carried.as_slice().len());
        self.emit(Return { values })
    }

    /// Writes the top of the stack to the variables of a label, and returns the label's block.
    fn carry_to(&mut self, depth: u32) -> PhaseResult<Id<Block>> {
        let position = self.frames.len() - 1 - depth as usize;
        if self.frames[position].label.is_none() {
            let label = self.new_label(self.frames[position].carried)?;
            self.frames[position].label = Some(label);
        }
        let label = self.frames[position].label.as_ref().expect("it was made");
        let values = &self.stack[self.stack.len() - label.variables.len()..];
        for (&variable, &value) in label.variables.iter().zip(values) {
            self.builder.set(variable, value)?;
            self.is_bare = false;
        }
        Ok(label.block)
    }

    fn new_label(&mut self, carried: Types<'_>) -> PhaseResult<Label> {
        let mut variables = Vec::new();
        for &ty in carried.as_slice() {
            let zero = ir::constant(self.graph, surveyed(ty).zero())?;
            variables.push(self.builder.variable(zero));
        }
        let block = self.graph.add(Block::default())?;
        Ok(Label { block, variables })
    }

    /// Goes on at the label of the innermost frame, with what was carried there on the stack.
    fn enter_label(&mut self) -> PhaseResult {
        let frame = &self.frames[self.frames.len() - 1];
        let label = frame.label.as_ref().expect("a branch has made it");
        if !frame.is_loop {
            self.builder.seal(self.graph, label.block);
        }
        self.stack.truncate(frame.height);
        for &variable in &label.variables {
            let value = self.builder.read(self.graph, label.block, variable)?;
            self.stack.push(value);
        }
        self.is_bare = !frame.is_loop && label.variables.is_empty();
        self.enter(label.block)
    }

    /// For a block whose branches have all been made.
    fn enter_sealed(&mut self, block: Id<Block>) -> PhaseResult {
        self.builder.seal(self.graph, block);
        self.is_bare = true;
        self.enter(block)
    }

    /// A block joins the function only now, so that the blocks are in the order of the code.
    fn enter(&mut self, block: Id<Block>) -> PhaseResult {
        self.builder.switch_to(block);
        Ok(self.graph.push(self.function, Function::BLOCKS, block)?)
    }

    fn innermost(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the function is valid")
    }
}
