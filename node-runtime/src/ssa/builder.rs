//! Turning variables into values, after Braun et al., "Simple and Efficient Construction of Static
//! Single Assignment Form" (2013).
//!
//! A read that no write in its block answers makes a *join*, their incomplete phi. All joins are
//! completed at the end, from a list rather than by recursion. Only those that are needed then
//! become parameters.

use std::fmt;

use rustc_hash::FxHashMap;

use super::ir::code_of;
use super::redundant::{Value, stand_ins};
use super::{Arguments, Joins, MakeParameter, Phis};
use crate::flow::adjacency::Adjacency;
use crate::graph::{Graph, Spot};
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Id, NodeId};

/// A variable of one [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(u32);

/// Turns variables into SSA values as a front end emits code.
///
/// Make blocks and instructions as usual, and [`read`](Self::read) and [`write`](Self::write)
/// variables in each block's order. [`finish`](Self::finish) then adds the parameters or phis that
/// are needed, and their arguments. The work is linear in the edges into the blocks where each
/// variable is live.
///
/// An unreachable block counts like any other, so what it passes can make a parameter needed.
/// [`ControlFlowCleanUp`](super::ControlFlowCleanUp) removes both.
///
/// ```
/// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ssa_ir.rs"));
/// # fn main() -> PhaseResult {
/// // y = 0; if x { y = x }; return y
/// let mut graph = Graph::new();
/// let (x, [entry, then, join]) = function(&mut graph)?;
/// let mut builder = ssa::Builder::new(Lang);
/// let y = builder.variable(graph.unique(Const(0))?);
/// emit(&mut graph, entry, branch(Some(x), &[join, then]))?;
/// builder.write(then, y, x);
/// emit(&mut graph, then, branch(None, &[join]))?;
/// let result = builder.read(&mut graph, join, y)?;
/// emit(&mut graph, join, Return(result))?;
/// builder.finish(&mut graph)?;
/// assert_eq!(graph[join].params, [result]);
/// # Ok(ssa::check(&Lang, &graph)?) }
/// ```
pub struct Builder<I: MakeParameter> {
    ir: I,
    /// By variable.
    initial_values: Vec<NodeId>,
    /// A variable's value at the end of a block, as far as that has been emitted.
    definitions: FxHashMap<(Id<I::Block>, Variable), Value>,
    /// By sealed block: its only predecessor, if it has one. That counts as sealed from then on, so
    /// these links form no cycle.
    sealed: NodeMap<Option<Id<I::Block>>>,
    joins: Vec<Join<I::Block>>,
}

/// A variable's value at the start of a block.
struct Join<B> {
    block: Id<B>,
    variable: Variable,
    /// Made when the front end reads the join, or it proves to be needed.
    node: Option<NodeId>,
}

impl<I: MakeParameter> Builder<I> {
    /// A builder for one function.
    pub fn new(ir: I) -> Self {
        Builder {
            ir,
            initial_values: Vec::new(),
            definitions: FxHashMap::default(),
            sealed: NodeMap::new(),
            joins: Vec::new(),
        }
    }

    /// Declares a variable. `initial` gives its type, and its value until it is written: a floating
    /// constant, or a value of the entry block.
    pub fn variable(&mut self, initial: impl Into<NodeId>) -> Variable {
        self.initial_values.push(initial.into());
        Variable(self.initial_values.len() as u32 - 1)
    }

    /// Assigns to the variable, at the present end of `block`. Assign the value of a terminator,
    /// such as a call that may throw, in a successor that only it leads to.
    pub fn write(&mut self, block: Id<I::Block>, variable: Variable, value: impl Into<NodeId>) {
        let value = Value::Node(value.into());
        self.definitions.insert((block, variable), value);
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
        let value = self.look_up(block, variable);
        self.node_for(graph, value)
    }

    /// Promises that all branches to `block` are in their blocks, and that those blocks have made
    /// their last write. It is optional, and lets a read look through the block at once rather than
    /// make a parameter that `finish` removes.
    pub fn seal(&mut self, graph: &Graph, block: Id<I::Block>) {
        if self.sealed.contains_key(block) {
            return;
        }
        let mut sources = sources_of::<I>(graph, block);
        let only = sources.next().filter(|_| sources.next().is_none());
        self.sealed.insert(block, None);
        if let Some(source) = only.filter(|&source| source != block) {
            // A loop's header is sealed after its body, if at all.
            self.sealed.get_or_insert_with(source, || None);
            self.sealed[block] = Some(source);
        }
    }

    fn look_up(&mut self, block: Id<I::Block>, variable: Variable) -> Value {
        let mut top = block;
        let value = loop {
            if let Some(&value) = self.definitions.get(&(top, variable)) {
                break value;
            }
            match self.sealed.get(top) {
                Some(&Some(source)) => top = source,
                _ => break self.add_join(top, variable),
            }
        };
        // Later reads need not walk this way again.
        let mut passed = block;
        while passed != top {
            self.definitions.insert((passed, variable), value);
            passed = self.sealed[passed].expect("the walk came this way");
        }
        value
    }

    fn add_join(&mut self, block: Id<I::Block>, variable: Variable) -> Value {
        let value = Value::Join(self.joins.len() as u32);
        self.joins.push(Join {
            block,
            variable,
            node: None,
        });
        self.definitions.insert((block, variable), value);
        value
    }

    fn node_for(&mut self, graph: &mut Graph, value: Value) -> PhaseResult<NodeId> {
        let join = match value {
            Value::Node(node) => return Ok(node),
            Value::Join(number) => &mut self.joins[number as usize],
        };
        if let Some(node) = join.node {
            return Ok(node);
        }
        let like = self.initial_values[join.variable.0 as usize];
        let node = self.ir.make_parameter(graph, like)?;
        Ok(*join.node.insert(node))
    }

    /// Appends the parameters or phis that the variables need to their blocks, and the arguments
    /// to the branches. Call it when every block has its terminator.
    ///
    /// # Errors
    /// That of a hook, or of an edit that the graph refuses.
    pub fn finish(mut self, graph: &mut Graph) -> PhaseResult {
        let (sources, arguments) = self.complete_joins(graph);
        let stand_ins = stand_ins(&arguments);
        let mut nodes = Vec::with_capacity(stand_ins.len());
        for &stand_in in &stand_ins {
            nodes.push(self.node_for(graph, stand_in)?);
        }

        let mut additions = Vec::new();
        for (number, join) in self.joins.iter().enumerate() {
            let node = nodes[number];
            if stand_ins[number] == Value::Join(number as u32) {
                graph.move_to(node, Spot::end_of(join.block, self.ir.parameters()))?;
                let values = arguments.of(number).iter().map(|&value| match value {
                    Value::Node(node) => node,
                    Value::Join(other) => nodes[other as usize],
                });
                for (&source, value) in sources.of(number).iter().zip(values) {
                    additions.push(Addition {
                        source,
                        target: join.block,
                        parameter: node,
                        value,
                    });
                }
            } else if let Some(placeholder) = join.node {
                graph.replace(placeholder, node)?;
            }
        }
        match self.ir.joins() {
            Joins::Arguments(hooks) => append_arguments(&self.ir, hooks, graph, additions),
            Joins::Phis(hooks) => fill_phis(hooks, graph, &additions),
        }
    }

    /// By join: the blocks that lead to it, each once, and the value from each. That may add joins.
    fn complete_joins(&mut self, graph: &Graph) -> (Adjacency<Id<I::Block>>, Adjacency<Value>) {
        let mut join_of_node = NodeMap::with_capacity(graph.id_bound());
        for (number, join) in (0..).zip(&self.joins) {
            if let Some(node) = join.node {
                join_of_node.insert(node, Value::Join(number));
            }
        }
        // The front end may have written what it read.
        let see_through = |value| match value {
            Value::Node(node) => join_of_node.get(node).copied().unwrap_or(value),
            Value::Join(_) => value,
        };

        // Completing a join mostly defines its variable in a few more blocks.
        self.definitions.reserve(4 * self.joins.len());
        let mut sources_by_block: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut sources = Adjacency::with_capacity(self.joins.len(), 2 * self.joins.len());
        let mut arguments = Adjacency::with_capacity(self.joins.len(), 2 * self.joins.len());
        while let Some(&Join {
            block, variable, ..
        }) = self.joins.get(arguments.len())
        {
            let own = sources_by_block.entry(block).or_insert_with(|| {
                let mut all: Vec<_> = sources_of::<I>(graph, block).collect();
                all.sort_unstable();
                all.dedup();
                all
            });
            for &source in own.iter() {
                arguments.push(see_through(self.look_up(source, variable)));
            }
            if own.is_empty() {
                let initial = self.initial_values[variable.0 as usize];
                arguments.push(see_through(Value::Node(initial)));
            }
            arguments.close_list();
            sources.push_list(own.iter().copied());
        }
        (sources, arguments)
    }
}

impl<I: MakeParameter> fmt::Debug for Builder<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("initial_values", &self.initial_values)
            .finish_non_exhaustive()
    }
}

/// What one block passes to a new parameter of another.
struct Addition<B> {
    source: Id<B>,
    target: Id<B>,
    parameter: NodeId,
    value: NodeId,
}

/// The block of each branch to `block`.
fn sources_of<I: MakeParameter>(
    graph: &Graph,
    block: Id<I::Block>,
) -> impl Iterator<Item = Id<I::Block>> {
    let branches = graph.predecessor_nodes(block);
    branches.filter_map(|branch| graph.downcast(graph.parent(branch)?))
}

/// `additions` are in the order of the parameters.
fn append_arguments<I: MakeParameter>(
    ir: &I,
    hooks: &dyn Arguments,
    graph: &mut Graph,
    mut additions: Vec<Addition<I::Block>>,
) -> PhaseResult {
    additions.sort_by_key(|it| (it.source, it.target));
    for own in additions.chunk_by(|a, b| a.source == b.source) {
        let branch = code_of(ir, graph, own[0].source).next_back();
        let branch = branch.expect("a source holds a branch");
        let mut lists = Vec::new();
        for (index, target) in graph.successors(branch).enumerate() {
            let mut list = Vec::new();
            hooks.arguments(graph, branch, index, &mut list);
            let start = own.partition_point(|it| NodeId::from(it.target) < target);
            let end = own.partition_point(|it| NodeId::from(it.target) <= target);
            list.extend(own[start..end].iter().map(|it| it.value));
            lists.push(list);
        }
        hooks.set_arguments(graph, branch, lists)?;
    }
    Ok(())
}

fn fill_phis<B>(hooks: &dyn Phis<B>, graph: &mut Graph, additions: &[Addition<B>]) -> PhaseResult {
    for own in additions.chunk_by(|a, b| a.parameter == b.parameter) {
        let incoming = own.iter().map(|it| (it.source, it.value));
        hooks.set_incoming(graph, own[0].parameter, incoming.collect())?;
    }
    Ok(())
}
