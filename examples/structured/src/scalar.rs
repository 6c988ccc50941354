//! The types and constants that the dialects share.

use node_runtime::{Type, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Int,
    Bool,
}

#[derive(Node)]
#[node(name = "int", persist, constant, result = Scalar::Int)]
pub struct Int(pub i64);

#[derive(Node)]
#[node(name = "bool", persist, constant, result = Scalar::Bool)]
pub struct Bool(pub bool);
