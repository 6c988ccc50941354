//! Integer arithmetic at compile time. Floats are never folded, so they keep their exact results.

use crate::ir::Int;
use crate::op::{Op, Ty};

macro_rules! define_arithmetic {
    ($($name:ident: $narrow:ident $wide:ident,)*) => {
        /// An operator on two integers, of either width.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Arithmetic {
            $($name,)*
        }

        /// What the operator does, if it is one on two integers.
        pub fn arithmetic(op: Op) -> Option<Arithmetic> {
            match op {
                $(Op::$narrow | Op::$wide => Some(Arithmetic::$name),)*
                _ => None,
            }
        }

        impl Arithmetic {
            /// The operator for operands of this type.
            pub fn on(self, ty: Ty) -> Op {
                match self {
                    $(Arithmetic::$name => if ty == Ty::I32 { Op::$narrow } else { Op::$wide },)*
                }
            }
        }
    };
}

define_arithmetic! {
    Add: I32Add I64Add, Sub: I32Sub I64Sub, Mul: I32Mul I64Mul,
    DivS: I32DivS I64DivS, DivU: I32DivU I64DivU, RemS: I32RemS I64RemS, RemU: I32RemU I64RemU,
    And: I32And I64And, Or: I32Or I64Or, Xor: I32Xor I64Xor,
    Shl: I32Shl I64Shl, ShrS: I32ShrS I64ShrS, ShrU: I32ShrU I64ShrU,
    Rotl: I32Rotl I64Rotl, Rotr: I32Rotr I64Rotr,
    Eq: I32Eq I64Eq, Ne: I32Ne I64Ne,
    LtS: I32LtS I64LtS, LtU: I32LtU I64LtU, GtS: I32GtS I64GtS, GtU: I32GtU I64GtU,
    LeS: I32LeS I64LeS, LeU: I32LeU I64LeU, GeS: I32GeS I64GeS, GeU: I32GeU I64GeU,
}

impl Arithmetic {
    pub fn is_commutative(self) -> bool {
        use Arithmetic::*;
        matches!(self, Add | Mul | And | Or | Xor | Eq | Ne)
    }
}

/// The comparison with the opposite result, if `op` compares integers.
pub fn negation(op: Op) -> Option<Op> {
    use Arithmetic::*;
    let binary = arithmetic(op)?;
    let opposites = [(Eq, Ne), (LtS, GeS), (LtU, GeU), (GtS, LeS), (GtU, LeU)];
    let mut both_ways = opposites.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    let (_, opposite) = both_ways.find(|&(one, _)| one == binary)?;
    let is_narrow = op == binary.on(Ty::I32);
    Some(opposite.on(if is_narrow { Ty::I32 } else { Ty::I64 }))
}

pub fn fold_unary(op: Op, Int(wide, _): Int) -> Option<Int> {
    let narrow = wide as i32;
    let (ty, value) = match op {
        Op::I32Eqz | Op::I64Eqz => (Ty::I32, (wide == 0).into()),
        Op::I32Clz => (Ty::I32, narrow.leading_zeros().into()),
        Op::I32Ctz => (Ty::I32, narrow.trailing_zeros().into()),
        Op::I32Popcnt => (Ty::I32, narrow.count_ones().into()),
        Op::I64Clz => (Ty::I64, wide.leading_zeros().into()),
        Op::I64Ctz => (Ty::I64, wide.trailing_zeros().into()),
        Op::I64Popcnt => (Ty::I64, wide.count_ones().into()),
        Op::I32WrapI64 => (Ty::I32, wide),
        Op::I32Extend8S => (Ty::I32, (wide as i8).into()),
        Op::I32Extend16S => (Ty::I32, (wide as i16).into()),
        Op::I64Extend8S => (Ty::I64, (wide as i8).into()),
        Op::I64Extend16S => (Ty::I64, (wide as i16).into()),
        Op::I64Extend32S | Op::I64ExtendI32S => (Ty::I64, narrow.into()),
        Op::I64ExtendI32U => (Ty::I64, (narrow as u32).into()),
        _ => return None,
    };
    Some(Int::new(value, ty))
}

/// `None` also where the operator would trap.
pub fn fold_binary(op: Op, Int(x, ty): Int, Int(y, _): Int) -> Option<Int> {
    let binary = arithmetic(op)?;
    match ty {
        Ty::I32 => fold_narrow(binary, x as i32, y as i32),
        _ => fold_wide(binary, x, y),
    }
}

macro_rules! define_fold {
    ($name:ident, $signed:ty, $unsigned:ty, $ty:ident) => {
        fn $name(binary: Arithmetic, x: $signed, y: $signed) -> Option<Int> {
            let unsigned_x = x.cast_unsigned();
            let unsigned_y = y.cast_unsigned();
            let distance = y as u32 % <$unsigned>::BITS;
            let truth = |holds: bool| Some(Int(holds.into(), Ty::I32));
            let value = match binary {
                Arithmetic::Add => x.wrapping_add(y),
                Arithmetic::Sub => x.wrapping_sub(y),
                Arithmetic::Mul => x.wrapping_mul(y),
                Arithmetic::DivS => x.checked_div(y)?,
                Arithmetic::DivU => unsigned_x.checked_div(unsigned_y)?.cast_signed(),
                Arithmetic::RemS => (y != 0).then(|| x.wrapping_rem(y))?,
                Arithmetic::RemU => unsigned_x.checked_rem(unsigned_y)?.cast_signed(),
                Arithmetic::And => x & y,
                Arithmetic::Or => x | y,
                Arithmetic::Xor => x ^ y,
                Arithmetic::Shl => x << distance,
                Arithmetic::ShrS => x >> distance,
                Arithmetic::ShrU => (unsigned_x >> distance).cast_signed(),
                Arithmetic::Rotl => x.rotate_left(distance),
                Arithmetic::Rotr => x.rotate_right(distance),
                Arithmetic::Eq => return truth(x == y),
                Arithmetic::Ne => return truth(x != y),
                Arithmetic::LtS => return truth(x < y),
                Arithmetic::LtU => return truth(unsigned_x < unsigned_y),
                Arithmetic::GtS => return truth(x > y),
                Arithmetic::GtU => return truth(unsigned_x > unsigned_y),
                Arithmetic::LeS => return truth(x <= y),
                Arithmetic::LeU => return truth(unsigned_x <= unsigned_y),
                Arithmetic::GeS => return truth(x >= y),
                Arithmetic::GeU => return truth(unsigned_x >= unsigned_y),
            };
            Some(Int(value.into(), Ty::$ty))
        }
    };
}

define_fold!(fold_narrow, i32, u32, I32);
define_fold!(fold_wide, i64, u64, I64);
