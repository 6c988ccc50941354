//! The builder's current block.

use super::{Builder, Variable};
use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{Effects, Id, Location, Node, NodeId};
use crate::ssa::ir::entry_of;
use crate::ssa::regions::is_owner;
use crate::ssa::{Block, Function, MakeParameter, Standard, Type, Yield};

impl Builder<Standard> {
    /// Adds a function to an empty graph, and starts its body. It gives a builder at the entry, and
    /// the function's parameters.
    ///
    /// # Errors
    /// If the graph has a function already, or this one has blocks.
    pub fn function(graph: &mut Graph, function: Function) -> PhaseResult<(Self, Vec<NodeId>)> {
        if Function::of(graph).is_some() || !function.blocks.is_empty() {
            return Err(
                "a builder starts a function that has no blocks, in a graph that has none".into(),
            );
        }
        let (entry, parameters) = Block::add(graph, &function.parameters)?;
        let blocks = [entry].into();
        graph.add(Function { blocks, ..function })?;

        let mut builder = Builder::new(Standard);
        builder.switch_to(entry);
        Ok((builder, parameters))
    }
}

impl<I: MakeParameter<Block = Block>> Builder<I> {
    /// Makes a region of one block, for the instruction that is to be emitted next. `fill` is given
    /// its parameters, and emits its code. What that returns is yielded, unless it has emitted a
    /// terminator itself. The current block is then the one from before.
    ///
    /// Leave the variables out of `parameters`, of what is yielded, and of the instruction's carried
    /// values and results. [`finish`](Self::finish) adds those.
    ///
    /// # Errors
    /// That of `fill`.
    pub fn region(
        &mut self,
        graph: &mut Graph,
        parameters: &[Type],
        fill: impl FnOnce(&mut Self, &mut Graph, &[NodeId]) -> PhaseResult<Vec<NodeId>>,
    ) -> PhaseResult<Id<Block>> {
        let (block, parameters) = Block::add(graph, parameters)?;
        let outer = self.current.replace(block);
        let filled = fill(self, graph, &parameters).and_then(|values| {
            if self.current.is_some() {
                self.emit(graph, Yield { values })?;
            }
            Ok(block)
        });
        self.current = outer;
        filled
    }
}

impl<I: MakeParameter> Builder<I> {
    /// Adds an empty block, at the end of the list that holds the entry.
    ///
    /// # Errors
    /// If the graph has no entry.
    pub fn add_block(&mut self, graph: &mut Graph) -> PhaseResult<Id<I::Block>>
    where
        I::Block: Default,
    {
        let entry = entry_of(&self.ir, graph)?;
        let block = graph.add(I::Block::default())?;
        if let Some(list) = graph.parent_edge(entry).filter(|it| it.field.is_list()) {
            graph.move_to(block, Spot::at_an_end(list.source, list.field, true))?;
        }
        Ok(block)
    }

    /// Makes `block` the current one.
    pub fn switch_to(&mut self, block: Id<I::Block>) {
        self.current = Some(block);
    }

    /// The current block. There is none after a terminator, until the next
    /// [`switch_to`](Self::switch_to).
    pub fn current(&self) -> Option<Id<I::Block>> {
        self.current
    }

    /// Gives this location to the instructions that are emitted from now on.
    pub fn set_location(&mut self, location: impl Into<Option<Location>>) {
        self.location = location.into();
    }

    /// Adds an instruction at the end of the current block. A `constant` floats instead, and is
    /// shared.
    ///
    /// # Errors
    /// If there is no current block; or as [`Graph::add`].
    #[inline]
    pub fn emit<T: Node>(&mut self, graph: &mut Graph, instruction: T) -> PhaseResult<NodeId> {
        if const { T::__CLASS.is_constant() } {
            return Ok(graph.unique(instruction)?.into());
        }
        let block = self.current.ok_or(NO_BLOCK)?;
        let id = graph.add(instruction)?.into();
        self.append(graph, block, id)
    }

    fn append(
        &mut self,
        graph: &mut Graph,
        block: Id<I::Block>,
        id: NodeId,
    ) -> PhaseResult<NodeId> {
        graph.move_to(id, Spot::end_of(block, self.ir.code()))?;
        if self.location.is_some() {
            graph.set_location(id, self.location.clone())?;
        }
        if is_owner(graph, id) {
            self.pass_owner(block, id);
        } else if self.ir.effects(graph, id).has_any(Effects::TERMINATOR) {
            self.current = None;
        }
        Ok(id)
    }

    /// Makes a variable of the type of `value`, and assigns that in the current block, as a `let`
    /// does. Read it only where this assignment has run.
    ///
    /// # Errors
    /// If there is no current block.
    pub fn declare(&mut self, value: impl Into<NodeId>) -> PhaseResult<Variable> {
        let value = value.into();
        let variable = self.variable(value);
        self.set(variable, value)?;
        Ok(variable)
    }

    /// [Reads](Self::read) a variable in the current block.
    ///
    /// # Errors
    /// If there is none; or as `read`.
    pub fn get(&mut self, graph: &mut Graph, variable: Variable) -> PhaseResult<NodeId> {
        self.read(graph, self.current.ok_or(NO_BLOCK)?, variable)
    }

    /// [Writes](Self::write) a variable in the current block.
    ///
    /// # Errors
    /// If there is none.
    pub fn set(&mut self, variable: Variable, value: impl Into<NodeId>) -> PhaseResult {
        self.write(self.current.ok_or(NO_BLOCK)?, variable, value);
        Ok(())
    }
}

const NO_BLOCK: &str =
    "the builder has no current block; call `switch_to` at the start, and after each terminator";
