//! WebAssembly's operators and types, made from wasmparser's table of them.

use std::fmt;

use node_runtime::ssa::Effects;
use wasm_encoder::Instruction;
use wasmparser::{Operator, ValType};

use crate::immediate::{Access, Encoded, Keep, Never};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    I32,
    I64,
    F32,
    F64,
    V128,
    FuncRef,
    ExternRef,
}

impl Type {
    /// `None` for any other reference, since the IR knows nothing of subtypes.
    pub fn of(parsed: ValType) -> Option<Type> {
        Some(match parsed {
            ValType::I32 => Type::I32,
            ValType::I64 => Type::I64,
            ValType::F32 => Type::F32,
            ValType::F64 => Type::F64,
            ValType::V128 => Type::V128,
            ValType::FUNCREF => Type::FuncRef,
            ValType::EXTERNREF => Type::ExternRef,
            ValType::Ref(_) => return None,
        })
    }

    /// The constant that a local starts with.
    pub fn zero(self) -> Op {
        match self {
            Type::I32 => Op::I32Const { value: 0 },
            Type::I64 => Op::I64Const { value: 0 },
            Type::F32 => Op::F32Const { value: 0.0.into() },
            Type::F64 => Op::F64Const { value: 0.0.into() },
            Type::V128 => Op::V128Const {
                value: 0i128.into(),
            },
            Type::FuncRef | Type::ExternRef => Op::RefNull { hty: self },
        }
    }
}

/// The type in which an immediate is kept, by its name in the table.
#[rustfmt::skip]
macro_rules! kept {
    (memarg $parsed:ty) => { Access };
    (ty $parsed:ty) => { Type };
    (hty $parsed:ty) => { Type };
    (blockty $parsed:ty) => { Never };
    (targets $parsed:ty) => { Never };
    (tys $parsed:ty) => { Never };
    (from_ref_type $parsed:ty) => { Never };
    (to_ref_type $parsed:ty) => { Never };
    (try_table $parsed:ty) => { Never };
    (resume_table $parsed:ty) => { Never };
    ($name:ident $parsed:ty) => { $parsed };
}

/// wasm-encoder's form of an operator.
#[rustfmt::skip]
macro_rules! instruction {
    (BrTable $never:ident) => { $never.encoded() };
    (TryTable $never:ident) => { $never.encoded() };
    ($op:ident) => { Instruction::$op };
    ($op:ident $only:ident) => { Instruction::$op($only.encoded()) };
    ($op:ident $($name:ident)*) => { Instruction::$op { $($name: $name.encoded()),* } };
}

/// How an operator uses the stack and the memory.
#[derive(Clone, Copy)]
enum Shape {
    /// The operator's type decides, as for a call.
    Custom,
    Plain {
        operands: u8,
        results: u8,
    },
    Memory {
        operands: u8,
        results: u8,
    },
}

#[rustfmt::skip]
macro_rules! shape {
    (arity custom) => { Shape::Custom };
    (arity memarg $in:tt -> $out:tt) => { Shape::Memory { operands: $in, results: $out } };
    (arity $in:tt -> $out:tt) => { Shape::Plain { operands: $in, results: $out } };
}

/// What the IR makes of the operators of one proposal.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    /// Their effects follow from their shapes, or are listed.
    Known,
    /// They may do anything, so no access to memory is merged with another or moved across them.
    Opaque,
    Lacking,
}

#[rustfmt::skip]
macro_rules! support {
    (mvp) => { Support::Known };
    (sign_extension) => { Support::Known };
    (saturating_float_to_int) => { Support::Known };
    (bulk_memory) => { Support::Known };
    (reference_types) => { Support::Known };
    (simd) => { Support::Known };
    (relaxed_simd) => { Support::Known };
    (threads) => { Support::Opaque };
    (acquire_release_atomics) => { Support::Opaque };
    (tail_call) => { Support::Opaque };
    (wide_arithmetic) => { Support::Opaque };
    (memory_control) => { Support::Opaque };
    ($other:ident) => { Support::Lacking };
}

macro_rules! define_op {
    ($(@$group:ident $op:ident $({ $($name:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
        /// An operator with its immediates. Unlike wasmparser's, it is small, `Copy` and `Hash`.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Op {
            $($op $({ $($name: kept!($name $ty)),* })?,)*
        }

        impl Op {
            /// `None` for one that has an immediate of the type [`Never`].
            pub fn parse(operator: &Operator<'_>) -> Option<Op> {
                Some(match operator {
                    $(Operator::$op $({ $($name),* })? => {
                        Op::$op $({ $($name: Keep::keep($name)?),* })?
                    })*
                    _ => return None,
                })
            }

            pub fn instruction(self) -> Instruction<'static> {
                match self {
                    $(Op::$op $({ $($name),* })? => instruction!($op $($($name)*)?),)*
                }
            }

            fn name_and_immediates(&self) -> (&'static str, Vec<&dyn fmt::Debug>) {
                match self {
                    $(Op::$op $({ $($name),* })? => (stringify!($op), vec![$($($name),*)?]),)*
                }
            }

            fn support(self) -> Support {
                match self {
                    $(Op::$op { .. } => support!($group),)*
                }
            }

            fn shape(self) -> Shape {
                match self {
                    $(Op::$op { .. } => shape!($($arity)*),)*
                }
            }
        }
    };
}

wasmparser::for_each_operator!(define_op);

/// Short, since graphs and reports print data in this form.
impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Op::I32Const { value } => write!(f, "{value}"),
            Op::I64Const { value } => write!(f, "{value}i64"),
            Op::F32Const { value } => write!(f, "{:?}f32", f32::from(value)),
            Op::F64Const { value } => write!(f, "{:?}f64", f64::from(value)),
            _ => {
                let (name, immediates) = self.name_and_immediates();
                f.write_str(name)?;
                immediates.iter().try_for_each(|it| write!(f, " {it:?}"))
            }
        }
    }
}

impl Op {
    /// A `throw` only leaves the function, since one that has a handler is not supported.
    pub fn is_supported(self) -> bool {
        self.support() != Support::Lacking || matches!(self, Op::Throw { .. })
    }

    /// How many operands it takes and how many results it gives, unless that depends on a type.
    pub fn arity(self) -> Option<(usize, usize)> {
        match self.shape() {
            Shape::Custom => None,
            Shape::Plain { operands, results } | Shape::Memory { operands, results } => {
                Some((operands.into(), results.into()))
            }
        }
    }

    pub fn effects(self) -> Effects {
        use Op::*;
        let load = Effects::READS | Effects::MAY_TRAP;
        match self {
            I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU
            | I32TruncF32S | I32TruncF32U | I32TruncF64S | I32TruncF64U | I64TruncF32S
            | I64TruncF32U | I64TruncF64S | I64TruncF64U => Effects::MAY_TRAP,
            GlobalGet { .. } | MemorySize { .. } | TableSize { .. } => Effects::READS,
            TableGet { .. } => load,
            MemoryGrow { .. } | TableGrow { .. } => Effects::READS | Effects::WRITES,
            _ => match (self.support(), self.shape()) {
                (Support::Known, Shape::Plain { results: 1, .. }) => Effects::PURE,
                (Support::Known, Shape::Memory { results: 1, .. }) => load,
                _ => Effects::UNKNOWN,
            },
        }
    }

    /// Its type, if it is a constant.
    pub fn constant_type(self) -> Option<Type> {
        Some(match self {
            Op::I32Const { .. } => Type::I32,
            Op::I64Const { .. } => Type::I64,
            Op::F32Const { .. } => Type::F32,
            Op::F64Const { .. } => Type::F64,
            Op::V128Const { .. } => Type::V128,
            Op::RefNull { hty } => hty,
            Op::RefFunc { .. } => Type::FuncRef,
            _ => return None,
        })
    }
}
