use node_runtime::ssa::{self, Joins};
use node_runtime::{EdgeList, Edges, Key, Sequence, prelude::*};

#[derive(Node)]
struct Function { #[child] blocks: Sequence<Id<Block>> }
#[derive(Node, Default)]
struct Block { #[child] params: Vec<NodeId>, #[child] code: Sequence<NodeId> }
#[derive(Node)]
struct Param;
#[derive(Node)]
#[node(pure)]
struct Const(i64);
#[derive(Node)]
#[node(pure, commutative(x, y))]
struct Add { #[input] x: NodeId, #[input] y: NodeId }
#[derive(Edges)]
struct Target { #[successor] block: Id<Block>, #[input] args: Vec<NodeId> }
/// Takes the second target if there is an `on` and it is not 0, and otherwise the first.
#[derive(Node)]
#[node(terminator)]
struct Branch { #[input] on: Option<NodeId>, #[edges] targets: Vec<Target> }
#[derive(Node)]
#[node(terminator)]
struct Return(#[input] NodeId);

fn branch(on: Option<NodeId>, blocks: &[Id<Block>]) -> Branch {
    Branch { on, targets: blocks.iter().map(|&block| Target { block, args: vec![] }).collect() }
}

fn emit(graph: &mut Graph, block: Id<Block>, instruction: impl Node) -> PhaseResult<NodeId> {
    let id: NodeId = graph.add(instruction)?.into();
    graph.push(block, Block::CODE, id)?;
    Ok(id)
}

/// Describes the structs above.
#[derive(Clone, Copy)]
struct Lang;

impl ssa::Ir for Lang {
    type Block = Block;
    fn entry(&self, graph: &Graph) -> Option<Id<Block>> {
        graph[graph.nodes_of::<Function>().next()?].blocks.first()
    }
    fn parameters(&self) -> Key<Block, impl EdgeList> { Block::PARAMS }
    fn code(&self) -> Key<Block, impl EdgeList> { Block::CODE }
    fn joins(&self) -> Joins<'_, Block> { Joins::Arguments(self) }
}

impl ssa::Arguments for Lang {
    fn arguments(&self, graph: &Graph, id: NodeId, index: usize, out: &mut Vec<NodeId>) {
        out.extend(&graph.get::<Branch>(id).expect("a branch").targets[index].args);
    }
    fn set_arguments(&self, graph: &mut Graph, id: NodeId, lists: Vec<Vec<NodeId>>) -> PhaseResult {
        let id: Id<Branch> = graph.downcast(id).ok_or("not a branch")?;
        Ok(graph.update(id, |branch| {
            for (target, args) in branch.targets.iter_mut().zip(lists) {
                target.args = args;
            }
        })?)
    }
}

impl ssa::MakeJump for Lang {
    fn make_jump(&self, graph: &mut Graph, target: Id<Block>) -> PhaseResult<NodeId> {
        Ok(graph.add(branch(None, &[target]))?.into())
    }
}

impl ssa::MakeParameter for Lang {
    fn make_parameter(&self, graph: &mut Graph, _like: NodeId) -> PhaseResult<NodeId> {
        Ok(graph.add(Param)?.into())
    }
}

impl ssa::Fold for Lang {
    type Constant = i64;
    fn fold(&self, graph: &Graph, id: NodeId, known: impl Fn(NodeId) -> Option<i64>) -> Option<i64> {
        match graph.get(id) {
            Some(&Add { x, y }) => Some(known(x)?.wrapping_add(known(y)?)),
            None => graph.get::<Const>(id).map(|constant| constant.0),
        }
    }
    fn taken_successor(&self, graph: &Graph, id: NodeId, known: impl Fn(NodeId) -> Option<i64>) -> Option<usize> {
        Some(usize::from(known(graph.get::<Branch>(id)?.on?)? != 0))
    }
    fn make_constant(&self, graph: &mut Graph, value: i64) -> PhaseResult<NodeId> {
        Ok(graph.unique(Const(value))?.into())
    }
}

/// Adds a function of one parameter, with empty blocks.
fn function<const N: usize>(graph: &mut Graph) -> PhaseResult<(NodeId, [Id<Block>; N])> {
    let blocks = [(); N].map(|()| graph.add(Block::default()).expect("it has no edges"));
    graph.add(Function { blocks: blocks.into() })?;
    let x: NodeId = graph.add(Param)?.into();
    graph.push(blocks[0], Block::PARAMS, x)?;
    Ok((x, blocks))
}
