//! Putting a copy of a callee in the place of one call.

use super::callees::Callee;
use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{Id, IdMap, NodeId};
use crate::ssa::Calls;
use crate::ssa::edit::list_beside;
use crate::ssa::ir::{code_of, parameters_of};
use crate::ssa::rewiring::{Exit, Rewiring};

/// A parameter of the callee, and the argument for it.
type Binding = (NodeId, NodeId);

pub struct Site<'a, I: Calls> {
    pub block: Id<I::Block>,
    pub call: NodeId,
    pub callee: &'a Callee<'a, I::Block>,
    /// The block with what came after the call, once its own has been split.
    pub tail: Option<Id<I::Block>>,
}

impl<I: Calls> Site<'_, I> {
    /// Fails if the call does not fit its callee.
    pub fn check(&self, ir: &I, graph: &Graph) -> PhaseResult {
        let call = self.call;
        let given = graph.inputs(call).count();
        let wanted = parameters_of(ir, self.callee.graph, self.callee.entry).count();
        if given != wanted {
            return Err(
                format!("call {call} has {given} arguments for {wanted} parameters").into(),
            );
        }
        if self.callee.result_count == 0 && graph.use_count(call) > 0 {
            return Err(self.no_such_result().into());
        }
        Ok(())
    }

    fn no_such_result(&self) -> String {
        let call = self.call;
        format!("call {call} is used, but its callee returns no such result")
    }

    /// In a `Vec`, each instruction that is put in place would shift the rest of the block.
    pub fn needs_tail(&self, ir: &I) -> bool {
        self.callee.blocks.len() > 1 || !ir.code().field().is_sequence()
    }

    pub fn inline(&self, ir: &I, graph: &mut Graph) -> PhaseResult {
        let entry = self.callee.entry;
        let parameters = parameters_of(ir, self.callee.graph, entry);
        let bindings: Vec<_> = parameters.zip(graph.inputs(self.call)).collect();
        match self.tail {
            None => self.inline_in_place(ir, graph, entry, &bindings),
            Some(tail) => self.inline_blocks(ir, graph, tail, &bindings),
        }
    }

    /// For a callee of one block. The control flow stays as it is, and so do its analyses.
    fn inline_in_place(
        &self,
        ir: &I,
        graph: &mut Graph,
        entry: Id<I::Block>,
        bindings: &[Binding],
    ) -> PhaseResult {
        let code: Vec<_> = code_of(ir, self.callee.graph, entry).collect();
        let placed: Vec<_> = code
            .iter()
            .flat_map(|&it| self.callee.graph.subtree(it))
            .collect();
        let copies = self.copy_nodes(graph, &placed, bindings)?;
        let mut copied: Vec<_> = code.iter().filter_map(|&it| copies.get(it)).collect();
        let terminator = copied.pop().expect("the callee returns");
        for instruction in copied {
            graph.move_to(instruction, Spot::before(self.call))?;
        }
        let results: Vec<_> = graph.inputs(terminator).collect();
        graph.remove(terminator)?;
        self.replace_results(ir, graph, &results)?;
        graph.remove_subtree(self.call)?;
        Ok(())
    }

    /// ```text
    /// block: a; call; b    becomes    block: a; jump  ->  the copies  ->  tail(results): b
    /// ```
    fn inline_blocks(
        &self,
        ir: &I,
        graph: &mut Graph,
        tail: Id<I::Block>,
        bindings: &[Binding],
    ) -> PhaseResult {
        let copies = self.copy_blocks(graph, tail)?;
        let copy_of = |node: NodeId| copies.get(node).expect("all blocks were copied");
        for &(parameter, argument) in bindings.iter().rev() {
            graph.replace_uses(copy_of(parameter), argument)?;
            graph.remove_subtree(copy_of(parameter))?;
        }
        let results = self.return_to(ir, graph, &copies, tail)?;
        self.replace_results(ir, graph, &results)?;
        let start = copies.get(self.callee.entry);
        let start = start.expect("all blocks were copied");
        let jump = ir.make_jump(graph, start)?;
        Ok(graph.replace(self.call, jump)?)
    }

    fn replace_results(&self, ir: &I, graph: &mut Graph, results: &[NodeId]) -> PhaseResult {
        ir.replace_results(graph, self.call, results)?;
        if graph.use_count(self.call) > 0 {
            return Err(self.no_such_result().into());
        }
        Ok(())
    }

    fn copy_blocks(&self, graph: &mut Graph, tail: Id<I::Block>) -> PhaseResult<IdMap> {
        let callee = self.callee.graph;
        let blocks = self.callee.blocks.iter().copied();
        let placed: Vec<_> = blocks.clone().flat_map(|it| callee.subtree(it)).collect();
        let copies = self.copy_nodes(graph, &placed, &[])?;
        for block in blocks.filter_map(|block| copies.get(block)) {
            list_beside(graph, block.into(), tail.into(), Spot::before)?;
        }
        Ok(copies)
    }

    /// Copies nodes of the callee, and the floating values that the caller does not have yet.
    fn copy_nodes(
        &self,
        graph: &mut Graph,
        placed: &[NodeId],
        bindings: &[Binding],
    ) -> PhaseResult<IdMap> {
        let callee = self.callee.graph;
        let operands = placed.iter().flat_map(|&node| callee.inputs(node));
        let is_block = |node| callee.downcast::<I::Block>(node).is_some();
        let floats = |&node: &NodeId| !is_block(node) && !callee.parent(node).is_some_and(is_block);
        let mut floating: Vec<_> = operands.filter(floats).collect();
        floating.sort_unstable();
        floating.dedup();

        let nodes = placed.iter().chain(&floating).copied();
        let copies = graph.copy_from(callee, nodes, bindings)?;
        for copy in floating.into_iter().filter_map(|node| copies.get(node)) {
            if let Some(twin) = graph.find_equal(copy) {
                graph.replace(copy, twin)?;
            }
        }
        if let Some(call_site) = graph.location(self.call).cloned() {
            for copy in placed.iter().filter_map(|&node| copies.get(node)) {
                let location = match graph.location(copy) {
                    Some(own) => own.clone().inlined_at(call_site.clone()),
                    None => call_site.clone(),
                };
                graph.set_location(copy, location)?;
            }
        }
        Ok(copies)
    }

    /// Turns the copied returns into jumps to `tail`, and gives that a parameter for each result.
    fn return_to(
        &self,
        ir: &I,
        graph: &mut Graph,
        copies: &IdMap,
        tail: Id<I::Block>,
    ) -> PhaseResult<Vec<NodeId>> {
        let mut results = Vec::new();
        let mut rewiring = Rewiring::new();
        for (number, &(block, terminator)) in self.callee.returns.iter().enumerate() {
            let copied = copies.get(block).zip(copies.get(terminator));
            let (block, terminator) = copied.expect("all blocks were copied");
            let arguments: Vec<_> = graph.inputs(terminator).collect();
            if number == 0 {
                for &like in &arguments {
                    let result = ir.make_parameter(graph, like)?;
                    graph.move_to(result, Spot::end_of(tail, ir.parameters()))?;
                    results.push(result);
                }
            }
            let jump = ir.make_jump(graph, tail)?;
            graph.replace(terminator, jump)?;
            let target = Exit {
                block: tail,
                arguments,
            };
            rewiring.add_jump(block, target);
        }
        rewiring.apply(ir, graph)?;
        Ok(results)
    }
}
