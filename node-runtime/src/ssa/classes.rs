//! The ready classes: the structure that any IR of blocks has.

use std::collections::BTreeMap;

use node_derive::{Edges, Node};

use super::KnownCallees;
use crate::graph::{Explains, Graph};
use crate::schema::{Id, NodeId, Result, Sequence, Term, Type};

/// The one function of a graph. With no blocks, it declares a function that is defined elsewhere.
#[derive(Node, Default)]
#[node(name = "ssa.function", implements(Explains), crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Function {
    /// What calls know it by.
    pub name: String,
    /// The types of the entry's parameters.
    pub parameters: Vec<Type>,
    /// The types of what it returns.
    pub results: Vec<Type>,
    /// The first is the entry.
    #[child]
    pub blocks: Sequence<Id<Block>>,
    /// What its [text](super::Text) calls the value or block whose location has this line and column.
    #[data(no_compare)]
    pub names: BTreeMap<(u32, u32), String>,
    /// What the functions that it calls are known to do. [`Module::compile`](super::Module::compile)
    /// fills it for as long as it works on this one.
    #[data(skip)]
    pub known_callees: KnownCallees,
}

impl Function {
    /// A declaration, which has no blocks yet. [`Builder::function`](super::Builder::function)
    /// starts its body.
    pub fn new(
        name: impl Into<String>,
        parameters: impl Into<Vec<Type>>,
        results: impl Into<Vec<Type>>,
    ) -> Function {
        Function {
            name: name.into(),
            parameters: parameters.into(),
            results: results.into(),
            ..Function::default()
        }
    }

    /// The function that the graph holds.
    #[inline]
    pub fn of(graph: &Graph) -> Option<&Function> {
        Some(&graph[graph.nodes_of::<Function>().next()?])
    }
}

/// Instructions that run in order.
#[derive(Node, Default)]
#[node(name = "ssa.block", crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Block {
    /// Each edge to the block has an argument for each.
    #[child]
    pub parameters: Vec<Id<Parameter>>,
    /// The last is the only terminator.
    #[child]
    pub code: Sequence<NodeId>,
}

impl Block {
    /// Adds a block that has no code and no parent, and gives its parameters too.
    pub(super) fn add(graph: &mut Graph, types: &[Type]) -> Result<(Id<Block>, Vec<NodeId>)> {
        let mut block = Block::default();
        for &ty in types {
            block.parameters.push(graph.add(Parameter { ty })?);
        }
        let parameters = block.parameters.iter().map(|&it| it.into()).collect();
        Ok((graph.add(block)?, parameters))
    }
}

/// A value that a block is given.
#[derive(Node)]
#[node(name = "ssa.parameter", result = ty, crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Parameter {
    /// Its type.
    pub ty: Type,
}

/// Where a branch may lead. A terminator of your own holds each in an `#[edges]` field.
#[derive(Edges, Clone, Debug, PartialEq)]
#[edges(crate = crate)]
#[cfg_attr(feature = "persist", edges(persist))]
pub struct Target {
    /// The block.
    #[successor]
    pub block: Id<Block>,
    /// One for each of its parameters.
    #[input]
    pub arguments: Vec<NodeId>,
}

impl Target {
    /// A block, with an argument for each of its parameters.
    pub fn new(block: Id<Block>, arguments: impl IntoIterator<Item = NodeId>) -> Target {
        let arguments = arguments.into_iter().collect();
        Target { block, arguments }
    }
}

/// With no arguments. A [`Builder`](super::Builder) adds those for its variables.
impl From<Id<Block>> for Target {
    fn from(block: Id<Block>) -> Target {
        Target::new(block, [])
    }
}

/// Goes on in another block.
#[derive(Node)]
#[node(name = "ssa.jump", terminator, taken = |_| 0, crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Jump {
    /// Where it leads.
    #[edges]
    pub target: Target,
}

impl Jump {
    /// A jump to a block, or to a [`Target`].
    pub fn to(target: impl Into<Target>) -> Jump {
        let target = target.into();
        Jump { target }
    }
}

/// Leaves the function.
#[derive(Node)]
#[node(name = "ssa.return", returns, crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Return {
    /// One for each of the function's results.
    #[input]
    pub values: Vec<NodeId>,
}

/// Calls a function of the [`Module`](super::Module).
#[derive(Node)]
#[node(name = "ssa.call", calls = callee, results = types, crate = crate)]
#[node(value_number, effects(reads, writes, observable, may_trap))]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Call {
    /// The function's name.
    pub callee: String,
    /// One for each of its parameters.
    #[input]
    pub arguments: Vec<NodeId>,
    /// The types of its results.
    pub types: Vec<Type>,
}

/// One of the results of an instruction that has several. One that has a single result is that
/// value itself.
#[derive(Node)]
#[node(name = "ssa.pick", pure, result = Term::Nth(of, index as usize), crate = crate)]
#[cfg_attr(feature = "persist", node(persist))]
pub struct Pick {
    /// The instruction.
    #[input]
    pub of: NodeId,
    /// Which result, from 0.
    pub index: u32,
}
