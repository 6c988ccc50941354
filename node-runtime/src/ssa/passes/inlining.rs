//! Copying callees into their caller.

use std::fmt;

use crate::graph::{Graph, Spot};
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Id, IdMap, NodeId};
use crate::ssa::edit::list_beside;
use crate::ssa::ir::{code_of, entry_of, parameters_of};
use crate::ssa::rewiring::{Rewiring, Target};
use crate::ssa::{Body, Calls};

crate::counter!(static INLINED_CALLS = "ssa.inlined_calls");

/// Replaces calls of small functions by copies of their blocks. Where code is a `Sequence`, a
/// callee of one block leaves the control flow as it is.
///
/// Calls in the copies are left, so recursion ends. Compile bottom-up with a
/// [`CallGraph`](crate::ssa::CallGraph), so that each callee has had its own inlined, and is at its
/// smallest. A callee that never returns is left too.
///
/// A copy's location is that of its original, [inlined at](crate::Location::inlined_at) the call's.
/// Run [`ControlFlowCleanUp`](super::ControlFlowCleanUp) afterwards. It costs the caller and the
/// copies.
pub struct Inlining<'a, I> {
    ir: I,
    callees: Box<dyn Fn(usize) -> Option<&'a Graph> + 'a>,
    max_callee_size: usize,
    max_growth: Option<usize>,
}

impl<'a, I: Calls<Block: Default>> Inlining<'a, I> {
    /// `callees` gives the graph of a function by its number, if that may be inlined.
    pub fn new(ir: I, callees: impl Fn(usize) -> Option<&'a Graph> + 'a) -> Self {
        Inlining {
            ir,
            callees: Box::new(callees),
            max_callee_size: 40,
            max_growth: None,
        }
    }

    /// The most nodes that a callee's graph may have. The default is 40.
    #[must_use]
    pub fn max_callee_size(mut self, nodes: usize) -> Self {
        self.max_callee_size = nodes;
        self
    }

    /// The most nodes that the callees of one run may have together. Calls are taken in reverse
    /// postorder. The default is 400 more than the caller has.
    #[must_use]
    pub fn max_growth(mut self, nodes: usize) -> Self {
        self.max_growth = Some(nodes);
        self
    }

    fn choose_calls(&self, graph: &Graph, cx: &mut Context) -> PhaseResult<Vec<Site<'a, I>>> {
        let ir = &self.ir;
        let body = Body::read(ir, graph, cx)?;
        let mut budget = self.max_growth.unwrap_or(graph.len() + 400);
        let mut sites = Vec::new();
        for block in body.cfg().blocks() {
            // A call that ends its block has successors of its own to go to.
            for &call in body.straight_code(block) {
                if let Some(callee) = ir.callee(graph, call).and_then(&self.callees)
                    && callee.len() <= self.max_callee_size.min(budget)
                    && returns_of(ir, callee).next().is_some()
                {
                    budget -= callee.len();
                    sites.push(Site {
                        block: body.node(block),
                        call,
                        callee,
                    });
                }
            }
        }
        Ok(sites)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: Calls<Block: Default>> Phase for Inlining<'_, I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let sites = self.choose_calls(graph, cx)?;
        cx.count(&INLINED_CALLS, sites.len() as u64);
        // From the last, so that each split moves only the instructions up to the next call.
        for site in sites.iter().rev() {
            site.inline(&self.ir, graph)?;
        }
        Ok(())
    }
}

impl<I: fmt::Debug> fmt::Debug for Inlining<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inlining")
            .field("ir", &self.ir)
            .field("max_callee_size", &self.max_callee_size)
            .field("max_growth", &self.max_growth)
            .finish_non_exhaustive()
    }
}

/// The blocks that return, each with its terminator.
fn returns_of<I: Calls>(ir: &I, graph: &Graph) -> impl Iterator<Item = (Id<I::Block>, NodeId)> {
    graph.nodes_of().filter_map(|block| {
        let terminator = code_of(ir, graph, block).next_back()?;
        let is_return = ir.is_return(graph, terminator);
        is_return.then_some((block, terminator))
    })
}

/// A parameter of the callee, and the argument for it.
type Binding = (NodeId, NodeId);

struct Site<'a, I: Calls> {
    block: Id<I::Block>,
    call: NodeId,
    callee: &'a Graph,
}

impl<I: Calls<Block: Default>> Site<'_, I> {
    fn inline(&self, ir: &I, graph: &mut Graph) -> PhaseResult {
        let entry = entry_of(ir, self.callee)?;
        let arguments: Vec<_> = graph.inputs(self.call).collect();
        let parameters: Vec<_> = parameters_of(ir, self.callee, entry).collect();
        if arguments.len() != parameters.len() {
            let counts = format!(
                "{} arguments for {} parameters",
                arguments.len(),
                parameters.len()
            );
            return Err(format!("call {} has {counts}", self.call).into());
        }
        let bindings: Vec<_> = parameters.into_iter().zip(arguments).collect();
        // In a `Vec`, each instruction that is put in would shift the rest of the block.
        if self.callee.count_of::<I::Block>() == 1 && ir.code().field().is_sequence() {
            self.inline_in_place(ir, graph, entry, &bindings)
        } else {
            self.inline_blocks(ir, graph, entry, &bindings)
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
        let code: Vec<_> = code_of(ir, self.callee, entry).collect();
        let copies = self.copy_nodes(graph, &code, bindings)?;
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
        entry: Id<I::Block>,
        bindings: &[Binding],
    ) -> PhaseResult {
        let rest = graph.next_sibling(self.call).expect("it is no terminator");
        let tail = graph.split_before(rest, I::Block::default(), ir.code())?;
        list_beside(graph, tail.into(), self.block.into(), Spot::after)?;
        // Phis name the block that a value comes from. Others, such as a function that names its
        // entry, mean the block's start.
        graph.replace_uses_if(self.block, tail, |graph, edge| {
            let place = graph.parent_edge(edge.source);
            place.is_some_and(|place| place.field == ir.parameters().field())
        })?;

        let copies = self.copy_blocks(graph, tail)?;
        let copy_of = |node: NodeId| copies.get(node).expect("all blocks were copied");
        for &(parameter, argument) in bindings.iter().rev() {
            graph.replace_uses(copy_of(parameter), argument)?;
            graph.remove_subtree(copy_of(parameter))?;
        }
        let results = self.return_to(ir, graph, &copies, tail)?;
        self.replace_results(ir, graph, &results)?;
        let start = copies.get(entry).expect("all blocks were copied");
        let jump = ir.make_jump(graph, start)?;
        Ok(graph.replace(self.call, jump)?)
    }

    fn replace_results(&self, ir: &I, graph: &mut Graph, results: &[NodeId]) -> PhaseResult {
        ir.replace_results(graph, self.call, results)?;
        if graph.use_count(self.call) > 0 {
            let cause = "is used, but its callee returns no such result";
            return Err(format!("call {} {cause}", self.call).into());
        }
        Ok(())
    }

    fn copy_blocks(&self, graph: &mut Graph, tail: Id<I::Block>) -> PhaseResult<IdMap> {
        let callee = self.callee;
        let blocks = callee.nodes_of::<I::Block>();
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
        let callee = self.callee;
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
        for (number, (block, terminator)) in returns_of(ir, self.callee).enumerate() {
            let copied = copies.get(block).zip(copies.get(terminator));
            let (block, terminator) = copied.expect("all blocks were copied");
            let arguments: Vec<_> = graph.inputs(terminator).collect();
            if number == 0 {
                for &like in &arguments {
                    let result = ir.make_parameter(graph, like)?;
                    graph.move_to(result, Spot::end_of(tail, ir.parameters()))?;
                    results.push(result);
                }
            } else if arguments.len() != results.len() {
                let cause = "returns different numbers of results";
                return Err(format!("the callee of {} {cause}", self.call).into());
            }
            let jump = ir.make_jump(graph, tail)?;
            graph.replace(terminator, jump)?;
            let target = Target {
                block: tail,
                arguments,
            };
            rewiring.add_jump(block, target);
        }
        rewiring.apply(ir, graph)?;
        Ok(results)
    }
}
