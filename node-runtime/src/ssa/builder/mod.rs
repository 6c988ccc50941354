//! Turning variables into values, after Braun et al., "Simple and Efficient Construction of Static
//! Single Assignment Form" (2013).
//!
//! A read that no write in its block answers gets a *placeholder*: a parameter of no block. At the
//! end, when all edges are known, `joins` finds what each stands for, and only those that are needed
//! become parameters.
//!
//! Values are noted by *stretch*: a block up to its first instruction with regions, or what follows
//! such an owner up to the next. A stretch is named by that block or that owner.

mod emitting;
mod joins;
mod plan;
mod regions;

use std::fmt;

use rustc_hash::FxHashMap;

use self::joins::{Placeholder, resolve};
use super::MakeParameter;
use super::ir::{is_terminator, last_of, sources_of};
use super::regions::starts_a_region;
use crate::graph::Graph;
use crate::maps::{NodeMap, NodeSet};
use crate::phase::PhaseResult;
use crate::schema::{Id, Location, NodeId};

/// A variable of one [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);

/// Emits a function's instructions, and turns its variables into SSA values.
///
/// [`emit`](Self::emit), [`get`](Self::get) and [`set`](Self::set) work at the end of the current
/// block, which [`switch_to`](Self::switch_to) chooses. [`finish`](Self::finish) then adds the
/// parameters or phis that the variables need, and their arguments. The work is linear in the edges into the blocks where each
/// variable is live, and the memory in the function.
///
/// Variables reach into [regions](Self::region). One that is assigned there becomes a result of
/// the instruction, and a carried value if that is a loop.
///
/// An unreachable block counts like any other, so what it passes can make a parameter needed.
/// [`ControlFlowCleanUp`](super::ControlFlowCleanUp) removes both. In a loop that nothing enters,
/// each block starts with the variables' initial values.
///
/// ```
/// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/dialect.rs"));
/// # fn main() -> PhaseResult {
/// // y = 0; if x { y = 1 }; return y
/// let mut graph = Graph::new();
/// let function = ssa::Function::new("f", [Scalar::Bool.into()], [Scalar::Int.into()]);
/// let (mut builder, x) = ssa::Builder::function(&mut graph, function)?;
/// let zero = builder.emit(&mut graph, Int(0))?;
/// let y = builder.variable(zero);
/// let [then, join] = [builder.add_block(&mut graph)?, builder.add_block(&mut graph)?];
/// builder.emit(&mut graph, Branch { on: x[0], then: then.into(), otherwise: join.into() })?;
///
/// builder.switch_to(then);
/// let one = builder.emit(&mut graph, Int(1))?;
/// builder.set(y, one)?;
/// builder.emit(&mut graph, ssa::Jump::to(join))?;
///
/// builder.switch_to(join);
/// let result = builder.get(&mut graph, y)?;
/// builder.emit(&mut graph, ssa::Return { values: vec![result] })?;
/// builder.finish(&mut graph)?;
/// assert_eq!(graph[join].parameters, [result]);
/// # Ok(ssa::check(&ssa::Standard, &graph)?) }
/// ```
pub struct Builder<I: MakeParameter> {
    ir: I,
    /// Where instructions are emitted.
    current: Option<Id<I::Block>>,
    location: Option<Location>,
    /// By variable.
    initial_values: Vec<NodeId>,
    /// A variable's value at the end of a stretch, as far as that has been emitted.
    definitions: FxHashMap<(NodeId, Variable), NodeId>,
    /// By block that has several stretches: the last.
    last_stretches: NodeMap<NodeId>,
    /// By owner that was emitted: the stretch that it ends.
    before_owners: NodeMap<NodeId>,
    /// By sealed block: the only stretch that leads to it, if it has one. That counts as sealed from
    /// then on, so these links form no cycle.
    sealed: NodeMap<Option<NodeId>>,
    /// Those only predecessors. Reads may have looked into them, so they must not write again.
    closed: NodeSet,
    /// The first of those that did.
    late_writer: Option<NodeId>,
    placeholders: Vec<Placeholder>,
}

impl<I: MakeParameter> Builder<I> {
    /// A builder for one function.
    pub fn new(ir: I) -> Self {
        Builder {
            ir,
            current: None,
            location: None,
            initial_values: Vec::new(),
            definitions: FxHashMap::default(),
            last_stretches: NodeMap::new(),
            before_owners: NodeMap::new(),
            sealed: NodeMap::new(),
            closed: NodeSet::new(),
            late_writer: None,
            placeholders: Vec::new(),
        }
    }

    /// Makes a variable that has the value `initial` from the start of the function, wherever this is
    /// called. That is a floating constant, or a value of the entry block. For a `let`, which
    /// assigns each time that it runs, use [`declare`](Self::declare).
    pub fn variable(&mut self, initial: impl Into<NodeId>) -> Variable {
        self.initial_values.push(initial.into());
        Variable(self.initial_values.len() as u32 - 1)
    }

    /// Assigns to the variable, at the present end of `block`. Assign the value of a terminator,
    /// such as a call that may throw, in a successor that only it leads to.
    pub fn write(&mut self, block: Id<I::Block>, variable: Variable, value: impl Into<NodeId>) {
        let stretch = self.end_of(block);
        if self.closed.contains(stretch) {
            self.late_writer.get_or_insert(stretch);
        }
        self.definitions.insert((stretch, variable), value.into());
    }

    /// Later reads and writes in the block come after this instruction, which has regions.
    pub(super) fn pass_owner(&mut self, block: Id<I::Block>, owner: NodeId) {
        self.before_owners.insert(owner, self.end_of(block));
        self.last_stretches.insert(block, owner);
    }

    /// The block's last stretch so far.
    #[inline]
    fn end_of(&self, block: impl Into<NodeId>) -> NodeId {
        let block = block.into();
        self.last_stretches.get(block).copied().unwrap_or(block)
    }

    /// The variable's value at the present end of `block`. It may be a parameter that is in no
    /// block yet, and that `finish` replaces.
    ///
    /// # Errors
    /// That of [`make_parameter`](MakeParameter::make_parameter).
    pub fn read(
        &mut self,
        graph: &mut Graph,
        block: Id<I::Block>,
        variable: Variable,
    ) -> PhaseResult<NodeId> {
        let stretch = self.end_of(block);
        let mut top = stretch;
        let value = loop {
            if let Some(&value) = self.definitions.get(&(top, variable)) {
                break value;
            }
            match self.sealed.get(top) {
                Some(&Some(source)) => top = source,
                _ => break self.add_placeholder(graph, top, variable)?,
            }
        };
        // Later reads need not walk all this way again. A note in every block would take memory
        // for each variable in each.
        let mut passed = stretch;
        let mut distance = 1usize;
        while passed != top {
            if distance.is_power_of_two() {
                self.definitions.insert((passed, variable), value);
            }
            passed = self.sealed[passed].expect("the walk came this way");
            distance += 1;
        }
        Ok(value)
    }

    fn add_placeholder(
        &mut self,
        graph: &mut Graph,
        stretch: NodeId,
        variable: Variable,
    ) -> PhaseResult<NodeId> {
        let like = self.initial_values[variable.0 as usize];
        let node = self.ir.make_parameter(graph, like)?;
        self.placeholders.push(Placeholder {
            stretch,
            variable,
            node,
        });
        self.definitions.insert((stretch, variable), node);
        Ok(node)
    }

    /// Promises that all branches to `block` are in their blocks, and that those blocks have made
    /// their last write. It is optional, and lets a read look through the block at once rather than
    /// make a parameter that `finish` removes. If a broken promise could have misled a read,
    /// `finish` fails.
    pub fn seal(&mut self, graph: &Graph, block: Id<I::Block>) {
        if self.sealed.contains_key(block) {
            return;
        }
        let mut sources = sources_of::<I>(graph, block);
        let only = sources.next().filter(|_| sources.next().is_none());
        self.sealed.insert(block, None);
        if let Some(source) = only.filter(|&source| source != block) {
            let source = self.end_of(source);
            // A loop's header is sealed after its body, if at all.
            self.sealed.get_or_insert_with(source, || None);
            self.sealed[block] = Some(source);
            self.closed.insert(source);
        }
    }

    /// Appends the parameters or phis that the variables need to their blocks, and the arguments
    /// to the branches.
    ///
    /// # Errors
    /// Before any edit: if a block in use has no terminator yet, a branch leads to the entry, or a
    /// block was sealed too early. Also if a variable is assigned in a region that cannot carry it
    /// out; and that of a hook, or of an edit that the graph refuses.
    pub fn finish(mut self, graph: &mut Graph) -> PhaseResult {
        self.check_blocks(graph)?;
        self.check_seals(graph)?;
        let placeholders = std::mem::take(&mut self.placeholders);
        resolve(&self, graph, placeholders)?.apply(&self.ir, graph)
    }

    fn check_blocks(&self, graph: &Graph) -> PhaseResult {
        let ir = &self.ir;
        let entry = ir.entry(graph);
        for block in graph.nodes_of::<I::Block>() {
            let source = sources_of::<I>(graph, block).next();
            if let Some(source) = source.filter(|_| Some(block) == entry) {
                let advice = "start the loop in a block of its own";
                let cause = format!("block {source} leads to the entry block {block}");
                return Err(format!("{cause}; {advice}").into());
            }
            let ends = |last| is_terminator(ir, graph, last);
            let is_in_use =
                source.is_some() || Some(block) == entry || starts_a_region(graph, block);
            if is_in_use && !last_of(ir, graph, block).is_some_and(ends) {
                let cause = format!("block {block} does not end in a terminator");
                return Err(format!("the builder is finished too early: {cause}").into());
            }
        }
        Ok(())
    }

    fn check_seals(&self, graph: &Graph) -> PhaseResult {
        let too_early =
            |block, cause| Err(format!("block {block} was sealed too early: {cause}").into());
        for (block, &only) in self.sealed.iter() {
            let (Some(only), Some(block)) = (only, graph.downcast(block)) else {
                continue;
            };
            if let Some(other) = sources_of::<I>(graph, block).find(|&it| self.end_of(it) != only) {
                return too_early(block, format!("block {other} now leads to it too"));
            }
            if self.late_writer == Some(only) {
                let only = block_of::<I>(graph, only);
                let cause = format!("its predecessor {only} wrote a variable afterwards");
                return too_early(block, cause);
            }
        }
        Ok(())
    }
}

/// The block that a stretch is in.
#[inline]
fn block_of<I: MakeParameter>(graph: &Graph, stretch: NodeId) -> Id<I::Block> {
    let around = || graph.downcast(graph.parent(stretch)?);
    let block = graph.downcast(stretch).or_else(around);
    block.expect("a stretch that leads anywhere is in a block")
}

impl<I: MakeParameter> fmt::Debug for Builder<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("initial_values", &self.initial_values)
            .finish_non_exhaustive()
    }
}
