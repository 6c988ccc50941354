//! Operators as text, such as `i32.load offset=8 align=4`.
//!
//! The names are those of WebAssembly's text format. Immediates come in wasmparser's order.

use std::collections::HashMap;
use std::fmt;
use std::iter::Peekable;
use std::str::SplitWhitespace;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use wasmparser::{Ieee32, Ieee64, Ordering, V128};

use crate::immediate::{Access, Never};
use crate::op::{NAMES, Op, Ty};

pub type Words<'a> = Peekable<SplitWhitespace<'a>>;

/// An immediate as text.
pub trait Spelled: Sized {
    /// Writes a space before each word.
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn read(words: &mut Words<'_>) -> Option<Self>;
}

/// By the number of the operator.
static SPELLINGS: LazyLock<Vec<String>> =
    LazyLock::new(|| NAMES.iter().map(|&(name, _)| with_dots(name)).collect());

static NUMBERS: LazyLock<HashMap<&str, usize>> =
    LazyLock::new(|| SPELLINGS.iter().map(String::as_str).zip(0..).collect());

/// From `visit_i32_atomic_rmw8_add_u` to `i32.atomic.rmw8.add_u`.
fn with_dots(name: &str) -> String {
    const FAMILIES: &str = "i32 i64 f32 f64 v128 i8x16 i16x8 i32x4 i64x2 f32x4 f64x2 \
                            atomic rmw rmw8 rmw16 rmw32 data elem global local memory ref table";
    let is_family = |word| FAMILIES.split(' ').any(|family| family == word);
    let mut rest = name.trim_start_matches("visit_");
    let mut spelling = String::new();
    while let Some((family, after)) = rest.split_once('_').filter(|it| is_family(it.0)) {
        spelling.extend([family, "."]);
        rest = after;
    }
    spelling + rest
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&SPELLINGS[self.number()])?;
        self.write_immediates(f)
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Serialize for Op {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Op {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Op, D::Error> {
        parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn parse(text: &str) -> Result<Op, String> {
    let mut words = text.split_whitespace().peekable();
    let name = words.next().unwrap_or_default();
    let number = NUMBERS.get(name);
    let number = number.ok_or_else(|| format!("there is no operator `{name}`"))?;
    let op = Op::read_immediates(*number, &mut words).filter(|_| words.next().is_none());
    op.ok_or_else(|| format!("`{text}` has the wrong immediates for `{name}`"))
}

macro_rules! spell_integers {
    ($($integer:ty),*) => {$(
        impl Spelled for $integer {
            fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, " {self}")
            }

            fn read(words: &mut Words<'_>) -> Option<Self> {
                words.next()?.parse().ok()
            }
        }
    )*};
}

spell_integers!(u8, u32, i32, i64);

/// A NaN keeps its sign and its payload.
macro_rules! spell_floats {
    ($($kept:ty: $float:ty, $bits:ty;)*) => {$(
        impl Spelled for $kept {
            fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let value = <$float>::from(*self);
                if !value.is_nan() {
                    return write!(f, " {value:?}");
                }
                let sign = if value.is_sign_negative() { "-" } else { "" };
                let payload = self.bits() & !<$float>::NEG_INFINITY.to_bits();
                write!(f, " {sign}nan:{payload:#x}")
            }

            fn read(words: &mut Words<'_>) -> Option<Self> {
                let word = words.next()?;
                let Some((sign, digits)) = word.split_once("nan:0x") else {
                    return word.parse::<$float>().ok().map(Self::from);
                };
                let infinity: $float = format!("{sign}inf").parse().ok()?;
                let payload = <$bits>::from_str_radix(digits, 16).ok()?;
                let fits = payload != 0 && payload & <$float>::NEG_INFINITY.to_bits() == 0;
                fits.then(|| <$float>::from_bits(infinity.to_bits() | payload).into())
            }
        }
    )*};
}

spell_floats! {
    Ieee32: f32, u32;
    Ieee64: f64, u64;
}

/// For a type whose values each have a word.
macro_rules! spell_words {
    ($kept:ident: $($variant:ident $word:literal),*) => {
        impl Spelled for $kept {
            fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $($kept::$variant => write!(f, " {}", $word),)*
                }
            }

            fn read(words: &mut Words<'_>) -> Option<Self> {
                match words.next()? {
                    $($word => Some($kept::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

spell_words!(Ordering: AcqRel "acqrel", SeqCst "seqcst");
spell_words!(Ty: I32 "i32", I64 "i64", F32 "f32", F64 "f64", V128 "v128", FuncRef "func", ExternRef "extern");

impl Spelled for V128 {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, " {:#x}", u128::from(*self))
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        let digits = words.next()?.strip_prefix("0x")?;
        u128::from_str_radix(digits, 16).ok().map(V128::from)
    }
}

impl Spelled for [u8; 16] {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|lane| lane.write(f))
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        let lanes: Option<Vec<u8>> = (0..16).map(|_| u8::read(words)).collect();
        lanes?.try_into().ok()
    }
}

impl Spelled for Access {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.memory > 0 {
            write!(f, " memory={}", self.memory)?;
        }
        if self.offset > 0 {
            write!(f, " offset={}", self.offset)?;
        }
        write!(f, " align={}", 1u64 << self.align)
    }

    fn read(words: &mut Words<'_>) -> Option<Self> {
        let mut number_after = |key: &str| match words.next_if(|word| word.starts_with(key)) {
            Some(word) => word[key.len()..].parse::<u64>().ok(),
            None => Some(0),
        };
        let memory = number_after("memory=")?.try_into().ok()?;
        let offset = number_after("offset=")?;
        let bytes = number_after("align=").filter(|bytes| bytes.is_power_of_two())?;
        Some(Access {
            memory,
            offset,
            align: bytes.ilog2() as u8,
        })
    }
}

impl Spelled for Never {
    fn write(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }

    fn read(_: &mut Words<'_>) -> Option<Self> {
        None
    }
}
