//! Operators' immediates, on their way from wasmparser to wasm-encoder.

use wasmparser::{HeapType, Ieee32, Ieee64, MemArg, MemArgTarget, Ordering, V128, ValType};

use crate::op::Ty;

/// The immediates of a load or a store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub memory: u32,
    pub offset: u64,
    /// The logarithm of the bytes.
    pub align: u8,
}

/// An immediate that no `Op` has: one of structured control, or of what the IR lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Never {}

/// Takes an immediate from wasmparser.
pub trait Keep<Parsed>: Sized {
    fn keep(parsed: &Parsed) -> Option<Self>;
}

/// Gives an immediate to wasm-encoder.
pub trait Encoded<Form> {
    fn encoded(self) -> Form;
}

/// For those that are kept as they are parsed: each with its encoded type, and how to get that.
macro_rules! plain_immediates {
    ($($kept:ty => $form:ty: $convert:expr;)*) => {$(
        impl Keep<$kept> for $kept {
            fn keep(parsed: &$kept) -> Option<Self> {
                Some(*parsed)
            }
        }

        impl Encoded<$form> for $kept {
            fn encoded(self) -> $form {
                $convert(self)
            }
        }
    )*};
}

plain_immediates! {
    u8 => u8: u8::from;
    u32 => u32: u32::from;
    i32 => i32: i32::from;
    i64 => i64: i64::from;
    [u8; 16] => [u8; 16]: <[u8; 16]>::from;
    V128 => i128: i128::from;
    Ieee32 => wasm_encoder::Ieee32: |it: Ieee32| wasm_encoder::Ieee32::new(it.bits());
    Ieee64 => wasm_encoder::Ieee64: |it: Ieee64| wasm_encoder::Ieee64::new(it.bits());
    Ordering => wasm_encoder::Ordering: |it| match it {
        Ordering::AcqRel => wasm_encoder::Ordering::AcqRel,
        Ordering::SeqCst => wasm_encoder::Ordering::SeqCst,
    };
}

impl Keep<MemArg> for Access {
    fn keep(parsed: &MemArg) -> Option<Self> {
        let (MemArgTarget::Memory(memory), None) = (parsed.target, parsed.ordering) else {
            return None;
        };
        Some(Access {
            memory,
            offset: parsed.offset,
            align: parsed.align,
        })
    }
}

impl Encoded<wasm_encoder::MemArg> for Access {
    fn encoded(self) -> wasm_encoder::MemArg {
        wasm_encoder::MemArg {
            offset: self.offset,
            align: self.align.into(),
            target: wasm_encoder::MemArgTarget::Memory(self.memory),
            ordering: None,
        }
    }
}

impl Keep<ValType> for Ty {
    fn keep(parsed: &ValType) -> Option<Self> {
        Ty::of(*parsed)
    }
}

impl Encoded<wasm_encoder::ValType> for Ty {
    fn encoded(self) -> wasm_encoder::ValType {
        match self {
            Ty::I32 => wasm_encoder::ValType::I32,
            Ty::I64 => wasm_encoder::ValType::I64,
            Ty::F32 => wasm_encoder::ValType::F32,
            Ty::F64 => wasm_encoder::ValType::F64,
            Ty::V128 => wasm_encoder::ValType::V128,
            Ty::FuncRef => wasm_encoder::ValType::FUNCREF,
            Ty::ExternRef => wasm_encoder::ValType::EXTERNREF,
        }
    }
}

impl Keep<HeapType> for Ty {
    fn keep(parsed: &HeapType) -> Option<Self> {
        match *parsed {
            HeapType::FUNC => Some(Ty::FuncRef),
            HeapType::EXTERN => Some(Ty::ExternRef),
            _ => None,
        }
    }
}

impl Encoded<wasm_encoder::HeapType> for Ty {
    fn encoded(self) -> wasm_encoder::HeapType {
        match self {
            Ty::ExternRef => wasm_encoder::HeapType::EXTERN,
            _ => wasm_encoder::HeapType::FUNC,
        }
    }
}

impl<Parsed> Keep<Parsed> for Never {
    fn keep(_: &Parsed) -> Option<Self> {
        None
    }
}

impl<Form> Encoded<Form> for Never {
    fn encoded(self) -> Form {
        match self {}
    }
}
