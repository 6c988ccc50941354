//! A small IR whose names try to break out of any format.

use node_runtime::flow::ControlFlow;
use node_runtime::prelude::*;

pub const NASTY: &str = "</script><b>\"'&amp;]]>%s\\N\n名\u{1}";

#[derive(Node)]
#[node(name = "</script><b>\"'&amp;]]>%s\\N\n名\u{1}")]
pub struct Nasty {
    #[input]
    pub args: Vec<Option<NodeId>>,
    #[successor(required)]
    pub next: Option<NodeId>,
    #[child]
    pub body: Option<NodeId>,
    pub name: &'static str,
}

#[derive(Node)]
pub struct Leaf(pub u32);

pub struct Flow;

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes_of::<Nasty>().next().map(Into::into)
    }
}

/// Leaves that hold their ids, and last a `Nasty` with the successor 0, the child 1, and as its
/// arguments an empty slot and all other leaves.
pub fn own_graph(arguments: u32) -> Graph {
    let mut graph = Graph::new();
    let mut leaf = |value| Some(graph.add(Leaf(value)).unwrap().into());
    let next = leaf(0);
    let body = leaf(1);
    let mut args = vec![None];
    args.extend((2..2 + arguments).map(leaf));
    let name = "<i>";
    graph
        .add(Nasty {
            args,
            next,
            body,
            name,
        })
        .unwrap();
    graph
}
