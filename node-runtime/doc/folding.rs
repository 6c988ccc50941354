pub use node_runtime::prelude::*;

#[derive(Node)]
#[node(constant)]
pub struct Int(pub i64);
#[derive(Node)]
#[node(pure, fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_add(y.0))))]
pub struct Add(#[input] pub NodeId, #[input] pub NodeId);
#[derive(Node)]
#[node(pure, fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_mul(y.0))))]
pub struct Mul(#[input] pub NodeId, #[input] pub NodeId);
