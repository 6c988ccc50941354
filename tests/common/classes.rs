//! Classes with every kind of field. The fixtures in tests/fixtures are made of them, so their
//! fields must stay.

use std::collections::BTreeMap;

use node_runtime::prelude::*;
use serde::{Deserialize, Serialize};

#[interface]
pub trait Value {}

#[derive(Node, Debug)]
#[node(value_number, implements(Value), persist)]
pub struct Const {
    pub value: i64,
}

#[derive(Node, Debug)]
#[node(value_number, implements(Value), persist)]
pub struct Add {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node, Debug)]
#[node(value_number, implements(Value), persist)]
pub struct Neg {
    #[input]
    pub x: Id<dyn Value>,
}

impl Value for Const {}
impl Value for Add {}
impl Value for Neg {}

/// Two lists of one kind around a single edge, and lists of the other kinds.
#[derive(Node, Debug, Default)]
#[node(name = "test.wide", persist)]
pub struct Wide {
    #[input]
    pub args: Vec<NodeId>,
    #[child]
    pub body: Option<NodeId>,
    #[input]
    pub guard: Option<NodeId>,
    #[successor]
    pub exits: Vec<NodeId>,
    #[input]
    pub state: Vec<Option<NodeId>>,
    #[child]
    pub items: Vec<NodeId>,
}

#[derive(Node, Debug)]
#[node(persist)]
pub struct Pair {
    #[child]
    pub halves: [NodeId; 2],
}

#[derive(Node, Debug)]
#[node(persist)]
pub struct Return(#[input(required)] pub Option<NodeId>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Type {
    Pointer(Box<Type>),
    Record {
        name: String,
        fields: Vec<Type>,
    },
    #[default]
    Int,
}

#[derive(Node, Debug, Default)]
#[node(persist)]
pub struct Data {
    pub reals: Vec<f64>,
    pub text: String,
    pub letter: char,
    pub nested: Option<Option<u128>>,
    pub table: BTreeMap<String, (bool, i8)>,
    pub ty: Type,
    #[data(no_compare)]
    pub note: u32,
    #[data(skip)]
    pub cache: u32,
}
