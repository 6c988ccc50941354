//! The traits by which a user describes an IR.

use std::fmt;

use super::Effects;
use super::regions::is_owner;
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{Callee, EdgeList, Id, Key, Node, NodeClass, NodeId};

/// Describes an IR of blocks of your own. For one of the ready classes, there is
/// [`Standard`](super::Standard). Implement it on a unit struct, or on one that borrows your module. A
/// reference to it serves too.
///
/// - A graph holds one function. Its blocks may be children of any node, in a list.
/// - A block has two lists of children, each a [`Sequence`](crate::Sequence) or a `Vec`: its
///   parameters or phis, and its instructions. An instruction is one value.
/// - An instruction has no children, but for regions, which need the ready [`Block`](super::Block).
/// - The last instruction is the only terminator. Its `#[successor]` edges lead to blocks.
/// - Nothing leads to the entry, and its parameters are the function's.
/// - A value with no inputs and no effects, such as a constant, may float outside any block.
///
/// [`check`](super::check) holds a graph to all this.
pub trait Ir {
    /// The class of blocks.
    type Block: Node;

    /// The first block, unless the graph has none yet.
    fn entry(&self, graph: &Graph) -> Option<Id<Self::Block>>;

    /// The field that holds a block's parameters or phis, as in `Block::PARAMETERS`.
    fn parameters(&self) -> Key<Self::Block, impl EdgeList>;

    /// The field that holds a block's instructions, as in `Block::CODE`.
    fn code(&self) -> Key<Self::Block, impl EdgeList>;

    /// What the instruction does besides giving a value. The default asks its class. Override it
    /// for what only your module knows, such as that a callee is pure. The answer may depend on the
    /// instruction's data and on constant operands, but not on its place. The passes do not
    /// ask it of an instruction with regions, but of the instructions inside.
    #[inline]
    fn effects(&self, graph: &Graph, instruction: NodeId) -> Effects {
        graph.effects(instruction)
    }

    /// Whether no access at one of these addresses ever overlaps one at the other, whenever each is
    /// computed. It adds to what the classes' [`Access`](crate::Access)es tell. The default says no.
    #[inline]
    fn are_apart(&self, _graph: &Graph, _address: NodeId, _other: NodeId) -> bool {
        false
    }

    /// How values cross an edge: `Joins::Arguments(self)` or `Joins::Phis(self)`.
    fn joins(&self) -> Joins<'_, Self::Block>;
}

/// How an [`Ir`] passes values from one block to the next.
#[non_exhaustive]
pub enum Joins<'a, B> {
    /// A branch gives an argument for each parameter of its target, as in Cranelift and MLIR.
    Arguments(&'a dyn Arguments),
    /// A phi has a value for each block that leads to its own, as in LLVM.
    Phis(&'a dyn Phis<B>),
}

impl<B> fmt::Debug for Joins<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Joins::Arguments(_) => "Arguments",
            Joins::Phis(_) => "Phis",
        })
    }
}

/// Reads and writes the arguments of branches. Each argument of each edge must be an input of its
/// own, so two successors cannot share one list.
pub trait Arguments {
    /// Appends to `out` what the branch passes to its successor number `index`.
    fn arguments(&self, graph: &Graph, branch: NodeId, index: usize, out: &mut Vec<NodeId>);

    /// Calls `each` with the arguments for each successor in turn. Override it where finding one
    /// successor costs more than O(1).
    fn each_list(&self, graph: &Graph, branch: NodeId, each: &mut dyn FnMut(&[NodeId])) {
        let mut list = Vec::new();
        for index in 0..graph.successors(branch).count() {
            list.clear();
            self.arguments(graph, branch, index, &mut list);
            each(&list);
        }
    }

    /// Gives the branch new arguments, a list for each of its successors.
    ///
    /// # Errors
    /// Any error, which fails the pass.
    fn set_arguments(
        &self,
        graph: &mut Graph,
        branch: NodeId,
        lists: Vec<Vec<NodeId>>,
    ) -> PhaseResult;
}

/// Reads and writes the operands of phis. A phi must hold both the blocks and the values as
/// `#[input]` edges. The entry's parameters need not be phis.
pub trait Phis<B> {
    /// Appends to `out` each block that leads to the phi's own, with the value that comes from
    /// there, in any order. A block with several such edges needs only one entry.
    fn incoming(&self, graph: &Graph, phi: NodeId, out: &mut Vec<(Id<B>, NodeId)>);

    /// Gives the phi new operands.
    ///
    /// # Errors
    /// Any error, which fails the pass.
    fn set_incoming(
        &self,
        graph: &mut Graph,
        phi: NodeId,
        incoming: Vec<(Id<B>, NodeId)>,
    ) -> PhaseResult;
}

/// The hook that makes a jump.
pub trait MakeJump: Ir {
    /// Adds a jump to `target`, with no arguments and no parent.
    ///
    /// # Errors
    /// Any error, which fails the pass.
    fn make_jump(&self, graph: &mut Graph, target: Id<Self::Block>) -> PhaseResult<NodeId>;
}

/// The hook that makes a parameter or a phi.
pub trait MakeParameter: Ir {
    /// Adds a parameter, or a phi with no operands, of the type of the value `like`. It has no
    /// parent.
    ///
    /// # Errors
    /// Any error, which fails the pass.
    fn make_parameter(&self, graph: &mut Graph, like: NodeId) -> PhaseResult<NodeId>;
}

/// The hooks that compute with constants. In each, `known` gives those operands that are constant.
///
/// Where the classes declare `fold` and `taken`, let the constant be an
/// [`AnyConstant`](crate::AnyConstant), which has a function for each hook.
pub trait Fold: MakeJump {
    /// A value known at compile time. Two count as the same only if they are equal, and the nodes
    /// that [`make_constant`](Self::make_constant) gives for them are too. So 0.0 is not -0.0.
    type Constant: Clone + PartialEq;

    /// The node's value, if it is a constant, or surely gives one and does not trap. It is not
    /// asked of an instruction that has an effect other than a trap, nor of one that has operands but no constant
    /// one.
    fn fold(
        &self,
        graph: &Graph,
        node: NodeId,
        known: impl Fn(NodeId) -> Option<Self::Constant>,
    ) -> Option<Self::Constant>;

    /// Whether `fold` can give a value for any node of the class. To say no only saves time.
    #[doc(hidden)]
    fn may_fold(_class: &NodeClass) -> bool {
        true
    }

    /// The number of the successor that the branch surely takes, if there is one.
    fn taken_successor(
        &self,
        graph: &Graph,
        branch: NodeId,
        known: impl Fn(NodeId) -> Option<Self::Constant>,
    ) -> Option<usize>;

    /// The value that the branch's one operand has if it takes this successor, if there is only one.
    fn implied(
        &self,
        _graph: &Graph,
        _branch: NodeId,
        _successor: usize,
    ) -> Option<Self::Constant> {
        None
    }

    /// A node for the constant, which floats or is in the entry block above all its users.
    ///
    /// # Errors
    /// Any error, which fails the pass.
    fn make_constant(&self, graph: &mut Graph, constant: Self::Constant) -> PhaseResult<NodeId>;
}

/// The hooks that tell calls and returns. A call's inputs are its arguments, and a return's are the
/// function's results.
pub trait Calls: MakeJump + MakeParameter {
    /// The number of the function that the instruction calls, if it is a direct call. The default
    /// asks its class, whose `calls` must then name a number.
    #[inline]
    fn callee(&self, graph: &Graph, instruction: NodeId) -> Option<usize> {
        match graph.callee(instruction)? {
            Callee::Number(number) => Some(number),
            Callee::Name(_) => None,
        }
    }

    /// Whether the terminator returns to the caller. The default asks its class.
    #[inline]
    fn is_return(&self, graph: &Graph, terminator: NodeId) -> bool {
        graph.class_of(terminator).meaning.returns
    }

    /// Leaves the call unused, by giving its users `results` instead. Override it if a call can
    /// have several results.
    ///
    /// # Errors
    /// By default, if there are several results.
    fn replace_results(&self, graph: &mut Graph, call: NodeId, results: &[NodeId]) -> PhaseResult {
        match *results {
            [] => Ok(()),
            [result] => Ok(graph.replace_uses(call, result)?),
            _ => Err("a call has several results; override `Calls::replace_results`".into()),
        }
    }
}

/// The arguments of a branch, a list for each successor.
pub fn lists_of(hooks: &dyn Arguments, graph: &Graph, branch: NodeId) -> Vec<Vec<NodeId>> {
    let mut lists = Vec::new();
    hooks.each_list(graph, branch, &mut |list| lists.push(list.to_vec()));
    lists
}

/// A block's parameters or phis.
pub fn parameters_of<I: Ir>(
    ir: &I,
    graph: &Graph,
    block: Id<I::Block>,
) -> impl Iterator<Item = NodeId> {
    graph.targets(block, ir.parameters().field()).flatten()
}

/// A block's instructions.
pub fn code_of<I: Ir>(
    ir: &I,
    graph: &Graph,
    block: Id<I::Block>,
) -> impl DoubleEndedIterator<Item = NodeId> {
    graph.targets(block, ir.code().field()).flatten()
}

/// A block's last instruction, unless it is empty.
pub fn last_of<I: Ir>(ir: &I, graph: &Graph, block: Id<I::Block>) -> Option<NodeId> {
    graph
        .own_port(block.into(), ir.code().field())
        .last_target()
}

/// A block's last instruction.
pub fn terminator_of<I: Ir>(ir: &I, graph: &Graph, block: Id<I::Block>) -> PhaseResult<NodeId> {
    let last = last_of(ir, graph, block);
    last.ok_or_else(|| format!("block {block} has no terminator").into())
}

/// The entry, which a pass cannot do without.
pub fn entry_of<I: Ir>(ir: &I, graph: &Graph) -> PhaseResult<Id<I::Block>> {
    let entry = ir.entry(graph).filter(|&entry| graph.contains(entry));
    entry.ok_or_else(|| "the graph has no entry block".into())
}

/// The block of each branch to `block`.
pub fn sources_of<I: Ir>(graph: &Graph, block: Id<I::Block>) -> impl Iterator<Item = Id<I::Block>> {
    let branches = graph.predecessor_nodes(block);
    branches.filter_map(|branch| graph.downcast(graph.parent(branch)?))
}

/// Unlike [`Ir::effects`], it does not look into regions.
#[inline]
pub fn is_terminator(ir: &impl Ir, graph: &Graph, instruction: NodeId) -> bool {
    !is_owner(graph, instruction) && ir.effects(graph, instruction).has_any(Effects::TERMINATOR)
}
