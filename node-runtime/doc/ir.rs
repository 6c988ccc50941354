pub use node_runtime::{Sequence, Spot, prelude::*};

#[derive(Node)]
#[node(pure)]
pub struct Const(pub i64);
#[derive(Node)]
#[node(pure)]
pub struct Add { #[input] pub x: NodeId, #[input] pub y: NodeId }
#[derive(Node)]
pub struct Call { #[input] pub args: Vec<NodeId> }
#[derive(Node)]
pub struct Step { #[successor] pub next: Option<NodeId> }
#[derive(Node)]
pub struct Parens { #[child] pub inner: NodeId }
#[derive(Node, Default)]
pub struct Block { #[child] pub code: Sequence<NodeId> }

/// A new graph with these constants.
pub fn constants<const N: usize>(values: [i64; N]) -> (Graph, [NodeId; N]) {
    let mut graph = Graph::new();
    let ids = values.map(|value| graph.add(Const(value)).unwrap().into());
    (graph, ids)
}
