use node_runtime::ssa::{self, Target, Type};
use node_runtime::prelude::*;

#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scalar { Int, Bool }

#[derive(Node)]
#[node(name = "int", constant, result = Scalar::Int)]
struct Int(i64);

#[derive(Node)]
#[node(name = "add", pure, commutative(x, y), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_add(y.0))))]
struct Add { #[input] x: NodeId, #[input] y: NodeId }

#[derive(Node)]
#[node(name = "branch", terminator, types(on = Scalar::Bool))]
struct Branch { #[input] on: NodeId, #[edges] then: Target, #[edges] otherwise: Target }
