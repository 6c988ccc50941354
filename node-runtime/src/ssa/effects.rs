//! What an instruction does besides giving a value.

use std::fmt;
use std::ops::BitOr;

/// What an instruction does besides giving a value. Combine them with `|`.
///
/// | instruction | effects |
/// |---|---|
/// | an addition | `PURE` |
/// | a division | `MAY_TRAP` |
/// | a load | `READS \| MAY_TRAP` |
/// | a store, or a call of an unknown function | `READS \| WRITES \| MAY_TRAP` |
/// | a jump, a branch or a return | `TERMINATOR` |
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Effects(u32);

impl Effects {
    /// Its value depends on its inputs and data alone, and it is safe to run anywhere.
    pub const PURE: Effects = Effects(0);
    /// It may end the program, or never end. It stays if unused, and never runs where it would not
    /// have.
    pub const MAY_TRAP: Effects = Effects(1);
    /// Its value depends on state that some instruction [writes](Self::WRITES).
    pub const READS: Effects = Effects(2);
    /// It changes some state. It is never removed, merged or moved.
    pub const WRITES: Effects = Effects(4);
    /// It ends a block. With no other effect, it only picks one of its successors or leaves the
    /// function, so a jump may take its place once the choice is known.
    pub const TERMINATOR: Effects = Effects(8);

    /// Whether these include any of `others`.
    #[inline]
    pub const fn has_any(self, others: Effects) -> bool {
        self.0 & others.0 != 0
    }

    /// Whether the instruction may go when its value is not used.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.has_any(Effects::MAY_TRAP | Effects::WRITES | Effects::TERMINATOR)
    }
}

impl BitOr for Effects {
    type Output = Effects;

    #[inline]
    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl fmt::Debug for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Effects::PURE {
            return f.write_str("PURE");
        }
        let all = [
            (Effects::MAY_TRAP, "MAY_TRAP"),
            (Effects::READS, "READS"),
            (Effects::WRITES, "WRITES"),
            (Effects::TERMINATOR, "TERMINATOR"),
        ];
        let present = all.into_iter().filter(|&(one, _)| self.has_any(one));
        let names: Vec<_> = present.map(|(_, name)| name).collect();
        f.write_str(&names.join(" | "))
    }
}
