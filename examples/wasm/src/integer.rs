//! Integer arithmetic at compile time. Floats are never folded, so they keep their exact results.

use crate::op::{Op, Type};

macro_rules! define_binary {
    ($($name:ident: $narrow:ident $wide:ident,)*) => {
        /// An operator on two integers, of either width.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Binary {
            $($name,)*
        }

        impl Binary {
            pub fn of(op: Op) -> Option<Binary> {
                match op {
                    $(Op::$narrow | Op::$wide => Some(Binary::$name),)*
                    _ => None,
                }
            }

            /// The operator for operands of this type.
            pub fn on(self, ty: Type) -> Op {
                match self {
                    $(Binary::$name => if ty == Type::I32 { Op::$narrow } else { Op::$wide },)*
                }
            }
        }
    };
}

define_binary! {
    Add: I32Add I64Add, Sub: I32Sub I64Sub, Mul: I32Mul I64Mul,
    DivS: I32DivS I64DivS, DivU: I32DivU I64DivU, RemS: I32RemS I64RemS, RemU: I32RemU I64RemU,
    And: I32And I64And, Or: I32Or I64Or, Xor: I32Xor I64Xor,
    Shl: I32Shl I64Shl, ShrS: I32ShrS I64ShrS, ShrU: I32ShrU I64ShrU,
    Rotl: I32Rotl I64Rotl, Rotr: I32Rotr I64Rotr,
    Eq: I32Eq I64Eq, Ne: I32Ne I64Ne,
    LtS: I32LtS I64LtS, LtU: I32LtU I64LtU, GtS: I32GtS I64GtS, GtU: I32GtU I64GtU,
    LeS: I32LeS I64LeS, LeU: I32LeU I64LeU, GeS: I32GeS I64GeS, GeU: I32GeU I64GeU,
}

impl Binary {
    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | And | Or | Xor | Eq | Ne)
    }
}

/// The comparison with the opposite result, if `op` compares integers.
pub fn negation(op: Op) -> Option<Op> {
    use Binary::*;
    let binary = Binary::of(op)?;
    let opposites = [(Eq, Ne), (LtS, GeS), (LtU, GeU), (GtS, LeS), (GtU, LeU)];
    let mut both_ways = opposites.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    let (_, opposite) = both_ways.find(|&(one, _)| one == binary)?;
    let is_narrow = op == binary.on(Type::I32);
    Some(opposite.on(if is_narrow { Type::I32 } else { Type::I64 }))
}

/// The value of an integer constant, with its sign extended.
pub fn value_of(constant: Op) -> Option<i64> {
    match constant {
        Op::I32Const { value } => Some(value.into()),
        Op::I64Const { value } => Some(value),
        _ => None,
    }
}

/// The constant of an integer type that has the low bits of `value`.
pub fn constant(ty: Type, value: i64) -> Op {
    match ty {
        Type::I32 => Op::I32Const {
            value: value as i32,
        },
        _ => Op::I64Const { value },
    }
}

/// Whether no division by this constant traps.
pub fn is_safe_divisor(constant: Op) -> bool {
    value_of(constant).is_some_and(|value| value != 0 && value != -1)
}

pub fn fold_unary(op: Op, operand: Op) -> Option<Op> {
    let wide = value_of(operand)?;
    let narrow = wide as i32;
    let (ty, value) = match op {
        Op::I32Eqz | Op::I64Eqz => (Type::I32, (wide == 0).into()),
        Op::I32Clz => (Type::I32, narrow.leading_zeros().into()),
        Op::I32Ctz => (Type::I32, narrow.trailing_zeros().into()),
        Op::I32Popcnt => (Type::I32, narrow.count_ones().into()),
        Op::I64Clz => (Type::I64, wide.leading_zeros().into()),
        Op::I64Ctz => (Type::I64, wide.trailing_zeros().into()),
        Op::I64Popcnt => (Type::I64, wide.count_ones().into()),
        Op::I32WrapI64 => (Type::I32, wide),
        Op::I32Extend8S => (Type::I32, (wide as i8).into()),
        Op::I32Extend16S => (Type::I32, (wide as i16).into()),
        Op::I64Extend8S => (Type::I64, (wide as i8).into()),
        Op::I64Extend16S => (Type::I64, (wide as i16).into()),
        Op::I64Extend32S | Op::I64ExtendI32S => (Type::I64, narrow.into()),
        Op::I64ExtendI32U => (Type::I64, (narrow as u32).into()),
        _ => return None,
    };
    Some(constant(ty, value))
}

/// `None` also where the operator would trap.
pub fn fold_binary(op: Op, x: Op, y: Op) -> Option<Op> {
    let binary = Binary::of(op)?;
    match (x, y) {
        (Op::I32Const { value: x }, Op::I32Const { value: y }) => fold_narrow(binary, x, y),
        (Op::I64Const { value: x }, Op::I64Const { value: y }) => fold_wide(binary, x, y),
        _ => None,
    }
}

macro_rules! define_fold {
    ($name:ident, $signed:ty, $unsigned:ty, $constant:ident) => {
        fn $name(binary: Binary, x: $signed, y: $signed) -> Option<Op> {
            let unsigned_x = x.cast_unsigned();
            let unsigned_y = y.cast_unsigned();
            let distance = y as u32 % <$unsigned>::BITS;
            let truth = |holds: bool| Some(constant(Type::I32, holds.into()));
            let value = match binary {
                Binary::Add => x.wrapping_add(y),
                Binary::Sub => x.wrapping_sub(y),
                Binary::Mul => x.wrapping_mul(y),
                Binary::DivS => x.checked_div(y)?,
                Binary::DivU => unsigned_x.checked_div(unsigned_y)?.cast_signed(),
                Binary::RemS => (y != 0).then(|| x.wrapping_rem(y))?,
                Binary::RemU => unsigned_x.checked_rem(unsigned_y)?.cast_signed(),
                Binary::And => x & y,
                Binary::Or => x | y,
                Binary::Xor => x ^ y,
                Binary::Shl => x << distance,
                Binary::ShrS => x >> distance,
                Binary::ShrU => (unsigned_x >> distance).cast_signed(),
                Binary::Rotl => x.rotate_left(distance),
                Binary::Rotr => x.rotate_right(distance),
                Binary::Eq => return truth(x == y),
                Binary::Ne => return truth(x != y),
                Binary::LtS => return truth(x < y),
                Binary::LtU => return truth(unsigned_x < unsigned_y),
                Binary::GtS => return truth(x > y),
                Binary::GtU => return truth(unsigned_x > unsigned_y),
                Binary::LeS => return truth(x <= y),
                Binary::LeU => return truth(unsigned_x <= unsigned_y),
                Binary::GeS => return truth(x >= y),
                Binary::GeU => return truth(unsigned_x >= unsigned_y),
            };
            Some(Op::$constant { value })
        }
    };
}

define_fold!(fold_narrow, i32, u32, I32Const);
define_fold!(fold_wide, i64, u64, I64Const);

/// The operand that `op` gives for a constant condition, if it is a `select`.
pub fn select<T>(op: Op, condition: Op, if_true: T, if_false: T) -> Option<T> {
    let is_true = value_of(condition)? != 0;
    let is_select = matches!(op, Op::Select | Op::TypedSelect { .. });
    is_select.then_some(if is_true { if_true } else { if_false })
}
