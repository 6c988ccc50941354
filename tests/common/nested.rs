//! Classes with edges inside their own types, and with children. The version 2 fixtures are made
//! of them, so their fields must stay.

use node_runtime::prelude::*;
use node_runtime::{Edges, Sequence};

#[derive(Node)]
#[node(persist)]
pub struct Block {
    #[child]
    pub code: Sequence<NodeId>,
}

#[derive(Edges)]
#[edges(persist)]
pub struct Target {
    #[successor]
    pub block: Id<Block>,
    #[edges]
    pub arguments: Vec<Operand>,
    pub weight: u32,
}

#[derive(Edges)]
#[edges(persist)]
pub enum Operand {
    Value(#[input] NodeId),
    Immediate(i64),
}

#[derive(Node)]
#[node(persist)]
pub struct Switch {
    #[input]
    pub on: NodeId,
    #[edges]
    pub cases: Vec<Target>,
    #[edges]
    pub otherwise: Option<Target>,
}

/// Is generic, and contains itself.
#[derive(Edges)]
#[edges(persist)]
pub enum Tree<T> {
    Empty,
    Leaf(#[data(skip)] (), #[edges] T, Option<String>),
    Not(#[edges] Box<Tree<T>>),
    Fork {
        #[edges]
        sides: [Option<Box<Self>>; 2],
        #[child]
        r#else: Vec<Option<NodeId>>,
    },
}

#[derive(Edges)]
#[edges(persist)]
pub struct Unit;

#[derive(Edges)]
#[edges(persist)]
pub enum Never {}

#[derive(Node)]
#[node(persist)]
pub struct Match {
    #[edges]
    pub tree: Tree<Operand>,
    #[edges]
    pub options: Vec<Option<Option<Tree<Unit>>>>,
    #[edges]
    pub nothing: Vec<[Never; 0]>,
}

#[derive(Node)]
#[node(persist)]
pub struct If {
    #[input]
    pub test: NodeId,
    #[child]
    pub then: NodeId,
    #[child]
    pub otherwise: Option<NodeId>,
}

#[derive(Node)]
#[node(persist)]
pub struct Holes(#[child] pub [Option<NodeId>; 2]);

#[derive(Node)]
#[node(persist, name = "_")]
pub struct Blank;

/// Goes as RON in the binary form too.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum Order {
    Relaxed,
    Fenced { depth: u8 },
}

#[derive(Edges)]
#[edges(persist)]
pub struct Access {
    #[input]
    pub bounds: [NodeId; 2],
    pub order: Order,
}

#[derive(Node)]
#[node(persist)]
pub struct Exchange {
    #[edges]
    pub accesses: [Access; 2],
    pub order: Order,
}
