//! The plain identities of integers, as rewrite rules.

use node_runtime::prelude::*;

use crate::integer::Arithmetic::*;
use crate::integer::arithmetic;
use crate::ir::{Binary, Commutative, Int, Select, Unary};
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

#[cfg(test)]
mod tests;
