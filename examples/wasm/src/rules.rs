//! Integer folding and the plain identities, as rewrite rules.
//!
//! The rewriter drops the pure instructions that lose their last use.

use node_runtime::Rewriter;
use node_runtime::prelude::*;
use node_runtime::ssa::{Fold, Ir};

use crate::describe::Wasm;
use crate::integer::{self, Binary};
use crate::ir::{self, Commutative, Instruction, Operation};
use crate::op::{Op, Type};

pub fn simplifier() -> Rewriter<'static> {
    Rewriter::new("Simplify")
        .instructions::<dyn Instruction>()
        .pure_if(|graph, node| Wasm.effects(graph, node).is_removable())
        .rule("fold", fold::<Operation>)
        .rule("fold", fold::<Commutative>)
        .rule("identity", operation_identity)
        .rule("identity", commutative_identity)
        .rule("narrow", narrow)
}

fn fold<T: Node>(graph: &mut Graph, id: Id<T>) -> PhaseResult {
    let known = |operand| ir::constant_of(graph, operand);
    match Wasm.fold(graph, id.into(), known) {
        Some(op) => replace_by_constant(graph, id.into(), op),
        None => Ok(()),
    }
}

fn operation_identity(graph: &mut Graph, id: Id<Operation>) -> PhaseResult {
    let Operation {
        op,
        results,
        x,
        y,
        z,
    } = graph[id];
    let (Some(ty), Some(x), Some(y)) = (results.ty(), x, y) else {
        return Ok(());
    };
    let Some(z) = z else {
        return binary_identity(graph, id.into(), op, ty, [x, y]);
    };
    match ir::constant_of(graph, z).and_then(|condition| integer::select(op, condition, x, y)) {
        Some(chosen) => replace(graph, id.into(), chosen),
        None => Ok(()),
    }
}

fn commutative_identity(graph: &mut Graph, id: Id<Commutative>) -> PhaseResult {
    let Commutative { op, ty, x, y } = graph[id];
    let constant_last = if integer_of(graph, x).is_some() {
        [y, x]
    } else {
        [x, y]
    };
    binary_identity(graph, id.into(), op, ty, constant_last)
}

fn binary_identity(
    graph: &mut Graph,
    id: NodeId,
    op: Op,
    ty: Type,
    [x, y]: [NodeId; 2],
) -> PhaseResult {
    use Binary::*;
    let Some(binary) = Binary::of(op) else {
        return Ok(());
    };
    match (binary, integer_of(graph, y)) {
        (Add | Sub | Or | Xor | Shl | ShrS | ShrU | Rotl | Rotr, Some(0))
        | (Mul | DivS | DivU, Some(1))
        | (And, Some(-1)) => replace(graph, id, x),
        (Mul | And, Some(0)) | (Or, Some(-1)) => replace(graph, id, y),
        (RemS | RemU, Some(1)) => replace_by_constant(graph, id, ty.zero()),
        (Eq, Some(0)) => {
            let test = if op == Op::I32Eq {
                Op::I32Eqz
            } else {
                Op::I64Eqz
            };
            replace_by_operation(graph, id, test, &[x])
        }
        (And | Or, _) if x == y => replace(graph, id, x),
        (Sub | Xor | Ne | LtS | LtU | GtS | GtU, _) if x == y => {
            replace_by_constant(graph, id, ty.zero())
        }
        (Eq | LeS | LeU | GeS | GeU, _) if x == y => {
            replace_by_constant(graph, id, integer::constant(ty, 1))
        }
        _ => Ok(()),
    }
}

/// Computes in 32 bits what was widened only to be cut down or tested, as Go's addresses are.
fn narrow(graph: &mut Graph, id: Id<Operation>) -> PhaseResult {
    let Operation { op, x, .. } = graph[id];
    let (Op::I32WrapI64 | Op::I64Eqz, Some(wide)) = (op, x) else {
        return Ok(());
    };
    match (op, before_widening(graph, wide)) {
        (Op::I32WrapI64, Some(original)) => return replace(graph, id.into(), original),
        (_, Some(original)) => {
            return replace_by_operation(graph, id.into(), Op::I32Eqz, &[original]);
        }
        _ => {}
    }
    if op == Op::I32WrapI64
        && let Some(sum) = graph.get::<Commutative>(wide)
        && sum.op == Op::I64Add
        && let Some(base) = before_widening(graph, sum.x)
        && let Some(offset) = integer_of(graph, sum.y)
    {
        let offset = ir::constant(graph, integer::constant(Type::I32, offset))?;
        replace_by_operation(graph, id.into(), Op::I32Add, &[base, offset])?;
    }
    Ok(())
}

fn before_widening(graph: &Graph, wide: NodeId) -> Option<NodeId> {
    let operation = graph.get::<Operation>(wide)?;
    let widens = matches!(operation.op, Op::I64ExtendI32S | Op::I64ExtendI32U);
    operation.x.filter(|_| widens)
}

fn integer_of(graph: &Graph, node: NodeId) -> Option<i64> {
    integer::value_of(ir::constant_of(graph, node)?)
}

/// A division is removed here, since the rewriter keeps one that looks as if it may trap.
fn replace(graph: &mut Graph, id: NodeId, value: NodeId) -> PhaseResult {
    graph.replace_uses(id, value)?;
    Ok(graph.remove_subtree(id)?)
}

fn replace_by_constant(graph: &mut Graph, id: NodeId, op: Op) -> PhaseResult {
    let constant = ir::constant(graph, op)?;
    replace(graph, id, constant)
}

/// The new operation gives an `i32`.
fn replace_by_operation(graph: &mut Graph, id: NodeId, op: Op, operands: &[NodeId]) -> PhaseResult {
    let operation = ir::operation(graph, op, Some(Type::I32), operands)?;
    Ok(graph.replace(id, operation)?)
}
