use node_runtime::{Edges, Sequence, Spot, prelude::*};

#[interface]
trait Instruction {}

#[derive(Node)]
struct Function { #[child] blocks: Sequence<Id<Block>> }
#[derive(Node, Default)]
struct Block { #[child] params: Vec<NodeId>, #[child] code: Sequence<Id<dyn Instruction>> }
#[derive(Node)]
struct Param;
#[derive(Node)]
#[node(pure)]
struct Const(i64);

#[derive(Edges)]
struct Target { #[successor] block: Id<Block>, #[input] args: Vec<NodeId> }

#[derive(Node)]
#[node(pure, commutative(x, y), implements(Instruction))]
struct Add { #[input] x: NodeId, #[input] y: NodeId }
/// A jump has one target. Of several, `on` picks one.
#[derive(Node)]
#[node(implements(Instruction))]
struct Branch { #[input] on: Option<NodeId>, #[edges] targets: Vec<Target> }
#[derive(Node)]
#[node(implements(Instruction))]
struct Return(#[input] NodeId);

impl Instruction for Add {}
impl Instruction for Branch {}
impl Instruction for Return {}

fn jump(block: Id<Block>, args: Vec<NodeId>) -> Branch {
    Branch { on: None, targets: vec![Target { block, args }] }
}

/// Adds a block with one parameter.
fn block(graph: &mut Graph) -> PhaseResult<(Id<Block>, NodeId)> {
    let param = graph.add(Param)?.into();
    Ok((graph.add(Block { params: vec![param], code: Sequence::new() })?, param))
}

/// Adds an instruction at the end of a block.
fn emit(graph: &mut Graph, block: Id<Block>, instruction: impl Node) -> PhaseResult<NodeId> {
    let id = graph.add(instruction)?;
    graph.move_to(id, Spot::end_of(block, Block::CODE))?;
    Ok(id.into())
}
