//! Cells of any type.

use node_runtime::{Type, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Type, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pointer(pub Type);

/// The other dialect has a `Float` too.
#[derive(Type, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cell {
    Byte,
    Float,
}

#[derive(Node)]
#[node(name = "mem.null", persist, constant, result = ty)]
pub struct Null {
    pub ty: Type,
}

#[derive(Node)]
#[node(name = "mem.new", persist, effects(allocates), types(initial = element), result = Pointer(element))]
pub struct New {
    pub element: Type,
    #[input]
    pub initial: NodeId,
}

#[derive(Node)]
#[node(name = "mem.load", persist, value_number, effects(reads), types(from = Pointer(ty)), result = ty)]
pub struct Load {
    #[input]
    pub from: NodeId,
    pub ty: Type,
}

#[derive(Node)]
#[node(name = "mem.store", persist, effects(writes))]
pub struct Store {
    #[input]
    pub to: NodeId,
    #[input]
    pub value: NodeId,
}
