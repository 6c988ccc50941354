use node_runtime::prelude::*;
use node_runtime::ssa::{self, Target, Type};
use serde::{Deserialize, Serialize};

#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Scalar { Int, Bool }

#[derive(Node)]
#[node(name = "int", persist, constant, result = Scalar::Int)]
struct Int(i64);

#[derive(Node)]
#[node(name = "bool", persist, constant, result = Scalar::Bool)]
struct Bool(bool);

#[derive(Node)]
#[node(name = "add", persist, pure, commutative(x, y), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_add(y.0))))]
struct Add { #[input] x: NodeId, #[input] y: NodeId }

#[derive(Node)]
#[node(name = "less", persist, pure, types(x = Scalar::Int, y = x), result = Scalar::Bool)]
#[node(fold = |_, x: &Int, y: &Int| Some(Bool(x.0 < y.0)))]
struct Less { #[input] x: NodeId, #[input] y: NodeId }

#[derive(Node)]
#[node(name = "branch", persist, terminator, types(on = Scalar::Bool), taken = |_, on: &Bool| usize::from(!on.0))]
struct Branch { #[input] on: NodeId, #[edges] then: Target, #[edges] otherwise: Target }
