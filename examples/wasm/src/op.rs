//! WebAssembly's operators and types, made from wasmparser's table of them.

use std::fmt;

use node_runtime::ssa::{Effects, Type};
use serde::{Deserialize, Serialize};
use wasm_encoder::Instruction;
use wasmparser::{Operator, ValType};

use crate::immediate::{Access, Encoded, Keep, Never};
use crate::spelling::{Spelled, Words};

/// The type of a value.
#[derive(
    Type, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Ty {
    I32,
    I64,
    F32,
    F64,
    V128,
    FuncRef,
    ExternRef,
}

impl Ty {
    /// `None` for any other reference, since the IR knows nothing of subtypes.
    pub fn of(parsed: ValType) -> Option<Ty> {
        Some(match parsed {
            ValType::I32 => Ty::I32,
            ValType::I64 => Ty::I64,
            ValType::F32 => Ty::F32,
            ValType::F64 => Ty::F64,
            ValType::V128 => Ty::V128,
            ValType::FUNCREF => Ty::FuncRef,
            ValType::EXTERNREF => Ty::ExternRef,
            ValType::Ref(_) => return None,
        })
    }

    /// The constant that a local starts with.
    pub fn zero(self) -> Op {
        match self {
            Ty::I32 => Op::I32Const { value: 0 },
            Ty::I64 => Op::I64Const { value: 0 },
            Ty::F32 => Op::F32Const { value: 0.0.into() },
            Ty::F64 => Op::F64Const { value: 0.0.into() },
            Ty::V128 => Op::V128Const {
                value: 0i128.into(),
            },
            Ty::FuncRef | Ty::ExternRef => Op::RefNull { hty: self },
        }
    }
}

/// The type in which an immediate is kept, by its name in the table.
#[rustfmt::skip]
macro_rules! kept {
    (memarg $parsed:ty) => { Access };
    (ty $parsed:ty) => { Ty };
    (hty $parsed:ty) => { Ty };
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

impl Shape {
    const fn arity(self) -> Option<(usize, usize)> {
        match self {
            Shape::Custom => None,
            Shape::Plain { operands, results } | Shape::Memory { operands, results } => {
                Some((operands as usize, results as usize))
            }
        }
    }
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

        /// An operator without its immediates.
        #[derive(Clone, Copy)]
        enum Bare {
            $($op,)*
        }

        /// By the number of the operator: wasmparser's name for it, and its arity.
        pub static NAMES: &[(&str, Option<(usize, usize)>)] =
            &[$((stringify!($visit), shape!($($arity)*).arity()),)*];

        impl Op {
            /// Its place in wasmparser's table.
            pub fn number(self) -> usize {
                match self {
                    $(Op::$op { .. } => Bare::$op as usize,)*
                }
            }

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

            pub fn write_immediates(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Op::$op $({ $($name),* })? => { $($($name.write(f)?;)*)? })*
                }
                Ok(())
            }

            /// The operator with this number, if its immediates come next.
            pub fn read_immediates(number: usize, words: &mut Words<'_>) -> Option<Op> {
                static ALL: &[Bare] = &[$(Bare::$op,)*];
                Some(match ALL[number] {
                    $(Bare::$op => Op::$op $({ $($name: Spelled::read(words)?),* })?,)*
                })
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

impl Op {
    /// A `throw` only leaves the function, since one that has a handler is not supported.
    pub fn is_supported(self) -> bool {
        self.support() != Support::Lacking || matches!(self, Op::Throw { .. })
    }

    /// How many operands it takes and how many results it gives, unless that depends on a type.
    pub fn arity(self) -> Option<(usize, usize)> {
        self.shape().arity()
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
    pub fn constant_type(self) -> Option<Ty> {
        Some(match self {
            Op::I32Const { .. } => Ty::I32,
            Op::I64Const { .. } => Ty::I64,
            Op::F32Const { .. } => Ty::F32,
            Op::F64Const { .. } => Ty::F64,
            Op::V128Const { .. } => Ty::V128,
            Op::RefNull { hty } => hty,
            Op::RefFunc { .. } => Ty::FuncRef,
            _ => return None,
        })
    }
}
