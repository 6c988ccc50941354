//! The types of the operators on numbers, which follow from their names.

use std::sync::LazyLock;

use crate::op::{NAMES, Op, Ty};

/// That of an operator on numbers. An address is left out, since its type depends on the memory.
#[derive(Clone, Copy)]
pub enum Signature {
    Unary { operand: Ty, result: Ty },
    Binary { operand: Ty, result: Ty },
    Load(Ty),
    Store(Ty),
}

const COMPARISONS: [&str; 7] = ["eqz", "eq", "ne", "lt", "gt", "le", "ge"];

/// By the number of the operator.
static SIGNATURES: LazyLock<Vec<Option<Signature>>> = LazyLock::new(|| {
    let of_row = |&(name, arity)| Signature::named(name, arity?);
    NAMES.iter().map(of_row).collect()
});

impl Signature {
    /// From a name such as `visit_i32_trunc_f64_s`, and the numbers of operands and results.
    fn named(name: &str, arity: (usize, usize)) -> Option<Signature> {
        let mut words = name.split('_').skip(1);
        let own = number_type(words.next()?)?;
        let verb = words.next().filter(|&verb| verb != "atomic")?;
        let operand = words.find_map(number_type).unwrap_or(own);
        let is_comparison = COMPARISONS.contains(&verb);
        let result = if is_comparison { Ty::I32 } else { own };
        Some(match arity {
            (1, 1) if verb.starts_with("load") => Signature::Load(own),
            (2, 0) => Signature::Store(own),
            (1, 1) => Signature::Unary { operand, result },
            (2, 1) => Signature::Binary { operand, result },
            _ => return None,
        })
    }
}

fn number_type(word: &str) -> Option<Ty> {
    Some(match word {
        "i32" => Ty::I32,
        "i64" => Ty::I64,
        "f32" => Ty::F32,
        "f64" => Ty::F64,
        _ => return None,
    })
}

impl Op {
    /// `None` for a constant, an atomic operator, and any that is not on numbers.
    pub fn signature(self) -> Option<Signature> {
        SIGNATURES[self.number()]
    }

    /// Whether it gives 0 or 1.
    pub fn is_comparison(self) -> bool {
        static ALL: LazyLock<Vec<bool>> = LazyLock::new(|| {
            let verbs = NAMES.iter().map(|(name, _)| name.split('_').nth(2));
            verbs
                .map(|verb| verb.is_some_and(|it| COMPARISONS.contains(&it)))
                .collect()
        });
        self.signature().is_some() && ALL[self.number()]
    }

    pub fn operand_type(self) -> Option<Ty> {
        match self.signature()? {
            Signature::Unary { operand, .. }
            | Signature::Binary { operand, .. }
            | Signature::Store(operand) => Some(operand),
            Signature::Load(_) => None,
        }
    }

    pub fn result_type(self) -> Option<Ty> {
        match self.signature()? {
            Signature::Unary { result, .. }
            | Signature::Binary { result, .. }
            | Signature::Load(result) => Some(result),
            Signature::Store(_) => None,
        }
    }
}
