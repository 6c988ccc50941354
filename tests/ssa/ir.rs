//! The classes, and their description for `ssa`.

use node_runtime::ssa::{self, Effects, Joins};
use node_runtime::{EdgeList, Edges, Key, NodeClass, prelude::*};

use crate::machine::cell_at;
use crate::source::Operator;

#[derive(Node)]
pub struct Function {
    #[input]
    pub entry: Id<Block>,
    #[child]
    pub blocks: Vec<Id<Block>>,
    /// Constants that are to have an owner. Most have none.
    #[child]
    pub pool: Vec<NodeId>,
}

#[derive(Node, Default)]
pub struct Block {
    /// Empty if a pass made the block.
    pub label: String,
    #[child]
    pub parameters: Vec<NodeId>,
    #[child]
    pub code: Vec<NodeId>,
}

#[derive(Node)]
pub struct Parameter;

#[derive(Node, Default)]
pub struct Phi {
    #[input]
    pub blocks: Vec<Id<Block>>,
    #[input]
    pub values: Vec<NodeId>,
}

#[derive(Node)]
#[node(pure)]
pub struct Const(pub i64);

#[derive(Node)]
#[node(pure, commutative(x, y))]
pub struct Commutative {
    pub operator: Operator,
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node)]
#[node(value_number, effects = Ordered::effects)]
pub struct Ordered {
    pub operator: Operator,
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

impl Ordered {
    fn effects(&self, graph: &Graph) -> Effects {
        let may_be_zero = constant_of(graph, self.y).is_none_or(|y| y == 0);
        trap_if(self.operator == Operator::Div && may_be_zero)
    }
}

#[derive(Node)]
#[node(value_number, effects = Load::effects)]
#[node(access = |it, _| node_runtime::Access::load(it.0).at(0, 1))]
pub struct Load(#[input] pub NodeId);

impl Load {
    fn effects(&self, graph: &Graph) -> Effects {
        let is_safe = constant_of(graph, self.0).is_some_and(|it| cell_at(it).is_ok());
        Effects::READS | trap_if(!is_safe)
    }
}

fn trap_if(may_trap: bool) -> Effects {
    if may_trap {
        Effects::MAY_TRAP
    } else {
        Effects::PURE
    }
}

/// Gives the address of a new cell, which holds 0. Only its effects keep it from being merged.
#[derive(Node)]
#[node(value_number, effects(allocates))]
pub struct Alloc;

#[derive(Node)]
#[node(value_number, effects(observable))]
pub struct Print(#[input] pub NodeId);

/// While a graph has this node, the passes are told that one class has these effects.
#[derive(Node, Clone, Copy, Debug)]
pub struct Lie {
    pub class: &'static NodeClass,
    pub effects: Effects,
}

#[derive(Node)]
#[node(effects(writes, may_trap))]
#[node(access = |it, _| node_runtime::Access::store(it.address, it.value).at(0, 1))]
pub struct Store {
    #[input]
    pub address: NodeId,
    #[input]
    pub value: NodeId,
}

#[derive(Node)]
pub struct Call {
    pub callee: usize,
    #[input]
    pub arguments: Vec<NodeId>,
}

#[derive(Node)]
#[node(terminator)]
pub struct Return(#[input] pub Vec<NodeId>);

/// Goes to the target whose number is `on`, modulo their count. A jump has no `on`.
#[derive(Node)]
#[node(terminator, effects = Switch::effects)]
pub struct Switch {
    /// Whether it first stores `on` at address 0.
    pub stores: bool,
    #[input]
    pub on: Option<NodeId>,
    #[successor]
    pub targets: Vec<Id<Block>>,
}

/// A `Switch` with block arguments.
#[derive(Node)]
#[node(terminator, effects = Branch::effects)]
pub struct Branch {
    pub stores: bool,
    #[input]
    pub on: Option<NodeId>,
    #[edges]
    pub targets: Vec<Target>,
}

#[derive(Edges)]
pub struct Target {
    #[successor]
    pub block: Id<Block>,
    #[input]
    pub arguments: Vec<NodeId>,
}

impl Switch {
    fn effects(&self, _: &Graph) -> Effects {
        write_if(self.stores)
    }
}

impl Branch {
    fn effects(&self, _: &Graph) -> Effects {
        write_if(self.stores)
    }
}

fn write_if(writes: bool) -> Effects {
    if writes {
        Effects::WRITES
    } else {
        Effects::PURE
    }
}

/// What a `Switch` and a `Branch` have in common.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub stores: bool,
    pub on: Option<NodeId>,
}

pub fn choice_of(graph: &Graph, node: NodeId) -> Option<Choice> {
    if let Some(&Switch { stores, on, .. }) = graph.get(node) {
        return Some(Choice { stores, on });
    }
    let &Branch { stores, on, .. } = graph.get(node)?;
    Some(Choice { stores, on })
}

pub fn binary_of(graph: &Graph, node: NodeId) -> Option<(Operator, NodeId, NodeId)> {
    if let Some(&Commutative { operator, x, y }) = graph.get(node) {
        return Some((operator, x, y));
    }
    let &Ordered { operator, x, y } = graph.get(node)?;
    Some((operator, x, y))
}

pub fn constant_of(graph: &Graph, node: NodeId) -> Option<i64> {
    graph.get::<Const>(node).map(|constant| constant.0)
}

/// The first block with this label.
pub fn block_named(graph: &Graph, label: &str) -> Id<Block> {
    let mut blocks = graph.nodes_of::<Block>();
    blocks.find(|&block| graph[block].label == label).unwrap()
}

/// The IR, with either way to pass values between blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Phis,
    Arguments,
}

impl Style {
    pub const BOTH: [Style; 2] = [Style::Phis, Style::Arguments];

    pub fn add_branch(self, graph: &mut Graph, choice: Choice, targets: Vec<Id<Block>>) -> NodeId {
        let Choice { stores, on } = choice;
        if self == Style::Phis {
            return graph
                .add(Switch {
                    stores,
                    on,
                    targets,
                })
                .unwrap()
                .into();
        }
        let bare = |block| Target {
            block,
            arguments: Vec::new(),
        };
        let targets = targets.into_iter().map(bare).collect();
        graph
            .add(Branch {
                stores,
                on,
                targets,
            })
            .unwrap()
            .into()
    }
}

impl ssa::Ir for Style {
    type Block = Block;

    fn entry(&self, graph: &Graph) -> Option<Id<Block>> {
        let function = graph.nodes_of::<Function>().next()?;
        Some(graph[function].entry)
    }

    fn parameters(&self) -> Key<Block, impl EdgeList> {
        Block::PARAMETERS
    }

    fn code(&self) -> Key<Block, impl EdgeList> {
        Block::CODE
    }

    fn effects(&self, graph: &Graph, node: NodeId) -> Effects {
        match graph.nodes_of::<Lie>().next().map(|lie| graph[lie]) {
            Some(lie) if lie.class == graph.class_of(node) => lie.effects,
            _ => graph.effects(node),
        }
    }

    fn are_apart(&self, graph: &Graph, address: NodeId, other: NodeId) -> bool {
        let cell_of = |address| cell_at(constant_of(graph, address)?).ok();
        cell_of(address)
            .zip(cell_of(other))
            .is_some_and(|(a, b)| a != b)
    }

    fn joins(&self) -> Joins<'_, Block> {
        match self {
            Style::Phis => Joins::Phis(self),
            Style::Arguments => Joins::Arguments(self),
        }
    }
}

impl ssa::Phis<Block> for Style {
    fn incoming(&self, graph: &Graph, phi: NodeId, out: &mut Vec<(Id<Block>, NodeId)>) {
        let Phi { blocks, values } = graph.get(phi).unwrap();
        out.extend(blocks.iter().copied().zip(values.iter().copied()));
    }

    fn set_incoming(
        &self,
        graph: &mut Graph,
        phi: NodeId,
        incoming: Vec<(Id<Block>, NodeId)>,
    ) -> PhaseResult {
        let phi: Id<Phi> = graph.downcast(phi).ok_or("not a phi")?;
        let (blocks, values) = incoming.into_iter().unzip();
        Ok(graph.update(phi, |phi| *phi = Phi { blocks, values })?)
    }
}

impl ssa::Arguments for Style {
    fn arguments(&self, graph: &Graph, branch: NodeId, index: usize, out: &mut Vec<NodeId>) {
        out.extend(&graph.get::<Branch>(branch).unwrap().targets[index].arguments);
    }

    fn set_arguments(
        &self,
        graph: &mut Graph,
        branch: NodeId,
        lists: Vec<Vec<NodeId>>,
    ) -> PhaseResult {
        let branch: Id<Branch> = graph.downcast(branch).ok_or("not a branch")?;
        assert_eq!(lists.len(), graph[branch].targets.len());
        Ok(graph.update(branch, |branch| {
            for (target, list) in branch.targets.iter_mut().zip(lists) {
                target.arguments = list;
            }
        })?)
    }
}

impl ssa::MakeJump for Style {
    fn make_jump(&self, graph: &mut Graph, target: Id<Block>) -> PhaseResult<NodeId> {
        Ok(self.add_branch(graph, Choice::default(), vec![target]))
    }
}

impl ssa::MakeParameter for Style {
    fn make_parameter(&self, graph: &mut Graph, _: NodeId) -> PhaseResult<NodeId> {
        Ok(match self {
            Style::Phis => graph.add(Phi::default())?.into(),
            Style::Arguments => graph.add(Parameter)?.into(),
        })
    }
}

impl ssa::Fold for Style {
    type Constant = i64;

    fn fold(
        &self,
        graph: &Graph,
        node: NodeId,
        known: impl Fn(NodeId) -> Option<i64>,
    ) -> Option<i64> {
        let Some((operator, x, y)) = binary_of(graph, node) else {
            // `Fold::fold` promises not to ask about what has effects.
            let constant = constant_of(graph, node);
            assert!(constant.is_some() || graph.nodes_of::<Lie>().len() > 0);
            return constant;
        };
        match (operator, known(x), known(y)) {
            (Operator::Mul, Some(0), _) | (Operator::Mul, _, Some(0)) => Some(0),
            (_, x, y) => operator.apply(x?, y?).ok(),
        }
    }

    fn taken_successor(
        &self,
        graph: &Graph,
        branch: NodeId,
        known: impl Fn(NodeId) -> Option<i64>,
    ) -> Option<usize> {
        let on = known(choice_of(graph, branch)?.on?)?;
        Some(on.rem_euclid(graph.successors(branch).count() as i64) as usize)
    }

    fn make_constant(&self, graph: &mut Graph, constant: i64) -> PhaseResult<NodeId> {
        Ok(graph.unique(Const(constant))?.into())
    }
}

impl ssa::Calls for Style {
    fn callee(&self, graph: &Graph, instruction: NodeId) -> Option<usize> {
        graph.get::<Call>(instruction).map(|call| call.callee)
    }

    fn is_return(&self, graph: &Graph, terminator: NodeId) -> bool {
        graph.get::<Return>(terminator).is_some()
    }
}
