//! The plain identities of integers, as rewrite rules.

use node_runtime::prelude::*;

use crate::integer::Arithmetic::*;
use crate::integer::{arithmetic, fold_binary};
use crate::ir::{Binary, Branch, Commutative, Int, Load, Select, Unary};
use crate::op::Op::{self, *};
use crate::op::Ty;

#[node_runtime::rules]
pub fn identities(node: NodeId) {
    match node {
        /// x + 0
        Commutative(op, x, Int(n, _)) | Binary(op, x, Int(n, _)) if n == neutral(op)? => x,
        /// x * 0
        Commutative(op, _, y @ Int(n, _)) if n == absorbing(op)? => y,
        /// x == 0
        Commutative(I32Eq, x, Int(0, _)) => Unary(I32Eqz, x),
        /// x == 0
        Commutative(I64Eq, x, Int(0, _)) => Unary(I64Eqz, x),
        /// x & x
        Commutative(I32And | I64And | I32Or | I64Or, x, x) => x,
        /// x - x
        Commutative(op, x, x) | Binary(op, x, x) => match arithmetic(op)? {
            Sub | Xor | Ne | LtS | LtU | GtS | GtU => Int(0, op.result_type()?),
            Eq | LeS | LeU | GeS | GeU => Int(1, Ty::I32),
            _ => return None,
        },
        /// x % 1
        Binary(I32RemS | I32RemU | I64RemS | I64RemU, _, Int(1, ty)) => Int(0, ty),
        /// select on a constant
        Select {
            y, on: Int(0, _), ..
        } => y,
        /// select on a constant
        Select {
            x, on: Int(n, _), ..
        } if n != 0 => x,
        /// select on a negation
        Select {
            x,
            y,
            on: Unary(I32Eqz, on),
            ty,
        } => Select { x: y, y: x, on, ty },
        /// a mask that keeps all that may be set
        Commutative(
            I32And,
            x @ (Unary(op, _) | Binary(op, ..) | Commutative(op, ..) | Load { op, .. }),
            Int(n, _),
        ) if possible_bits(op)? & !n == 0 => x,
        /// (x + a) + b
        Commutative(op, Commutative(op, x, Int(a, ty)), Int(b, _)) if is_associative(op) => {
            Commutative(op, x, fold_binary(op, Int(a, ty), Int(b, ty))?)
        }
        /// (x - a) + b
        Commutative(I32Add, Binary(I32Sub, x, Int(a, ty)), Int(b, _)) => {
            Commutative(I32Add, x, Int::new(b - a, ty))
        }
        /// (x + a) - b
        Binary(I32Sub, Commutative(I32Add, x, Int(a, ty)), Int(b, _)) => {
            Commutative(I32Add, x, Int::new(a - b, ty))
        }
        /// (x - a) - b
        Binary(I32Sub, Binary(I32Sub, x, Int(a, ty)), Int(b, _)) => {
            Binary(I32Sub, x, Int::new(a + b, ty))
        }
        /// (x - y) + y
        Commutative(I32Add, Binary(I32Sub, x, y), y) => x,
        /// comparison ^ 1
        Commutative(
            I32Xor,
            x @ (Unary(op, _) | Binary(op, ..) | Commutative(op, ..)),
            Int(1, _),
        ) if possible_bits(op)? == 1 => Unary(I32Eqz, x),
        /// a branch on a negation
        Branch {
            on: Unary(I32Eqz, on),
            then,
            otherwise,
        } => Branch {
            on,
            then: otherwise,
            otherwise: then,
        },
        /// a branch on x != 0
        Branch {
            on: Commutative(I32Ne, on, Int(0, _)),
            then,
            otherwise,
        } => Branch {
            on,
            then,
            otherwise,
        },
        /// wrap(extend(x))
        Unary(I32WrapI64, Unary(I64ExtendI32S | I64ExtendI32U, x)) => x,
        /// eqz(extend(x))
        Unary(I64Eqz, Unary(I64ExtendI32S | I64ExtendI32U, x)) => Unary(I32Eqz, x),
        // Go computes its addresses in this way.
        /// wrap(extend(x) + n)
        Unary(
            I32WrapI64,
            Commutative(I64Add, Unary(I64ExtendI32S | I64ExtendI32U, x), Int(n, _)),
        ) => Commutative(I32Add, x, Int::new(n, Ty::I32)),
    }
}

/// The second operand with which the operator gives its first.
fn neutral(op: Op) -> Option<i64> {
    match arithmetic(op)? {
        Add | Sub | Or | Xor | Shl | ShrS | ShrU | Rotl | Rotr => Some(0),
        Mul | DivS | DivU => Some(1),
        And => Some(-1),
        _ => None,
    }
}

/// The operand that the operator gives, whatever the other is.
fn absorbing(op: Op) -> Option<i64> {
    match arithmetic(op)? {
        Mul | And => Some(0),
        Or => Some(-1),
        _ => None,
    }
}

fn is_associative(op: Op) -> bool {
    matches!(arithmetic(op), Some(Add | Mul | And | Or | Xor))
}

/// The bits that may be set in the operator's `i32`, if that is not all.
fn possible_bits(op: Op) -> Option<i64> {
    match op {
        I32Load8U { .. } => Some(0xff),
        I32Load16U { .. } => Some(0xffff),
        _ => op.is_comparison().then_some(1),
    }
}

#[cfg(test)]
mod tests;
